// What constant expressions give. The answers in the tests named Answers are DuckDB's.

#include <gmock/gmock.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "base/error.h"
#include "base/names.h"
#include "expr/aggregates/registry.h"
#include "expr/build.h"
#include "expr/cast.h"
#include "expr/function.h"
#include "expr/like_pattern.h"
#include "expr/window_functions.h"
#include "unit/expr/notation.h"

namespace riffle {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

struct Case {
  const char* notation;
  const char* expected;
};

std::string answer_of(const char* notation, const std::string& zone) {
  try {
    const Value value = evaluate_constant(parse_expr(notation, zone));
    const Value shown = cast(value, TypeId::Varchar, {.time_zone = zone});
    return value.type().name() + " " + (shown.is_null() ? "NULL" : shown.as_string());
  } catch (const Error& error) {
    return std::string("error: ") + error.what();
  }
}

void expect_answers(std::initializer_list<Case> cases, const std::string& zone = "UTC") {
  for (const auto& [notation, expected] : cases) {
    EXPECT_EQ(answer_of(notation, zone), expected) << notation;
  }
}

TEST(Answers, Arithmetic) {
  expect_answers({
      {"(/ 1 0)", "DOUBLE inf"},
      {"(// 1 0)", "INTEGER NULL"},
      {"(% 1 0)", "INTEGER NULL"},
      {"(// -7 2)", "INTEGER -3"},
      {"(% -7 2)", "INTEGER -1"},
      {"(// 7.5 2)", "DOUBLE 3.75"},
      {"(% 7.5 2)", "DECIMAL(11,1) 1.5"},
      {"(% 7.5e0 2)", "DOUBLE 1.5"},
      {"(/ (float 1) 2)", "FLOAT 0.5"},
      {"(+ 1.5 1)", "DECIMAL(12,1) 2.5"},
      {"(* 1.55 1.5)", "DECIMAL(5,3) 2.325"},
      {"(- (money 1) 0.001)", "DECIMAL(11,3) 0.999"},
      {"(* (money 2.5) (int64 3))", "DECIMAL(28,2) 7.50"},
      {"(+ (uint8 1) 1)", "UTINYINT 2"},
      {"(+ (int8 1) 1000)", "INTEGER 1001"},
      {"(* (int8 100) (int32 100))", "INTEGER 10000"},
      {"(+ (uint64 18446744073709551615) (int64 1))", "DECIMAL(38,0) 18446744073709551616"},
      {"(// (huge 7) 2)", "DECIMAL(38,0) 3"},
      {"(% (int64 -9223372036854775807) -1)", "BIGINT 0"},
      {"(+ null 1)", "INTEGER NULL"},
      {"(^ 2 3)", "DOUBLE 8.0"},
      {"(<< 1 30)", "INTEGER 1073741824"},
      {"(>> -8 1)", "INTEGER -4"},
      {"(& 12 10)", "INTEGER 8"},
      {"(xor 12 10)", "INTEGER 6"},
      {"(~ (uint8 1))", "UTINYINT 254"},
      {"(- 1.5)", "DECIMAL(2,1) -1.5"},
      {"(* 1e308 10)", "DOUBLE inf"},
      {"(round 2.5)", "DECIMAL(2,0) 3"},
      {"(round 2.567 2)", "DECIMAL(4,2) 2.57"},
      {"(round -2.5e0)", "DOUBLE -3.0"},
      {"(round 1234.567e0 -2)", "DOUBLE 1200.0"},
      {"(round 1234.567e0 1)", "DOUBLE 1234.6"},
      {"(round 15 -1)", "INTEGER 20"},
      {"(round 15.5 -1)", "DECIMAL(3,0) 20"},
      {"(floor -1.5)", "DECIMAL(2,0) -2"},
      {"(ceil -1.5)", "DECIMAL(2,0) -1"},
      {"(floor 1)", "DOUBLE 1.0"},
      {"(trunc -1.7e0)", "DOUBLE -1.0"},
      {"(sign -2.5)", "TINYINT -1"},
      {"(abs -1.5)", "DECIMAL(2,1) 1.5"},
      {"(log 100)", "DOUBLE 2.0"},
      {"(log 2 8)", "DOUBLE 3.0"},
      {"(sqrt 2)", "DOUBLE 1.4142135623730951"},
      {"(degrees (pi))", "DOUBLE 180.0"},
      {"(isnan (double 'nan'))", "BOOLEAN true"},
  });
}

TEST(Answers, Logic) {
  expect_answers({
      {"(and null false)", "BOOLEAN false"},
      {"(and null true)", "BOOLEAN NULL"},
      {"(or null true)", "BOOLEAN true"},
      {"(not null)", "BOOLEAN NULL"},
      {"(in 1 2 null)", "BOOLEAN NULL"},
      {"(in 1 1 null)", "BOOLEAN true"},
      {"(in 2 1.5 2.0)", "BOOLEAN true"},
      {"(in 'b' 'a' 'b')", "BOOLEAN true"},
      {"(distinct null null)", "BOOLEAN false"},
      {"(distinct 1 null)", "BOOLEAN true"},
      {"(< 1 2 1 3)", "BOOLEAN true"},
      {"(>= 1 2 1 2)", "BOOLEAN true"},
      {"(> (double 'nan') (double 'inf'))", "BOOLEAN true"},
      {"(= -0e0 0e0)", "BOOLEAN true"},
      {"(= (interval '1 month') (interval '30 days'))", "BOOLEAN true"},
      {"(< (list_value 1 null) (list_value 1 2))", "BOOLEAN false"},
      {"(case false (int32 'x') 1)", "INTEGER 1"},
      {"(case null 1 true 2.5 3)", "DECIMAL(11,1) 2.5"},
      {"(coalesce null 2 (int32 'x'))", "INTEGER 2"},
      {"(nullif 1 1)", "INTEGER NULL"},
      {"(greatest 1 null 3)", "INTEGER 3"},
      {"(least 'b' 'a')", "VARCHAR a"},
      {"(typeof 1.5)", "VARCHAR DECIMAL(2,1)"},
  });
}

TEST(Answers, Casts) {
  expect_answers({
      {"(int32 2.5)", "INTEGER 3"},
      {"(int32 2.5e0)", "INTEGER 2"},
      {"(int32 '2.5')", "INTEGER 3"},
      {"(int32 ' 1e2 ')", "INTEGER 100"},
      {"(int32 '0x1f')", "INTEGER 31"},
      {"(int32 '1_000')", "INTEGER 1000"},
      {"(try_int8 128)", "TINYINT NULL"},
      {"(try_int32 '')", "INTEGER NULL"},
      {"(try_int32 '1x')", "INTEGER NULL"},
      {"(try_int64 (double 'nan'))", "BIGINT NULL"},
      {"(try_int64 9223372036854775807e0)", "BIGINT NULL"},
      {"(money '-1.005')", "DECIMAL(9,2) -1.01"},
      {"(money 0.125e0)", "DECIMAL(9,2) 0.13"},
      {"(try_money '10000000')", "DECIMAL(9,2) NULL"},
      {"(huge '-99999999999999999999999999999999999999')",
       "DECIMAL(38,0) -99999999999999999999999999999999999999"},
      {"(double 1e15)", "DOUBLE 1000000000000000.0"},
      {"(double 1e16)", "DOUBLE 1e+16"},
      {"(double '1e-4')", "DOUBLE 0.0001"},
      {"(double '-1.5e-5')", "DOUBLE -1.5e-05"},
      {"(double '+1.5e300')", "DOUBLE 1.5e+300"},
      {"(double '-Infinity')", "DOUBLE -inf"},
      {"(float 123456789)", "FLOAT 123456790.0"},
      {"(float 0.1)", "FLOAT 0.1"},
      {"(double 0.1)", "DOUBLE 0.1"},
      {"(bool 'Yes')", "BOOLEAN true"},
      {"(bool 2)", "BOOLEAN true"},
      {"(int32 true)", "INTEGER 1"},
      {"(blob 'a\\x00\\x5C\"')", "BLOB a\\x00\\x5C\\x22"},
      {"(uuid '{A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11}')",
       "UUID a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"},
      {"(- (date '0001-01-01') 400)", "DATE 0002-11-28 (BC)"},
      {"(date '123456-01-01')", "DATE 123456-01-01"},
      {"(date 'infinity')", "DATE infinity"},
      {"(date '2020/1/2')", "DATE 2020-01-02"},
      {"(try_date '2023-02-29')", "DATE NULL"},
      {"(date (timestamp '1969-12-31 23:00'))", "DATE 1969-12-31"},
      {"(timestamp '2020-01-02T03:04:05.1234567+02')", "TIMESTAMP 2020-01-02 03:04:05.123456"},
      {"(timestamptz '2020-01-02T03:04:05-03:30')", "TIMESTAMPTZ 2020-01-02 06:34:05+00"},
      {"(timestamptz '2020-01-02 03:04:05Z')", "TIMESTAMPTZ 2020-01-02 03:04:05+00"},
      {"(timestamp_ms (timestamp '2020-01-02 03:04:05.1236'))",
       "TIMESTAMP_MS 2020-01-02 03:04:05.124"},
      {"(timestamp_ns '1960-01-02 03:04:05.000000001')",
       "TIMESTAMP_NS 1960-01-02 03:04:05.000000001"},
      {"(time '24:00:00')", "TIME 24:00:00"},
      {"(time (timestamp '1960-01-02 03:04:05.5'))", "TIME 03:04:05.5"},
      {"(interval '1 year 2 months -3 days 4.5 seconds')",
       "INTERVAL 1 year 2 months -3 days 00:00:04.5"},
      {"(interval '-100 hours')", "INTERVAL -100:00:00"},
      {"(interval '1.5 months')", "INTERVAL 1 month 15 days"},
      {"(interval '1h30m')", "INTERVAL 01:30:00"},
      {"(interval '2 days 01:02:03')", "INTERVAL 2 days 01:02:03"},
      {"(interval '1 week ago')", "INTERVAL -7 days"},
      {"(interval '0 s')", "INTERVAL 00:00:00"},
  });
}

TEST(Answers, Nested) {
  expect_answers({
      {"(list_value 'a' 'b c' 'a,b' '' ' a' 'null' null)",
       "VARCHAR[] [a, b c, 'a,b', '', ' a', 'null', NULL]"},
      {"(list_value 1 2.5)", "DECIMAL(11,1)[] [1.0, 2.5]"},
      {"(ints '[1, 2,null]')", "INTEGER[] [1, 2, NULL]"},
      {"(try_ints '[1, x]')", "INTEGER[] [1, NULL]"},
      {"(try_ints '[1')", "INTEGER[] NULL"},
      {"(map '{a=[1], b=[]}')", "MAP(VARCHAR, INTEGER[]) {a=[1], b=[]}"},
      {"(point '{title: \"a,b\", x: 1}')",
       "STRUCT(x INTEGER, title VARCHAR) {'x': 1, 'title': 'a,b'}"},
      {"(point (struct 'a' 1))", "STRUCT(x INTEGER, title VARCHAR) {'x': NULL, 'title': a}"},
      {"(struct (time '01:00') (list_value 1))",
       "STRUCT(title TIME, y INTEGER[]) {'title': '01:00:00', 'y': [1]}"},
      {"(at (list_value 1 2) -1)", "INTEGER 2"},
      {"(at (list_value 1 2) 0)", "INTEGER NULL"},
      {"(at (map '{a=[1], b=[2]}') 'b')", "INTEGER[] [2]"},
      {"(at (map '{a=[1]}') 'c')", "INTEGER[] NULL"},
      {"(at (struct 1 2) 'Y')", "INTEGER 2"},
      {"(at 'abc' 2)", "VARCHAR b"},
      {"(|| (list_value 1) (list_value 2 3))", "INTEGER[] [1, 2, 3]"},
      {"(len (list_value 1 2))", "BIGINT 2"},
      {"(list_contains (list_value 1 2) 2)", "BOOLEAN true"},
      {"(map_keys (map '{a=[1], b=[2]}'))", "VARCHAR[] [a, b]"},
  });
}

TEST(Answers, Strings) {
  expect_answers({
      {"(|| 1 'é')", "VARCHAR 1é"},
      {"(length 'héllo')", "BIGINT 5"},
      {"(strlen 'héllo')", "BIGINT 6"},
      {"(upper 'héllo')", "VARCHAR HÉLLO"},
      {"(lower 'ÉA[')", "VARCHAR éa["},
      {"(substring 'héllo' 0 3)", "VARCHAR hé"},
      {"(substring 'héllo' -2)", "VARCHAR lo"},
      {"(substring 'héllo' 3 -2)", "VARCHAR hé"},
      {"(substring 'hello' -7 4)", "VARCHAR he"},
      {"(left 'héllo' -2)", "VARCHAR hél"},
      {"(right 'héllo' 4)", "VARCHAR éllo"},
      {"(right 'héllo' -2)", "VARCHAR llo"},
      {"(trim 'éaéb' 'bé')", "VARCHAR a"},
      {"(rtrim ' a ')", "VARCHAR  a"},
      {"(lpad 'abc' 6 'éx')", "VARCHAR éxéabc"},
      {"(rpad 'abc' 2 'x')", "VARCHAR ab"},
      {"(replace 'aXbXX' 'X' '--')", "VARCHAR a--b----"},
      {"(reverse 'héllo')", "VARCHAR olléh"},
      {"(repeat 'ab' 2)", "VARCHAR abab"},
      {"(concat null 1 'a')", "VARCHAR 1a"},
      {"(concat_ws ',' null 1 '' 2)", "VARCHAR 1,,2"},
      {"(concat_ws null 1)", "VARCHAR NULL"},
      {"(strpos 'héllo' 'l')", "BIGINT 3"},
      {"(split_part 'a,b,c' ',' -3)", "VARCHAR a"},
      {"(split_part 'a,b' ',' 5)", "VARCHAR "},
      {"(string_split 'a,,b' ',')", "VARCHAR[] [a, '', b]"},
      {"(string_split 'hé' '')", "VARCHAR[] [h, é]"},
      {"(ascii 'é')", "INTEGER 233"},
      {"(chr 233)", "VARCHAR é"},
      {"(like 'héllo' 'h_l%o')", "BOOLEAN true"},
      {"(like 'a%' 'a!%' '!')", "BOOLEAN true"},
      {"(like 'ab' 'a!%' '!')", "BOOLEAN false"},
      {"(ilike 'HÉllo' '%éL%')", "BOOLEAN true"},
      {"(like '' '%%')", "BOOLEAN true"},
      {"(regexp_matches 'aB' 'b' 'i')", "BOOLEAN true"},
      {"(regexp_full_match 'ab' 'a')", "BOOLEAN false"},
      {"(regexp_extract 'k=42' '(\\w)=(\\d+)' 2)", "VARCHAR 42"},
      {"(regexp_extract 'a' 'b')", "VARCHAR "},
      {"(regexp_extract_all 'a1b22' '\\d+')", "VARCHAR[] [1, 22]"},
      {"(regexp_replace 'a1b2' '(\\d)' '<\\1>')", "VARCHAR a<1>b2"},
      {"(regexp_replace 'baaé' 'a*' '-' 'g')", "VARCHAR -b-é-"},
  });
}

TEST(Answers, Times) {
  expect_answers({
      {"(+ 1 (date '2020-01-01'))", "DATE 2020-01-02"},
      {"(- (date '2020-01-01') (date '2019-01-01'))", "BIGINT 365"},
      {"(+ (date '2020-01-31') (to_months 1))", "TIMESTAMP 2020-02-29 00:00:00"},
      {"(+ (date '2020-01-01') (time '01:00'))", "TIMESTAMP 2020-01-01 01:00:00"},
      {"(- (timestamp '2019-01-01 01:00') (date '2020-01-01'))", "INTERVAL -364 days -23:00:00"},
      {"(- (timestamp '2020-03-31') (interval '1 month 1 hour'))", "TIMESTAMP 2020-02-28 23:00:00"},
      {"(+ (time '23:00') (to_hours 2))", "TIME 01:00:00"},
      {"(* 1.5 (to_months 1))", "INTERVAL 1 month 15 days"},
      {"(/ (to_months 1) 7)", "INTERVAL 4 days 06:51:25.6896"},
      {"(/ (to_hours 1) 3)", "INTERVAL 00:20:00"},
      {"(- (to_days 1) (to_seconds 1.5))", "INTERVAL 1 day -00:00:01.5"},
      {"(date_trunc 'week' (date '2020-02-02'))", "TIMESTAMP 2020-01-27 00:00:00"},
      {"(date_trunc 'quarter' (timestamp '1969-12-31 01:00'))", "TIMESTAMP 1969-10-01 00:00:00"},
      {"(date_trunc 'minute' (timestamp '1969-12-31 01:02:03'))", "TIMESTAMP 1969-12-31 01:02:00"},
      {"(date_trunc 'century' (timestamp '2020-02-02'))", "TIMESTAMP 2000-01-01 00:00:00"},
      {"(time_bucket (to_weeks 1) (date '2020-01-01'))", "DATE 2019-12-30"},
      {"(time_bucket (to_months 5) (timestamp '1999-01-01'))", "TIMESTAMP 1998-10-01 00:00:00"},
      {"(time_bucket (to_minutes 7) (timestamp '2020-01-01') (timestamp '2019-12-31 23:58'))",
       "TIMESTAMP 2019-12-31 23:58:00"},
      {"(time_bucket (to_days 1) (timestamp '2020-01-01') (to_hours 6))",
       "TIMESTAMP 2019-12-31 06:00:00"},
      {"(date_diff 'month' (date '2020-01-31') (date '2020-02-01'))", "BIGINT 1"},
      {"(date_diff 'week' (date '2020-01-04') (date '2020-01-17'))", "BIGINT 1"},
      {"(date_diff 'hour' (timestamp '2020-01-01 23:59') (timestamp '2020-01-02'))", "BIGINT 1"},
      {"(date_part 'ms' (timestamp '2020-02-02 00:00:01.5'))", "BIGINT 1500"},
      {"(date_part 'dow' (date '2020-02-02'))", "BIGINT 0"},
      {"(yearweek (date '2021-01-01'))", "BIGINT 202053"},
      {"(century (date '2000-12-31'))", "BIGINT 20"},
      {"(hour (to_hours 100))", "BIGINT 100"},
      {"(minute (time '01:02'))", "BIGINT 2"},
      {"(last_day (date '2020-02-02'))", "DATE 2020-02-29"},
      {"(epoch (interval '13 months 1 s'))", "DOUBLE 34149601.0"},
      {"(epoch (timestamp '2020-02-02 00:00:01.5'))", "DOUBLE 1580601601.5"},
      {"(epoch_ms 1500)", "TIMESTAMP 1970-01-01 00:00:01.5"},
      {"(epoch_ms (timestamp '2020-01-01 00:00:00.0019'))", "BIGINT 1577836800001"},
      {"(epoch_ns (timestamp_ns '2020-01-01 00:00:00.000000001'))", "BIGINT 1577836800000000001"},
      {"(to_timestamp 1.5)", "TIMESTAMPTZ 1970-01-01 00:00:01.5+00"},
      {"(make_timestamp 2020 2 29 1 2 3.5)", "TIMESTAMP 2020-02-29 01:02:03.5"},
      {"(strftime (timestamp '2021-01-03 13:04:05.678') '%a %B %-d %y %I%p %j %U %W %V %G %g %f "
       "%%')",
       "VARCHAR Sun January 3 21 01PM 003 01 00 53 2020 678 678000 %"},
      {"(strptime '3/feb/2021:01:02:03 +0200' '%d/%b/%Y:%H:%M:%S %z')",
       "TIMESTAMPTZ 2021-02-02 23:02:03+00"},
      {"(strptime '12:30 AM 99' '%I:%M %p %y')", "TIMESTAMP 1999-01-01 00:30:00"},
      {"(try_strptime '2021-02-30' '%Y-%m-%d')", "TIMESTAMP NULL"},
      {"(dayname (date '2021-01-03'))", "VARCHAR Sunday"},
  });
}

TEST(Answers, Zones) {
  expect_answers(
      {
          {"(timestamptz '2026-07-01 12:00')", "TIMESTAMPTZ 2026-07-01 12:00:00-04"},
          {"(timestamptz '2026-03-08 02:30')", "TIMESTAMPTZ 2026-03-08 03:30:00-04"},
          {"(timestamptz (timestamp '2026-11-01 01:30'))", "TIMESTAMPTZ 2026-11-01 01:30:00-05"},
          {"(timestamptz '2026-01-01 00:00:00 Asia/Kolkata')",
           "TIMESTAMPTZ 2025-12-31 13:30:00-05"},
          {"(date (timestamptz '2026-01-01 03:00:00Z'))", "DATE 2025-12-31"},
          {"(hour (timestamptz '2026-01-01 03:00:00Z'))", "BIGINT 22"},
          {"(+ (timestamptz '2026-03-07 12:00') (to_days 1))",
           "TIMESTAMPTZ 2026-03-08 12:00:00-04"},
          {"(+ (timestamptz '2026-03-07 12:00') (to_hours 24))",
           "TIMESTAMPTZ 2026-03-08 13:00:00-04"},
          {"(- (timestamptz '2026-03-09 12:00') (timestamptz '2026-03-07 11:00'))",
           "INTERVAL 2 days 01:00:00"},
          {"(date_trunc 'day' (timestamptz '2026-03-08 12:00'))",
           "TIMESTAMPTZ 2026-03-08 00:00:00-05"},
          {"(time_bucket (to_days 1) (timestamptz '2026-03-08 12:00'))",
           "TIMESTAMPTZ 2026-03-07 19:00:00-05"},
          {"(date_diff 'day' (timestamptz '2026-01-01 23:00') (timestamptz '2026-01-02 01:00'))",
           "BIGINT 1"},
          {"(timezone 'asia/tokyo' (timestamptz '2026-01-01'))", "TIMESTAMP 2026-01-01 14:00:00"},
          {"(timezone 'UTC' (timestamp '2026-01-01'))", "TIMESTAMPTZ 2025-12-31 19:00:00-05"},
          {"(strftime (timestamptz '2026-07-01') '%H %z')", "VARCHAR 00 -04"},
          {"(timestamptz '2300-07-01')", "TIMESTAMPTZ 2300-07-01 00:00:00-04"},
      },
      "America/New_York");
}

TEST(Functions, TakeNowFromTheContext) {
  expect_answers({{"(now)", "TIMESTAMPTZ 2025-12-31 19:00:00-05"}, {"(today)", "DATE 2025-12-31"}},
                 "America/New_York");
}

TEST(Functions, TruncateARepeatedHourToItsOwnStart) {
  expect_answers({{"(date_trunc 'hour' (timestamptz '2026-11-01 05:30:00Z'))",
                   "TIMESTAMPTZ 2026-11-01 01:00:00-04"},
                  {"(date_trunc 'hour' (timestamptz '2026-11-01 06:30:00Z'))",
                   "TIMESTAMPTZ 2026-11-01 01:00:00-05"}},
                 "America/New_York");
}

TEST(Functions, StayWithinInvalidText) {
  expect_answers({
      {"(upper 'a\xff\xc3')", "VARCHAR A\xff\xc3"},
      {"(reverse '\x80\x80z\xe2')", "VARCHAR \xe2z\x80\x80"},
      {"(length '\x80\x80z\xe2')", "BIGINT 3"},
      {"(like '\x80z\xe2' '%_z_')", "BOOLEAN true"},
      {"(substring 'abc' -9223372036854775808 9223372036854775807)", "VARCHAR abc"},
  });
}

TEST(Functions, ExplainTheirErrors) {
  const std::initializer_list<Case> cases = {
      {"(+ 2147483647 1)", "2147483647 + 1 overflows INTEGER"},
      {"(- (uint8 1) 2)", "1 - 2 overflows UTINYINT"},
      {"(// -9223372036854775808 -1)", "overflows BIGINT"},
      {"(* 99999999999999999999 99999999999999999999)", "overflows DECIMAL(38,0)"},
      {"(abs (int8 -128))", "overflows TINYINT"},
      {"(int8 300)", "300 is out of range for TINYINT"},
      {"(ints '[1, x]')", "cannot read 'x' as INTEGER"},
      {"(date 1)", "no cast from INTEGER to DATE"},
      {"(> ts 'yesterday')", "cannot read 'yesterday' as TIMESTAMP"},
      {"(= s 1)", "cannot compare VARCHAR with INTEGER"},
      {"(coalesce s d)", "cannot mix VARCHAR and DATE in COALESCE"},
      {"(lenght 'a')", "did you mean \"length\"?"},
      {"(lower 1)", "lower does not take (INTEGER); write lower(s)"},
      {"(at p 'titel')", "did you mean \"title\"?"},
      {"(date_trunc 'huor' ts)", "no date part \"huor\""},
      {"(date_trunc s ts)", "the part of date_trunc must be a constant"},
      {"(time_bucket (to_days 0) ts)", "must be above zero"},
      {"(+ (date '2020-01-01') (to_years 300000))", "out of range"},
      {"(timezone 'Europe/Pariss' ts)", "did you mean \"Europe/Paris\"?"},
      {"(regexp_matches s '(')", "bad regular expression '('"},
      {"(like s 'a!' '!')", "ends with its escape character"},
      {"(repeat 'ab' 9223372036854775807)", "over 1 GiB"},
      {"(sqrt -1)", "sqrt takes numbers from 0 up, not -1"},
      {"(strptime 'x' '%Y')", "cannot read 'x' with the format '%Y'"},
  };
  for (const auto& [notation, expected] : cases) {
    EXPECT_THAT(answer_of(notation, "UTC"), HasSubstr(expected)) << notation;
  }
}

TEST(Build, ComparesInTheTypeOfTheColumn) {
  const std::initializer_list<Case> cases = {
      {"(< 5 i8)", "i8 > 5"},
      {"(< i8 500)", "i8 <= 127"},
      {"(= u64 -1)", "u64 > 18446744073709551615"},
      {"(>= i64 2.5)", "i64 >= 3"},
      {"(= i64 9007199254740992e0)", "i64 >= 9007199254740992 AND i64 <= 9007199254740993"},
      {"(> m 1.005)", "m > 1.00"},
      {"(< f 0.5e0)", "f < 0.5"},
      {"(< f 0.1e0)", "CAST(f AS DOUBLE) < 0.1"},
      {"(>= ms '2026-01-09 00:00:00.0004')", "ms >= TIMESTAMP_MS '2026-01-09 00:00:00.001'"},
      {"(< d (timestamp '2026-01-09 12:00'))", "d < DATE '2026-01-10'"},
      {"(> ts (now))", "ts > TIMESTAMP '2025-12-31 19:00:00'"},
      {"(> tz (date '2026-01-09'))", "tz > TIMESTAMPTZ '2026-01-09 05:00:00+00'"},
      {"(< i8 s 1 'a')", "i8 <= 1 AND (i8 < 1 OR i8 = 1 AND s < 'a')"},
      {"(and b (and true (like s 'a%')))", "b AND starts_with(s, 'a')"},
      {"(in i8 3 1 3)", "i8 IN (1, 3)"},
  };
  for (const auto& [notation, expected] : cases) {
    EXPECT_EQ(to_sql(*parse_expr(notation, "America/New_York")), expected);
  }
}

TEST(Build, RefusesSharedSubtreesThatWouldTakeExponentialTime) {
  const auto double_up = [] {
    ExprPtr expr = parse_expr("x");
    for (int i = 0; i < 64; ++i) expr = make_call("+", {expr, expr}, {});
  };
  EXPECT_THAT(double_up, ThrowsMessage<Error>(HasSubstr("over 1000000 parts")));
}

TEST(Build, TellsComputationsApart) {
  EXPECT_TRUE(equivalent(*parse_expr("(lcase s)"), *parse_expr("(lower s)")));
  EXPECT_FALSE(equivalent(*parse_expr("(+ i8 1)"), *parse_expr("(+ i8 2)")));
  EXPECT_FALSE(equivalent(*parse_expr("(timezone 'Asia/Tokyo' tz)"),
                          *parse_expr("(timezone 'Europe/Paris' tz)")));
  EXPECT_TRUE(is_volatile(*parse_expr("(< (random) 0.5)")));
  EXPECT_EQ(struct_field_of(*parse_expr("(at p 'title')")), 1U);
}

bool matches_by_backtracking(std::string_view s, std::string_view pattern) {
  if (pattern.empty()) return s.empty();
  if (pattern[0] == '%' && matches_by_backtracking(s, pattern.substr(1))) return true;
  if (s.empty()) return false;
  if (pattern[0] == '%') return matches_by_backtracking(s.substr(1), pattern);
  return (pattern[0] == '_' || pattern[0] == s[0]) &&
         matches_by_backtracking(s.substr(1), pattern.substr(1));
}

std::vector<std::string> all_words(std::string_view letters, size_t longest) {
  std::vector<std::string> words(1);
  for (size_t i = 0; words[i].size() < longest; ++i) {
    for (const char letter : letters) words.push_back(words[i] + letter);
  }
  return words;
}

TEST(Like, AgreesWithBacktracking) {
  const std::vector<std::string> subjects = all_words("ab", 5);
  for (const std::string& pattern : all_words("ab%_", 6)) {
    const LikePattern compiled(pattern, "");
    for (const std::string& s : subjects) {
      const std::string padded = s + std::string(Buffer::padding, 'a');
      ASSERT_EQ(compiled.matches({padded.data(), s.size()}), matches_by_backtracking(s, pattern))
          << s << " LIKE " << pattern;
    }
  }
}

std::string code_cell(std::string_view code) {
  std::string cell = "`";
  for (const char c : code) cell += c == '|' ? std::string("\\|") : std::string(1, c);
  return cell + "`";
}

std::string function_list() {
  std::string list;
  std::vector<FunctionTopic> topics(function_topics().begin(), function_topics().end());
  topics.push_back(aggregate_topic());
  topics.push_back({"Window functions", window_functions()});
  for (const FunctionTopic& topic : topics) {
    list += text("\n### {}\n\n| Call | Result | Other names |\n|---|---|---|\n", topic.title);
    for (const Function& function : topic.functions) {
      std::vector<std::string> others = names_of(function);
      others.erase(others.begin());
      for (std::string& name : others) name = code_cell(name);
      list += text("| {} | {} | {} |\n", code_cell(function.signature), function.description,
                   join(others, ", "));
    }
  }
  return list;
}

TEST(Manual, ListsTheRegistry) {
  const std::string path = RIFFLE_SOURCE_DIR "/docs/functions.md";
  std::stringstream file;
  file << std::ifstream(path).rdbuf();
  const std::string manual = file.str();
  const size_t marker = manual.find("-->\n");
  ASSERT_NE(marker, std::string::npos);
  const std::string current = manual.substr(0, marker + 4) + function_list();
  if (std::getenv("RIFFLE_UPDATE_DOCS") != nullptr) std::ofstream(path) << current;
  EXPECT_TRUE(manual == current) << "run this test with RIFFLE_UPDATE_DOCS=1 to update " << path;
}

}  // namespace
}  // namespace riffle

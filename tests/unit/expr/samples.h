#pragma once

// Values for the test columns, and expressions over them.

#include <array>
#include <string>
#include <vector>

#include "expr/cast.h"
#include "unit/expr/notation.h"

namespace riffle {

inline constexpr const char* zone = "America/New_York";

inline std::vector<std::string> samples_of(const Type& type) {
  if (type.id() == TypeId::Boolean) return {"true", "false"};
  if (type.is_numeric()) {
    return {"0",
            "-0",
            "1",
            "2",
            "3",
            "-1",
            "-3",
            "2.5",
            "0.1",
            "100",
            "127",
            "-128",
            "nan",
            "inf",
            "-inf",
            "9007199254740993",
            "9223372036854775807",
            "18446744073709551615"};
  }
  if (type.id() == TypeId::Varchar) {
    return {
        "", "a", "ab", "abc", "b", "7", "é", "ab upstream timeout", std::string(70, 'u') + "up"};
  }
  if (type.id() == TypeId::List) return {"[]", "[1]", "[1, NULL]", "[3, 2, 1]"};
  if (type.id() == TypeId::Struct) return {"{x: 1}", "{x: 2, title: a}", "{x: 1, title: 7}"};
  // Around both changes of the zone's offset, and the ends of months.
  return {"1969-12-31 23:59:59.9996", "2026-01-30 23:00",         "2026-01-31 01:00",
          "2026-03-08 01:59",         "2026-03-08 02:30",         "2026-03-08 03:00",
          "2026-03-08 03:15",         "2026-11-01 05:45:00Z",     "2026-11-01 06:15:00Z",
          "2026-11-01 01:20",         "2026-07-01 00:00:00.0005", "9999-12-31"};
}

/// For each test column, a NULL and the samples that its type can hold.
inline const std::vector<std::vector<Value>>& pools() {
  static const auto all = [] {
    std::vector<std::vector<Value>> values;
    for (const Field& column : test_columns()) {
      std::vector<Value>& pool = values.emplace_back(1, Value(column.type));
      for (const std::string& sample : samples_of(column.type)) {
        Value value =
            cast(Value::varchar(sample), column.type, {.time_zone = zone}, OnFailure::Null);
        if (!value.is_null()) pool.push_back(std::move(value));
      }
    }
    return values;
  }();
  return all;
}

inline constexpr auto bounded = std::to_array<const char*>({
    "b",
    "(not b)",
    "(is_null x)",
    "(= x 1)",
    "(> x 2)",
    "(<= f 0.1e0)",
    "(<> x (double 'nan'))",
    "(< x f)",
    "(>= i8 i64)",
    "(< u64 i8)",
    "(> m 2.499)",
    "(distinct i8 1)",
    "(< i8 s 2 'ab')",
    "(and b (> i8 1))",
    "(or b (is_null s) (< x 0))",
    "(not (and b null))",
    "(in i8 1 3 500)",
    "(in x 0 (double 'nan'))",
    "(in s 'a' 'b' null)",
    "(in i64 1 2 3 4 5 6 7 8 9 100)",
    "(in d (timestamp '2026-01-30') (timestamp '2026-03-08 01:00'))",
    "(like s 'ab%')",
    "(not (like s 'a_c%'))",
    "(coalesce i8 i64 5)",
    "(case b i8 (> x 1) 7 null)",
    "(- x)",
    "(- i8)",
    "(+ i8 100)",
    "(- 5 i64)",
    "(* x -2)",
    "(* m 1.5)",
    "(/ i64 -3)",
    "(// i8 -2)",
    "(floor x)",
    "(ceil m)",
    "(round i8 -1)",
    "(int8 x)",
    "(float i64)",
    "(money f)",
    "(double m)",
    "(date ns)",
    "(timestamp_ms ts)",
    "(timestamp_ns ms)",
    "(date tz)",
    "(timestamp tz)",
    "(timestamptz ts)",
    "(timestamptz d)",
    "(> ts (timestamptz '2026-03-08 03:20'))",
    "(date_trunc 'month' ts)",
    "(date_trunc 'hour' tz)",
    "(date_trunc 'day' tz)",
    "(time_bucket (to_minutes 7) ms)",
    "(year tz)",
    "(epoch ns)",
    "(epoch_ms i64)",
    "(to_timestamp x)",
    "(+ ts (to_days 1))",
    "(- tz (to_hours 1))",
    "(+ d 1)",
    "(- (timestamp '2026-01-01') ts)",
    "(< l (list_value 2))",
});

inline constexpr auto unbounded = std::to_array<const char*>({
    "(+ ts (to_months 1))",
    "(+ tz (to_days 1))",
    "(* x 0)",
    "(+ x (double 'inf'))",
    "(try_int8 i64)",
    "(month d)",
    "(% i64 i8)",
    "(* i8 i8)",
    "(bool x)",
    "(text x)",
    "(text tz)",
    "(text l)",
    "(text p)",
    "(int32 s)",
    "(like s '%up%')",
    "(ilike s '%A_%')",
    "(like s s)",
    "(regexp_matches s s)",
    "(|| s i8)",
    "(concat_ws s i8 x)",
    "(substring s i8 2)",
    "(string_split s 'b')",
    "(at l i8)",
    "(at p 'title')",
    "(int32 (at p 'title'))",
    "(|| l (list_value i8))",
    "(list_contains l i8)",
    "(greatest i8 m x)",
    "(struct s l)",
    "(point (struct s l))",
    "(len l)",
    "(strftime ts '%c')",
});

}  // namespace riffle

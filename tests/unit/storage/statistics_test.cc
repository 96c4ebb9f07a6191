#include "storage/parquet/statistics.h"

#include <gtest/gtest.h>
#include <parquet/metadata.h>
#include <parquet/schema.h>

#include <cmath>

namespace riffle {
namespace {

using parquet::LogicalType;
using Physical = parquet::Type;

template <class T>
std::string plain(T number) {
  return {reinterpret_cast<const char*>(&number), sizeof number};
}

struct Source {
  Physical::type physical = Physical::INT32;
  std::shared_ptr<const LogicalType> logical = LogicalType::None();
  int length = -1;
  std::string writer = "parquet-mr version 1.15.0";
  bool declares_order = true;
  bool is_required = false;

  template <class Use>
  auto with_judge(const Use& use) const {
    const auto node = parquet::schema::PrimitiveNode::Make(
        "c", is_required ? parquet::Repetition::REQUIRED : parquet::Repetition::OPTIONAL, logical,
        physical, length);
    dynamic_cast<parquet::schema::PrimitiveNode&>(*node).SetColumnOrder(
        declares_order ? parquet::ColumnOrder::type_defined_ : parquet::ColumnOrder::undefined_);
    const parquet::ColumnDescriptor descriptor(node, is_required ? 0 : 1, 0);
    const Leaf leaf(descriptor);
    return use(StatisticsJudge(leaf, parquet::ApplicationVersion(writer)));
  }

  /// For ten rows.
  Bounds bounds(const RawStatistics& raw) const {
    return with_judge([&](const StatisticsJudge& judge) { return judge.judge(raw, 10).bounds; });
  }
};

const Source doubles = {.physical = Physical::DOUBLE};
const Source strings = {.physical = Physical::BYTE_ARRAY, .logical = LogicalType::String()};
const Source decimals = {Physical::FIXED_LEN_BYTE_ARRAY, LogicalType::Decimal(4, 0), 2};
const Source halves = {Physical::FIXED_LEN_BYTE_ARRAY, LogicalType::Float16(), 2};
const Source unsigneds = {.logical = LogicalType::Int(32, false)};

Source written_by(Source source, const std::string& writer) {
  source.writer = writer;
  return source;
}

Source without_order(Source source) {
  source.declares_order = false;
  return source;
}

struct Claim {
  const char* what;
  Source source;
  std::string min;
  std::string max;
  RawStatistics flags;

  Bounds bounds() const {
    RawStatistics raw = flags;
    raw.min = min;
    raw.max = max;
    return source.bounds(raw);
  }
};

constexpr RawStatistics legacy = {.is_legacy = true};
constexpr RawStatistics truncated = {.is_truncated = true};

TEST(Statistics, DropsRangesThatMayMislead) {
  const std::vector<Claim> claims = {
      {"NaN below", doubles, plain(std::nan("")), plain(1.0)},
      {"NaN above", doubles, plain(1.0), plain(std::nan(""))},
      {"half NaN", halves, plain<uint16_t>(0), plain<uint16_t>(0x7E00)},
      {"reversed", {}, plain(2), plain(1)},
      {"too short", {}, "a", "b"},
      {"beyond TINYINT", {.logical = LogicalType::Int(8, true)}, plain(0), plain(300)},
      {"legacy strings", strings, "a", "b", legacy},
      {"legacy unsigned", unsigneds, plain(1), plain(2), legacy},
      {"legacy decimals", decimals, "aa", "ab", legacy},
      {"no declared order", without_order(strings), "a", "b"},
      {"truncated decimals",
       {Physical::BYTE_ARRAY, LogicalType::Decimal(9, 0)},
       "a",
       "b",
       truncated},
      {"truncated UUID", {Physical::FIXED_LEN_BYTE_ARRAY, LogicalType::UUID(), 16}, "a", "b"},
      {"INT96", {.physical = Physical::INT96}, std::string(12, 'a'), std::string(12, 'a')},
      {"INTERVAL",
       {Physical::FIXED_LEN_BYTE_ARRAY, LogicalType::Interval(), 12},
       std::string(12, 'a'),
       std::string(12, 'b')},
      {"PARQUET-251", written_by(strings, "parquet-mr version 1.7.0"), "a", "a"},
      {"PARQUET-1655", written_by(decimals, "parquet-cpp version 1.5.1"), "aa", "ab"},
      {"ARROW-11634", written_by(strings, "parquet-cpp-arrow version 5.0.0"), "a", "b"},
  };
  for (const Claim& claim : claims) {
    const Bounds bounds = claim.bounds();
    EXPECT_TRUE(!bounds.min && !bounds.max && bounds.may_be_ordinary) << claim.what;
  }
}

TEST(Statistics, KeepsRangesThatHold) {
  const auto integer = Value::integer;
  const Type decimal = Type::decimal(4, 0);
  const std::vector<std::tuple<Claim, Value, Value>> cases = {
      {{"legacy signed", without_order({}), plain(-1), plain(2), legacy},
       integer(TypeId::Int32, -1),
       integer(TypeId::Int32, 2)},
      {{"unsigned", unsigneds, plain(1), plain(-1)},
       integer(TypeId::UInt32, 1),
       integer(TypeId::UInt32, UINT32_MAX)},
      {{"zeros", doubles, plain(0.0), plain(-0.0)},
       Value::real(TypeId::Double, -0.0),
       Value::real(TypeId::Double, 0.0)},
      {{"halves", halves, plain<uint16_t>(0xC000), plain<uint16_t>(0x3C00)},
       Value::real(TypeId::Float, -2),
       Value::real(TypeId::Float, 1)},
      {{"decimals", decimals, "\xFF\xFE", "\x01\x01"}, integer(decimal, -2), integer(decimal, 257)},
      {{"truncated", strings, "a", "\xC3\xA9", truncated},
       Value::varchar("a"),
       Value::varchar("\xC3\xA9")},
      {{"one legacy string", strings, "a", "a", legacy}, Value::varchar("a"), Value::varchar("a")},
  };
  for (const auto& [claim, min, max] : cases) {
    const Bounds bounds = claim.bounds();
    EXPECT_EQ(bounds.min, min) << claim.what;
    EXPECT_EQ(bounds.max, max) << claim.what;
    EXPECT_EQ(bounds.may_be_nan, min.type().is_floating()) << claim.what;
  }
}

TEST(Statistics, BelievesOnlyNullCountsThatMakeSense) {
  EXPECT_TRUE(strings.bounds({}).may_be_null);
  EXPECT_TRUE(strings.bounds({.null_count = -1}).may_be_null);
  EXPECT_FALSE(strings.bounds({.null_count = 0}).may_be_null);
  EXPECT_FALSE(Source{.is_required = true}.bounds({}).may_be_null);
  EXPECT_FALSE(strings.bounds({.null_count = 10}).may_be_ordinary);
  EXPECT_TRUE(strings.bounds({.null_count = 11}).may_be_ordinary);
  EXPECT_TRUE(strings.bounds({.min = "a", .max = "b", .null_count = 10}).may_be_ordinary);
  EXPECT_TRUE(
      written_by(strings, "parquet-cpp-arrow version 5.0.0").bounds({.null_count = 0}).may_be_null);
}

TEST(Statistics, TakesAPageForAllNullOnlyIfItsCountAgrees) {
  // Two pages flagged as NULL, with empty bounds, and null counts of 10 and -1.
  const std::vector<uint8_t> index = {0x19, 0x21, 1,    1, 0x19, 0x28, 0,  0, 0x19, 0x28,
                                      0,    0,    0x15, 0, 0x19, 0x26, 20, 1, 0};
  std::vector<PageBounds> pages = {{.rows = {0, 10}}, {.rows = {10, 20}}};
  ASSERT_TRUE(strings.with_judge(
      [&](const StatisticsJudge& judge) { return judge.judge_index(index, pages); }));
  EXPECT_FALSE(pages[0].bounds.may_be_ordinary);
  EXPECT_TRUE(pages[1].bounds.may_be_ordinary && !pages[1].bounds.max);
}

}  // namespace
}  // namespace riffle

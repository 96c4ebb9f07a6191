// Expressions over columns: encodings, guards and bounds.

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "base/error.h"
#include "columns/builder.h"
#include "columns/gather.h"
#include "expr/build.h"
#include "expr/cast.h"
#include "expr/evaluator.h"
#include "expr/expr_bounds.h"
#include "expr/function.h"
#include "expr/text_form.h"
#include "unit/expr/samples.h"

namespace riffle {
namespace {

/// A few rows, in which each column draws on few values so that its bounds are often narrow.
struct Sample {
  explicit Sample(std::mt19937& random) : rows(1 + (random() % 6)) {
    for (const std::vector<Value>& pool : pools()) {
      const std::array choices = {random() % pool.size(), random() % pool.size(),
                                  random() % pool.size()};
      const size_t variety = 1 + (random() % choices.size());
      const RowList& picked = codes.emplace_back(rows);
      for (uint32_t& code : picked) code = static_cast<uint32_t>(choices[random() % variety]);
    }
  }

  const Value& at(size_t column, size_t row) const { return pools()[column][codes[column][row]]; }

  Batch batch(Encoding encoding) const {
    static const auto dictionaries = [] {
      std::vector<std::shared_ptr<const Column>> columns;
      for (const auto& pool : pools()) {
        columns.push_back(std::make_shared<const Column>(column_of(pool[0].type(), pool)));
      }
      return columns;
    }();
    Batch result{.rows = rows};
    for (size_t i = 0; i < codes.size(); ++i) {
      const Buffer copy = Buffer::of<uint32_t>(rows);
      std::ranges::copy(codes[i], copy.data<uint32_t>());
      const Column coded = Column::coded(dictionaries[i], rows, copy);
      result.columns.push_back(encoding == Encoding::Flat ? coded.flattened() : coded);
    }
    return result;
  }

  Batch constants(size_t row) const {
    Batch result{.rows = 2};
    for (size_t i = 0; i < codes.size(); ++i)
      result.columns.push_back(Column::constant(at(i, row), 2));
    return result;
  }

  /// Exact, except that an end is sometimes unknown.
  std::vector<Bounds> bounds(std::mt19937& random) const {
    std::vector<Bounds> all;
    for (size_t i = 0; i < codes.size(); ++i) {
      Bounds& column = all.emplace_back(Bounds::exactly(at(i, 0)));
      for (size_t row = 1; row < rows; ++row) column.include(Bounds::exactly(at(i, row)));
      if (random() % 8 == 0) column.min.reset();
      if (random() % 8 == 0) column.max.reset();
    }
    return all;
  }

  size_t rows;
  std::vector<RowList> codes;
};

/// Nothing if the evaluation fails.
std::optional<std::vector<Value>> results_of(Evaluator& evaluator, const Batch& batch) {
  try {
    const Column column = evaluator.evaluate(batch);
    std::vector<Value> values;
    values.reserve(column.size());
    for (size_t row = 0; row < column.size(); ++row) values.push_back(column.value(row));
    return values;
  } catch (const Error& error) {
    EXPECT_EQ(error.kind(), ErrorKind::User) << error.what();
    return std::nullopt;
  }
}

bool allows(const Bounds& bounds, const Value& value) {
  if (value.is_null()) return bounds.may_be_null;
  if (value.is_nan()) return bounds.may_be_nan;
  return bounds.may_be_ordinary && (!bounds.min || compare(*bounds.min, value) <= 0) &&
         (!bounds.max || compare(value, *bounds.max) <= 0);
}

void check_encodings(const ExprPtr& expr, Evaluator& evaluator, const Sample& sample) {
  const auto flat = results_of(evaluator, sample.batch(Encoding::Flat));
  ASSERT_TRUE(flat == results_of(evaluator, sample.batch(Encoding::Dictionary)));
  ASSERT_TRUE(flat || can_fail(*expr));
  bool all_succeed = true;
  for (size_t row = 0; row < sample.rows; ++row) {
    const auto one = results_of(evaluator, sample.constants(row));
    all_succeed &= one.has_value();
    ASSERT_TRUE(!flat || one == std::vector(2, (*flat)[row]));
  }
  ASSERT_EQ(flat.has_value(), all_succeed);
}

void check_bounds(const ExprPtr& expr, Evaluator& evaluator, const Sample& sample,
                  const std::vector<Bounds>& given) {
  const auto columns = [&](ColumnId id) -> const Bounds& { return given[id]; };
  const Bounds bounds = bounds_of(*expr, columns);
  const Matches verdict = expr->type == TypeId::Boolean ? matches(*expr, columns) : Matches::Some;
  for (size_t row = 0; row < sample.rows; ++row) {
    const auto one = results_of(evaluator, sample.constants(row));
    if (!one) continue;
    const Value& value = one->front();
    ASSERT_TRUE(allows(bounds, value)) << to_text(value);
    ASSERT_NE(verdict, value == Value::boolean(true) ? Matches::None : Matches::All);
  }
}

TEST(Evaluation, AgreesAcrossEncodingsAndWithBounds) {
  // NOLINTNEXTLINE(bugprone-random-generator-seed): a failure must be repeatable.
  std::mt19937 random(1);
  for (const bool is_bounded : {true, false}) {
    using List = std::span<const char* const>;
    for (const char* notation : is_bounded ? List(bounded) : List(unbounded)) {
      SCOPED_TRACE(notation);
      const ExprPtr expr = parse_expr(notation, zone);
      EXPECT_EQ(has_bounds(*expr), is_bounded);
      Evaluator evaluator(expr);
      for (int round = 0; round < 150 && !HasFatalFailure(); ++round) {
        const Sample sample(random);
        check_encodings(expr, evaluator, sample);
        check_bounds(expr, evaluator, sample, sample.bounds(random));
      }
    }
  }
}

TEST(Evaluation, ComparesWithAConstantAsInTheCommonType) {
  const ExprContext context{.time_zone = zone};
  const auto check = [&](const std::vector<Value>& values, const Value& constant,
                         const Type& common) {
    const Type& type = values[0].type();
    const Column given = column_of(type, values);
    const Column wide = cast(given, common, context, OnFailure::Null);
    const Value other = cast(constant, common, context, OnFailure::Null);
    for (int i = 0; i < 6 && !other.is_null(); ++i) {
      const auto comparison = static_cast<Comparison>(i);
      const ExprPtr expr =
          make_comparison(comparison, make_column(0, type, "c"), make_constant(constant), context);
      Evaluator evaluator(expr);
      for (size_t row = 0; row < values.size(); ++row) {
        if (wide.is_null(row)) continue;
        ASSERT_TRUE(evaluator.evaluate({{given.slice(row, 1)}, 1}).value(0) ==
                    Value::boolean(holds(comparison, compare(wide.value(row), other))))
            << to_sql(*expr) << " for " << to_text(values[row]) << " and " << to_text(constant);
      }
    }
  };
  for (const auto& values : pools()) {
    for (const auto& constants : pools()) {
      const auto common = common_type(values[0].type(), constants[0].type());
      if (!common) continue;
      for (const Value& constant : constants) check(values, constant, *common);
    }
  }
}

/// A batch in which the column `name` has `texts`, and the others are absent.
Batch batch_of(std::string_view name, const std::vector<std::string>& texts) {
  Batch batch{.rows = texts.size()};
  for (const Field& column : test_columns()) {
    batch.columns.emplace_back();
    if (column.name != name) continue;
    std::vector<Value> values;
    values.reserve(texts.size());
    for (const std::string& given : texts) {
      values.push_back(given == "NULL" ? Value(column.type)
                                       : cast(Value::varchar(given), column.type, {}));
    }
    batch.columns.back() = column_of(column.type, values);
  }
  return batch;
}

std::string shown(const Column& column) {
  std::string all;
  for (size_t row = 0; row < column.size(); ++row) all += to_text(column.value(row)) + " ";
  return all;
}

TEST(Evaluation, RaisesNothingForGuardedRows) {
  const Batch batch = batch_of("s", {"1", "x", "NULL", "3"});
  const auto run = [&](const char* notation) {
    return shown(Evaluator(parse_expr(notation)).evaluate(batch));
  };
  EXPECT_EQ(run("(case (<> s 'x') (int32 s) 0)"), "1 0 0 3 ");
  EXPECT_EQ(run("(and (<> s 'x') (> (int32 s) 1))"), "false false NULL true ");
  EXPECT_EQ(run("(or (like s '%x%') (> (int32 s) 1))"), "false true NULL true ");
  EXPECT_EQ(run("(coalesce (length s) (int64 s))"), "1 1 NULL 1 ");
  EXPECT_EQ(run("(case (and (> (try_int32 s) 0) (> (int32 s) 1)) 1 0)"), "0 0 0 1 ");
  EXPECT_THROW(run("(int32 s)"), Error);
}

TEST(Evaluation, WorksOnceForEachDictionary) {
  size_t evaluated = 0;
  const auto count = [&](const Operands& in) {
    evaluated += in.rows;
    return in.args[0];
  };
  Evaluator evaluator(
      make_bound_call({"count", count, {}}, TypeId::Int64, {make_column(0, TypeId::Int64, "c")}));
  const auto run = [&](const std::shared_ptr<const Column>& dictionary, size_t rows) {
    evaluated = 0;
    evaluator.evaluate({{Column::coded(dictionary, rows, Buffer::filled(rows * 4, 0))}, rows});
    return evaluated;
  };
  const auto dictionary_of = [](size_t size) {
    return std::make_shared<const Column>(Column::constant(Value::bigint(7), size).flattened());
  };
  const auto small = dictionary_of(10);
  EXPECT_EQ(run(small, 1000), 10U);
  EXPECT_EQ(run(small, 1), 0U);
  EXPECT_EQ(run(dictionary_of(10), 1000), 10U);
  EXPECT_EQ(run(dictionary_of(10'000), 5), 5U);
}

TEST(Evaluation, FindsASubstringAtEveryPosition) {
  std::vector<std::string> texts;
  for (size_t before = 0; before < 140; ++before) {
    texts.push_back(std::string(before, 'n') + "needle" + std::string(before % 7, 'e'));
    texts.push_back(std::string(before, 'n') + "nxxdle needl");
    // In the column's memory, this completes the row before it.
    texts.emplace_back("e and enough to be stored apart");
  }
  const Column found = Evaluator(parse_expr("(like s '%needle%')")).evaluate(batch_of("s", texts));
  for (size_t row = 0; row < texts.size(); ++row) {
    EXPECT_TRUE(found.value(row) == Value::boolean(row % 3 == 0)) << texts[row];
  }
}

TEST(Evaluation, TakesAVeryLongInList) {
  Exprs list;
  for (int64_t i = 0; i < 300'000; ++i) list.push_back(make_constant(Value::bigint(i * 2)));
  Evaluator evaluator(make_in(parse_expr("i64"), list, {}));
  EXPECT_EQ(
      shown(evaluator.evaluate(batch_of("i64", {"-2", "0", "7", "599998", "600000", "NULL"}))),
      "false true false true false NULL ");
}

TEST(Bounds, DecideWhatTheyCan) {
  struct Case {
    const char* notation;
    const char* min;
    const char* max;
    Matches expected;
  };
  const std::initializer_list<Case> cases = {
      {"(> i64 5)", "1", "5", Matches::None},
      {"(> i64 5)", "5", "6", Matches::Some},
      {"(not (> i64 5))", "1", "5", Matches::All},
      {"(in i64 1 9)", "2", "8", Matches::None},
      {"(< (* i64 -2) 0)", "1", "5", Matches::All},
      {"(< (+ i64 1) 0)", "1", "9223372036854775807", Matches::None},
      {"(> (coalesce x 0) 9)", "1", "5", Matches::None},
      {"(like s 'b%')", "ba", "bz", Matches::All},
      {"(like s 'b%z')", "c", "d", Matches::None},
      {"(= (year ts) 2025)", "2026-01-01", "2026-02-01", Matches::None},
      {"(= (date tz) '2026-01-01')", "2026-01-01 00:00", "2026-01-01 23:59", Matches::All},
      {"(> ts (timestamptz '2026-03-08 12:00'))", "2026-03-01", "2026-03-02", Matches::None},
      {"(< (date_trunc 'day' ms) '2026-01-02')", "2026-01-02", "2026-01-09", Matches::None},
  };
  for (const Case& test : cases) {
    const ExprPtr expr = parse_expr(test.notation, zone);
    const Type& type = test_columns()[columns_of(*expr).at(0)].type;
    const auto read = [&](const char* end) {
      return cast(Value::varchar(end), type, {.time_zone = zone});
    };
    const Bounds bounds{read(test.min), read(test.max), true, false, false};
    EXPECT_EQ(matches(*expr, [&](ColumnId) -> const Bounds& { return bounds; }), test.expected)
        << test.notation;
  }
}

}  // namespace
}  // namespace riffle

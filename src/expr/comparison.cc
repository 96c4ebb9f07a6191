#include "expr/comparison.h"

#include <algorithm>

#include "base/error.h"
#include "expr/cast.h"
#include "expr/compare_columns.h"
#include "expr/function.h"
#include "expr/node.h"
#include "expr/numbers.h"
#include "expr/time_zone.h"
#include "expr/truths.h"

namespace riffle {
namespace {

constexpr std::array<std::string_view, 6> symbols = {"=", "<>", "<", "<=", ">", ">="};

/// One side of a comparison over some rows. It points to a column's bounds or a constant's value
/// rather than copy them, since this is asked for each page of a file.
class Side {
 public:
  Side(const Expr& expr, const BoundsOfColumn& columns) {
    if (expr.kind == ExprKind::Constant) {
      null = expr.value.is_null();
      nan = expr.value.is_nan();
      ordinary = !null && !nan;
      min = max = &expr.value;
      return;
    }
    const Bounds& bounds = expr.kind == ExprKind::Column
                               ? columns(expr.column)
                               : computed_.emplace(bounds_of(expr, columns));
    null = bounds.may_be_null;
    nan = may_be_nan(bounds, expr.type);
    ordinary = bounds.may_be_ordinary;
    min = bounds.min ? &*bounds.min : nullptr;
    max = bounds.max ? &*bounds.max : nullptr;
  }

  bool null = false;
  bool nan = false;
  bool ordinary = false;
  const Value* min = nullptr;
  const Value* max = nullptr;

 private:
  std::optional<Bounds> computed_;
};

Bounds comparison_bounds(Comparison comparison, const Side& a, const Side& b) {
  Truths truths{.may_be_null = a.null || b.null};
  const auto allow = [&](bool is_possible, int order) {
    if (is_possible) truths.include(holds(comparison, order));
  };
  if (a.ordinary && b.ordinary) {
    const int lowest = a.min != nullptr && b.max != nullptr ? compare(*a.min, *b.max) : -1;
    const int highest = a.max != nullptr && b.min != nullptr ? compare(*a.max, *b.min) : 1;
    allow(lowest < 0, -1);
    allow(lowest <= 0 && highest >= 0, 0);
    allow(highest > 0, 1);
  }
  allow(a.ordinary && b.nan, -1);
  allow(a.nan && b.nan, 0);
  allow(a.nan && b.ordinary, 1);
  return truths.bounds();
}

ExprPtr compare_same_type(Comparison comparison, ExprPtr left, ExprPtr right) {
  const auto kernel = [comparison](const Operands& in) {
    return compare_columns(comparison, in.args[0], in.args[1]);
  };
  const auto bounds = [comparison](const Expr& call, const BoundsOfColumn& columns) {
    return comparison_bounds(comparison, {*call.args[0], columns}, {*call.args[1], columns});
  };
  const bool is_costly = left->type.is_nested();
  return make_bound_call(
      {std::string(symbols[static_cast<size_t>(comparison)]),
       kernel,
       {.is_costly = is_costly, .bounds = bounds, .notation = Notation::Operator}},
      TypeId::Boolean, {std::move(left), std::move(right)});
}

bool has_infinities(const Type& type) { return type.id() == TypeId::Date || type.is_timestamp(); }

/// The cells of a type from its least value to its greatest, which may be -infinity and infinity.
Range<> values_of(const Type& type) {
  const Range<> all = range_of(type);
  return has_infinities(type) ? Range<>{-all.max, all.max} : all;
}

/// The cells of a type that equal a constant of another: those above are greater, and those below
/// less. If none does, `min` is one above `max`.
class EqualCells {
 public:
  /// The cast from `type` to that of `constant` must keep order.
  EqualCells(const Type& type, const Value& constant, const ExprContext& context)
      : type_(type), constant_(constant), context_(context) {}

  Range<> find() const {
    const Range<> all = values_of(type_);
    Range<> searched = all;
    // The constant's own cast is nearly always within a cell of the answer.
    const Value guess = cast(constant_, type_, context_, OnFailure::Null);
    if (!guess.is_null()) {
      const Int128 cell = guess.as_integer();
      if (cell > all.min && order_at(cell - 1) < 0) searched.min = cell;
      if (cell < all.max && order_at(cell + 1) > 0) searched.max = cell;
    }
    return {first_with_order(0, searched), first_with_order(1, searched) - 1};
  }

 private:
  int order_at(Int128 cell) const {
    const Value converted =
        cast(Value::integer(type_, cell), constant_.type(), context_, OnFailure::Null);
    if (!converted.is_null()) return compare_cells(compare(converted, constant_), 0);
    // What overflows the constant's type lies beyond the constant, but short of infinity.
    const int sign = cell < 0 ? -1 : 1;
    const bool is_short = has_infinities(constant_.type()) &&
                          constant_.as_integer() == sign * range_of(constant_.type()).max;
    return is_short ? -sign : sign;
  }

  Int128 first_with_order(int order, Range<> cells) const {
    while (cells.min <= cells.max) {
      const Int128 middle = (cells.min >> 1) + (cells.max >> 1) + (cells.min & cells.max & 1);
      if (order_at(middle) >= order) {
        cells.max = middle - 1;
      } else {
        cells.min = middle + 1;
      }
    }
    return cells.min;
  }

  const Type& type_;
  const Value& constant_;
  const ExprContext& context_;
};

/// The comparison of `input` with a constant that equals the cells `equal`.
ExprPtr compare_with_cells(Comparison comparison, const ExprPtr& input, const Range<>& equal) {
  const Range<> all = range_of(input->type);
  const auto against = [&](Comparison how, Int128 cell) {
    if (!all.contains(cell)) {
      // Every value gives the same answer, but a NULL must still give NULL.
      how = holds(how, cell < all.min ? 1 : -1) ? Comparison::LessEqual : Comparison::Greater;
      cell = all.max;
    }
    return compare_same_type(how, input, make_typed_constant(Value::integer(input->type, cell)));
  };
  if (comparison == Comparison::Less || comparison == Comparison::GreaterEqual) {
    return against(comparison, equal.min);
  }
  if (comparison == Comparison::Greater || comparison == Comparison::LessEqual) {
    return against(comparison, equal.max);
  }
  if (equal.min == equal.max) return against(comparison, equal.min);
  if (equal.min > equal.max) return against(comparison, all.max + 1);
  const ExprPtr is_equal = make_and(
      {against(Comparison::GreaterEqual, equal.min), against(Comparison::LessEqual, equal.max)});
  return comparison == Comparison::Equal ? is_equal : make_not(is_equal);
}

/// The comparison in the type of `input`, if there is one that gives the same answers.
ExprPtr compare_without_cast(Comparison comparison, const ExprPtr& input, const Value& given,
                             const Type& common, const ExprContext& context) {
  const Type& type = input->type;
  if (given.is_null() || type.is_nested() || type.is_string() || type.id() == TypeId::Null ||
      type.id() == TypeId::Interval || is_volatile(*input)) {
    return nullptr;
  }
  Value constant = cast(given, common, context, OnFailure::Null);
  if (constant.is_null()) {
    // Only a constant beyond every finite value overflows the common type.
    if (type.is_floating() || given.type().is_floating()) return nullptr;
    const Range<> all = values_of(type);
    const int infinities = has_infinities(type) ? 1 : 0;
    const Int128 above = given.as_integer() < 0 ? all.min + infinities : all.max + 1 - infinities;
    return compare_with_cells(comparison, input, {above, above - 1});
  }
  if (type == common || type.is_floating()) {
    Value narrow = cast(constant, type, context, OnFailure::Null);
    if (narrow.is_null() || compare(cast(narrow, common, context), constant) != 0) return nullptr;
    return compare_same_type(comparison, input, make_typed_constant(std::move(narrow)));
  }
  if (common.id() == TypeId::TimestampTz && type.id() != TypeId::TimestampTz &&
      !TimeZone::named(context.time_zone).is_steady_around(constant)) {
    return nullptr;
  }
  return compare_with_cells(comparison, input, EqualCells(type, constant, context).find());
}

}  // namespace

ExprPtr adapt_text(const ExprPtr& expr, const Type& other, const ExprContext& context) {
  if (!is_text_constant(expr) || other.id() == TypeId::Varchar || other.id() == TypeId::Null) {
    return expr;
  }
  Type type = other;
  if (type.is_timestamp() || type.id() == TypeId::Time) {
    // Milliseconds would round the text, and nanoseconds do not reach far from 1970.
    const bool takes_nanos = type.unit() == TimeUnit::Nano &&
                             !cast(expr->value, type, context, OnFailure::Null).is_null();
    if (!takes_nanos) type = type.id();
  }
  return make_typed_constant(cast(expr->value, type, context));
}

Type comparison_type(const Type& a, const Type& b) {
  if (const auto type = common_type(a, b)) return *type;
  throw user_error("cannot compare {} with {}; CAST one to the other's type", a.name(), b.name());
}

std::optional<Comparison> comparison_named(std::string_view symbol) {
  const auto* found = std::ranges::find(symbols, symbol);
  if (found == symbols.end()) return std::nullopt;
  return static_cast<Comparison>(found - symbols.begin());
}

ExprPtr make_comparison(Comparison comparison, ExprPtr left, ExprPtr right,
                        const ExprContext& context) {
  left = adapt_text(left, right->type, context);
  right = adapt_text(right, left->type, context);
  const Type common = comparison_type(left->type, right->type);
  if (is_constant(left) && !is_constant(right)) {
    std::swap(left, right);
    comparison = mirrored(comparison);
  }
  if (is_constant(right) && left->type != right->type) {
    if (ExprPtr bare = compare_without_cast(comparison, left, right->value, common, context)) {
      return bare;
    }
  }
  return compare_same_type(comparison, make_cast(std::move(left), common, context),
                           make_cast(std::move(right), common, context));
}

ExprPtr make_row_comparison(Comparison comparison, const Exprs& left, const Exprs& right,
                            const ExprContext& context) {
  if (left.size() != right.size() || left.empty()) {
    throw user_error("cannot compare a row of {} values with one of {}", left.size(), right.size());
  }
  const auto at = [&](size_t i, Comparison how) {
    return make_comparison(how, left[i], right[i], context);
  };
  if (comparison == Comparison::Equal || comparison == Comparison::NotEqual) {
    Exprs parts;
    for (size_t i = 0; i < left.size(); ++i) parts.push_back(at(i, comparison));
    return comparison == Comparison::Equal ? make_and(parts) : make_or(parts);
  }
  // (a, b) < (c, d) is a <= c AND (a < c OR a = c AND b < d). Its first part needs only `a`.
  const bool is_less = holds(comparison, -1);
  ExprPtr result = at(left.size() - 1, comparison);
  for (size_t i = left.size() - 1; i-- > 0;) {
    const ExprPtr within = at(i, is_less ? Comparison::LessEqual : Comparison::GreaterEqual);
    const ExprPtr before = at(i, is_less ? Comparison::Less : Comparison::Greater);
    // The test for equality is for NULLs: where `a` is one, what follows must not decide.
    result = make_and(
        {within, make_or({before, make_and({at(i, Comparison::Equal), std::move(result)})})});
  }
  return result;
}

ExprPtr make_is_distinct(ExprPtr left, ExprPtr right, const ExprContext& context) {
  ExprPtr differ = make_comparison(Comparison::NotEqual, left, right, context);
  ExprPtr one_is_null = compare_same_type(Comparison::NotEqual, make_is_null(std::move(left)),
                                          make_is_null(std::move(right)));
  return make_coalesce({std::move(differ), std::move(one_is_null)}, context);
}

}  // namespace riffle

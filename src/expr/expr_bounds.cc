#include "expr/expr_bounds.h"

#include <algorithm>

#include "expr/function.h"
#include "expr/node.h"
#include "expr/numbers.h"
#include "expr/time_zone.h"
#include "expr/truths.h"

namespace riffle {
namespace {

enum class End : int8_t { Low = -1, High = 1 };

/// The result of a monotone call at one end of its subject's bounds.
std::optional<Value> result_at(const Expr& call, std::optional<Value> bound, End end) {
  if (!bound) return std::nullopt;
  const Traits& traits = call.function->traits;
  try {
    if (!traits.zone.empty() && !TimeZone::named(traits.zone).is_steady_around(*bound)) {
      const Type type = bound->type();
      const Int128 margin = Int128{TimeZone::disorder_days} * cells_per_day(type);
      bound = Value::integer(type, bound->as_integer() + (static_cast<int>(end) * margin));
      if (!range_of(type).contains(bound->as_integer())) return std::nullopt;
    }
    std::vector<Column> args;
    args.reserve(call.args.size());
    for (size_t i = 0; i < call.args.size(); ++i) {
      args.push_back(Column::constant(i == traits.subject ? *bound : call.args[i]->value, 1));
    }
    Value result = call.function->kernel({args, 1, call.type}).value(0);
    if (result.is_null() || result.is_nan()) return std::nullopt;
    return result;
  } catch (const std::exception&) {
    // A bound need not occur, so its overflow is no error.
    return std::nullopt;
  }
}

Bounds monotone_bounds(const Expr& call, const BoundsOfColumn& columns) {
  const Traits& traits = call.function->traits;
  const Expr& subject = *call.args[traits.subject];
  Bounds bounds = bounds_of(subject, columns);
  bounds.may_be_nan = may_be_nan(bounds, subject.type);
  if (!bounds.may_be_ordinary) bounds.min = bounds.max = std::nullopt;
  bounds.min = result_at(call, std::move(bounds.min), End::Low);
  bounds.max = result_at(call, std::move(bounds.max), End::High);
  if (traits.order == Order::Reversed) std::swap(bounds.min, bounds.max);
  return bounds;
}

/// An OR is the negation of the AND of its negated arguments.
Bounds connective_bounds(const Expr& expr, const BoundsOfColumn& columns) {
  const bool is_or = expr.kind == ExprKind::Or;
  Truths all{.may_be_true = true};
  for (const ExprPtr& arg : expr.args) {
    Truths next = Truths::of(bounds_of(*arg, columns));
    if (is_or) next = next.negated();
    all = {.may_be_true = all.may_be_true && next.may_be_true,
           .may_be_false = all.may_be_false || next.may_be_false,
           .may_be_null = (all.may_be_null && (next.may_be_true || next.may_be_null)) ||
                          (all.may_be_true && next.may_be_null)};
    if (!all.may_be_true && !all.may_be_null) break;
  }
  return (is_or ? all.negated() : all).bounds();
}

Bounds coalesce_bounds(const Expr& expr, const BoundsOfColumn& columns) {
  Bounds bounds = Bounds::exactly(Value(expr.type));
  for (const ExprPtr& arg : expr.args) {
    bounds.may_be_null = false;
    bounds.include(bounds_of(*arg, columns));
    if (!bounds.may_be_null) break;
  }
  return bounds;
}

Bounds case_bounds(const Expr& expr, const BoundsOfColumn& columns) {
  Bounds bounds{.may_be_ordinary = false, .may_be_null = false, .may_be_nan = false};
  for (size_t i = 0; i + 1 < expr.args.size(); i += 2) {
    const Matches taken = matches(*expr.args[i], columns);
    if (taken != Matches::None) bounds.include(bounds_of(*expr.args[i + 1], columns));
    if (taken == Matches::All) return bounds;
  }
  bounds.include(bounds_of(*expr.args.back(), columns));
  return bounds;
}

}  // namespace

Bounds bounds_of(const Expr& expr, const BoundsOfColumn& columns) {
  switch (expr.kind) {
    case ExprKind::Column:
      return columns(expr.column);
    case ExprKind::Constant:
      return Bounds::exactly(expr.value);
    case ExprKind::And:
    case ExprKind::Or:
      return connective_bounds(expr, columns);
    case ExprKind::Case:
      return case_bounds(expr, columns);
    case ExprKind::Coalesce:
      return coalesce_bounds(expr, columns);
    default:
      const Traits& traits = expr.function->traits;
      if (traits.order != Order::Unknown) return monotone_bounds(expr, columns);
      return traits.bounds ? traits.bounds(expr, columns) : Bounds();
  }
}

Matches matches(const Expr& predicate, const BoundsOfColumn& columns) {
  const Truths truths = Truths::of(bounds_of(predicate, columns));
  if (!truths.may_be_true) return Matches::None;
  return truths.may_be_false || truths.may_be_null ? Matches::Some : Matches::All;
}

bool has_bounds(const Expr& expr) {
  switch (expr.kind) {
    case ExprKind::Column:
    case ExprKind::Constant:
      return true;
    case ExprKind::Call: {
      const Traits& traits = expr.function->traits;
      return (traits.order != Order::Unknown || traits.bounds) &&
             std::ranges::all_of(expr.args, [](const ExprPtr& arg) { return has_bounds(*arg); });
    }
    default:
      return std::ranges::any_of(
          expr.args, [](const ExprPtr& arg) { return !is_constant(arg) && has_bounds(*arg); });
  }
}

}  // namespace riffle

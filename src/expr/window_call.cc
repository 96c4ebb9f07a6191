#include "expr/window_call.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.h"
#include "base/names.h"
#include "expr/function.h"
#include "expr/node.h"
#include "expr/numbers.h"
#include "expr/window_functions.h"

namespace riffle {
namespace {

using Edge = WindowFrame::Edge;
using Unit = WindowFrame::Unit;

/// In the order of WindowFunction.
constexpr std::array<Function, static_cast<size_t>(WindowFunction::Aggregate)> functions = {{
    {"row_number", "row_number()", "The row's place in its partition, from 1."},
    {"rank", "rank()", "The row number of the first row that ties with this one."},
    {"dense_rank rank_dense", "dense_rank()", "The rank, without gaps after ties."},
    {"percent_rank", "percent_rank()", "(rank - 1) / (rows in the partition - 1)."},
    {"cume_dist", "cume_dist()", "The share of the partition up to the last row that ties."},
    {"ntile", "ntile(n)", "Which of n nearly equal parts of the partition holds the row."},
    {"lag", "lag(x[, offset[, default]])", "x from an earlier row, by default the one before."},
    {"lead", "lead(x[, offset[, default]])", "x from a later row, by default the next."},
    {"first_value", "first_value(x)", "x from the first row of the frame."},
    {"last_value", "last_value(x)", "x from the last row of the frame."},
    {"nth_value", "nth_value(x, n)", "x from row n of the frame, counting from 1."},
}};

WindowFunction find_function(std::string_view name) {
  const std::string folded = fold_case(name);
  for (size_t i = 0; i < functions.size(); ++i) {
    if (std::ranges::count(names_of(functions[i]), folded) > 0) {
      return static_cast<WindowFunction>(i);
    }
  }
  if (is_aggregate_name(folded)) return WindowFunction::Aggregate;
  std::vector<std::string> known = window_function_names();
  std::ranges::move(aggregate_names(), std::back_inserter(known));
  throw user_error("no window function or aggregate \"{}\"{}", name, did_you_mean(name, known));
}

/// Converts the arguments, and gives the result's type.
Type bind(WindowFunction function, Call& call) {
  switch (function) {
    case WindowFunction::Ntile:
      call.require({TypeId::Int64});
      return TypeId::Int64;
    case WindowFunction::Lag:
    case WindowFunction::Lead:
      call.require_count(1, 3);
      call.default_to(1, Value::bigint(1));
      call.default_to(2, Value(call.type(0)));
      call.require(1, TypeId::Int64);
      if (call.type(0).id() == TypeId::Null) call.cast(0, Type(call.type(2)));
      call.cast(2, call.type(0));
      return call.type(0);
    case WindowFunction::FirstValue:
    case WindowFunction::LastValue:
      call.require_count(1, 1);
      return call.type(0);
    case WindowFunction::NthValue:
      call.require_count(2, 2);
      call.require(1, TypeId::Int64);
      return call.type(0);
    case WindowFunction::PercentRank:
    case WindowFunction::CumeDist:
      call.require_count(0, 0);
      return TypeId::Double;
    default:
      call.require_count(0, 0);
      return TypeId::Int64;
  }
}

bool has_frame(WindowFunction function) { return function >= WindowFunction::FirstValue; }

/// The type in which a RANGE frame measures the distance between keys.
Type distance_type(const Type& key, const ExprPtr& offset) {
  const Type& given = offset->type;
  const bool adapts = given.id() == TypeId::Null || is_text_constant(offset);
  if (key.id() >= TypeId::Date && key.id() <= TypeId::Interval) {
    if (adapts || given.id() == TypeId::Interval) return TypeId::Interval;
    if (key.id() == TypeId::Date && given.is_integer()) return huge_integer();
  } else if (key.is_numeric() && (adapts || given.is_numeric())) {
    if (key.id() == TypeId::Double || given.id() == TypeId::Double) return TypeId::Double;
    if (key.is_floating() || given.is_floating()) return TypeId::Float;
    return Type::decimal(Type::max_decimal_precision, std::max(key.scale(), given.scale()));
  }
  throw user_error(
      "a RANGE frame over {} cannot have an offset of type {}; order by a number and give a "
      "number, or by a time and give an INTERVAL",
      key.name(), given.name());
}

void bind_offset(WindowFrame::Bound& bound, Unit unit, std::span<const OrderKey> order,
                 const ExprContext& context) {
  if (!bound.offset) return;
  Type type = TypeId::Int64;
  if (unit == Unit::Range) {
    if (order.size() != 1) {
      throw user_error("a RANGE frame with an offset needs exactly one ORDER BY key, not {}",
                       order.size());
    }
    type = distance_type(order[0].expr->type, bound.offset);
  } else if (const Type& given = bound.offset->type;
             !given.is_numeric() && given.id() != TypeId::Null && !is_text_constant(bound.offset)) {
    throw user_error("the offset of a ROWS or GROUPS frame must be a number, not {}", given.name());
  }
  bound.offset = make_cast(bound.offset, type, context);
}

std::string to_sql(const WindowFrame::Bound& bound, std::string_view if_unbounded) {
  if (bound.edge == Edge::Unbounded) return text("UNBOUNDED {}", if_unbounded);
  if (bound.edge == Edge::CurrentRow) return "CURRENT ROW";
  return to_sql(*bound.offset) + (bound.edge == Edge::Preceding ? " PRECEDING" : " FOLLOWING");
}

}  // namespace

std::span<const Function> window_functions() { return functions; }

std::vector<std::string> window_function_names() {
  std::vector<std::string> names;
  for (const Function& function : functions) {
    std::ranges::move(names_of(function), std::back_inserter(names));
  }
  return names;
}

WindowCall make_window_call(std::string_view name, Exprs args, WindowFrame frame,
                            std::span<const OrderKey> order, const ExprContext& context) {
  WindowCall bound{.function = find_function(name)};
  if (bound.function == WindowFunction::Aggregate) {
    bound.call = make_aggregate_call(name, std::move(args), context);
    bound.type = bound.call.function->type;
  } else {
    Call call(functions[static_cast<size_t>(bound.function)], std::move(args), context);
    bound.type = bind(bound.function, call);
    bound.call.args = std::move(call.args);
  }
  if (frame.end.edge != Edge::Unbounded && frame.end.edge < frame.start.edge) {
    throw user_error("a frame cannot start at {} and end at {}; put the earlier bound first",
                     to_sql(frame.start, ""), to_sql(frame.end, ""));
  }
  bind_offset(frame.start, frame.unit, order, context);
  bind_offset(frame.end, frame.unit, order, context);
  if (has_frame(bound.function)) bound.frame = std::move(frame);
  return bound;
}

std::string to_sql(const WindowCall& call) {
  std::string sql;
  if (call.function == WindowFunction::Aggregate) {
    sql = to_sql(call.call);
  } else {
    std::vector<std::string> args;
    args.reserve(call.call.args.size());
    for (const ExprPtr& arg : call.call.args) args.push_back(to_sql(*arg));
    sql = text("{}({}{})", names_of(functions[static_cast<size_t>(call.function)])[0],
               join(args, ", "), call.ignores_nulls ? " IGNORE NULLS" : "");
  }
  const auto& [unit, start, end] = call.frame;
  if (unit == Unit::Range && start.edge == Edge::Unbounded && end.edge == Edge::CurrentRow) {
    return sql;
  }
  constexpr std::array units = {"ROWS", "RANGE", "GROUPS"};
  return text("{} {} BETWEEN {} AND {}", sql, units[static_cast<size_t>(unit)],
              to_sql(start, "PRECEDING"), to_sql(end, "FOLLOWING"));
}

}  // namespace riffle

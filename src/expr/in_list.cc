#include <algorithm>

#include "expr/cast.h"
#include "expr/compare_columns.h"
#include "expr/comparison.h"
#include "expr/function.h"
#include "expr/node.h"
#include "expr/numbers.h"
#include "expr/truths.h"

namespace riffle {
namespace {

/// Up to this many, one SIMD pass for each constant beats a search for each row.
constexpr size_t max_compared_constants = 8;

bool precedes(const Value& a, const Value& b) { return compare(a, b) < 0; }

/// A binary search whose steps are conditional moves, as its branches could not be predicted.
template <class T>
bool contains(const T* sorted, size_t count, const T& cell) {
  while (count > 1) {
    const size_t half = count / 2;
    sorted += compare_cells(sorted[half], cell) <= 0 ? half : 0;
    count -= half;
  }
  return compare_cells(*sorted, cell) == 0;
}

template <class T>
void find_cells(const T* cells, size_t rows, std::span<const T> sorted, uint8_t* __restrict out) {
  if (sorted.size() > max_compared_constants) {
    for (size_t i = 0; i < rows; ++i) out[i] = contains(sorted.data(), sorted.size(), cells[i]);
    return;
  }
  std::memset(out, 0, rows);
  const Buffer equal = Buffer::allocate(rows);
  for (const T& constant : sorted) {
    compare_to_constant(cells, rows, Comparison::Equal, constant, equal.data());
    const uint8_t* __restrict found = equal.data();
    for (size_t i = 0; i < rows; ++i) out[i] |= found[i];
  }
}

/// The second argument is a constant list: ascending, not empty, and without NULLs.
Column find_in_list(const Operands& in) {
  const Column needles = in.args[0].flattened();
  const Column sorted = in.args[1].base().children()[0].flattened();
  const Buffer truths = Buffer::allocate(in.rows);
  visit_cell(needles.type(), [&]<class T>() {
    find_cells<T>(needles.cells<T>(), in.rows, {sorted.cells<T>(), sorted.size()}, truths.data());
  });
  return Column::flat(TypeId::Boolean, in.rows, truths, needles.validity_buffer());
}

Bounds in_list_bounds(const Expr& call, const BoundsOfColumn& columns) {
  const Bounds needle = bounds_of(*call.args[0], columns);
  const std::vector<Value>& sorted = call.args[1]->value.parts();
  Truths truths{.may_be_null = needle.may_be_null};
  if (may_be_nan(needle, call.args[0]->type)) truths.include(sorted.back().is_nan());
  if (needle.may_be_ordinary) {
    const auto first =
        needle.min ? std::ranges::lower_bound(sorted, *needle.min, precedes) : sorted.begin();
    const bool overlaps = first != sorted.end() && !(needle.max && precedes(*needle.max, *first));
    truths.include(overlaps);
    if (!needle.min || !needle.max || precedes(*needle.min, *needle.max)) truths.include(false);
  }
  return truths.bounds();
}

/// The constants of an IN list that are compared in one type.
struct ConstantGroup {
  Type type;
  std::vector<Value> values;
};

/// `constant` in the type in which it is best compared with values of `type`.
Value comparable(const Value& constant, const Type& type, const ExprContext& context) {
  if (constant.type() == type || constant.is_null()) return constant;
  if (type.is_integer() && constant.type().is_integer() &&
      range_of(type).contains(constant.as_integer())) {
    return Value::integer(type, constant.as_integer());
  }
  return cast(constant, comparison_type(type, constant.type()), context, OnFailure::Null);
}

}  // namespace

ExprPtr make_in_constants(ExprPtr needle, std::vector<Value> constants) {
  std::ranges::sort(constants, precedes);
  const auto repeats = std::ranges::unique(
      constants, [](const Value& a, const Value& b) { return compare(a, b) == 0; });
  constants.erase(repeats.begin(), repeats.end());
  const bool is_costly = constants.size() > max_compared_constants;
  ExprPtr list = make_typed_constant(Value::nested(Type::list(needle->type), std::move(constants)));
  return make_bound_call(
      {"IN",
       find_in_list,
       {.is_costly = is_costly, .bounds = in_list_bounds, .notation = Notation::In}},
      TypeId::Boolean, {std::move(needle), std::move(list)});
}

ExprPtr make_in(ExprPtr needle, Exprs list, const ExprContext& context) {
  if (const auto type = common_type_of(list)) needle = adapt_text(needle, *type, context);
  const Type& type = needle->type;
  Exprs tests;
  std::vector<ConstantGroup> groups;
  for (ExprPtr& item : list) {
    item = adapt_text(item, type, context);
    const bool is_listed = list.size() > 1 && is_constant(item) && !type.is_nested();
    Value value = is_listed ? comparable(item->value, type, context) : Value();
    if (value.is_null()) {
      tests.push_back(make_comparison(Comparison::Equal, needle, item, context));
      continue;
    }
    auto group = std::ranges::find(groups, value.type(), &ConstantGroup::type);
    if (group == groups.end()) group = groups.insert(group, {value.type(), {}});
    group->values.push_back(std::move(value));
  }
  for (ConstantGroup& group : groups) {
    ExprPtr converted = make_cast(needle, group.type, context);
    if (group.type == type || !can_fail(*converted)) {
      tests.push_back(make_in_constants(std::move(converted), std::move(group.values)));
      continue;
    }
    // A value that overflows the constants' type is outside their range, which also prunes.
    converted = make_cast(needle, group.type, context, OnFailure::Null);
    const ExprPtr in_range = make_and(
        {make_comparison(Comparison::GreaterEqual, needle,
                         make_typed_constant(std::ranges::min(group.values, precedes)), context),
         make_comparison(Comparison::LessEqual, needle,
                         make_typed_constant(std::ranges::max(group.values, precedes)), context)});
    tests.push_back(make_and({in_range, make_in_constants(converted, std::move(group.values))}));
  }
  return make_or(tests);
}

}  // namespace riffle

#include "expr/rebind.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "expr/aggregate_phases.h"
#include "expr/comparison.h"
#include "expr/node.h"
#include "expr/window_functions.h"

namespace riffle {
namespace {

Error misfit(std::string_view name) {
  return internal_error("a call of {} does not have the arguments that it was bound to", name);
}

ExprPtr unknown(const Type& type) { return make_column(0, type, ""); }

Exprs stand_ins(std::span<const ArgumentShape> shapes) {
  Exprs args;
  args.reserve(shapes.size());
  for (const auto& [type, constant] : shapes) args.push_back(constant ? constant : unknown(type));
  return args;
}

Exprs unknowns(const Exprs& args) {
  Exprs columns;
  columns.reserve(args.size());
  for (const ExprPtr& arg : args) columns.push_back(unknown(arg->type));
  return columns;
}

bool have_same_types(const Exprs& a, const Exprs& b) {
  return std::ranges::equal(a, b, {}, &Expr::type, &Expr::type);
}

/// A kernel may rely on the constants that it was bound to. Any other argument may have become one.
bool can_replace(const ExprPtr& arg, const ExprPtr& bound) {
  return is_constant(bound) ? equivalent(*arg, *bound) : arg->type == bound->type;
}

ExprPtr bind_registered(std::string_view name, const CallOrigin& origin) {
  const Function& function = find_scalar_function(name);
  Call call(function, stand_ins(origin.args), origin.context);
  function.bind(call);
  return call.finished();
}

ExprPtr bind_in(const Type& needle, const Expr& list) {
  if (needle.is_nested() || list.value.is_null() || list.type != Type::list(needle)) return nullptr;
  const std::vector<Value>& values = list.value.parts();
  if (values.empty() || std::ranges::any_of(values, &Value::is_null)) return nullptr;
  return make_in_constants(unknown(needle), values);
}

ExprPtr bind_field(const Type& input, const Value& position) {
  if (input.id() != TypeId::Struct || position.is_null() || position.type() != TypeId::Int64) {
    return nullptr;
  }
  const auto index = position.cell<size_t>();
  if (index >= input.fields().size()) return nullptr;
  return make_struct_field(unknown(input), input.fields()[index].name);
}

ExprPtr bind_struct(const Type& result, const Exprs& args) {
  if (result.fields().size() != args.size()) return nullptr;
  std::vector<std::string> names;
  for (const Field& field : result.fields()) names.push_back(field.name);
  return make_struct(std::move(names), unknowns(args));
}

/// The functions that are not in the registry. Their kernels follow from the types of their calls.
ExprPtr bind_built_in(const CallRecipe& recipe, const Type& result, const Exprs& args) {
  const std::string& name = recipe.name;
  if (name == "struct_pack") return bind_struct(result, args);
  if (args.empty()) return nullptr;
  const ExprPtr first = unknown(args[0]->type);
  if (name == "IS NULL") return make_is_null(first);
  if (name == "NOT") return make_not(first);
  if (name == "CAST" || name == "TRY_CAST") {
    return make_cast(first, result, {.time_zone = recipe.zone.empty() ? "UTC" : recipe.zone},
                     name == "CAST" ? OnFailure::Throw : OnFailure::Null);
  }
  if (const auto comparison = comparison_named(name)) {
    return make_comparison(*comparison, first, first, {});
  }
  if (name == "IN") return bind_in(first->type, *args.back());
  if (name == "struct_extract") return bind_field(first->type, args.back()->value);
  throw internal_error("the function {} cannot be bound again", name);
}

}  // namespace

CallRecipe CallRecipe::of(const BoundFunction& function) {
  return {.name = function.name, .zone = function.traits.zone, .origin = function.origin};
}

std::shared_ptr<const BoundFunction> rebind_call(const CallRecipe& recipe, const Type& result,
                                                 const Exprs& args) {
  const ExprPtr bound = recipe.origin ? bind_registered(recipe.name, *recipe.origin)
                                      : bind_built_in(recipe, result, args);
  if (!bound || bound->kind != ExprKind::Call || bound->type != result ||
      !std::ranges::equal(args, bound->args, can_replace)) {
    throw misfit(recipe.name);
  }
  return bound->function;
}

AggregateRecipe AggregateRecipe::of(const BoundAggregate& function) {
  return {.name = function.origin.name,
          .args = shapes_of(function.origin.args),
          .phase = function.phase};
}

std::shared_ptr<const BoundAggregate> rebind_aggregate(const AggregateRecipe& recipe,
                                                       const Exprs& args,
                                                       const ExprContext& context) {
  AggregateCall whole = make_aggregate_call(recipe.name, stand_ins(recipe.args), context);
  if (recipe.phase == AggregatePhase::Final) whole.args = {unknown(partials_type(*whole.function))};
  if (!have_same_types(args, whole.args)) throw misfit(recipe.name);
  return std::make_shared<const BoundAggregate>(in_phase(*whole.function, recipe.phase));
}

void check_binding(const WindowCall& call) {
  const BoundAggregate* aggregate = call.call.function.get();
  if (call.function == WindowFunction::Aggregate) {
    if (aggregate == nullptr || aggregate->type != call.type) throw misfit("a window aggregate");
    return;
  }
  const std::string name = names_of(window_functions()[static_cast<size_t>(call.function)])[0];
  const WindowCall bound = make_window_call(name, unknowns(call.call.args), {}, {}, {});
  if (aggregate != nullptr || bound.type != call.type ||
      !have_same_types(call.call.args, bound.call.args)) {
    throw misfit(name);
  }
}

}  // namespace riffle

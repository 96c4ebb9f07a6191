#pragma once

// Binds again what another process has bound.
//
// A binder may convert, absorb, reorder and add arguments, and rules replace those that it left, so
// binding a call's present arguments could choose another kernel. Instead the binder runs on
// stand-ins for what it first saw, which gives the same kernel by construction. That kernel then
// gets the present arguments, if they are what it expects. Each function throws if they are not.

#include <optional>
#include <span>
#include <string>

#include "expr/function.h"
#include "expr/window_call.h"

namespace riffle {

/// Tells a BoundFunction from all others, given the type and arguments of its call.
struct CallRecipe {
  std::string name;
  std::string zone;
  std::optional<CallOrigin> origin;

  static CallRecipe of(const BoundFunction& function);
};

/// Only the function, as the call must not be folded or simplified again.
std::shared_ptr<const BoundFunction> rebind_call(const CallRecipe& recipe, const Type& result,
                                                 const Exprs& args);

struct AggregateRecipe {
  std::string name;
  std::vector<ArgumentShape> args;
  AggregatePhase phase = AggregatePhase::Whole;

  static AggregateRecipe of(const BoundAggregate& function);
};

std::shared_ptr<const BoundAggregate> rebind_aggregate(const AggregateRecipe& recipe,
                                                       const Exprs& args,
                                                       const ExprContext& context);

/// A window function has no kernel to bind, so this only checks its type and arguments.
void check_binding(const WindowCall& call);

}  // namespace riffle

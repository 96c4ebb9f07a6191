#include "exec/aggregate/routes.h"

#include <algorithm>
#include <utility>

#include "exec/aggregate/phases.h"
#include "exec/positions.h"
#include "expr/function.h"
#include "plan/sameness.h"

namespace riffle {
namespace {

std::vector<Type> types_of(const Exprs& exprs) {
  std::vector<Type> types;
  types.reserve(exprs.size());
  for (const ExprPtr& expr : exprs) types.push_back(expr->type);
  return types;
}

/// Otherwise rows that DISTINCT takes for one could sort in different places.
void check_distinct_order(const AggregateCall& call) {
  for (const OrderKey& key : call.order) {
    const auto is_key = [&](const ExprPtr& arg) {
      const bool is_cast = arg->function && arg->function->traits.notation == Notation::Cast;
      return is_same_expr(arg, key.expr) || (is_cast && is_same_expr(arg->args[0], key.expr));
    };
    if (std::ranges::none_of(call.args, is_key)) {
      throw user_error("{} can be ordered only by its arguments, since it is DISTINCT",
                       to_sql(call));
    }
  }
}

/// The same call over positions, with the keys of its ORDER BY as its last arguments. A function
/// that depends on order also gets the row's place, unless DISTINCT leaves rows without one.
AggregateCall resolved(const AggregateCall& call, const Layout& input) {
  AggregateCall result{.function = call.function, .is_distinct = call.is_distinct};
  for (const ExprPtr& arg : call.args) result.args.push_back(input.resolve(arg));
  if (call.filter) result.filter = input.resolve(call.filter);
  if (!call.function->depends_on_order) return result;
  std::vector<OrderKey> keys = call.order;
  for (OrderKey& key : keys) key.expr = input.resolve(key.expr);
  if (call.is_distinct) {
    check_distinct_order(call);
    if (keys.empty()) keys.push_back({.expr = result.args[0]});
  } else {
    keys.push_back({.expr = column_at(input.size(), TypeId::Int64)});
  }
  for (const OrderKey& key : keys) result.args.push_back(key.expr);
  result.function = std::make_shared<const BoundAggregate>(call.function->ordered_by(keys));
  return result;
}

}  // namespace

Routes::Routes(const Aggregate& aggregate, const Layout& input, QueryContext& context) {
  for (const auto& key : aggregate.keys) plain.keys.push_back(input.resolve(key.as));
  Grouping grouping{.key_types = types_of(plain.keys)};
  if (!plain.keys.empty()) grouping.limit = context.settings.num_groups_limit;
  for (const auto& defined : aggregate.calls) {
    const AggregateCall call = resolved(defined.as, input);
    if (call.is_distinct) {
      add_distinct(call, grouping.functions.size(), context);
    } else {
      plain.updates.push_back({grouping.functions.size(), call.args, call.filter});
      plain.reads_places |= defined.as.function->depends_on_order;
    }
    grouping.functions.push_back(call.function);
  }
  plain.store = std::make_shared<PartialStore>(std::move(grouping), context);
  for (Distinct& distinct : distincts) distinct.out.store = plain.store;
}

Blocking Routes::hashed(std::vector<size_t> output, QueryContext& context) const {
  std::vector<Feed> feeds;
  bool finds_all_groups = false;
  for (const Distinct& distinct : distincts) {
    feeds.push_back(distinct.in);
    finds_all_groups |= !distinct.in.filter;
  }
  if (!finds_all_groups || !plain.updates.empty()) feeds.push_back(plain);

  Blocking blocking{.input = make_partial_phase(std::move(feeds), context),
                    .output = make_final_phase(plain.store, std::move(output), context)};
  for (const auto& [in, out] : distincts) {
    blocking.passes.push_back(
        {.source = make_final_phase(in.store, first_positions(in.keys.size()), context),
         .sink = make_partial_phase({out}, context)});
  }
  return blocking;
}

void Routes::add_distinct(const AggregateCall& call, size_t function, QueryContext& context) {
  Exprs keys = plain.keys;
  Feed::Update update{.function = function};
  for (const ExprPtr& arg : call.args) {
    const auto is_arg = [&](const ExprPtr& key) { return is_same_expr(key, arg); };
    const auto position = static_cast<size_t>(std::ranges::find_if(keys, is_arg) - keys.begin());
    if (position == keys.size()) keys.push_back(arg);
    update.args.push_back(column_at(position, arg->type));
  }
  auto distinct = std::ranges::find_if(distincts, [&](const Distinct& other) {
    return is_same_expr(other.in.filter, call.filter) &&
           std::ranges::equal(other.in.keys, keys, is_same_expr);
  });
  if (distinct == distincts.end()) {
    distinct = distincts.emplace(distinct);
    distinct->in = {.store = std::make_shared<PartialStore>(Grouping{types_of(keys)}, context),
                    .filter = call.filter,
                    .keys = keys};
    for (size_t i = 0; i < plain.keys.size(); ++i) {
      distinct->out.keys.push_back(column_at(i, keys[i]->type));
    }
  }
  distinct->out.updates.push_back(std::move(update));
}

}  // namespace riffle

#include "expr/aggregate.h"

#include <algorithm>
#include <map>
#include <utility>

#include "base/error.h"
#include "base/names.h"
#include "expr/aggregates/registry.h"

namespace riffle {
namespace {

std::array<std::span<const AggregateFunction>, 5> tables() {
  return {summing_aggregates(), picking_aggregates(), collecting_aggregates(),
          quantile_aggregates(), sketching_aggregates()};
}

const std::map<std::string, const AggregateFunction*>& aggregates_by_name() {
  static const auto by_name = [] {
    std::map<std::string, const AggregateFunction*> functions;
    for (const auto table : tables()) {
      for (const AggregateFunction& function : table) {
        for (const std::string& name : names_of(function.about)) functions[name] = &function;
      }
    }
    return functions;
  }();
  return by_name;
}

}  // namespace

FunctionTopic aggregate_topic() {
  static const auto entries = [] {
    std::vector<Function> all;
    for (const auto table : tables()) {
      for (const AggregateFunction& function : table) all.push_back(function.about);
    }
    return all;
  }();
  return {"Aggregates", entries};
}

bool is_aggregate_name(std::string_view name) {
  return aggregates_by_name().contains(fold_case(name));
}

std::vector<std::string> aggregate_names() {
  std::vector<std::string> names;
  for (const auto& entry : aggregates_by_name()) names.push_back(entry.first);
  return names;
}

AggregateCall make_aggregate_call(std::string_view name, Exprs args, const ExprContext& context) {
  const auto found = aggregates_by_name().find(fold_case(name));
  if (found == aggregates_by_name().end()) {
    throw user_error("no aggregate \"{}\"{}", name, did_you_mean(name, aggregate_names()));
  }
  Call call(found->second->about, args, context);
  BoundAggregate function = found->second->bind(call);
  function.origin = {.name = found->first, .args = std::move(args)};
  // So far the name is that of the constants that were absorbed.
  function.name = call.name() + (function.name.empty() ? "" : "[" + function.name + "]");
  if (function.if_empty.is_null()) function.if_empty = Value(function.type);
  return {.function = std::make_shared<const BoundAggregate>(std::move(function)),
          .args = std::move(call.args)};
}

std::string to_sql(const AggregateCall& call) {
  std::vector<std::string> args;
  args.reserve(call.args.size());
  for (const ExprPtr& arg : call.args) args.push_back(to_sql(*arg));
  std::string sql = text("{}({}{}", call.function->name, call.is_distinct ? "DISTINCT " : "",
                         args.empty() ? "*" : join(args, ", "));
  for (const OrderKey& key : call.order) {
    sql += text("{} {}{}{}", &key == call.order.data() ? " ORDER BY" : ",", to_sql(*key.expr),
                key.direction.descending ? " DESC" : "",
                key.direction.nulls_first ? " NULLS FIRST" : "");
  }
  return sql + (call.filter ? text(") FILTER (WHERE {})", to_sql(*call.filter)) : ")");
}

}  // namespace riffle

#include "stages/planning/spread.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "plan/joins.h"

namespace riffle {
namespace {

Spread faulty(std::string fault) { return {.fault = std::move(fault)}; }

bool contains(const Exprs& exprs, const Expr& wanted) {
  return std::ranges::any_of(exprs, [&](const ExprPtr& expr) { return equivalent(*expr, wanted); });
}

/// Whether rows that agree on `keys` are at one task.
bool keeps_together(const Spread& rows, const Exprs& keys) {
  if (!rows.partitioned || rows.partitioned->is_split) return false;
  return std::ranges::all_of(rows.partitioned->keys, [&](const Exprs& equal) {
    return std::ranges::any_of(keys, [&](const ExprPtr& key) { return contains(equal, *key); });
  });
}

Spread received(const Exchange& exchange, uint32_t tasks) {
  Spread::Partitioned by{.ranges = exchange.ranges, .partitions = exchange.partitions};
  for (const ExprPtr& key : exchange.keys) by.keys.push_back({key});
  if (exchange.ranges) by.keys.push_back({exchange.ranges->key.expr});

  std::vector<std::vector<Exchange::Read>> readers(exchange.partitions);
  for (uint32_t task = 0; task < tasks; ++task) {
    std::vector<uint32_t>& held = by.held.emplace_back();
    for (const Exchange::Read& read : exchange.read_by(task)) {
      readers.at(read.partition).push_back(read);
      held.push_back(read.partition);
    }
    std::ranges::sort(held);
    if (std::ranges::adjacent_find(held) != held.end()) {
      return faulty(text("a task reads a partition of stage {} twice", exchange.stage));
    }
  }
  Spread rows{.is_whole = exchange.is_broadcast && exchange.reads.empty()};
  for (std::vector<Exchange::Read>& reads : readers) {
    std::ranges::sort(reads);
    const bool is_split = !reads.empty() && reads.back().shares > 1;
    bool is_covered = !reads.empty();
    for (uint32_t i = 0; i < reads.size(); ++i) {
      is_covered &= reads[i].share == (is_split ? i : 0);
      is_covered &= reads[i].shares == (is_split ? reads.size() : 1);
    }
    if (!is_covered) return faulty(text("rows of stage {} are not read", exchange.stage));
    by.is_split |= is_split;
    rows.has_copies |= !is_split && reads.size() > 1;
  }
  if (!by.keys.empty() && !rows.is_whole) rows.partitioned = std::move(by);
  return rows;
}

Spread scanned(const Scan& scan, uint32_t tasks) {
  if (!scan.ranges) return {.is_in_turn = true};
  const auto count = static_cast<uint32_t>(scan.ranges->size());
  if (count > tasks) return faulty(text("rows of {} are not read", scan.table->name()));
  Spread::Partitioned by{.keys = {{scan.ranges->key.expr}},
                         .ranges = scan.ranges,
                         .partitions = count,
                         .held = std::vector<std::vector<uint32_t>>(tasks)};
  for (uint32_t task = 0; task < count; ++task) by.held[task] = {task};
  return {.partitioned = std::move(by)};
}

bool are_aligned(const Join& join, const Spread& left, const Spread& right) {
  if (!left.partitioned || !right.partitioned) return false;
  const Spread::Partitioned& a = *left.partitioned;
  const Spread::Partitioned& b = *right.partitioned;
  if (a.keys.size() != b.keys.size() || a.partitions != b.partitions || a.held != b.held) {
    return false;
  }
  for (size_t i = 0; i < a.keys.size(); ++i) {
    const auto pairs_them = [&](const Join::Key& key) {
      return contains(a.keys[i], *key.left) && contains(b.keys[i], *key.right);
    };
    if (std::ranges::none_of(join.keys, pairs_them)) return false;
  }
  if (!a.ranges || !b.ranges) return !a.ranges && !b.ranges;
  return a.ranges->key.direction == b.ranges->key.direction &&
         a.ranges->boundaries == b.ranges->boundaries;
}

Spread joined(const Join& join, Spread left, Spread right) {
  if (right.is_whole && !left.has_copies && may_divide(join, 0)) return left;
  if (!are_aligned(join, left, right)) return faulty("the sides of a join are not aligned");
  const std::array sides = {&left, &right};
  for (size_t side = 0; side < 2; ++side) {
    const Spread& other = *sides[1 - side];
    if (!sides[side]->partitioned->is_split && !other.has_copies) continue;
    if (sides[side]->has_copies || other.partitioned->is_split || !may_divide(join, side)) {
      return faulty("a join's partition is divided in a way that changes its answer");
    }
    return {};
  }
  // A padded row is at the task of its partner's key, not at that of NULL.
  const auto has_keys = [&](size_t side) {
    return emits_columns(join.kind, side) && !pads_with_nulls(join.kind, side);
  };
  Spread::Partitioned by = *left.partitioned;
  for (size_t i = 0; i < by.keys.size(); ++i) {
    if (!has_keys(0)) by.keys[i].clear();
    if (has_keys(1)) std::ranges::copy(right.partitioned->keys[i], std::back_inserter(by.keys[i]));
  }
  return {.partitioned = std::move(by)};
}

/// Restates the keys in terms of `columns`, which `exprs` compute.
void rename_keys(Spread& rows, const Exprs& exprs, std::span<const PlanColumn> columns) {
  if (!rows.partitioned) return;
  for (Exprs& equal : rows.partitioned->keys) {
    const Exprs below = std::exchange(equal, {});
    for (size_t i = 0; i < exprs.size(); ++i) {
      if (contains(below, *exprs[i])) equal.push_back(columns[i].reference());
    }
  }
}

Spread grouped(const Aggregate& aggregate, Spread rows) {
  Exprs keys;
  std::vector<PlanColumn> columns;
  for (const auto& [column, as] : aggregate.keys) {
    keys.push_back(as);
    columns.push_back(column);
  }
  if (!aggregate.is_partial && !keeps_together(rows, keys)) {
    return faulty("the rows of a group are at several tasks");
  }
  rows.is_in_turn = false;
  rename_keys(rows, keys, columns);
  return rows;
}

Spread combined(const PlanNode& node, std::vector<Spread> inputs) {
  if (const auto* join = node.as<Join>()) {
    return joined(*join, std::move(inputs[0]), std::move(inputs[1]));
  }
  const bool is_by_row = node.as<Filter>() != nullptr || node.as<Project>() != nullptr;
  if (!is_by_row && std::ranges::any_of(inputs, &Spread::has_copies)) {
    return faulty("a row is at several tasks");
  }
  Spread& rows = inputs[0];
  if (node.as<UnionAll>() != nullptr) return {};
  if (const auto* aggregate = node.as<Aggregate>()) return grouped(*aggregate, std::move(rows));
  const auto* window = node.as<Window>();
  if (window != nullptr && !keeps_together(rows, window->partition)) {
    return faulty("the rows of a window's partition are at several tasks");
  }
  if (window != nullptr || node.as<Sort>() != nullptr) rows.is_in_turn = false;
  if (const auto* project = node.as<Project>()) rename_keys(rows, project->exprs, node.output);
  return std::move(rows);
}

}  // namespace

Spread spread_of(const PlanNode& node, uint32_t tasks) {
  if (const auto* exchange = node.as<Exchange>()) return received(*exchange, tasks);
  if (const auto* scan = node.as<Scan>()) return scanned(*scan, tasks);
  std::vector<Spread> inputs;
  inputs.reserve(node.inputs.size());
  for (const Plan& input : node.inputs) {
    if (!inputs.emplace_back(spread_of(*input, tasks)).fault.empty()) return inputs.back();
  }
  // One task has all rows, which is all that any step can require.
  return tasks == 1 ? Spread() : combined(node, std::move(inputs));
}

std::optional<std::vector<size_t>> join_keys_of(const Spread& rows, const Join& join, size_t side) {
  if (!rows.partitioned) return std::nullopt;
  std::vector<size_t> positions;
  for (const Exprs& equal : rows.partitioned->keys) {
    const auto found = std::ranges::find_if(
        join.keys, [&](const Join::Key& key) { return contains(equal, *side_of(key, side)); });
    if (found == join.keys.end()) return std::nullopt;
    positions.push_back(static_cast<size_t>(found - join.keys.begin()));
  }
  return positions;
}

bool may_divide(const Join& join, size_t divided) {
  using enum JoinKind;
  // Otherwise the fate of a row of the other side depends on rows that its task does not have.
  if (divided == 0) return !keeps_unmatched(join.kind, 1) && join.kind != RightSemi;
  return join.kind == Inner || join.kind == Right || !emits_columns(join.kind, 0);
}

}  // namespace riffle

#include "plan/estimates.h"

#include <algorithm>
#include <cmath>

#include "base/overloaded.h"
#include "plan/joins.h"
#include "plan/known_bounds.h"
#include "plan/predicates.h"
#include "plan/properties.h"
#include "plan/selectivity.h"

namespace riffle {
namespace {

/// Keeps the product of many cross joins finite.
constexpr double most_rows = 1e30;
constexpr double elements_per_list = 4;
constexpr double bytes_per_string_or_list = 16;
/// What a hash table takes for each row, beside its columns.
constexpr double bytes_per_entry = 16;
/// A query seldom asks for the rows without a match if there are next to none.
constexpr double least_unmatched_share = 0.2;

Domain all_different(double rows) { return {.distinct = rows, .table_rows = rows}; }

/// Writers code few values with a dictionary, so the bits of a row tell how many there are.
double distinct_by_size(const Snapshot& table, const StoredColumn& stored) {
  const RowGroup& group = table.groups()[table.groups().size() / 2];
  const auto bytes = table.column(stored.path)[group.file]->page_bytes(group.index);
  const double bits = 8.0 * static_cast<double>(bytes) / static_cast<double>(group.rows);
  return bytes == 0 ? most_rows : std::exp2(std::clamp(bits, 1.0, 64.0));
}

std::optional<Domain::Range> range_within(const Bounds& bounds) {
  if (!bounds.min || !bounds.max) return std::nullopt;
  const std::optional<double> min = position_on_line(*bounds.min);
  const std::optional<double> max = position_on_line(*bounds.max);
  if (!min || !max || *min > *max) return std::nullopt;
  return Domain::Range{.min = *min, .max = *max};
}

Domain stored_domain(const Scan& scan, ColumnId id) {
  const Snapshot& table = *scan.table;
  const StoredColumn& stored = stored_column(scan, id);
  Domain domain = all_different(std::max(static_cast<double>(table.rows()), 1.0));
  domain.source = &scan;
  if (stored.is_address() || table.groups().empty()) return domain;
  domain.range = range_within(stored_bounds(table, stored));
  const bool is_counted = domain.range && !stored.column.type.is_floating();
  const double values =
      is_counted ? domain.range->max - domain.range->min + 1 : distinct_by_size(table, stored);
  domain.distinct = std::min(domain.distinct, values);
  return domain;
}

/// The domain of an expression, from those of its columns.
Domain combined(const Expr& expr, const std::function<Domain(ColumnId)>& domain_of) {
  if (expr.kind == ExprKind::Column) return domain_of(expr.column);
  Domain result;
  for (const ColumnId id : columns_of(expr)) {
    const Domain part = domain_of(id);
    result.source = part.source;
    result.table_rows = std::max(result.table_rows, part.table_rows);
    result.distinct = std::min(result.distinct * part.distinct, result.table_rows);
  }
  if (expr.type.id() == TypeId::Boolean) result.distinct = 2;
  return result;
}

}  // namespace

Domain shared_domain(const Domain& a, const Domain& b) {
  // A count of distinct values is an upper bound, and one side's values are mostly among the
  // other's. So the smaller count is the better one, for the range that it covers.
  Domain shared = a.distinct <= b.distinct ? a : b;
  shared.table_rows = std::min(a.table_rows, b.table_rows);
  if (!a.range || !b.range) {
    // A count well below the rows of its table rests on more than those.
    const Domain& larger = a.distinct <= b.distinct ? b : a;
    if (larger.distinct < larger.table_rows / 2) shared.distinct = larger.distinct;
    return shared;
  }
  const Domain::Range both{.min = std::min(a.range->min, b.range->min),
                           .max = std::max(a.range->max, b.range->max)};
  const double widening = (both.max - both.min + 1) / (shared.range->max - shared.range->min + 1);
  shared.distinct = std::min(shared.distinct * widening, std::max(a.distinct, b.distinct));
  shared.range = both;
  return shared;
}

double key_combinations(std::span<const Domain> keys) {
  double product = 1;
  double ceiling = 1;
  for (const Domain& key : keys) {
    product = std::min(product * key.distinct, most_rows);
    // The parts of a compound key are not independent: only the combinations in its table occur.
    ceiling = std::max({ceiling, key.distinct, key.table_rows});
  }
  return std::min(product, ceiling);
}

double Estimator::rows(const Plan& plan) {
  const auto found = rows_.find(plan);
  if (found != rows_.end()) return found->second;
  double count = derive_rows(plan);
  if (const std::optional<RowWindow> window = plan->window()) {
    count -= static_cast<double>(window->offset);
    if (window->limit) count = std::min(count, static_cast<double>(*window->limit));
  }
  return rows_[plan] = std::clamp(count, 1.0, most_rows);
}

double Estimator::bytes(const Plan& plan) {
  double width = bytes_per_entry;
  for (const PlanColumn& column : plan->output) {
    width += static_cast<double>(column.type.width());
    if (column.type.is_string() || column.type.is_nested()) width += bytes_per_string_or_list;
  }
  return rows(plan) * width;
}

Domain Estimator::domain(const Expr& expr, std::span<const Plan> inputs) {
  return combined(expr, [&](ColumnId id) {
    const auto has_it = [&](const Plan& input) {
      return position_of(id, input->output).has_value();
    };
    return column_domain(*std::ranges::find_if(inputs, has_it), id);
  });
}

double Estimator::selectivity(const Exprs& conjuncts, std::span<const Plan> inputs) {
  return selectivity_of(conjuncts, [&](const Expr& expr) { return domain(expr, inputs); });
}

double Estimator::matched_share(const PlanNode& join, size_t side) {
  double matches = join_selectivity(join) * rows(join.inputs[1 - side]);
  if (matches_at_most_once(join, 1 - side)) {
    // The other side has a row for each value, so it is overestimated as much as they are.
    for (const Join::Key& key : equalities_of(join)) {
      const Domain other = domain(*side_of(key, 1 - side), join.inputs);
      const Domain shared = shared_domain(domain(*side_of(key, side), join.inputs), other);
      matches *= std::min(shared.distinct / other.distinct, 1.0);
    }
  }
  return std::min(matches, 1.0);
}

double Estimator::join_selectivity(const PlanNode& node) {
  std::map<std::pair<const Scan*, const Scan*>, std::vector<Domain>> keys_by_tables;
  for (const Join::Key& key : equalities_of(node)) {
    const Domain left = domain(*key.left, node.inputs);
    const Domain right = domain(*key.right, node.inputs);
    keys_by_tables[{left.source, right.source}].push_back(shared_domain(left, right));
  }
  const JoinSides sides(node);
  Exprs others = conditions_of(*node.as<Join>());
  std::erase_if(others, [&](const ExprPtr& other) { return sides.as_key(*other).has_value(); });
  double share = selectivity(others, node.inputs);
  for (const auto& [tables, keys] : keys_by_tables) share /= key_combinations(keys);
  return share;
}

double Estimator::join_rows(const PlanNode& node) {
  using enum JoinKind;
  const JoinKind kind = node.as<Join>()->kind;
  const size_t side = kind == RightSemi || kind == RightAnti ? 1 : 0;
  const double kept = rows(node.inputs[side]);
  if (kind == Single || kind == Mark || kind == LeftAsof) return kept;
  // A join in a later stage has the same right side, and counts the rows that this one drops.
  if (node.inputs[1]->as<Exchange>() != nullptr && node.inputs[1]->inputs.empty()) return kept;
  if (kind == Semi || kind == RightSemi || kind == Asof) return kept * matched_share(node, side);
  if (kind == Anti || kind == RightAnti) {
    return kept * std::max(1 - matched_share(node, side), least_unmatched_share);
  }
  double count = kept * rows(node.inputs[1]) * join_selectivity(node);
  for (size_t i = 0; i < 2; ++i) {
    if (keeps_every_row(kind, i)) count = std::max(count, rows(node.inputs[i]));
  }
  return count;
}

double Estimator::derive_rows(const Plan& plan) {
  const PlanNode& node = *plan;
  const Overloaded by_step{
      [&](const Scan& scan) {
        const auto domain_of = [&](const Expr& expr) {
          return combined(expr, [&](ColumnId id) { return stored_domain(scan, id); });
        };
        return static_cast<double>(scan.table->rows()) * selectivity_of(scan.filters, domain_of);
      },
      [&](const Filter& filter) {
        return rows(node.inputs[0]) * selectivity(conjuncts_of(filter.predicate), node.inputs);
      },
      [&](const Aggregate& aggregate) {
        double groups = 1;
        for (const auto& key : aggregate.keys) {
          groups = std::min(groups * domain(*key.as, node.inputs).distinct, rows(node.inputs[0]));
        }
        return groups;
      },
      [&](const Join&) { return join_rows(node); },
      [&](const Unnest&) { return rows(node.inputs[0]) * elements_per_list; },
      [&](const auto&) {
        double count = 0;
        for (const Plan& input : node.inputs) count += rows(input);
        return count;
      }};
  return std::visit(by_step, node.step);
}

Domain Estimator::column_domain(const Plan& plan, ColumnId id) {
  const auto found = domains_.find({plan, id});
  if (found != domains_.end()) return found->second;
  const Domain derived = derive_domain(plan, id);
  return domains_[{plan, id}] = derived;
}

Domain Estimator::derive_domain(const Plan& plan, ColumnId id) {
  const PlanNode& node = *plan;
  const size_t position = position_of(id, node.output).value();
  if (const auto* scan = node.as<Scan>()) {
    Domain whole = stored_domain(*scan, id);
    Exprs own = scan->filters;
    std::erase_if(own, [&](const ExprPtr& filter) { return !reads_only(*filter, {id}); });
    const double share = selectivity_of(
        own, [&](const Expr& expr) { return combined(expr, [&](ColumnId) { return whole; }); });
    whole.distinct = std::max(whole.distinct * share, 1.0);
    return whole;
  }
  if (const auto* project = node.as<Project>()) {
    return domain(*project->exprs[position], node.inputs);
  }
  if (const auto* all = node.as<UnionAll>()) {
    Domain sum{.distinct = 0, .table_rows = 0};
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      const Domain part = domain(*all->exprs[i][position], {&node.inputs[i], 1});
      sum.distinct += part.distinct;
      sum.table_rows += part.table_rows;
    }
    return sum;
  }
  if (const auto* aggregate = node.as<Aggregate>()) {
    for (const auto& key : aggregate->keys) {
      if (key.column.id == id) return domain(*key.as, node.inputs);
    }
  }
  if (const auto input = input_with(id, node)) return column_domain(node.inputs[*input], id);
  // An exchange whose stage is elsewhere.
  if (node.inputs.empty()) return all_different(rows(plan));
  // An aggregate draws from more values than it has groups.
  Domain computed = all_different(std::max(rows(plan), rows(node.inputs[0])));
  if (node.output[position].type.id() == TypeId::Boolean) computed.distinct = 2;
  return computed;
}

}  // namespace riffle

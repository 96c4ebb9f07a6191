#include "plan/optimizer.h"

#include <array>
#include <utility>

#include "plan/rules/rules.h"

namespace riffle {
namespace {

using Rule = Plan (*)(const Plan&, RuleContext&);

constexpr std::array<Rule, 9> rules = {
    // These two bring each filter to its scan and each limit to its sort.
    push_filters,
    push_limits,
    // A scan that reads a struct's field as a column has bounds for it, which all that follows
    // uses.
    flatten_fields,
    // So that the next rules see only the columns that matter.
    prune_columns,
    // Brings each sort to its scan, and replaces it by a merge where the files allow.
    order_scans,
    // The sorts that remain need the row address as their last key before a scan gets their keys.
    break_ties,
    share_cut_offs,
    // Last, since it must know every column that is needed below the top-N.
    fetch_late,
    prune_columns,
};

}  // namespace

Plan optimize(Plan plan, RuleContext context) {
  for (const Rule rule : rules) plan = rule(plan, context);
  return plan;
}

}  // namespace riffle

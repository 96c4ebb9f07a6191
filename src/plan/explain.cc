#include "plan/explain.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/names.h"
#include "base/overloaded.h"

namespace riffle {
namespace {

using Lines = std::vector<std::string>;

std::string describe(std::span<const OrderKey> keys) {
  Lines parts;
  for (const auto& [expr, direction] : keys) {
    parts.push_back(text("{}{}{}", to_sql(*expr), direction.descending ? " DESC" : "",
                         direction.nulls_first ? " NULLS FIRST" : ""));
  }
  return join(parts, ", ");
}

std::string describe(const RowWindow& window) {
  return (window.limit ? text(" LIMIT {}", *window.limit) : "") +
         (window.offset > 0 ? text(" OFFSET {}", window.offset) : "");
}

std::string describe(std::span<const StoredColumn> columns) {
  Lines names;
  for (const StoredColumn& stored : columns) {
    if (!stored.is_address()) names.push_back(stored.column.name);
  }
  return "columns: " + (names.empty() ? "none" : join(names, ", "));
}

Lines describe(const Scan& scan) {
  const Snapshot& table = *scan.table;
  Lines lines = {text("scan {}", table.name()),
                 text("files: {}, row groups: {}, rows: {}", table.file_count(),
                      table.groups().size(), table.rows()),
                 describe(scan.columns)};
  for (const ExprPtr& filter : scan.filters) lines.push_back("filter: " + to_sql(*filter));
  if (const auto* merged = std::get_if<Scan::Merged>(&scan.order)) {
    lines.push_back(text("merge: {}{}", describe(merged->keys), describe(merged->window)));
  } else if (!scan.keys().empty()) {
    lines.push_back("best pages first, up to the cut-off on: " + describe(scan.keys()));
  }
  return lines;
}

/// A heading, then details.
Lines describe(const PlanNode& node) {
  const Overloaded by_step{
      [](const Scan& scan) { return describe(scan); },
      [](const Filter& filter) { return Lines{"filter " + to_sql(*filter.predicate)}; },
      [&](const Project& project) {
        Lines parts;
        for (const ExprPtr& expr : project.exprs) {
          const std::string sql = to_sql(*expr);
          const std::string& name = node.output[parts.size()].name;
          parts.push_back(sql == name || expr->name == name ? sql : text("{} AS {}", sql, name));
        }
        return Lines{"project " + join(parts, ", ")};
      },
      [](const Sort& sort) {
        return Lines{text("{} {}{}", sort.window.limit ? "top_n" : "sort", describe(sort.keys),
                          describe(sort.window))};
      },
      [](const auto&) { return Lines{"step"}; },
      [](const Limit& limit) { return Lines{"limit" + describe(limit.window)}; },
      [](const Fetch& fetch) {
        return Lines{text("fetch {}", fetch.table->name()), describe(fetch.columns)};
      }};
  return std::visit(by_step, node.step);
}

}  // namespace

Lines explain(const Plan& plan, const std::function<Lines(const PlanNode&)>& remarks) {
  Lines lines = describe(*plan);
  if (remarks) std::ranges::move(remarks(*plan), std::back_inserter(lines));
  for (size_t i = 1; i < lines.size(); ++i)
    lines[i].insert(0, plan->inputs.empty() ? "   " : "│  ");
  for (const Plan& input : plan->inputs) {
    const bool is_last = &input == &plan->inputs.back();
    const char* branch = is_last ? "└─ " : "├─ ";
    for (const std::string& line : explain(input, remarks)) {
      lines.push_back(std::exchange(branch, is_last ? "   " : "│  ") + line);
    }
  }
  return lines;
}

}  // namespace riffle

#include "exec/compiler.h"

#include <algorithm>
#include <map>
#include <utility>

#include "exec/layout.h"
#include "exec/operators/fetch.h"
#include "exec/operators/limit.h"
#include "exec/operators/top_n.h"
#include "exec/operators/transforms.h"
#include "exec/scan/scan.h"

namespace riffle {
namespace {

/// Whether the sink of a pipeline cares in which order its pieces come.
enum class Order : uint8_t { Kept, Free };

bool keeps_no_row(const PlanNode& node) {
  const std::optional<RowWindow> window = node.window();
  return window && window->limit == 0;
}

class Compiler {
 public:
  Compiler(QueryContext& context, Profile& profile) : context_(context), profile_(profile) {}

  std::vector<Pipeline> compile(const PlanNode& root, const Profiled<Sink>& result) {
    run_into(root, result, Order::Kept);
    return std::move(pipelines_);
  }

 private:
  /// Adds the pipeline that ends in `sink`, after all that feed it, and returns its index.
  size_t run_into(const PlanNode& node, Profiled<Sink> sink, Order order) {
    Pipeline pipeline = open(node, order);
    pipeline.sink = std::move(sink);
    pipelines_.push_back(std::move(pipeline));
    return pipelines_.size() - 1;
  }

  /// A pipeline that gives the node's output, and has no sink yet.
  Pipeline open(const PlanNode& node, Order order) {
    if (keeps_no_row(node)) {
      const auto nothing = std::make_shared<Handoff>(context_);
      return {
          .source = {make_limit_source(nothing, {.limit = 0}, {}), &profile_.add("limit", node)}};
    }
    return std::visit([&](const auto& step) { return open(step, node, order); }, node.step);
  }

  Pipeline open(const Scan& scan, const PlanNode& node, Order order) {
    OperatorProfile& profile = add_reader("scan", node, *scan.table, scan.columns);
    if (std::holds_alternative<Scan::Merged>(scan.order)) {
      OperatorProfile& merge = profile_.add("merge", node);
      return {.source = {make_merged_scan(node, context_, profile, merge), &merge}};
    }
    if (const auto* best_first = std::get_if<Scan::BestFirst>(&scan.order)) {
      const auto& cut_off = cut_offs_.at(best_first->cut_off);
      return {.source = {make_best_first_scan(node, cut_off, context_, profile), &profile}};
    }
    return {.source = {make_table_scan(node, order == Order::Kept, context_, profile), &profile}};
  }

  Pipeline open(const Filter& filter, const PlanNode& node, Order order) {
    const Layout input(node.inputs[0]->output);
    Pipeline pipeline = open(*node.inputs[0], order);
    pipeline.transforms.push_back(
        {make_filter_transform(input.resolve(filter.predicate), input.positions(node.output),
                               context_.lanes()),
         &profile_.add("filter", node)});
    return pipeline;
  }

  Pipeline open(const Project& project, const PlanNode& node, Order order) {
    const Layout input(node.inputs[0]->output);
    Exprs exprs;
    for (const ExprPtr& expr : project.exprs) exprs.push_back(input.resolve(expr));
    Pipeline pipeline = open(*node.inputs[0], order);
    pipeline.transforms.push_back({make_project_transform(std::move(exprs), context_.lanes()),
                                   &profile_.add("project", node)});
    return pipeline;
  }

  Pipeline open(const Sort& sort, const PlanNode& node, Order /*order*/) {
    const Layout input(node.inputs[0]->output);
    Exprs carried;
    const auto carry = [&](const ExprPtr& expr) {
      const ExprPtr resolved = input.resolve(expr);
      const auto is_same = [&](const ExprPtr& other) { return equivalent(*other, *resolved); };
      const auto position =
          static_cast<size_t>(std::ranges::find_if(carried, is_same) - carried.begin());
      if (position == carried.size()) carried.push_back(resolved);
      return position;
    };
    std::vector<size_t> output;
    for (const PlanColumn& column : node.output) output.push_back(carry(column.reference()));
    Ordering ordering;
    for (const OrderKey& key : sort.keys) ordering.push_back({carry(key.expr), key.direction});

    const auto cut_off = std::make_shared<CutOff>(ordering);
    if (sort.cut_off) cut_offs_[*sort.cut_off] = cut_off;
    const auto merge = std::make_shared<Frontier>(ordering, std::move(output), cut_off, context_);
    std::shared_ptr<Sink> sink;
    if (sort.window.limit) {
      sink = std::make_shared<TopN>(carried, ordering, sort.window, cut_off, merge, context_);
    } else {
      sink = std::make_shared<Sorter>(carried, ordering, sort.window, merge, context_);
    }
    OperatorProfile& profile = profile_.add(sort.window.limit ? "top_n" : "sort", node);
    profile.emits_all_rows = !sort.window.limit;
    return {.source = {merge, &profile},
            .feeders = {run_into(*node.inputs[0], {sink, &profile}, Order::Free)}};
  }

  Pipeline open(const Limit& limit, const PlanNode& node, Order /*order*/) {
    const auto input = std::make_shared<Handoff>(context_);
    const std::vector<size_t> output = Layout(node.inputs[0]->output).positions(node.output);
    OperatorProfile& profile = profile_.add("limit", node);
    return {.source = {make_limit_source(input, limit.window, output), &profile},
            .feeders = {run_into(*node.inputs[0], {input, &profile}, Order::Kept)}};
  }

  Pipeline open(const Fetch& fetch, const PlanNode& node, Order /*order*/) {
    const auto input = std::make_shared<Handoff>(context_);
    OperatorProfile& profile = add_reader("fetch", node, *fetch.table, fetch.columns);
    return {.source = {make_fetch_source(node, input, context_), &profile},
            .feeders = {run_into(*node.inputs[0], {input, &profile}, Order::Kept)}};
  }

  OperatorProfile& add_reader(std::string type, const PlanNode& node, const Snapshot& table,
                              std::span<const StoredColumn> columns) {
    OperatorProfile& profile = profile_.add(std::move(type), node);
    profile.table = table.name();
    for (const StoredColumn& stored : columns) {
      if (!stored.is_address()) profile.columns.push_back(stored.column.name);
    }
    return profile;
  }

  QueryContext& context_;
  Profile& profile_;
  std::vector<Pipeline> pipelines_;
  std::map<CutOffId, std::shared_ptr<CutOff>> cut_offs_;
};

}  // namespace

std::vector<Pipeline> compile(const Plan& plan, const Profiled<Sink>& result, QueryContext& context,
                              Profile& profile) {
  return Compiler(context, profile).compile(*plan, result);
}

}  // namespace riffle

#include "exec/compile/compiler.h"

#include <algorithm>
#include <utility>

#include "exec/compile/carried.h"
#include "exec/join/join_filter.h"
#include "exec/layout.h"
#include "exec/operators/fetch.h"
#include "exec/operators/limit.h"
#include "exec/operators/splitter.h"
#include "exec/operators/top_n.h"
#include "exec/operators/transforms.h"
#include "exec/scan/scan.h"

namespace riffle {
namespace {

bool keeps_no_row(const PlanNode& node) {
  const std::optional<RowWindow> window = node.window();
  return window && window->limit == 0;
}

}  // namespace

std::vector<Pipeline> Compiler::compile(const PlanNode& root, const Profiled<Sink>& result) {
  Pipeline last = open(root, PieceOrder::Kept);
  last.add({make_splitter(context_), &profile_.add("split", root)});
  last.sink = result;
  add(std::move(last));
  return std::move(pipelines_);
}

size_t Compiler::run_into(const PlanNode& node, Profiled<Sink> sink, PieceOrder order) {
  Pipeline pipeline = open(node, order);
  pipeline.sink = std::move(sink);
  return add(std::move(pipeline));
}

size_t Compiler::add(Pipeline pipeline) {
  pipelines_.push_back(std::move(pipeline));
  return pipelines_.size() - 1;
}

Pipeline Compiler::open(const PlanNode& node, PieceOrder order) {
  if (keeps_no_row(node)) {
    const auto nothing = std::make_shared<Handoff>(context_);
    return Pipeline::from(
        {make_limit_source(nothing, {.limit = 0}, {}), &profile_.add("limit", node)});
  }
  return std::visit([&](const auto& step) { return open(step, node, order); }, node.step);
}

Pipeline Compiler::open(const Scan& scan, const PlanNode& node, PieceOrder order) {
  OperatorProfile& profile = add_reader("scan", node, *scan.table, scan.columns);
  Pipeline pipeline;
  Exprs joined;
  for (const auto& [key, id] : scan.joined) {
    const auto found = join_filters_.find(id);
    // A key that can fail must not meet the rows that other steps would have dropped.
    if (found == join_filters_.end() || can_fail(*key)) continue;
    joined.push_back(JoinFilter::predicate(found->second.filter, key));
    pipeline.prerequisites.push_back(found->second.built_by);
  }
  Profiled<Source> source{.profile = &profile};
  if (std::holds_alternative<Scan::Merged>(scan.order)) {
    source.profile = &profile_.add("merge", node);
    source.op = make_merged_scan(node, joined, context_, profile, *source.profile);
  } else if (const auto* best_first = std::get_if<Scan::BestFirst>(&scan.order)) {
    const auto& cut_off = cut_offs_.at(best_first->cut_off);
    source.op = make_best_first_scan(node, joined, cut_off, context_, profile);
  } else {
    source.op = make_table_scan(node, joined, order == PieceOrder::Kept, context_, profile);
  }
  pipeline.legs.push_back({.source = std::move(source)});
  return pipeline;
}

Pipeline Compiler::open(const Filter& filter, const PlanNode& node, PieceOrder order) {
  const Layout input(node.inputs[0]->output);
  Pipeline pipeline = open(*node.inputs[0], order);
  pipeline.add({make_filter_transform(input.resolve(filter.predicate), input.positions(node.output),
                                      context_.lanes()),
                &profile_.add("filter", node)});
  return pipeline;
}

Pipeline Compiler::open(const Project& project, const PlanNode& node, PieceOrder order) {
  const Layout input(node.inputs[0]->output);
  Exprs exprs;
  for (const ExprPtr& expr : project.exprs) exprs.push_back(input.resolve(expr));
  Pipeline pipeline = open(*node.inputs[0], order);
  pipeline.add(
      {make_project_transform(std::move(exprs), context_.lanes()), &profile_.add("project", node)});
  return pipeline;
}

Pipeline Compiler::open(const Sort& sort, const PlanNode& node, PieceOrder /*order*/) {
  Carried carried(node.inputs[0]->output);
  std::vector<size_t> output;
  output.reserve(node.output.size());
  for (const PlanColumn& column : node.output)
    output.push_back(carried.position(column.reference()));
  Ordering ordering;
  for (const OrderKey& key : sort.keys)
    ordering.push_back({carried.position(key.expr), key.direction});

  const auto cut_off = std::make_shared<CutOff>(ordering);
  if (sort.cut_off) cut_offs_[*sort.cut_off] = cut_off;
  const auto merge = std::make_shared<Frontier>(ordering, std::move(output), cut_off, context_);
  std::shared_ptr<Sink> sink;
  if (sort.window.limit) {
    sink = std::make_shared<TopN>(carried.exprs(), ordering, sort.window, cut_off, merge, context_);
  } else {
    sink = std::make_shared<Sorter>(carried.exprs(), ordering, sort.window, merge, context_);
  }
  OperatorProfile& profile = profile_.add(sort.window.limit ? "top_n" : "sort", node);
  profile.emits_all_rows = !sort.window.limit;
  return Pipeline::from({merge, &profile},
                        {run_into(*node.inputs[0], {sink, &profile}, PieceOrder::Free)});
}

Pipeline Compiler::open(const Limit& limit, const PlanNode& node, PieceOrder /*order*/) {
  const auto input = std::make_shared<Handoff>(context_);
  const std::vector<size_t> output = Layout(node.inputs[0]->output).positions(node.output);
  OperatorProfile& profile = profile_.add("limit", node);
  return Pipeline::from({make_limit_source(input, limit.window, output), &profile},
                        {run_into(*node.inputs[0], {input, &profile}, PieceOrder::Kept)});
}

Pipeline Compiler::open(const Fetch& fetch, const PlanNode& node, PieceOrder /*order*/) {
  const auto input = std::make_shared<Handoff>(context_);
  OperatorProfile& profile = add_reader("fetch", node, *fetch.table, fetch.columns);
  return Pipeline::from({make_fetch_source(node, input, context_), &profile},
                        {run_into(*node.inputs[0], {input, &profile}, PieceOrder::Kept)});
}

Pipeline Compiler::open(const UnionAll& all, const PlanNode& node, PieceOrder order) {
  OperatorProfile& profile = profile_.add("union", node);
  Pipeline whole;
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    const Layout input(node.inputs[i]->output);
    Exprs exprs;
    for (const ExprPtr& expr : all.exprs[i]) exprs.push_back(input.resolve(expr));
    Pipeline part = open(*node.inputs[i], order);
    part.add({make_project_transform(std::move(exprs), context_.lanes()), &profile});
    whole.append(std::move(part));
  }
  return whole;
}

OperatorProfile& Compiler::add_reader(std::string type, const PlanNode& node, const Snapshot& table,
                                      std::span<const StoredColumn> columns) {
  OperatorProfile& profile = profile_.add(std::move(type), node);
  profile.table = table.name();
  for (const StoredColumn& stored : columns) {
    if (!stored.is_address()) profile.columns.push_back(stored.column.name);
  }
  return profile;
}

}  // namespace riffle

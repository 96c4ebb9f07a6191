#include "stages/wire/step_shapes.h"

#include <algorithm>

#include "expr/rebind.h"
#include "stages/wire/task_archive.h"

namespace riffle::wire {
namespace {

/// Far more than there can be tasks, but few enough to list.
constexpr uint32_t max_partitions = 1 << 20;

void check_condition(const ExprPtr& condition) {
  expect(!condition || condition->type == TypeId::Boolean, "a condition is not a boolean");
}

void check_type(const PlanColumn& column, const Type& given) {
  expect(column.type == given, "a column does not have the type of its values");
}

void check_stored(const Snapshot& table, std::span<const StoredColumn> columns) {
  for (const StoredColumn& stored : columns) {
    check_type(stored.column, stored.is_address() ? Type(TypeId::UInt64) : as_malformed([&] {
                 return table.type_of(stored.path);
               }));
  }
}

void check_ranges(const std::optional<KeyRanges>& ranges) {
  if (!ranges) return;
  for (const Value& boundary : ranges->boundaries) {
    expect(boundary.type() == ranges->key.expr->type && !boundary.is_null() && !boundary.is_nan(),
           "the boundary of a range does not fit its key");
  }
}

void check_bound(const WindowFrame::Bound& bound, WindowFrame::Unit unit, const Window& window) {
  using enum WindowFrame::Edge;
  expect((bound.offset != nullptr) == (bound.edge == Preceding || bound.edge == Following),
         "the edge of a frame does not fit its offset");
  if (!bound.offset) return;
  const Type& type = bound.offset->type;
  if (unit != WindowFrame::Unit::Range) {
    return expect(type == TypeId::Int64, "the offset of a frame is not a count");
  }
  expect(window.order.size() == 1, "a RANGE frame does not have one key");
  const Type& key = window.order[0].expr->type;
  const bool is_time = key.id() >= TypeId::Date && key.id() <= TypeId::Interval;
  expect(type == TypeId::Interval
             ? is_time
             : (key.is_numeric() || key == TypeId::Date) && type.is_numeric() && !type.is_integer(),
         "the offset of a frame does not fit its key");
}

/// Each overload checks one kind of step.
struct Shapes {
  void inputs(size_t count) const {
    expect(node.inputs.size() == count, "a step has the wrong number of inputs");
  }

  void operator()(const Scan& scan) const {
    inputs(0);
    check_stored(*scan.table, scan.columns);
    std::ranges::for_each(scan.filters, check_condition);
    check_ranges(scan.ranges);
    expect(!std::holds_alternative<Scan::BestFirst>(scan.order) || !scan.keys().empty(),
           "a scan follows a cut-off without keys");
  }

  void operator()(const Filter& filter) const {
    inputs(1);
    check_condition(filter.predicate);
  }

  void operator()(const Project& /*project*/) const { inputs(1); }
  void operator()(const Limit& /*limit*/) const { inputs(1); }

  void operator()(const Sort& sort) const {
    inputs(1);
    expect(sort.presorted <= sort.keys.size(), "a sort has too few keys");
  }

  void operator()(const Contenders& contenders) const {
    inputs(1);
    expect(contenders.ranking <= WindowFunction::DenseRank, "rows are ranked by another function");
  }

  void operator()(const Fetch& fetch) const {
    inputs(1);
    expect(std::ranges::none_of(fetch.columns, &StoredColumn::is_address), "it fetches an address");
    check_stored(*fetch.table, fetch.columns);
  }

  void operator()(const Aggregate& aggregate) const {
    inputs(1);
    expect(aggregate.ordered.size() <= aggregate.keys.size(), "an aggregation has too few keys");
    for (const auto& [column, key] : aggregate.keys) check_type(column, key->type);
    for (const auto& [column, call] : aggregate.calls) {
      expect(call.function != nullptr, "an aggregate has no function");
      check_type(column, call.function->type);
      check_condition(call.filter);
    }
  }

  void operator()(const Join& join) const {
    using enum JoinKind;
    inputs(2);
    check_condition(join.condition);
    check_condition(join.test);
    const bool is_asof = join.kind == Asof || join.kind == LeftAsof;
    expect(join.mark.has_value() == (join.kind == Mark) && (join.mark || !join.test) &&
               join.nearest.has_value() == is_asof,
           "a join has the parts of another kind");
    if (join.mark) check_type(*join.mark, TypeId::Boolean);
    expect(!join.nearest || join.nearest->left->type == join.nearest->right->type,
           "an ASOF join compares two types");
    expect(join.merged ? join.merged->directions.size() == join.keys.size() &&
                             join.kind != Single && join.kind != Mark
                       : !is_asof,
           "the order of a join does not fit it");
  }

  void operator()(const Window& window) const {
    inputs(1);
    for (const Defined<WindowCall>& defined : window.calls) {
      const WindowCall& call = defined.as;
      as_malformed([&] { check_binding(call); });
      check_type(defined.column, call.type);
      check_condition(call.call.filter);
      check_bound(call.frame.start, call.frame.unit, window);
      check_bound(call.frame.end, call.frame.unit, window);
    }
  }

  void operator()(const UnionAll& all) const {
    inputs(all.exprs.size());
    expect(!all.exprs.empty(), "a union has no inputs");
    for (const SortKey& key : all.merged) {
      expect(key.column < node.output.size(), "a union is merged by a column that it lacks");
    }
  }

  void operator()(const Unnest& unnest) const {
    inputs(1);
    for (const auto& [column, list] : unnest.lists) {
      check_type(column, list->type.is_list() ? list->type.element() : Type());
    }
  }

  void operator()(const Exchange& exchange) const {
    if (!node.inputs.empty()) inputs(1);
    const size_t least = exchange.ranges ? exchange.ranges->size() : 1;
    expect(exchange.partitions >= least && exchange.partitions <= max_partitions,
           "an exchange has too few or too many partitions");
    check_ranges(exchange.ranges);
    for (const std::vector<Exchange::Read>& reads : exchange.reads) {
      for (const Exchange::Read& read : reads) {
        expect(read.partition < exchange.partitions, "it reads a partition that does not exist");
      }
    }
  }

  const PlanNode& node;
};

}  // namespace

void check_shape(const PlanNode& node) { std::visit(Shapes{node}, node.step); }

}  // namespace riffle::wire

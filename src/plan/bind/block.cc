#include "plan/bind/block.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/names.h"
#include "expr/node.h"
#include "plan/bind/subplans.h"
#include "plan/predicates.h"

namespace riffle::binding {
namespace {

/// Two calls of random() are two values.
bool same(const ExprPtr& a, const ExprPtr& b) {
  return a && b ? equivalent(*a, *b) && !is_volatile(*a) : a == b;
}

bool same(const OrderKey& a, const OrderKey& b) {
  return same(a.expr, b.expr) && a.direction.descending == b.direction.descending &&
         a.direction.nulls_first == b.direction.nulls_first;
}

template <class Item>
bool same(const std::vector<Item>& a, const std::vector<Item>& b) {
  return std::ranges::equal(a, b, [](const Item& x, const Item& y) { return same(x, y); });
}

bool same(const AggregateCall& a, const AggregateCall& b) {
  const bool same_function =
      a.function && b.function ? a.function->name == b.function->name : a.function == b.function;
  return same_function && a.is_distinct == b.is_distinct && same(a.args, b.args) &&
         same(a.filter, b.filter) && same(a.order, b.order);
}

bool same(const WindowFrame::Bound& a, const WindowFrame::Bound& b) {
  return a.edge == b.edge && same(a.offset, b.offset);
}

bool same(const WindowCall& a, const WindowCall& b) {
  return a.function == b.function && a.ignores_nulls == b.ignores_nulls && same(a.call, b.call) &&
         a.frame.unit == b.frame.unit && same(a.frame.start, b.frame.start) &&
         same(a.frame.end, b.frame.end);
}

/// Any of them may be null.
size_t hash_of_operands(const Exprs& operands) {
  size_t hash = 0;
  for (const ExprPtr& operand : operands)
    hash = (hash * 65'599) + (operand ? hash_of(*operand) : 0);
  return hash;
}

bool has_at_most_one_row(const PlanNode& node) {
  if (const auto* aggregate = node.as<Aggregate>()) return aggregate->keys.empty();
  if (const auto* scan = node.as<Scan>()) return scan->table->rows() <= 1;
  if (const auto* limit = node.as<Limit>(); limit != nullptr && limit->window.limit == 1)
    return true;
  return node.inputs.size() == 1 && node.as<Unnest>() == nullptr &&
         has_at_most_one_row(*node.inputs[0]);
}

}  // namespace

std::vector<ExprPtr*> exprs_of(AggregateCall& call) {
  std::vector<ExprPtr*> places;
  if (call.filter) places.push_back(&call.filter);
  for (ExprPtr& arg : call.args) places.push_back(&arg);
  for (OrderKey& key : call.order) places.push_back(&key.expr);
  return places;
}

Block::Block(Plan input, SourceSpan span, Binding& binding)
    : binding_(binding), span_(span), input_(std::move(input)), plan_(input_) {}

bool Block::is_input(ColumnId id) const {
  if (input_ids_.empty()) {
    for (const PlanColumn& column : input_->output) input_ids_.insert(column.id);
  }
  return input_ids_.contains(id);
}

void Block::define_windows(std::span<const ast::NamedWindow> named) {
  for (const auto& [name, window] : named) {
    if (!named_windows_.emplace(fold_case(name.text), parts_of(window)).second) {
      throw error_at(name.span, "two windows are named \"{}\"; rename one", name.text);
    }
  }
}

WindowParts Block::parts_of(const ast::Window& window) const {
  WindowParts own{.partition = window.partition,
                  .order = window.order,
                  .frame = window.frame ? &*window.frame : nullptr};
  if (!window.base) return own;
  const ast::Name& name = *window.base;
  const auto found = named_windows_.find(fold_case(name.text));
  if (found == named_windows_.end()) {
    throw error_at(name.span, "no window \"{}\"; define it first, with WINDOW {} AS (...)",
                   name.text, name.text);
  }
  const WindowParts& base = found->second;
  const auto check = [&](bool has_both, std::string_view part) {
    if (has_both) {
      throw error_at(name.span, "the window \"{}\" already has {}; remove one", name.text, part);
    }
  };
  check(!own.partition.empty() && !base.partition.empty(), "a PARTITION BY");
  check(!own.order.empty() && !base.order.empty(), "an ORDER BY");
  check(own.frame != nullptr && base.frame != nullptr, "a frame");
  if (own.partition.empty()) own.partition = base.partition;
  if (own.order.empty()) own.order = base.order;
  if (own.frame == nullptr) own.frame = base.frame;
  return own;
}

ExprPtr Block::add_aggregate(AggregateCall call, SourceSpan span) {
  Exprs operands;
  for (const ExprPtr* expr : exprs_of(call)) {
    require(Phase::Input, *operands.emplace_back(*expr), "another aggregate");
  }
  const size_t hash = hash_of_operands(operands);
  for (auto [next, end] = aggregate_positions_.equal_range(hash); next != end; ++next) {
    const auto& [column, known] = aggregates_[next->second];
    if (!same(known, call)) continue;
    stand_ins_[column.id].span = span;
    return column.reference();
  }
  const PlanColumn column = stand_in(to_sql(call), call.function->type, {Phase::Aggregate, span});
  aggregate_positions_.emplace(hash, aggregates_.size());
  aggregates_.push_back({column, std::move(call)});
  return column.reference();
}

ExprPtr Block::add_grouping(Exprs keys, SourceSpan span) {
  const PlanColumn column = stand_in("grouping", TypeId::Int64, {Phase::Aggregate, span});
  groupings_.push_back({column, std::move(keys)});
  return column.reference();
}

ExprPtr Block::add_window(Exprs partition, std::vector<OrderKey> order, WindowCall call,
                          SourceSpan span) {
  Exprs operands = partition;
  operands.insert(operands.end(), {call.frame.start.offset, call.frame.end.offset});
  for (const OrderKey& key : order) operands.push_back(key.expr);
  for (const ExprPtr* expr : exprs_of(call.call)) operands.push_back(*expr);
  for (const ExprPtr& operand : operands) {
    if (operand) require(Phase::Aggregate, *operand, "a window function");
  }
  auto window = std::ranges::find_if(windows_, [&](const Window& known) {
    return same(known.partition, partition) && same(known.order, order);
  });
  if (window == windows_.end()) {
    window =
        windows_.insert(window, {.partition = std::move(partition), .order = std::move(order)});
  }
  const size_t hash = hash_of_operands(operands);
  for (auto [next, end] = window_call_positions_.equal_range(hash); next != end; ++next) {
    // The calls of another window may have this hash too.
    if (next->second >= window->calls.size()) continue;
    const auto& [column, known] = window->calls[next->second];
    if (!same(known, call)) continue;
    stand_ins_[column.id].span = span;
    return column.reference();
  }
  const PlanColumn column = stand_in(to_sql(call), call.type, {Phase::Window, span});
  window_call_positions_.emplace(hash, window->calls.size());
  window->calls.push_back({column, std::move(call)});
  return column.reference();
}

ExprPtr Block::add_unnest(ExprPtr list, SourceSpan span) {
  require(Phase::Window, *list, "another unnest");
  if (list->type.id() == TypeId::Null) list = make_typed_constant(Value(Type::list(TypeId::Int32)));
  if (list->type.id() != TypeId::List) {
    throw error_at(span,
                   "unnest takes a list, or as a whole item of SELECT a struct, but this is {}",
                   list->type.name());
  }
  const PlanColumn column = stand_in("unnest", list->type.element(), {Phase::Unnest, span});
  unnests_.push_back({column, std::move(list)});
  return column.reference();
}

ExprPtr Block::add_subquery(Subquery subquery, SourceSpan span) {
  std::vector<ColumnId> reads = outer_columns(subquery.plan);
  if (subquery.test) {
    for (const ColumnId id : columns_of(*subquery.test)) reads.push_back(id);
    std::ranges::sort(reads);
  }
  const Type type =
      subquery.kind == JoinKind::Mark ? TypeId::Boolean : subquery.plan->output[0].type;
  const PlanColumn column = stand_in("subquery", type, latest_of(reads));
  subqueries_[column.id] = {
      .subquery = std::move(subquery), .reads = std::move(reads), .span = span};
  return column.reference();
}

void Block::require(Phase last, const Expr& expr, std::string_view place) const {
  constexpr auto subjects =
      std::to_array<std::string_view>({"", "an aggregate", "a window function", "unnest"});
  const auto [phase, span] = latest_of(columns_of(expr));
  if (phase <= last) return;
  std::string_view advice = "compute it in a subquery in FROM";
  if (place == "WHERE" && phase == Phase::Aggregate) advice = "use HAVING";
  if ((place == "WHERE" || place == "HAVING") && phase == Phase::Window) advice = "use QUALIFY";
  throw error_at(span, "{} cannot be used in {}; {}", subjects[static_cast<size_t>(phase)], place,
                 advice);
}

void Block::filter(const ExprPtr& predicate) {
  Exprs plain;
  Exprs with_subqueries;
  // Before the split, since a key may be a conjunction.
  for (const ExprPtr& term : conjuncts_of(over_groups(predicate))) {
    // A subquery may guard a term that can fail. But one that may join two tables must not wait.
    const std::optional<Join::Key> equality = as_equality(*term);
    const bool is_guarded = !with_subqueries.empty() && can_fail(*term) &&
                            (!equality || equality->right->kind == ExprKind::Constant);
    (is_guarded || reads_subquery(*term) ? with_subqueries : plain).push_back(term);
  }
  if (!plain.empty()) extend(make_filter(plan_, make_and(plain)));
  // Each subquery sees only the rows that have passed so far.
  for (const ExprPtr& term : with_subqueries) {
    ExprPtr joined = join_subqueries(term, {});
    extend(make_filter(plan_, std::move(joined)));
  }
}

void Block::group(GroupKeys grouping) {
  GroupResults results;
  for (const auto& [column, args] : groupings_) {
    std::vector<size_t> positions;
    for (const ExprPtr& arg : args) {
      const auto key = std::ranges::find_if(
          grouping.keys, [&](const ExprPtr& known) { return equivalent(*known, *arg); });
      if (key == grouping.keys.end()) {
        throw error_at(stand_ins_[column.id].span,
                       "grouping takes keys of GROUP BY, and {} is none", to_sql(*arg));
      }
      positions.push_back(key - grouping.keys.begin());
    }
    results.groupings.push_back({column, std::move(positions)});
  }
  std::vector<PlanColumn> columns;
  for (ExprPtr& key : grouping.keys) {
    columns.push_back(binding_.context.ids.make(to_sql(*key), key->type));
    binding_.extents.define(columns.back().id, key);
    key_positions_.add(key, columns.size() - 1);
    key = resolve(key);
  }
  results.calls = aggregates_;
  for (auto& [column, call] : results.calls) resolve_call(call);
  restart(aggregate_sets(plan_, grouping, columns, std::move(results), binding_));
  keys_ = std::move(columns);
}

void Block::restart(Plan plan) {
  extend(std::move(plan));
  for (auto& [id, pending] : subqueries_) pending.joined = nullptr;
}

void Block::compute_windows() {
  for (Window& window : windows_) {
    for (ExprPtr& key : window.partition) key = resolve(key);
    for (OrderKey& key : window.order) key.expr = resolve(key.expr);
    for (auto& [column, call] : window.calls) {
      resolve_call(call.call);
      for (ExprPtr* offset : {&call.frame.start.offset, &call.frame.end.offset}) {
        if (*offset) *offset = resolve(*offset);
      }
    }
    extend(make_window(plan_, window));
  }
}

void Block::compute_unnests() {
  if (unnests_.empty()) return;
  for (auto& [column, list] : unnests_) list = resolve(list);
  extend(make_unnest(plan_, {unnests_}));
}

ExprPtr Block::resolve(const ExprPtr& expr) { return join_subqueries(over_groups(expr), {}); }

ExprPtr Block::resolve_on_sides(const ExprPtr& condition, Plan& left, Plan& right) {
  // In the order of their ids, so that a subquery comes after those that its test reads.
  std::vector<PlanColumn> of_left = left->output;
  std::vector<PlanColumn> of_right = right->output;
  for (auto& [id, pending] : subqueries_) {
    const bool reads_right = overlaps(pending.reads, of_right);
    if (reads_right && overlaps(pending.reads, of_left)) {
      throw error_at(pending.span,
                     "a subquery that reads both sides of a join is not supported, except in an "
                     "inner join; move it to WHERE");
    }
    const bool feeds_right = std::ranges::any_of(subqueries_, [&](const auto& other) {
      return std::ranges::binary_search(other.second.reads, id) &&
             overlaps(other.second.reads, of_right);
    });
    const bool goes_right = reads_right || (feeds_right && !overlaps(pending.reads, of_left));
    Plan& side = goes_right ? right : left;
    plan_ = side;
    join_subquery(pending, {});
    side = plan_;
    (goes_right ? of_right : of_left).push_back({.id = id});
  }
  return resolve(condition);
}

PlanColumn Block::stand_in(std::string name, Type type, Timing timing) {
  PlanColumn column = binding_.context.ids.make(std::move(name), std::move(type));
  stand_ins_[column.id] = timing;
  return column;
}

Block::Timing Block::latest_of(std::span<const ColumnId> columns) const {
  Timing latest;
  for (const ColumnId id : columns) {
    const auto found = stand_ins_.find(id);
    if (found != stand_ins_.end() && found->second.phase > latest.phase) latest = found->second;
  }
  return latest;
}

void Block::resolve_call(AggregateCall& call) {
  Guard guard;
  // The filter comes first, and guards the rest.
  for (ExprPtr* expr : exprs_of(call)) {
    *expr = join_subqueries(over_groups(*expr), guard);
    if (call.filter) guard = [&] { return call.filter; };
  }
}

ExprPtr Block::over_groups(const ExprPtr& expr) const {
  if (!keys_) return expr;
  return rewrite(expr, [&](const ExprPtr& part) -> ExprPtr {
    if (const std::optional<size_t> key = key_positions_.find(*part))
      return (*keys_)[*key].reference();
    if (part->kind != ExprKind::Column || !is_input(part->column)) return nullptr;
    const auto mention = binding_.mentions.find(part->column);
    throw error_at(mention != binding_.mentions.end() ? mention->second : span_,
                   "\"{}\" has no single value in a group; add it to GROUP BY, or use an aggregate "
                   "such as any_value({})",
                   part->name, part->name);
  });
}

bool Block::reads_subquery(const Expr& expr) const {
  if (subqueries_.empty()) return false;
  return std::ranges::any_of(columns_of(expr),
                             [&](ColumnId id) { return subqueries_.contains(id); });
}

ExprPtr Block::join_subqueries(const ExprPtr& expr, const Guard& guard) {
  if (!reads_subquery(*expr)) return expr;
  return rewrite(expr, [&](const ExprPtr& part) -> ExprPtr {
    if (part->kind == ExprKind::Case || part->kind == ExprKind::Coalesce) {
      return reads_subquery(*part) ? join_in_branches(*part, guard) : part;
    }
    if (part->kind != ExprKind::Column) return nullptr;
    const auto found = subqueries_.find(part->column);
    return found == subqueries_.end() ? nullptr : join_subquery(found->second, guard);
  });
}

ExprPtr Block::join_in_branches(const Expr& choice, const Guard& guard) {
  const bool is_case = choice.kind == ExprKind::Case;
  Expr joined = choice;
  Exprs& args = joined.args;
  for (size_t index = 0; index < args.size(); ++index) {
    // A CASE itself, so that a condition is evaluated only for the rows that the query gives it.
    const Guard is_reached = [&] {
      const ExprPtr no = make_constant(Value::boolean(false));
      Exprs steps;
      for (size_t before = 0; before < index; before += is_case ? 2 : 1) {
        const bool leads_here = is_case && before + 1 == index;
        steps.push_back(is_case ? args[before] : make_not(make_is_null(args[before])));
        steps.push_back(make_constant(Value::boolean(leads_here)));
      }
      steps.push_back(make_constant(Value::boolean(!is_case || index % 2 == 0)));
      const ExprPtr here = make_case(std::move(steps), binding_.context.exprs);
      return guard ? make_case({guard(), here, no}, binding_.context.exprs) : here;
    };
    args[index] = join_subqueries(args[index], index == 0 ? guard : is_reached);
  }
  return make_node(std::move(joined));
}

ExprPtr Block::join_subquery(PendingSubquery& pending, const Guard& guard) {
  if (pending.joined) return pending.joined;
  const Descent descent(binding_, ast::levels_per_query, pending.span);
  const auto resolved = [&](const ExprPtr& expr) {
    return join_subqueries(over_groups(expr), guard);
  };
  Plan right = pending.subquery.plan;
  if (!pending.reads.empty()) right = rewrite_exprs(right, resolved);
  Join join{.kind = pending.subquery.kind, .hints = binding_.hints};
  if (pending.subquery.test) join.test = resolved(pending.subquery.test);
  if (join.kind == JoinKind::Mark) {
    join.mark = binding_.context.ids.make("mark", TypeId::Boolean);
  } else {
    // New ids, since it may be joined again under another guard.
    right = project(right, references_to(right->output), binding_);
    const ExprPtr condition = guard && !has_at_most_one_row(*right) ? guard() : nullptr;
    if (condition && !is_volatile(*condition)) join.condition = condition;
  }
  join.is_lateral = overlaps(outer_columns(right), plan_->output);
  const bool reads_guarded = guard && std::ranges::any_of(pending.reads, [&](ColumnId id) {
                               return subqueries_.contains(id) && !subqueries_[id].joined;
                             });
  const bool is_for_all_rows = !join.condition && !reads_guarded;
  extend(make_join(plan_, std::move(right), std::move(join)));
  ExprPtr value = plan_->output.back().reference();
  if (is_for_all_rows) pending.joined = value;
  return value;
}

void Block::extend(Plan plan) {
  binding_.extents.admit(plan, span_);
  plan_ = std::move(plan);
}

}  // namespace riffle::binding

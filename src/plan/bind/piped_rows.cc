#include "plan/bind/piped_rows.h"

#include <algorithm>
#include <limits>
#include <unordered_set>
#include <utility>

#include "base/names.h"
#include "expr/build.h"
#include "plan/bind/counts.h"
#include "plan/bind/placed.h"

namespace riffle::binding {
namespace {

bool is_computed(const ExprPtr& expr) { return expr->kind != ExprKind::Column; }

/// A subsearch can read the fields of the pipelines around it.
ExprPtr resolve_field(const ast::Name& name, const PipedFields& fields, const Scope* outer) {
  if (const std::optional<PipedField> field = fields.find(name)) return field->expr;
  while (outer != nullptr && outer->block() == nullptr) outer = outer->outer();
  if (outer == nullptr) throw fields.no_field(name);
  try {
    return outer->resolve({&name, 1});
  } catch (const PlacedError&) {
    throw fields.no_field(name);
  }
}

void require_phase(const Block& block, const Expr& value, Phase last, SourceSpan span) {
  if (block.phase_of(value) <= last) return;
  throw error_at(span, "this needs other rows than its own; compute it with stats or eventstats");
}

}  // namespace

PipedRows::Stage::Stage(const PipedRows& rows, const PipedFields& fields, Plan input)
    : binding(rows.binding_), block(std::move(input), rows.span_, binding), scope(rows.outer_) {
  scope.set_block(&block);
  scope.set_resolver([&fields, outer = rows.outer_](std::span<const ast::Name> parts) {
    return resolve_field(parts[0], fields, outer);
  });
}

ExprPtr PipedRows::Stage::value(const ast::Expr& expr, Phase last) {
  ExprPtr bound = bind_expr(expr, scope, binding);
  require_phase(block, *bound, last, expr.span);
  if (last == Phase::Window && block.has_aggregates()) {
    require_phase(block, *bound, Phase::Input, expr.span);
  }
  return bound;
}

ExprPtr PipedRows::Stage::condition(const ast::Expr& expr) {
  ExprPtr bound = bind_condition(expr, scope, binding);
  require_phase(block, *bound, Phase::Input, expr.span);
  return bound;
}

PipedRows::PipedRows(const ast::Pipeline& pipeline, const Scope* outer, Binding& binding)
    : outer_(outer), binding_(binding) {
  const Descent descent(binding, ast::levels_per_query, pipeline.source.span);
  const Relation source = bind_table(pipeline.source, outer, binding);
  plan_ = source.plan;
  if (!source.scope.table_name().empty()) fields_.qualify(source.scope.table_name());
  for (const auto& [name, expr] : source.scope.columns()) {
    fields_.add(fields_.make(name, expr));
  }
  for (const ast::Step& step : pipeline.steps) {
    binding.context.listing.check_stop();
    span_ = step.span;
    placed_at(span_, [&] { std::visit([&](const auto& form) { apply(form); }, step.form); });
    binding.extents.admit(plan_, span_);
  }
}

Plan PipedRows::finish() {
  sort();
  std::vector<NamedExpr> columns;
  for (const PipedField& field : fields_.all()) columns.push_back({field.name, field.expr});
  return project(plan_, columns, binding_);
}

void PipedRows::compute() {
  std::vector<ExprPtr*> places;
  for (PipedField& field : fields_.all()) places.push_back(&field.expr);
  for (OrderKey& key : order_) places.push_back(&key.expr);
  if (std::ranges::none_of(places, [](const ExprPtr* expr) { return is_computed(*expr); })) return;
  std::vector<NamedExpr> columns;
  for (const PipedField& field : fields_.all()) columns.push_back({field.name, field.expr});
  for (const OrderKey& key : order_) columns.push_back({to_sql(*key.expr), key.expr});
  plan_ = project(plan_, columns, binding_);
  for (size_t i = 0; i < places.size(); ++i) *places[i] = plan_->output[i].reference();
}

bool PipedRows::reads_computed(const ast::Expr& expr) const {
  if (const auto* column = expr.as<ast::ColumnRef>()) {
    const std::optional<PipedField> field = fields_.find(column->parts[0]);
    return field && is_computed(field->expr);
  }
  const auto* call = expr.as<ast::Call>();
  if (expr.as<ast::Subquery>() != nullptr || (call != nullptr && call->clauses)) return true;
  return std::ranges::any_of(expr.args,
                             [&](const ast::ExprPtr& arg) { return reads_computed(*arg); });
}

void PipedRows::sort() {
  if (!is_sorted_ && !order_.empty()) plan_ = make_sort(plan_, order_);
  is_sorted_ = true;
}

ExprPtr PipedRows::rank(Exprs partition, std::vector<OrderKey> order) {
  plan_ = number_rows(plan_, std::move(partition), std::move(order), binding_);
  return plan_->output.back().reference();
}

void PipedRows::number() {
  sort();
  order_ = {{.expr = rank({}, {})}};
}

void PipedRows::keep_first(Exprs partition, std::vector<OrderKey> order, uint64_t count,
                           ExprPtr spared) {
  ExprPtr stays = make_comparison(
      Comparison::LessEqual, rank(std::move(partition), std::move(order)),
      make_constant(Value::bigint(static_cast<int64_t>(count))), binding_.context.exprs);
  plan_ = make_filter(plan_, spared ? make_or({std::move(stays), std::move(spared)}) : stays);
  is_sorted_ = false;
}

void PipedRows::apply(const ast::step::Filter& step) {
  if (reads_computed(*step.condition)) compute();
  Stage stage(*this, fields_, plan_);
  stage.block.filter(stage.condition(*step.condition));
  plan_ = stage.block.plan();
  is_sorted_ &= !stage.block.has_subqueries();
}

void PipedRows::apply(const ast::step::Assign& step) {
  if (std::ranges::any_of(step.items,
                          [&](const auto& item) { return reads_computed(*item.expr); })) {
    compute();
  }
  if (step.has_partitions && order_.empty()) number();
  Stage stage(*this, fields_, plan_);
  Exprs values;
  for (const ast::SelectItem& item : step.items) {
    values.push_back(stage.value(*item.expr, Phase::Window));
  }
  stage.block.compute_windows();
  for (size_t i = 0; i < values.size(); ++i) {
    fields_.assign(step.items[i].alias.value(), stage.block.resolve(values[i]));
  }
  plan_ = stage.block.plan();
  is_sorted_ &= !step.has_partitions && !stage.block.has_subqueries();
  // So that all who read the field see the same value.
  if (std::ranges::any_of(values, [](const ExprPtr& value) { return is_volatile(*value); })) {
    compute();
  }
}

void PipedRows::apply(const ast::step::FillNulls& step) {
  compute();
  Stage stage(*this, fields_, plan_);
  const ExprPtr value = stage.block.resolve(stage.value(*step.value));
  plan_ = stage.block.plan();
  is_sorted_ &= !stage.block.has_subqueries();
  for (PipedField& field : fields_.all()) {
    try {
      field.expr = make_coalesce({field.expr, value}, binding_.context.exprs);
    } catch (const Error&) {
      throw error_at(step.value->span,
                     "this cannot fill \"{}\", which is {}; list the fields to fill", field.name,
                     field.expr->type.name());
    }
  }
  compute();
}

void PipedRows::apply(const ast::step::Sort& step) {
  order_.clear();
  if (std::ranges::any_of(step.keys, [&](const auto& key) { return reads_computed(*key.expr); })) {
    compute();
  }
  Stage stage(*this, fields_, plan_);
  for (const auto& [key, direction] : step.keys) {
    const ExprPtr value = stage.value(*key);
    const auto is_it = [&](const OrderKey& known) { return equivalent(*known.expr, *value); };
    if (std::ranges::none_of(order_, is_it)) order_.push_back({value, direction});
  }
  is_sorted_ = false;
}

void PipedRows::apply(const ast::step::Limit& step) {
  const RowWindow window{
      .offset = bind_count(step.offset, "the offset", outer_, binding_).value_or(0),
      .limit = bind_count(step.count, "the count", outer_, binding_)};
  sort();
  if (!window.keeps_all()) plan_ = make_limit(plan_, window);
}

void PipedRows::apply(const ast::step::Summarize& step) {
  compute();
  // For first() and its kin. The planner drops a sort that no aggregate needs.
  sort();
  Stage stage(*this, fields_, plan_);
  std::vector<PipedField> results;
  std::unordered_set<std::string> names;
  const auto add = [&](const ast::SelectItem& item, Phase last) {
    ExprPtr value = stage.value(*item.expr, last);
    const ast::Name& name = item.alias ? *item.alias : item.expr->as<ast::ColumnRef>()->parts[0];
    PipedField field = item.alias ? fields_.make(name.text, std::move(value)) : fields_.get(name);
    if (!names.insert(field.name).second) {
      throw error_at(name.span, "two results are named \"{}\"; rename one with as", field.name);
    }
    results.push_back(std::move(field));
  };
  for (const ast::SelectItem& item : step.aggregates) add(item, Phase::Aggregate);
  GroupKeys grouping;
  for (const ast::SelectItem& item : step.keys) {
    add(item, Phase::Input);
    grouping.sets[0].push_back(grouping.keys.size());
    grouping.keys.push_back(results.back().expr);
  }
  stage.block.group(std::move(grouping));
  order_.clear();
  for (size_t i = 0; i < results.size(); ++i) {
    results[i].expr = stage.block.resolve(results[i].expr);
    if (i >= step.aggregates.size()) order_.push_back({results[i].expr, {.nulls_first = true}});
  }
  fields_.replace_all(std::move(results));
  plan_ = stage.block.plan();
  is_sorted_ = false;
}

void PipedRows::apply(const ast::step::KeepFirst& step) {
  const uint64_t count = bind_count(step.count, "the count", outer_, binding_)
                             .value_or(std::numeric_limits<int64_t>::max());
  compute();
  // The planner breaks the ties of an order only for a plain filter on the rank.
  if (order_.empty() || step.spares_nulls || step.is_consecutive) number();
  Stage stage(*this, fields_, plan_);
  Exprs keys;
  Exprs nulls;
  for (const ast::ExprPtr& key : step.keys) {
    keys.push_back(stage.value(*key));
    nulls.push_back(make_is_null(keys.back()));
  }
  const ExprPtr spared = step.spares_nulls ? make_or(nulls) : nullptr;
  if (step.is_consecutive) {
    // While the keys stay the same, both numbers grow together.
    const ExprPtr among_all = spared ? rank({spared}, order_) : order_[0].expr;
    const ExprPtr among_equals = rank(keys, order_);
    keys.push_back(make_call("-", {among_all, among_equals}, binding_.context.exprs));
  }
  keep_first(std::move(keys), order_, count, spared);
}

Plan bind_pipeline(const ast::Pipeline& pipeline, const Scope* outer, Binding& binding) {
  return std::make_unique<PipedRows>(pipeline, outer, binding)->finish();
}

}  // namespace riffle::binding

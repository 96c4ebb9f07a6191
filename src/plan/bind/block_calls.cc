// The parts of an expression that take steps of a plan: aggregates, windows, unnest and subqueries.

#include <algorithm>
#include <array>
#include <utility>

#include "base/names.h"
#include "expr/build.h"
#include "plan/bind/block.h"

namespace riffle::binding {
namespace {

/// The bits of a BIGINT.
constexpr size_t max_grouping_args = 63;

Block& block_of(const Scope& scope, std::string_view subject) {
  if (scope.block() == nullptr) throw user_error("{} cannot be used here", subject);
  return *scope.block();
}

/// The aggregate that `name() WITHIN GROUP` calls, or nothing.
std::string_view ordered_set_function(std::string_view name) {
  if (name == "percentile_cont" || name == "quantile_cont") return "quantile_cont";
  if (name == "percentile_disc" || name == "quantile_disc") return "quantile_disc";
  return {};
}

class CallBinder {
 public:
  CallBinder(const ast::Expr& expr, const Scope& scope, Binding& binding)
      : expr_(expr),
        name_(expr.as<ast::Call>()->function.text),
        clauses_(expr.as<ast::Call>()->clauses ? *expr.as<ast::Call>()->clauses : no_clauses),
        scope_(scope),
        binding_(binding) {}

  ExprPtr bind() {
    if (name_ != "count" && expr_.args.size() == 1 && expr_.args[0]->as<ast::Star>() != nullptr) {
      const std::string count = "count";
      throw user_error("* can only be counted, or be a whole item of SELECT{}",
                       did_you_mean(name_, {&count, 1}));
    }
    if (clauses_.over) return window();
    if (is_aggregate_name(name_) || clauses_.is_within_group) return aggregate();
    if (&clauses_ != &no_clauses) {
      throw user_error(
          "{} is not an aggregate, so it takes no DISTINCT, ORDER BY, FILTER or IGNORE NULLS{}",
          name_, did_you_mean(name_, aggregate_names()));
    }
    if (name_ == "unnest") {
      if (expr_.args.size() != 1) throw user_error("unnest takes one list");
      return block_of(scope_, name_).add_unnest(bind_all(expr_.args)[0], expr_.span);
    }
    if (name_ != "grouping" && name_ != "grouping_id") return nullptr;
    if (expr_.args.empty() || expr_.args.size() > max_grouping_args) {
      throw user_error("{} takes 1 to {} keys of GROUP BY", name_, max_grouping_args);
    }
    return block_of(scope_, name_).add_grouping(bind_all(expr_.args), expr_.span);
  }

 private:
  static inline const ast::CallClauses no_clauses;

  Exprs bind_all(std::span<const ast::ExprPtr> list) const {
    Exprs bound;
    bound.reserve(list.size());
    for (const ast::ExprPtr& item : list) bound.push_back(bind_expr(*item, scope_, binding_));
    return bound;
  }

  std::vector<OrderKey> bind_order(std::span<const ast::OrderItem> items) const {
    std::vector<OrderKey> keys;
    keys.reserve(items.size());
    for (const auto& [key, direction] : items) {
      keys.push_back({bind_expr(*key, scope_, binding_), direction});
    }
    return keys;
  }

  void add_clauses(AggregateCall& call) const {
    call.is_distinct |= clauses_.is_distinct;
    if (clauses_.filter) {
      const ExprPtr filter = bind_condition(*clauses_.filter, scope_, binding_);
      call.filter = call.filter ? make_and({filter, call.filter}) : filter;
    }
    if (clauses_.order.empty() || is_ordered_set()) return;
    std::vector<OrderKey> order = bind_order(clauses_.order);
    if (call.function->depends_on_order) call.order = std::move(order);
  }

  bool is_ordered_set() const {
    return clauses_.is_within_group && !ordered_set_function(name_).empty();
  }

  std::string_view function() const {
    return is_ordered_set() ? ordered_set_function(name_) : std::string_view(name_);
  }

  /// `percentile_cont(0.9) WITHIN GROUP (ORDER BY x)` is `quantile_cont(x, 0.9)`.
  Exprs arguments() const {
    Exprs args = bind_all(expr_.args);
    if (!is_ordered_set()) return args;
    if (clauses_.order.size() != 1) throw user_error("{} takes one key in WITHIN GROUP", name_);
    const OrderKey key = bind_order(clauses_.order)[0];
    if (key.direction.descending && !args.empty()) args[0] = from_the_top(args[0]);
    args.insert(args.begin(), key.expr);
    return args;
  }

  /// A negative fraction counts from the greatest value.
  ExprPtr from_the_top(const ExprPtr& fractions) const {
    const ExprContext& context = binding_.context.exprs;
    if (fractions->kind != ExprKind::Constant || fractions->value.is_null()) return fractions;
    if (fractions->type.id() == TypeId::List) {
      Exprs each;
      for (const Value& part : fractions->value.parts()) {
        each.push_back(from_the_top(make_constant(part)));
      }
      return make_call("list_value", std::move(each), context);
    }
    const ExprPtr zero = make_constant(Value::bigint(0));
    return make_case({make_comparison(Comparison::Equal, fractions, zero, context),
                      make_constant(Value::bigint(1)), make_call("-", {fractions}, context)},
                     context);
  }

  ExprPtr aggregate() {
    if (clauses_.ignores_nulls) {
      throw user_error("IGNORE NULLS needs OVER; in an aggregate write FILTER (x IS NOT NULL)");
    }
    Block& innermost = block_of(scope_, "an aggregate");
    ++binding_.aggregate_depth;
    AggregateCall call = make_aggregate_call(function(), arguments(), binding_.context.exprs);
    add_clauses(call);
    --binding_.aggregate_depth;
    // An aggregate belongs to the innermost query whose columns it reads.
    std::vector<ColumnId> read;
    for (const ExprPtr* expr : exprs_of(call)) {
      for (const ColumnId id : columns_of(**expr)) read.push_back(id);
    }
    for (const Scope* scope = &scope_; scope != nullptr; scope = scope->outer()) {
      Block* block = scope->block();
      if (block != nullptr &&
          std::ranges::any_of(read, [&](ColumnId id) { return block->owns(id); })) {
        return block->add_aggregate(std::move(call), expr_.span);
      }
    }
    return innermost.add_aggregate(std::move(call), expr_.span);
  }

  WindowFrame::Bound bind_bound(const ast::Frame::Bound& bound) const {
    using enum WindowFrame::Edge;
    return {.edge = std::array{Unbounded, Preceding, CurrentRow,
                               Following}[static_cast<size_t>(bound.edge)],
            .offset = bound.offset ? bind_expr(*bound.offset, scope_, binding_) : nullptr};
  }

  ExprPtr window() {
    Block& block = block_of(scope_, "a window function");
    const WindowParts parts = block.parts_of(*clauses_.over);
    Exprs partition = bind_all(parts.partition);
    std::vector<OrderKey> order = bind_order(parts.order);
    WindowFrame frame;
    if (parts.frame != nullptr) {
      using enum WindowFrame::Unit;
      frame = {.unit = std::array{Rows, Range, Groups}[static_cast<size_t>(parts.frame->unit)],
               .start = bind_bound(parts.frame->start),
               .end = bind_bound(parts.frame->end)};
    }
    WindowCall call =
        make_window_call(function(), arguments(), std::move(frame), order, binding_.context.exprs);
    if (call.function == WindowFunction::Aggregate) {
      add_clauses(call.call);
    } else if (clauses_.is_distinct || clauses_.filter || !clauses_.order.empty()) {
      throw user_error("DISTINCT, ORDER BY and FILTER are not supported in a call of {}", name_);
    }
    const bool picks_value =
        call.function >= WindowFunction::Lag && call.function <= WindowFunction::NthValue;
    if (clauses_.ignores_nulls && !picks_value) {
      throw user_error("IGNORE NULLS is for lag, lead, first_value, last_value and nth_value");
    }
    call.ignores_nulls |= clauses_.ignores_nulls;
    return block.add_window(std::move(partition), std::move(order), std::move(call), expr_.span);
  }

  const ast::Expr& expr_;
  const std::string& name_;
  const ast::CallClauses& clauses_;
  const Scope& scope_;
  Binding& binding_;
};

}  // namespace

ExprPtr bind_block_call(const ast::Expr& expr, const Scope& scope, Binding& binding) {
  return CallBinder(expr, scope, binding).bind();
}

ExprPtr bind_subquery(const ast::Expr& expr, const Exprs& left, const Scope& scope,
                      Binding& binding) {
  using Kind = ast::Subquery::Kind;
  const ast::Subquery& form = *expr.as<ast::Subquery>();
  Block& block = block_of(scope, "a subquery");
  Subquery subquery{.kind = form.kind == Kind::Scalar ? JoinKind::Single : JoinKind::Mark,
                    .plan = bind_query(*form.query, binding, &scope)};
  const std::vector<PlanColumn>& output = subquery.plan->output;
  const size_t wanted = form.kind == Kind::Any ? left.size() : 1;
  if (form.kind != Kind::Exists && output.size() != wanted) {
    throw error_at(form.query->span, "this subquery must select {} column{}, but selects {}",
                   wanted, wanted == 1 ? "" : "s", output.size());
  }
  if (form.kind == Kind::Any) {
    Exprs right;
    for (const PlanColumn& column : output) right.push_back(column.reference());
    const ExprContext& context = binding.context.exprs;
    subquery.test = left.size() > 1 ? make_row_comparison(form.comparison, left, right, context)
                                    : make_comparison(form.comparison, left[0], right[0], context);
  }
  return block.add_subquery(std::move(subquery), expr.span);
}

}  // namespace riffle::binding

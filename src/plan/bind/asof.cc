#include "plan/bind/asof.h"

#include <array>
#include <utility>

#include "expr/build.h"
#include "plan/bind/subplans.h"
#include "plan/predicates.h"

namespace riffle::binding {
namespace {

class AsofCondition {
 public:
  AsofCondition(const Plan& left, const Plan& right, Join& join, SourceSpan span)
      : inputs_{left, right}, join_(join), span_(span) {}

  void add(const ExprPtr& conjunct) {
    if (is_volatile(*conjunct)) {
      throw error_at(span_,
                     "an ASOF JOIN cannot match on random values; compute them in a subquery");
    }
    if (!reads(*conjunct, 0)) return filters_[1].push_back(conjunct);
    if (!reads(*conjunct, 1)) return filters_[0].push_back(conjunct);
    if (std::optional<Join::Key> key = as_equality(*conjunct)) {
      if (is_reversed(*conjunct, *key->left, *key->right)) std::swap(key->left, key->right);
      return join_.keys.push_back(std::move(*key));
    }
    const std::optional<Comparison> comparison = comparison_of(*conjunct);
    if (!comparison || comparison == Comparison::NotEqual) refuse(*conjunct);
    add_inequality(*conjunct, *comparison);
  }

  /// The conjuncts that read no column of the other side.
  const Exprs& filters(size_t side) const { return filters_[side]; }

 private:
  bool reads(const Expr& expr, size_t side) const {
    return overlaps(columns_of(expr), inputs_[side]->output);
  }

  /// Whether the first operand of `conjunct` is the right side's.
  bool is_reversed(const Expr& conjunct, const Expr& first, const Expr& second) const {
    const bool reversed = reads(first, 1);
    if (reads(reversed ? first : second, 0) || reads(reversed ? second : first, 1))
      refuse(conjunct);
    return reversed;
  }

  void add_inequality(const Expr& conjunct, Comparison comparison) {
    using enum Comparison;
    if (join_.nearest) {
      throw error_at(span_, "an ASOF JOIN takes only one inequality; move the others to WHERE");
    }
    const bool reversed = is_reversed(conjunct, *conjunct.args[0], *conjunct.args[1]);
    join_.nearest = {.left = conjunct.args[reversed ? 1 : 0],
                     .right = conjunct.args[reversed ? 0 : 1],
                     .descending = (comparison == Less || comparison == LessEqual) != reversed,
                     .accepts_equal = comparison == LessEqual || comparison == GreaterEqual};
  }

  [[noreturn]] void refuse(const Expr& conjunct) const {
    throw error_at(span_,
                   "an ASOF JOIN cannot match on {}; compare a value of each side with =, >=, >, "
                   "<= or <",
                   to_sql(conjunct));
  }

  std::array<Plan, 2> inputs_;
  Join& join_;
  SourceSpan span_;
  std::array<Exprs, 2> filters_;
};

}  // namespace

Plan make_asof_join(Plan left, Plan right, Join join, SourceSpan span, const ExprContext& context) {
  if (join.is_lateral) {
    throw error_at(span, "the right side of an ASOF JOIN cannot read the left; move that to ON");
  }
  AsofCondition condition(left, right, join, span);
  for (const ExprPtr& conjunct : conjuncts_of(std::exchange(join.condition, nullptr))) {
    condition.add(conjunct);
  }
  if (!join.nearest) {
    throw error_at(span, "an ASOF JOIN needs one of >=, >, <= and < between its two sides");
  }
  if (join.kind == JoinKind::Asof) {
    left = filtered(std::move(left), condition.filters(0));
  } else if (!condition.filters(0).empty()) {
    // These rows stay, and a NULL keeps them from matching.
    ExprPtr& value = join.nearest->left;
    value = make_cast(
        make_case({make_and(condition.filters(0)), value, make_constant(Value(value->type))},
                  context),
        value->type, context);
  }
  return make_join(std::move(left), filtered(std::move(right), condition.filters(1)),
                   std::move(join));
}

}  // namespace riffle::binding

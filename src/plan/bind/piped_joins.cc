#include <algorithm>
#include <array>
#include <utility>

#include "base/names.h"
#include "expr/build.h"
#include "plan/bind/piped_rows.h"
#include "plan/bind/placed.h"

namespace riffle::binding {
namespace {

JoinKind kind_of(const ast::step::Join& step) {
  using enum JoinKind;
  return std::array{Inner, Left, Right, Full, Semi, Anti}.at(static_cast<size_t>(step.kind));
}

bool only_filters(JoinKind kind) { return kind == JoinKind::Semi || kind == JoinKind::Anti; }

}  // namespace

ExprPtr PipedRows::merge_fields(const ast::step::Join& step, const PipedFields& right) {
  const ExprContext& context = binding_.context.exprs;
  const JoinKind kind = kind_of(step);
  const PipedFields left = fields_;
  std::vector<ast::Name> keys = step.keys;
  for (const PipedField& field : right.all()) {
    const ast::Name name{.text = field.name, .span = span_};
    const bool is_shared = left.position_of(name).has_value();
    if (is_shared && step.keys.empty()) keys.push_back(name);
    if (only_filters(kind)) continue;
    if (!is_shared) {
      fields_.add(field);
    } else if (step.overwrites) {
      fields_.all()[left.position_of(name).value()].expr = field.expr;
    }
  }
  if (keys.empty()) throw user_error("the two sides share no field; add a condition after \"on\"");
  Exprs equalities;
  for (const ast::Name& key : keys) {
    const ExprPtr ours = left.get(key).expr;
    const ExprPtr theirs = right.get(key).expr;
    placed_at(key.span, [&] {
      equalities.push_back(make_comparison(Comparison::Equal, ours, theirs, context));
      // A row without a match keeps its key, whichever side it is from.
      const std::optional<size_t> position = left.position_of(key);
      if (!position) return;
      ExprPtr& merged = fields_.all()[*position].expr;
      merged = kind == JoinKind::Right ? theirs : ours;
      if (kind == JoinKind::Full) merged = make_coalesce({ours, theirs}, context);
    });
  }
  return make_and(equalities);
}

void PipedRows::apply(const ast::step::Join& step) {
  const JoinKind kind = kind_of(step);
  const auto right = std::make_unique<PipedRows>(*step.right, outer_, binding_);
  compute();
  right->compute();
  const bool limits_matches = step.most_matches > 0 && !only_filters(kind);
  if (limits_matches) {
    number();
    right->number();
  }
  ExprPtr condition;
  if (step.on) {
    PipedFields both = fields_;
    both.append(right->fields_, span_);
    Stage stage(*this, both, make_join(plan_, right->plan_, {}));
    condition = stage.block.resolve_on_sides(stage.condition(*step.on), plan_, right->plan_);
    if (!only_filters(kind)) fields_ = both;
  } else {
    condition = merge_fields(step, right->fields_);
  }
  plan_ = make_join(plan_, right->plan_, {.kind = kind, .condition = std::move(condition)});
  const bool pads_left = kind == JoinKind::Right || kind == JoinKind::Full;
  if (limits_matches) {
    const ExprPtr row = order_[0].expr;
    keep_first({row}, right->order_, step.most_matches, pads_left ? make_is_null(row) : nullptr);
  }
  if (pads_left) order_.clear();
  is_sorted_ = false;
}

}  // namespace riffle::binding

#include "plan/predicates.h"

#include <algorithm>
#include <array>
#include <utility>

#include "expr/function.h"
#include "expr/node.h"

namespace riffle {
namespace {

/// A search for a repeated conjunct looks at this many, which keeps huge predicates linear.
constexpr size_t most_compared = 64;

bool is_among(const Exprs& conjuncts, const Expr& conjunct) {
  const auto compared = std::span(conjuncts).first(std::min(conjuncts.size(), most_compared));
  return std::ranges::any_of(compared,
                             [&](const ExprPtr& other) { return equivalent(*other, conjunct); });
}

/// Whether it gives the same answer wherever and however often it is evaluated.
bool is_movable(const Expr& expr) { return !can_fail(expr) && !is_volatile(expr); }

/// Whether `test` is `operand IS NULL`, or that of what `operand` is cast from.
bool tests_for_null(const Expr& test, const Expr& operand) {
  if (!is_call(test, "IS NULL")) return false;
  return equivalent(*test.args[0], operand) ||
         (is_call(operand, "CAST") && equivalent(*test.args[0], *operand.args[0]));
}

bool is_null_with(const Expr& expr, const ColumnSet& columns) {
  const auto is_null = [&](const ExprPtr& arg) { return is_null_with(*arg, columns); };
  switch (expr.kind) {
    case ExprKind::Column:
      return columns.contains(expr.column);
    case ExprKind::Constant:
      return expr.value.is_null();
    case ExprKind::Call:
      return !expr.function->traits.accepts_null && std::ranges::any_of(expr.args, is_null);
    case ExprKind::Case:
      for (size_t i = 1; i < expr.args.size(); i += 2) {
        if (!is_null(expr.args[i])) return false;
      }
      return is_null(expr.args.back());
    default:
      return std::ranges::all_of(expr.args, is_null);
  }
}

/// `expr` with other arguments, of which some are constants.
ExprPtr fold_with(const ExprPtr& expr, Exprs args) {
  if (expr->kind == ExprKind::And) return make_and(args);
  if (expr->kind == ExprKind::Or) return make_or(args);
  // The arguments have their types already, so no time zone is needed.
  if (expr->kind == ExprKind::Case) return make_case(std::move(args), {});
  if (expr->kind == ExprKind::Coalesce) return make_coalesce(std::move(args), {});
  if (!expr->function->traits.accepts_null && std::ranges::any_of(args, is_null_constant)) {
    return make_typed_constant(Value(expr->type));
  }
  if (args == expr->args) return fold(expr);
  Expr changed = *expr;
  changed.args = std::move(args);
  return fold(make_node(std::move(changed)));
}

void add_factored(Exprs& conjuncts, const ExprPtr& either) {
  std::vector<Exprs> branches;
  branches.reserve(either->args.size());
  for (const ExprPtr& branch : either->args) branches.push_back(conjuncts_of(branch));
  Exprs common;
  for (const ExprPtr& part : branches[0]) {
    const auto has_part = [&](const Exprs& branch) { return is_among(branch, *part); };
    if (is_movable(*part) && std::ranges::all_of(branches, has_part)) common.push_back(part);
  }
  if (common.empty()) return conjuncts.push_back(either);
  Exprs rests;
  for (Exprs& branch : branches) {
    std::erase_if(branch, [&](const ExprPtr& part) { return is_among(common, *part); });
    rests.push_back(make_and(branch));
  }
  std::ranges::copy(common, std::back_inserter(conjuncts));
  std::ranges::copy(conjuncts_of(make_or(rests)), std::back_inserter(conjuncts));
}

}  // namespace

bool is_call(const Expr& expr, std::string_view name) {
  return expr.kind == ExprKind::Call && expr.function->name == name;
}

std::optional<Comparison> comparison_of(const Expr& expr) {
  constexpr std::array<std::string_view, 6> symbols = {"=", "<>", "<", "<=", ">", ">="};
  for (size_t i = 0; i < symbols.size(); ++i) {
    if (is_call(expr, symbols[i])) return static_cast<Comparison>(i);
  }
  return std::nullopt;
}

std::optional<Join::Key> as_equality(const Expr& expr) {
  if (is_call(expr, "=")) return Join::Key{.left = expr.args[0], .right = expr.args[1]};
  // NOT coalesce(a <> b, (a IS NULL) <> (b IS NULL))
  if (!is_call(expr, "NOT")) return std::nullopt;
  const Expr& distinct = *expr.args[0];
  if (distinct.kind != ExprKind::Coalesce || distinct.args.size() != 2) return std::nullopt;
  const Expr& values = *distinct.args[0];
  const Expr& nulls = *distinct.args[1];
  if (!is_call(values, "<>") || !is_call(nulls, "<>")) return std::nullopt;
  for (size_t i = 0; i < 2; ++i) {
    if (!tests_for_null(*nulls.args[i], *values.args[i])) return std::nullopt;
  }
  return Join::Key{.left = values.args[0], .right = values.args[1], .nulls_match = true};
}

bool reads_only(const Expr& expr, const ColumnSet& columns) {
  if (expr.kind == ExprKind::Column) return columns.contains(expr.column);
  return std::ranges::all_of(expr.args,
                             [&](const ExprPtr& arg) { return reads_only(*arg, columns); });
}

bool rejects_nulls(const Expr& predicate, const ColumnSet& columns) {
  const auto rejects = [&](const ExprPtr& arg) { return rejects_nulls(*arg, columns); };
  if (predicate.kind == ExprKind::And) return std::ranges::any_of(predicate.args, rejects);
  if (predicate.kind == ExprKind::Or) return std::ranges::all_of(predicate.args, rejects);
  if (is_call(predicate, "NOT") && is_call(*predicate.args[0], "IS NULL")) {
    return is_null_with(*predicate.args[0]->args[0], columns);
  }
  return is_null_with(predicate, columns);
}

bool equal_means_same(const Type& type) {
  return !type.is_floating() && !type.is_nested() && type.id() != TypeId::Interval;
}

ExprPtr folded(const ExprPtr& expr) {
  if (expr->args.empty()) return expr;
  Exprs args;
  args.reserve(expr->args.size());
  for (const ExprPtr& arg : expr->args) args.push_back(folded(arg));
  if (args == expr->args && std::ranges::none_of(args, is_constant)) return expr;
  ExprPtr result = fold_with(expr, std::move(args));
  return result->type == expr->type ? result : expr;
}

Exprs factored_conjuncts(const ExprPtr& predicate) {
  Exprs conjuncts;
  if (!predicate) return conjuncts;
  for (const ExprPtr& conjunct : conjuncts_of(predicate)) {
    if (conjunct->kind == ExprKind::Or) {
      add_factored(conjuncts, conjunct);
    } else {
      conjuncts.push_back(conjunct);
    }
  }
  return conjuncts;
}

ExprPtr implied_for(const Expr& predicate, const ColumnSet& columns) {
  if (predicate.kind != ExprKind::Or) return nullptr;
  Exprs branches;
  for (const ExprPtr& branch : predicate.args) {
    Exprs parts = conjuncts_of(branch);
    std::erase_if(parts, [&](const ExprPtr& part) {
      return !reads_only(*part, columns) || !is_movable(*part);
    });
    if (parts.empty()) return nullptr;
    add_conjunct(branches, make_and(parts));
  }
  return make_or(branches);
}

void add_conjunct(Exprs& conjuncts, const ExprPtr& conjunct) {
  if (!is_among(conjuncts, *conjunct) || is_volatile(*conjunct)) conjuncts.push_back(conjunct);
}

}  // namespace riffle

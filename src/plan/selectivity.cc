#include "plan/selectivity.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "expr/node.h"
#include "plan/predicates.h"

namespace riffle {
namespace {

// The shares of rows that pass where statistics do not tell.
constexpr double null_share = 0.05;
constexpr double computed_value_share = 0.02;
constexpr double unknown_test_share = 0.1;
constexpr double unbounded_comparison_share = 0.15;
constexpr double two_column_comparison_share = 0.5;

/// A part of a domain's range, on a scale from 0 to 1.
struct Stretch {
  double from = 0;
  double to = 1;
  double least = 0;

  double share() const { return std::clamp(to - from, least, 1.0); }
};

/// The stretch that an inequality with a constant keeps.
std::optional<Stretch> stretch_of(const Expr& predicate, const DomainOf& domain_of) {
  const std::optional<Comparison> comparison = comparison_of(predicate);
  if (!comparison || holds(*comparison, -1) == holds(*comparison, 1)) return std::nullopt;
  if (!is_constant(predicate.args[1])) return std::nullopt;
  const std::optional<double> at = position_on_line(predicate.args[1]->value);
  const Domain domain = domain_of(*predicate.args[0]);
  if (!at || !domain.range) return std::nullopt;
  const auto [min, max] = *domain.range;
  const double one_value = 1 / domain.distinct;
  // The shares of the values below the constant, and of those up to it.
  double below = *at > max ? 1 : 0;
  if (*at > min && *at <= max) below = (*at - min) / (max - min) * (1 - one_value);
  const double through = *at >= min && *at <= max ? below + one_value : below;
  const bool includes = holds(*comparison, 0);
  const double least = 1 / domain.table_rows;
  if (holds(*comparison, -1)) return Stretch{.to = includes ? through : below, .least = least};
  return Stretch{.from = includes ? below : through, .least = least};
}

/// The share of rows in which `expr` has one given value.
double value_share(const Expr& expr, const DomainOf& domain_of) {
  const double share = 1 / domain_of(expr).distinct;
  // The functions that filters test mostly sort values into a few classes.
  const bool keeps_values = expr.kind == ExprKind::Column || is_call(expr, "CAST");
  return keeps_values ? share : std::max(share, computed_value_share);
}

double share_of(const Expr& predicate, const DomainOf& domain_of) {
  const Exprs& args = predicate.args;
  if (predicate.kind == ExprKind::Constant) return predicate.value == Value::boolean(true) ? 1 : 0;
  if (predicate.kind == ExprKind::Column) return value_share(predicate, domain_of);
  if (predicate.kind == ExprKind::And) return selectivity_of(args, domain_of);
  if (predicate.kind == ExprKind::Or) {
    double missed = 1;
    for (const ExprPtr& arg : args) missed *= 1 - selectivity_of({arg}, domain_of);
    return 1 - missed;
  }
  const auto equal_share = [&](const ExprPtr& a, const ExprPtr& b) {
    if (is_constant(b)) return value_share(*a, domain_of);
    return 1 / shared_domain(domain_of(*a), domain_of(*b)).distinct;
  };
  if (const auto equality = as_equality(predicate)) {
    return equal_share(equality->left, equality->right);
  }
  if (is_call(predicate, "<>")) return std::max(1 - equal_share(args[0], args[1]), null_share);
  if (is_call(predicate, "NOT")) {
    return std::max(1 - selectivity_of({args[0]}, domain_of), null_share);
  }
  if (is_call(predicate, "IS NULL")) return null_share;
  if (is_call(predicate, "IN")) {
    const auto listed = static_cast<double>(args[1]->value.parts().size());
    return std::min(listed * value_share(*args[0], domain_of), 1.0);
  }
  if (!comparison_of(predicate)) return unknown_test_share;
  return is_constant(args[1]) ? unbounded_comparison_share : two_column_comparison_share;
}

}  // namespace

std::optional<double> position_on_line(const Value& value) {
  const Type& type = value.type();
  if (value.is_null() || type.is_string() || type.is_nested() || type.id() == TypeId::Interval) {
    return std::nullopt;
  }
  if (!type.is_floating()) return static_cast<double>(value.as_integer());
  // Half of it, so that the distance between two is finite.
  return std::isfinite(value.as_real()) ? std::optional(value.as_real() / 2) : std::nullopt;
}

double selectivity_of(const Exprs& conjuncts, const DomainOf& domain_of) {
  double share = 1;
  // The two ends of a range are not independent.
  std::map<ColumnId, Stretch> stretches;
  for (const ExprPtr& conjunct : conjuncts) {
    const std::optional<Stretch> stretch = stretch_of(*conjunct, domain_of);
    if (!stretch) {
      share *= share_of(*conjunct, domain_of);
    } else if (conjunct->args[0]->kind != ExprKind::Column) {
      share *= stretch->share();
    } else {
      Stretch& both = stretches[conjunct->args[0]->column];
      both = {.from = std::max(both.from, stretch->from),
              .to = std::min(both.to, stretch->to),
              .least = stretch->least};
    }
  }
  for (const auto& [column, stretch] : stretches) share *= stretch.share();
  return share;
}

}  // namespace riffle

#include "exec/join/join_spec.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "exec/layout.h"
#include "expr/build.h"
#include "expr/function.h"

namespace riffle {
namespace {

using Side = JoinSpec::Side;

/// `right comparison left`, where each operand reads one input alone.
struct CrossComparison {
  ExprPtr left;
  ExprPtr right;
  Comparison comparison = Comparison::Equal;

  bool is_inequality() const {
    return holds(comparison, -1) != holds(comparison, 1) && !left->type.is_nested();
  }
};

class SpecWriter {
 public:
  SpecWriter(const PlanNode& node, JoinSpec& spec)
      : node_(node),
        join_(*node.as<Join>()),
        spec_(spec),
        left_(node.inputs[0]->output),
        right_(node.inputs[1]->output) {}

  void write() {
    JoinSpec::Search keyed;
    for (const Join::Key& key : join_.keys) add_key(keyed, key);
    spec_.left_keys = keyed.left_keys;
    spec_.right_keys = keyed.right_keys;
    spec_.matches = keyed;
    Exprs conjuncts = join_.condition ? conjuncts_of(join_.condition) : Exprs();
    if (join_.test) {
      write_unknowns(std::move(keyed), conjuncts);
      for (const ExprPtr& conjunct : conjuncts_of(join_.test)) {
        const std::optional<CrossComparison> parts = as_comparison(*conjunct);
        if (parts && parts->comparison == Comparison::Equal) {
          add_key(spec_.matches, {.left = parts->left, .right = parts->right});
        } else {
          conjuncts.push_back(conjunct);
        }
      }
    }
    set_condition(spec_.matches, std::move(conjuncts));
    for (const PlanColumn& column : node_.output) {
      const bool is_mark = join_.mark && join_.mark->id == column.id;
      spec_.output.push_back(is_mark ? JoinSpec::Place{.side = Side::Mark}
                                     : place(column.reference()));
    }
  }

 private:
  void write_unknowns(JoinSpec::Search keyed, Exprs conjuncts) {
    JoinSpec::Unknowns& unknowns = spec_.unknowns.emplace();
    const Exprs tests = conjuncts_of(join_.test);
    const bool only_compares = std::ranges::all_of(tests, [&](const ExprPtr& test) {
      const std::optional<CrossComparison> parts = as_comparison(*test);
      return parts && !parts->left->type.is_nested();
    });
    for (size_t i = 0; only_compares && i < tests.size(); ++i) {
      const CrossComparison parts = *as_comparison(*tests[i]);
      unknowns.left_operands.push_back(carry(Side::Left, parts.left));
      unknowns.right_operands.push_back(carry(Side::Right, parts.right));
    }
    // A single comparison with a NULL operand is sure to be NULL.
    if (unknowns.left_operands.size() != 1) conjuncts.push_back(make_is_null(join_.test));
    unknowns.search = std::move(keyed);
    set_condition(unknowns.search, std::move(conjuncts));
  }

  void add_key(JoinSpec::Search& search, const Join::Key& key) {
    search.left_keys.push_back(carry(Side::Left, key.left));
    search.right_keys.push_back(carry(Side::Right, key.right));
    if (!key.nulls_match) search.strict_keys.push_back(search.right_keys.back());
  }

  void set_condition(JoinSpec::Search& search, Exprs conjuncts) {
    if (search.left_keys.empty()) conjuncts = take_inequalities(search, conjuncts);
    if (conjuncts.empty()) return;
    const ExprPtr condition = make_and(conjuncts);
    Layout pair;
    std::vector<ColumnId> unplaced = columns_of(*condition);
    for (const Plan& input : node_.inputs) {
      for (const PlanColumn& column : input->output) {
        if (std::erase(unplaced, column.id) == 0) continue;
        pair.add(column.id);
        search.inputs.push_back(place(column.reference()));
      }
    }
    search.condition = pair.resolve(condition);
  }

  /// Returns the conjuncts that still have to be evaluated.
  Exprs take_inequalities(JoinSpec::Search& search, const Exprs& conjuncts) {
    std::vector<JoinSpec::Inequality>& found = search.inequalities;
    Exprs origins;
    Exprs rest;
    for (const ExprPtr& conjunct : conjuncts) {
      const std::optional<CrossComparison> parts = as_comparison(*conjunct);
      // Operands are computed for every row, so none may need an earlier conjunct as its guard.
      if (parts && parts->is_inequality() && (rest.empty() || !can_fail(*conjunct))) {
        found.push_back({.left = carry(Side::Left, parts->left),
                         .right = carry(Side::Right, parts->right),
                         .comparison = parts->comparison});
        origins.push_back(conjunct);
      } else {
        rest.push_back(conjunct);
      }
    }
    if (found.empty()) return rest;
    // A column that is bounded from both ends gives the shortest ranges.
    const auto sorted = std::ranges::max_element(found, {}, [&](const JoinSpec::Inequality& one) {
      return std::ranges::count(found, one.right, &JoinSpec::Inequality::right);
    });
    Exprs inexact;
    for (size_t i = 0; i < found.size(); ++i) {
      if (found[i].right != sorted->right) inexact.push_back(origins[i]);
    }
    rest.insert(rest.begin(), inexact.begin(), inexact.end());
    std::iter_swap(found.begin(), sorted);
    return rest;
  }

  std::optional<CrossComparison> as_comparison(const Expr& expr) const {
    using enum Comparison;
    struct Symbol {
      std::string_view name;
      Comparison as_written, mirrored;
    };
    static constexpr std::array<Symbol, 6> symbols = {{{"=", Equal, Equal},
                                                       {"<>", NotEqual, NotEqual},
                                                       {"<", Less, Greater},
                                                       {"<=", LessEqual, GreaterEqual},
                                                       {">", Greater, Less},
                                                       {">=", GreaterEqual, LessEqual}}};
    if (expr.kind != ExprKind::Call || is_volatile(expr)) return std::nullopt;
    const auto symbol = std::ranges::find(symbols, expr.function->name, &Symbol::name);
    if (symbol == symbols.end()) return std::nullopt;
    const ExprPtr& first = expr.args[0];
    const ExprPtr& second = expr.args[1];
    if (reads_only(Side::Left, *first) && reads_only(Side::Right, *second)) {
      return CrossComparison{.left = first, .right = second, .comparison = symbol->mirrored};
    }
    if (reads_only(Side::Right, *first) && reads_only(Side::Left, *second)) {
      return CrossComparison{.left = second, .right = first, .comparison = symbol->as_written};
    }
    return std::nullopt;
  }

  bool reads_only(Side side, const Expr& expr) const {
    const std::vector<PlanColumn>& columns = node_.inputs[side == Side::Left ? 0 : 1]->output;
    return std::ranges::all_of(columns_of(expr), [&](ColumnId id) {
      return std::ranges::find(columns, id, &PlanColumn::id) != columns.end();
    });
  }

  JoinSpec::Place place(const ExprPtr& column) {
    const Side side = reads_only(Side::Left, *column) ? Side::Left : Side::Right;
    return {.side = side, .position = carry(side, column)};
  }

  /// The position of `expr` in the projected rows of a side, where it is added if need be.
  size_t carry(Side side, const ExprPtr& expr) {
    Exprs& carried = side == Side::Left ? spec_.left : spec_.right;
    const ExprPtr resolved = (side == Side::Left ? left_ : right_).resolve(expr);
    for (size_t i = 0; i < carried.size(); ++i) {
      if (equivalent(*carried[i], *resolved)) return i;
    }
    carried.push_back(resolved);
    return carried.size() - 1;
  }

  const PlanNode& node_;
  const Join& join_;
  JoinSpec& spec_;
  Layout left_;
  Layout right_;
};

}  // namespace

JoinSpec::JoinSpec(const PlanNode& node) : kind(node.as<Join>()->kind) {
  SpecWriter(node, *this).write();
}

}  // namespace riffle

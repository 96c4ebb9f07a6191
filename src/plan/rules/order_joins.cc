#include <algorithm>
#include <bit>
#include <optional>
#include <utility>

#include "plan/join_graph.h"
#include "plan/rewriting.h"
#include "plan/rules/rules.h"

namespace riffle {
namespace {

/// The search of all orders takes 3 to this power steps.
constexpr size_t most_searched_relations = 10;
/// Putting a row into a hash table, against looking one up or emitting one.
constexpr double build_cost = 3;

/// Any number of rows is better than one more cross product, since rows are only guessed.
struct Cost {
  size_t cross_products = 0;
  double rows = 0;

  Cost operator+(const Cost& other) const {
    return {.cross_products = cross_products + other.cross_products, .rows = rows + other.rows};
  }
  auto operator<=>(const Cost& other) const = default;
};

Cost cost_of_joining(JoinGraph& graph, Relations a, Relations b) {
  const double fewer = std::max(std::min(graph.rows(a), graph.rows(b)), 1.0);
  const double more = std::max({graph.rows(a), graph.rows(b), 1.0});
  const Link link = graph.link(a, b);
  const double compared = link == Link::Keys ? more : more * fewer;
  return {.cross_products = link == Link::None ? 1U : 0U,
          .rows = (build_cost * fewer) + compared + graph.rows(a | b)};
}

/// Finds the best way to join each set of relations, from those of its subsets.
Plan best_order(JoinGraph& graph) {
  struct Choice {
    Relations left = 0;
    Cost cost;
  };
  std::vector<Choice> best(size_t{1} << graph.size());
  for (Relations set = 1; set < best.size(); ++set) {
    // The last relation stays on the right, so that each split is tried once.
    const Relations others = set ^ std::bit_floor(set);
    for (Relations left = others; left != 0; left = (left - 1) & others) {
      const Cost of_parts = best[left].cost + best[set ^ left].cost;
      if (best[set].left != 0 && best[set].cost <= of_parts) continue;
      const Cost cost = of_parts + cost_of_joining(graph, left, set ^ left);
      if (best[set].left == 0 || cost < best[set].cost) best[set] = {.left = left, .cost = cost};
    }
  }
  const std::function<Plan(Relations)> build = [&](Relations set) {
    const Relations left = best[set].left;
    if (left == 0) return graph.relation(std::countr_zero(set));
    return graph.join(build(left), left, build(set ^ left), set ^ left);
  };
  return build(best.size() - 1);
}

/// Always makes the join that gives the fewest rows next.
Plan greedy_order(JoinGraph& graph) {
  struct Part {
    Plan plan;
    Relations set = 0;
  };
  std::vector<Part> parts;
  parts.reserve(graph.size());
  for (size_t i = 0; i < graph.size(); ++i) {
    parts.push_back({.plan = graph.relation(i), .set = Relations{1} << i});
  }
  while (parts.size() > 1) {
    std::pair<size_t, size_t> chosen = {0, 1};
    std::optional<std::pair<Link, double>> least;
    for (size_t j = 1; j < parts.size(); ++j) {
      for (size_t i = 0; i < j; ++i) {
        const Link link = graph.link(parts[i].set, parts[j].set);
        if (least && link > least->first) continue;
        const std::pair rank(link, graph.rows(parts[i].set | parts[j].set));
        if (least && *least <= rank) continue;
        least = rank;
        chosen = {i, j};
      }
    }
    Part& left = parts[chosen.first];
    const Part& right = parts[chosen.second];
    left = {.plan = graph.join(left.plan, left.set, right.plan, right.set),
            .set = left.set | right.set};
    parts.erase(parts.begin() + static_cast<ptrdiff_t>(chosen.second));
  }
  return parts[0].plan;
}

}  // namespace

Plan order_joins(const Plan& plan, RuleContext& context) {
  Estimator estimator;
  const std::function<Plan(const Plan&)> order = [&](const Plan& top) {
    if (JoinGraph::can_hold(*top)) {
      JoinGraph graph(top, order, estimator, context.exprs);
      const bool is_small = graph.size() <= most_searched_relations;
      return with_output(is_small ? best_order(graph) : greedy_order(graph), top->output);
    }
    PlanNode node = *top;
    for (Plan& input : node.inputs) input = order(input);
    return make_plan(std::move(node));
  };
  return order(plan);
}

}  // namespace riffle

#include "exec/merge_join/merge_spec.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "exec/query_context.h"
#include "plan/joins.h"

namespace riffle {
namespace {

bool is_driven_by_right(JoinKind kind) {
  return kind == JoinKind::Right || kind == JoinKind::RightSemi || kind == JoinKind::RightAnti;
}

/// The node with a kind that MergeSpec allows, and all that orders its inputs among its keys.
PlanNode simplified(PlanNode node) {
  Join& join = std::get<Join>(node.step);
  if (join.nearest) {
    join.kind = join.kind == JoinKind::Asof ? JoinKind::Inner : JoinKind::Left;
    join.keys.push_back({.left = join.nearest->left, .right = join.nearest->right});
  }
  if (join.keys.empty() || join.kind == JoinKind::Single || join.kind == JoinKind::Mark) {
    throw internal_error("this join cannot merge its inputs");
  }
  if (is_driven_by_right(join.kind)) {
    join.kind = mirrored(join.kind).value();
    std::swap(node.inputs[0], node.inputs[1]);
    for (Join::Key& key : join.keys) std::swap(key.left, key.right);
  }
  return node;
}

}  // namespace

MergeSpec::MergeSpec(const PlanNode& node)
    : is_mirrored(is_driven_by_right(node.as<Join>()->kind)), join(simplified(node)) {
  const Join& planned = *node.as<Join>();
  std::vector<Direction> directions = planned.merged.value().directions;
  if (planned.nearest) {
    nearest = {.accepts_equal = planned.nearest->accepts_equal};
    directions.push_back({.descending = planned.nearest->descending});
  }
  for (size_t i = 0; i < join.left_keys.size(); ++i) {
    left_order.push_back({.column = join.left_keys[i], .direction = directions.at(i)});
    right_order.push_back({.column = join.right_keys[i], .direction = directions.at(i)});
    if (i == planned.keys.size() || !planned.keys[i].nulls_match) strict_keys.push_back(i);
  }
}

bool MergeSpec::can_match(const Key& key) const {
  return std::ranges::none_of(strict_keys, [&](size_t i) { return key[i].is_null(); });
}

void MergeSpec::check_key_rows(size_t rows, const QueryContext& context) {
  if (const auto& limit = context.settings.max_rows_in_join; limit && rows > *limit) {
    throw resource_error(
        "a merge join has more than {} rows of one key to hold, which is the max_rows_in_join; "
        "raise max_rows_in_join, or filter the join's inputs",
        *limit);
  }
}

}  // namespace riffle

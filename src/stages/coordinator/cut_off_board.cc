#include "stages/coordinator/cut_off_board.h"

#include <set>
#include <utility>

#include "stages/planning/signals.h"
#include "stages/stage_graph.h"

namespace riffle {

CutOffBoard::CutOffBoard(const PlanNode& root) {
  for (auto& [id, directions] : shared_cut_offs(root)) {
    entries_[id].cut_off = {.id = id, .directions = std::move(directions)};
  }
}

std::vector<SharedCutOff> CutOffBoard::used_by(const Plan& sender) const {
  std::set<CutOffId> ids;
  for_each_node(sender, [&](const Plan& node) { ids.merge(cut_offs_of(*node)); });
  const std::scoped_lock lock(mutex_);
  std::vector<SharedCutOff> used;
  for (const auto& [id, entry] : entries_) {
    if (ids.contains(id)) used.push_back(entry.cut_off);
  }
  return used;
}

void CutOffBoard::add(TaskLease& task, std::span<const SharedCutOff> known) {
  const std::scoped_lock lock(mutex_);
  for (const SharedCutOff& cut_off : known) {
    Entry& entry = entries_.at(cut_off.id);
    entry.followers.push_back(&task);
    if (entry.cut_off.key != cut_off.key) task.tighten(cut_off.id, entry.cut_off.key);
  }
}

void CutOffBoard::remove(TaskLease& task) {
  const std::scoped_lock lock(mutex_);
  for (auto& [id, entry] : entries_) std::erase(entry.followers, &task);
}

void CutOffBoard::publish(CutOffId id, const Key& key) {
  const std::scoped_lock lock(mutex_);
  const auto found = entries_.find(id);
  if (found == entries_.end()) return;
  SharedCutOff& cut_off = found->second.cut_off;
  Ordering ordering;
  for (const Direction direction : cut_off.directions) ordering.push_back({.direction = direction});
  if (!cut_off.key.empty() && compare(key, cut_off.key, ordering) >= 0) return;
  cut_off.key = key;
  for (TaskLease* task : found->second.followers) task->tighten(id, key);
}

void CutOffBoard::clear() {
  const std::scoped_lock lock(mutex_);
  for (auto& [id, entry] : entries_) entry.cut_off.key.clear();
}

}  // namespace riffle

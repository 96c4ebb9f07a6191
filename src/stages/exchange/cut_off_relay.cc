#include "stages/exchange/cut_off_relay.h"

#include "base/stop_signal.h"

namespace riffle {
namespace {

/// A cut-off moves furthest at first, and a throttled scan is waiting for it then.
constexpr uint64_t times_told_at_once = 16;
constexpr int64_t telling_interval_micros = 2000;

}  // namespace

CutOffs CutOffRelay::open(std::span<const SharedCutOff> shared) {
  const std::scoped_lock lock(cut_offs_mutex_);
  CutOffs& cut_offs = cut_offs_.emplace();
  for (const auto& [id, directions, key] : shared) {
    Ordering& ordering = orderings_[id];
    for (const Direction direction : directions) ordering.push_back({ordering.size(), direction});
    cut_offs[id] = std::make_shared<CutOff>(
        ordering, [this, id](const Key& tighter) { published(id, tighter); });
    if (!key.empty()) cut_offs[id]->adopt(key);
  }
  for (const auto& [id, key] : std::exchange(early_keys_, {})) adopt(id, key);
  return cut_offs;
}

void CutOffRelay::tighten(CutOffId id, const Key& key) {
  const std::scoped_lock lock(cut_offs_mutex_);
  if (!cut_offs_) {
    early_keys_.emplace_back(id, key);
  } else {
    adopt(id, key);
  }
}

void CutOffRelay::adopt(CutOffId id, const Key& key) {
  // The key may come from another process.
  const auto found = cut_offs_->find(id);
  if (found != cut_offs_->end() && key.size() <= orderings_.at(id).size())
    found->second->adopt(key);
}

void CutOffRelay::close() {
  const std::scoped_lock lock(telling_);
  tell();
  observer_ = nullptr;
}

void CutOffRelay::published(CutOffId id, const Key& key) {
  std::unique_lock lock(telling_);
  // Lanes may get here in another order than they published in.
  const auto [entry, is_new] = untold_.try_emplace(id, key);
  if (!is_new) {
    if (compare(key, entry->second, orderings_.at(id)) < 0) entry->second = key;
    return;
  }
  const int64_t due_micros = told_micros_ + telling_interval_micros;
  if (times_told_ < times_told_at_once || steady_micros() >= due_micros) return tell();
  // The alarm holds a lock of its own while it calls wake().
  lock.unlock();
  alarm_.wake_by(due_micros, *this);
}

void CutOffRelay::wake() {
  const std::scoped_lock lock(telling_);
  tell();
}

void CutOffRelay::tell() {
  if (observer_ == nullptr) return;
  for (const auto& [id, key] : std::exchange(untold_, {})) observer_->published(id, key);
  ++times_told_;
  told_micros_ = steady_micros();
}

}  // namespace riffle

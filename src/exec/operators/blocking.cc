#include "exec/operators/blocking.h"

#include <algorithm>
#include <utility>

namespace riffle {
namespace {

/// Gives a piece only if the pass has no sink.
Pulled step(const Blocking::Pass& pass, size_t lane, Waker& waker) {
  if (!pass.sink) return pass.source->pull(lane, waker);
  if (!pass.sink->has_room(lane, waker)) return Blocked{Wait::Sibling};
  Pulled pulled = pass.source->pull(lane, waker);
  if (auto* piece = std::get_if<Piece>(&pulled)) {
    pass.sink->accept(lane, std::move(*piece));
    return Worked{};
  }
  if (std::holds_alternative<Exhausted>(pulled)) pass.sink->end_lane(lane);
  return pulled;
}

}  // namespace

NestedBlocking::NestedBlocking(std::shared_ptr<Source> rows, Blocking blocking, size_t lanes)
    : passes_(std::move(blocking.passes)), is_inside_(lanes) {
  passes_.insert(passes_.begin(), {.source = std::move(rows), .sink = std::move(blocking.input)});
  passes_.push_back({.source = std::move(blocking.output)});
}

Pulled NestedBlocking::pull(size_t lane, Waker& waker) {
  Lock lock(mutex_);
  if (pass_ == passes_.size()) return Exhausted{};
  // Also if the pass blocks: the lane must come back to finish it.
  waiting_.add(waker);
  if (is_closing_ && !is_inside_[lane]) return Blocked{Wait::Sibling};
  is_inside_[lane] = true;
  const Blocking::Pass& pass = passes_[pass_];
  lock.unlock();
  Pulled pulled = step(pass, lane, waker);
  lock.lock();
  if (const auto* piece = std::get_if<Piece>(&pulled); piece != nullptr && piece->is_last) {
    ++sequences_;
  }
  if (!std::holds_alternative<Exhausted>(pulled)) return pulled;
  leave(lane, lock);
  return Worked{};
}

void NestedBlocking::leave(size_t lane, Lock& lock) {
  is_inside_[lane] = false;
  if (!std::exchange(is_closing_, true)) waiting_.wake_all();
  if (std::ranges::any_of(is_inside_, std::identity())) return;
  Blocking::Pass& pass = passes_[pass_];
  lock.unlock();
  if (pass.sink) pass.sink->end();
  pass = {};
  lock.lock();
  ++pass_;
  is_closing_ = false;
  waiting_.wake_all();
}

}  // namespace riffle

#pragma once

#include <algorithm>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <variant>
#include <vector>

#include "exec/pipeline.h"

namespace riffle {

/// A bounded queue that takes items from the lanes of a pipeline, and gives them out in the order
/// of their pieces.
template <class Item>
class Sequencer {
 public:
  /// It holds about `capacity` bytes, or twice that while later pieces wait for an earlier one.
  Sequencer(size_t lanes, size_t capacity) : Sequencer(lanes, capacity, capacity) {}
  /// Its capacity begins at `first_capacity`, and grows by the bytes that are taken.
  Sequencer(size_t lanes, size_t first_capacity, size_t full_capacity)
      : capacity_(first_capacity), full_capacity_(full_capacity), unfinished_(lanes) {}

  bool has_room(size_t lane, Waker& waker) {
    const std::scoped_lock lock(mutex_);
    // The lane that all others wait for must not wait for them.
    const bool leads = unfinished_[lane] == head_;
    if ((leads ? ready_bytes_ : bytes_) <= capacity_) return true;
    producers_.add(waker);
    return false;
  }

  /// Must be called for every piece, even one that gave no item.
  void put(size_t lane, const Piece& piece, std::optional<Item> item, size_t bytes) {
    const std::scoped_lock lock(mutex_);
    unfinished_[lane] = piece.is_last ? std::nullopt : std::optional(piece.sequence);
    Waiting& waiting = waiting_[piece.sequence];
    waiting.is_complete = piece.is_last;
    if (item) {
      waiting.entries.push_back({.item = std::move(*item), .bytes = bytes});
      bytes_ += bytes;
    }
    for (auto next = waiting_.begin(); next != waiting_.end() && next->first == head_;) {
      for (Entry& entry : next->second.entries) {
        ready_bytes_ += entry.bytes;
        ready_.push_back(std::move(entry));
      }
      const bool is_complete = next->second.is_complete;
      next = waiting_.erase(next);
      if (!is_complete) break;
      ++head_;
      producers_.wake_all();
    }
    if (!ready_.empty()) consumers_.wake_all();
  }

  /// Whether it holds no bytes. If it does, `waker` is woken when some are taken.
  bool is_drained(Waker& waker) {
    const std::scoped_lock lock(mutex_);
    if (bytes_ > 0) producers_.add(waker);
    return bytes_ == 0;
  }

  void close() {
    const std::scoped_lock lock(mutex_);
    is_closed_ = true;
    consumers_.wake_all();
  }

  std::variant<Item, Blocked, Exhausted> take(Waker& waker) {
    const std::scoped_lock lock(mutex_);
    if (ready_.empty()) {
      if (is_closed_) return Exhausted{};
      consumers_.add(waker);
      return Blocked{Wait::Input};
    }
    Entry entry = std::move(ready_.front());
    ready_.pop_front();
    ready_bytes_ -= entry.bytes;
    bytes_ -= entry.bytes;
    capacity_ = std::min(capacity_ + entry.bytes, full_capacity_);
    producers_.wake_all();
    return std::move(entry.item);
  }

  /// Frees what nobody will take. No lane may be running.
  void clear() {
    const std::scoped_lock lock(mutex_);
    ready_.clear();
    waiting_.clear();
  }

 private:
  struct Entry {
    Item item;
    size_t bytes = 0;
  };
  struct Waiting {
    std::vector<Entry> entries;
    bool is_complete = false;
  };

  std::mutex mutex_;
  size_t capacity_;
  size_t full_capacity_;
  /// The sequence number whose items go straight to ready_.
  uint64_t head_ = 0;
  std::vector<std::optional<uint64_t>> unfinished_;
  std::map<uint64_t, Waiting> waiting_;
  std::deque<Entry> ready_;
  size_t bytes_ = 0;
  size_t ready_bytes_ = 0;
  bool is_closed_ = false;
  WaitList producers_;
  WaitList consumers_;
};

}  // namespace riffle

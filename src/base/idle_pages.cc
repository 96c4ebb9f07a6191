#include "base/idle_pages.h"

#include <pthread.h>
#include <sys/mman.h>

#include <algorithm>
#include <chrono>
#include <exception>
#include <map>
#include <mutex>
#include <thread>

#include "base/machine.h"

namespace riffle {
namespace {

class IdlePages {
 public:
  /// Never destroyed, since results may outlive main().
  static IdlePages& of_process() {
    static IdlePages& pages = *new IdlePages();
    return pages;
  }

  bool keep(std::span<uint8_t> pages) {
    const std::scoped_lock lock(mutex_);
    if (bytes_ + pages.size() > capacity_) return false;
    if (!is_expiring_) std::thread([this] { expire(); }).detach();
    is_expiring_ = true;
    auto range = ranges_.emplace(pages.data(), pages.size()).first;
    bytes_ += pages.size();
    join_with_next(range);
    if (range != ranges_.begin()) join_with_next(--range);
    return true;
  }

  std::span<uint8_t> take(size_t least, size_t most) {
    const std::scoped_lock lock(mutex_);
    const auto range =
        std::ranges::find_if(ranges_, [&](const auto& entry) { return entry.second >= least; });
    return range == ranges_.end() ? std::span<uint8_t>() : cut(range, most);
  }

  void drop_all() {
    const std::scoped_lock lock(mutex_);
    drop(bytes_);
  }

 private:
  /// Sizes by beginnings. None touches another.
  using Ranges = std::map<uint8_t*, size_t>;

  IdlePages() {
    // The child of a fork has no thread to let them expire.
    const auto in_child = [] {
      IdlePages& pages = of_process();
      pages.drop(pages.bytes_);
      pages.is_expiring_ = false;
      pages.mutex_.unlock();
    };
    ::pthread_atfork([] { of_process().mutex_.lock(); }, [] { of_process().mutex_.unlock(); },
                     in_child);
  }

  void join_with_next(Ranges::iterator range) {
    const auto next = std::next(range);
    if (next == ranges_.end() || next->first != range->first + range->second) return;
    range->second += next->second;
    ranges_.erase(next);
  }

  std::span<uint8_t> cut(Ranges::iterator range, size_t most) {
    const size_t size = std::min(range->second, most);
    range->second -= size;
    const std::span pages(range->first + range->second, size);
    if (range->second == 0) ranges_.erase(range);
    bytes_ -= size;
    unneeded_bytes_ = std::min(unneeded_bytes_, bytes_);
    return pages;
  }

  void drop(size_t bytes) {
    while (bytes > 0) {
      const std::span<uint8_t> pages = cut(std::prev(ranges_.end()), bytes);
      ::munmap(pages.data(), pages.size());
      bytes -= pages.size();
    }
  }

  void expire() {
    std::unique_lock lock(mutex_);
    while (bytes_ > 0) {
      unneeded_bytes_ = bytes_;
      lock.unlock();
      std::this_thread::sleep_for(std::chrono::seconds(1));
      lock.lock();
      drop(unneeded_bytes_);
    }
    is_expiring_ = false;
  }

  const size_t capacity_ = usable_memory() / 8;
  std::mutex mutex_;
  Ranges ranges_;
  size_t bytes_ = 0;
  /// The least that bytes_ has been in this second.
  size_t unneeded_bytes_ = 0;
  bool is_expiring_ = false;
};

}  // namespace

void keep_idle_pages(std::span<uint8_t> pages) noexcept {
  ::madvise(pages.data(), pages.size(), MADV_FREE);
  try {
    if (IdlePages::of_process().keep(pages)) return;
    ::munmap(pages.data(), pages.size());
  } catch (const std::exception&) {
    // There is no thread or no memory to keep them with.
    ::munmap(pages.data(), pages.size());
  }
}

std::span<uint8_t> take_idle_pages(size_t least, size_t most) {
  return IdlePages::of_process().take(least, most);
}

void drop_idle_pages() { IdlePages::of_process().drop_all(); }

}  // namespace riffle

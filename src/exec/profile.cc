#include "exec/profile.h"

#include <algorithm>

namespace riffle {

void Details::set(Entry entry) {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find(entries_, entry.first, &Entry::first);
  (found != entries_.end() ? *found : entries_.emplace_back()) = std::move(entry);
}

void Details::count(const std::string& name, uint64_t amount) {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find(entries_, name, &Entry::first);
  Entry& entry = found != entries_.end() ? *found : entries_.emplace_back(name, uint64_t{0});
  std::get<uint64_t>(entry.second) += amount;
}

std::vector<Details::Entry> Details::entries() const {
  const std::scoped_lock lock(mutex_);
  return entries_;
}

}  // namespace riffle

#include "catalog/footer_cache.h"

#include <algorithm>
#include <utility>

#include "base/error.h"

namespace riffle {

void FooterCache::fit_in(std::shared_ptr<MemoryBudget> budget) {
  const std::scoped_lock lock(mutex_);
  account_ = std::make_shared<MemoryAccount>(std::move(budget));
  evict_to_fit();
}

std::shared_ptr<const ParquetFile> FooterCache::find(const FileVersion& version) {
  const std::scoped_lock lock(mutex_);
  const auto found = by_path_.find(version.path);
  if (found == by_path_.end() || found->second->file->version() != version) return nullptr;
  std::shared_ptr<const ParquetFile> file = found->second->file;
  touch(found->second);
  return file;
}

void FooterCache::insert(std::shared_ptr<const ParquetFile> file) {
  const std::scoped_lock lock(mutex_);
  auto found = by_path_.find(file->name());
  if (found == by_path_.end()) {
    Entries fresh(1);
    found = by_path_.emplace(file->name(), fresh.begin()).first;
    entries_.splice(entries_.begin(), fresh);
  }
  found->second->file = std::move(file);
  touch(found->second);
}

void FooterCache::touch(Entries::iterator entry) {
  entries_.splice(entries_.begin(), entries_, entry);
  const size_t bytes = entry->file->cached_bytes();
  if (bytes == entry->bytes) return;
  bytes_ += bytes - std::exchange(entry->bytes, bytes);
  entry->memory = {};
  evict_to_fit();
  if (entries_.empty()) return;
  try {
    const MemoryScope scope(account_, "the footer cache");
    entry->memory = Reservation(bytes);
  } catch (const Error&) {
    // Running queries need the memory more.
    evict(entry);
  }
}

void FooterCache::evict_to_fit() {
  const size_t most = account_ ? std::min(max_bytes_, account_->budget().limit() / 8) : max_bytes_;
  while (bytes_ > most) evict(std::prev(entries_.end()));
}

void FooterCache::evict(Entries::iterator entry) {
  bytes_ -= entry->bytes;
  by_path_.erase(entry->file->name());
  entries_.erase(entry);
}

}  // namespace riffle

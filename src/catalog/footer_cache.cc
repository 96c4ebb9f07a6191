#include "catalog/footer_cache.h"

namespace riffle {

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
  bytes_ -= entry->bytes;
  entry->bytes = entry->file->cached_bytes();
  bytes_ += entry->bytes;
  while (bytes_ > max_bytes_) {
    bytes_ -= entries_.back().bytes;
    by_path_.erase(entries_.back().file->name());
    entries_.pop_back();
  }
}

}  // namespace riffle

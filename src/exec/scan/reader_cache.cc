#include "exec/scan/reader_cache.h"

#include <algorithm>
#include <utility>

namespace riffle {

GroupReaders ReaderCache::take(const RowGroup& group) {
  const std::scoped_lock lock(mutex_);
  const auto found =
      std::ranges::find_if(idle_, [&](const Idle& idle) { return idle.readers.group == &group; });
  if (found == idle_.end()) return {.group = &group};
  GroupReaders readers = std::move(found->readers);
  bytes_ -= found->bytes;
  idle_.erase(found);
  return readers;
}

void ReaderCache::put(GroupReaders readers) {
  // The least that an entry counts for, which keeps the list short enough to search.
  size_t bytes = capacity_ / 256;
  for (const auto& reader : readers.readers) bytes += reader ? reader->held_bytes() : 0;
  for (const DictionaryVerdict& verdict : readers.verdicts) {
    bytes += verdict.truths.cell_buffer().size() + verdict.contenders.cell_buffer().size();
  }
  const std::scoped_lock lock(mutex_);
  idle_.push_front({.readers = std::move(readers), .bytes = bytes});
  bytes_ += bytes;
  while (!idle_.empty() && (bytes_ > capacity_ || context_.should_spill(bytes_))) {
    bytes_ -= idle_.back().bytes;
    idle_.pop_back();
  }
}

std::shared_ptr<void> ReaderCache::keep_while_held(const RowGroup& group) {
  return {nullptr, [this, &group](void* /*nothing*/) { drop(&group); }};
}

void ReaderCache::drop(const RowGroup* group) {
  const std::scoped_lock lock(mutex_);
  idle_.remove_if([&](const Idle& idle) {
    if (idle.readers.group == group) bytes_ -= idle.bytes;
    return idle.readers.group == group;
  });
}

}  // namespace riffle

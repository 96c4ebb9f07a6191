#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "columns/column.h"

namespace riffle {

/// Storage for the bytes of strings, which never moves them.
class StringArena {
 public:
  /// Room for `bytes`, to be filled before a StringRef is made of it.
  char* allocate(size_t bytes) {
    if (bytes > static_cast<size_t>(end_ - next_)) grow(bytes);
    char* start = next_;
    next_ += bytes;
    return start;
  }

  StringRef copy(std::string_view bytes) {
    if (bytes.size() <= StringRef::inline_capacity) return StringRef(bytes);
    char* start = allocate(bytes.size());
    std::memcpy(start, bytes.data(), bytes.size());
    return StringRef({start, bytes.size()});
  }

  /// Keeps alive all that has been allocated so far.
  StringHeap heap() const;

 private:
  void grow(size_t bytes);

  std::vector<Buffer> buffers_;
  char* next_ = nullptr;
  char* end_ = nullptr;
};

/// A heap that keeps alive what each of `heaps` does.
StringHeap merge_heaps(std::span<const StringHeap> heaps);

/// A flat column of `values`, which all have `type` or are NULL.
Column column_of(const Type& type, std::span<const Value> values);

}  // namespace riffle

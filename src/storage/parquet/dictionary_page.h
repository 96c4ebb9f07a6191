#pragma once

#include <cstdint>
#include <memory>

#include "columns/column.h"
#include "storage/parquet/page.h"
#include "storage/parquet/plain_decoder.h"

namespace riffle {

/// A chunk's dictionary, decoded up to the largest code that has been looked up.
class DictionaryPage {
 public:
  DictionaryPage(const Leaf& leaf, FileHandle& file, Extent extent, Codec codec, bool has_null);
  DictionaryPage(const DictionaryPage&) = delete;
  DictionaryPage& operator=(const DictionaryPage&) = delete;
  ~DictionaryPage() = default;

  /// The number of values, which is also the code of NULL if has_null().
  uint32_t size() const { return page_.header().values; }
  bool has_null() const { return has_null_; }

  /// Throws unless every code stands for a value. Returns one more than the largest.
  uint32_t check(Rows codes) const;
  /// Writes the cell of each code. Both must be padded as a Buffer is.
  void look_up(Rows codes, uint8_t* cells);
  /// Keeps the strings in such cells alive.
  const StringHeap& heap() { return page_.heap(); }

  /// All the values, then a NULL if has_null().
  const std::shared_ptr<const Column>& whole();
  bool is_whole() const { return whole_ != nullptr; }

  size_t held_bytes() const { return page_.held_bytes() + cells_.held_bytes(); }

 private:
  void decode_until(uint32_t count);

  const Leaf& leaf_;
  Page page_;
  PlainDecoder decoder_;
  bool has_null_;
  Buffer cells_;
  uint32_t decoded_ = 0;
  std::shared_ptr<const Column> whole_;
};

}  // namespace riffle

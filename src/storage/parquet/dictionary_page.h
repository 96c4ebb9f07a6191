#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

#include "base/step_mutex.h"
#include "columns/column.h"
#include "storage/parquet/page.h"
#include "storage/parquet/plain_decoder.h"

namespace riffle {

/// Throws unless `page` is a dictionary with room for the values that it claims.
void check_dictionary(const Leaf& leaf, const Page& page);

/// A chunk's dictionary, decoded up to the largest code that has been looked up. Safe to share
/// among the threads of a query: what has been decoded never moves.
class DictionaryPage {
 public:
  DictionaryPage(const Leaf& leaf, const FileHandle& file, Extent extent, Codec codec,
                 bool has_null);
  DictionaryPage(const DictionaryPage&) = delete;
  DictionaryPage& operator=(const DictionaryPage&) = delete;
  ~DictionaryPage() = default;

  /// The number of values, which is also the code of NULL if has_null().
  uint32_t size() const { return size_; }
  bool has_null() const { return has_null_; }

  /// Throws unless every code stands for a value. Returns one more than the largest.
  uint32_t check(Rows codes) const;
  /// Writes the cell of each code. Both must be padded as a Buffer is.
  void look_up(Rows codes, uint8_t* cells);
  /// Keeps the strings in such cells alive.
  const StringHeap& heap() const { return heap_; }

  /// All the values, then a NULL if has_null().
  const std::shared_ptr<const Column>& whole();
  bool is_whole() const { return is_whole_; }

  size_t held_bytes() const { return held_bytes_; }

 private:
  /// Runs `step` under the lock.
  template <class Step>
  void exclusively(const Step& step);
  void decode_until(uint32_t count);
  void decode_whole();

  const Leaf& leaf_;
  FileHandle file_;
  Page page_;
  PlainDecoder decoder_;
  uint32_t size_;
  bool has_null_;
  StringHeap heap_;
  std::atomic<bool> is_whole_ = false;
  std::atomic<size_t> held_bytes_ = 0;

  /// Guards what follows, and the file, the page and the decoder.
  StepMutex mutex_;
  Buffer cells_;
  uint32_t decoded_ = 0;
  std::shared_ptr<const Column> whole_;
};

}  // namespace riffle

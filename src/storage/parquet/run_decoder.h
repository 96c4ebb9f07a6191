#pragma once

#include <cstdint>
#include <vector>

#include "storage/parquet/bytes.h"
#include "storage/parquet/page.h"
#include "storage/selection.h"

namespace riffle {

/// Reads Parquet's hybrid of repeated and bit-packed runs, at any positions, hopping over the runs
/// between them.
class RunDecoder {
 public:
  /// `bytes` lie in a Buffer. If they are part of the body of `page`, they are made ready as
  /// needed.
  RunDecoder(Bytes bytes, unsigned width, Page* page = nullptr);

  /// `out` must be padded as a Buffer is.
  void read(const Positions& positions, uint32_t* out);

  /// Whether the first `count` numbers are one run of `number`.
  bool starts_with_run(uint32_t number, uint32_t count);

 private:
  struct Run {
    /// The positions that it covers.
    uint64_t begin = 0;
    uint64_t end = 0;
    /// Where its numbers and the next run are in `bytes_`.
    size_t data = 0;
    size_t next = 0;
    bool is_packed = false;
  };

  void seek(uint32_t position);
  void next_run();
  void require(size_t bytes);
  /// The numbers of the current packed run, ready up to position `end`.
  const uint8_t* packed_until(uint64_t end);
  uint32_t repeated_number() const;
  void read_range(uint32_t first, uint32_t count, uint32_t* out);
  void read_list(Rows positions, uint32_t* out);

  Bytes bytes_;
  unsigned width_;
  Page* page_;
  Run run_;
  /// Some of the runs seen so far, so that going back need not start over.
  std::vector<Run> landmarks_;
  uint64_t next_landmark_;
};

}  // namespace riffle

#pragma once

#include <cstdint>
#include <vector>

#include "storage/parquet/leaf.h"
#include "storage/parquet/page.h"

namespace riffle {

/// Reads PLAIN values at any positions, making no more of their page ready than it must.
class PlainDecoder {
 public:
  /// The values start at byte `start` of the page's body.
  PlainDecoder(const Leaf& leaf, Page& page, size_t start)
      : leaf_(leaf), page_(page), start_(start), offset_(start) {}

  /// Writes a cell for each position. `cells` must be padded as a Buffer is.
  void read(const Positions& positions, uint8_t* cells);

  /// The `count` cells from `first` on as a slice of the page, or nothing if they need converting.
  Buffer view(uint32_t first, uint32_t count);

 private:
  /// Moves to a value that is preceded by its length.
  void seek(uint32_t position);
  /// Passes the next `count` such values to `visit(data, size)`.
  template <class Visit>
  void walk(uint32_t count, const Visit& visit);
  template <class Visit>
  void visit_values(const Positions& positions, const Visit& visit);

  const Leaf& leaf_;
  Page& page_;
  size_t start_;
  /// The value that walk() comes to next, and where it is.
  uint32_t position_ = 0;
  size_t offset_;
  /// Where some evenly spaced values are, so that going back need not start over.
  std::vector<uint32_t> landmarks_;
};

}  // namespace riffle

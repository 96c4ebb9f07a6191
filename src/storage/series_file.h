#pragma once

#include <cstdint>
#include <memory>

#include "storage/data_file.h"

namespace riffle {

/// `count` values, each `step` above the one before. All must fit in 64 bits.
struct Series {
  /// A scan lists all row groups and the pages of one, and each list grows with the root of this.
  static constexpr uint64_t max_count = 100'000'000'000'000;

  int64_t first = 0;
  Int128 step = 1;
  uint64_t count = 0;
};

/// A file whose one column, of a type held as int64_t, is computed as it is read. Its statistics
/// are exact.
class SeriesFile : public DataFile {
 public:
  virtual const Series& series() const = 0;
};

std::shared_ptr<const DataFile> series_file(Field column, Series series);

}  // namespace riffle

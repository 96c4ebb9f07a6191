#pragma once

#include <memory>
#include <string>
#include <vector>

#include "storage/data_file.h"

namespace riffle {

/// Rows in memory that stand in for a file. They are not copied, and have no statistics.
class MemoryFile : public DataFile {
 public:
  /// The rows of one group. A file that is made of those of some groups, in their order, has the
  /// same groups.
  virtual std::vector<Batch> batches(size_t group) const = 0;
};

std::shared_ptr<const DataFile> memory_file(std::string name, Schema schema,
                                            std::vector<Batch> rows);

}  // namespace riffle

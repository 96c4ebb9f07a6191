#pragma once

#include <memory>
#include <string>
#include <vector>

#include "storage/data_file.h"

namespace riffle {

/// Rows in memory that stand in for a file. They are not copied, and have no statistics.
std::shared_ptr<const DataFile> memory_file(std::string name, Schema schema,
                                            std::vector<Batch> rows);

}  // namespace riffle

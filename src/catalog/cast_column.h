#pragma once

#include <memory>
#include <string>

#include "storage/data_file.h"

namespace riffle {

/// `column` of `file` with its values cast to `type`, and its bounds too if the cast keeps order.
/// Errors call it `name`. It must not outlive the file.
std::shared_ptr<const FileColumn> cast_column(std::shared_ptr<const FileColumn> column, Type type,
                                              std::string name, const DataFile& file);

}  // namespace riffle

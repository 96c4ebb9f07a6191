#pragma once

#include <memory>
#include <string>

#include "storage/data_file.h"
#include "storage/parquet/footer.h"

namespace riffle {

/// The selective reader, for the file's leaf number `leaf`, which must not be inside a list or map.
/// Errors call it `name`. It must not outlive `footer`.
std::shared_ptr<const FileColumn> flat_column(const Footer& footer, int leaf, std::string name);

}  // namespace riffle

#pragma once

#include <memory>
#include <string>
#include <vector>

#include "storage/data_file.h"
#include "storage/parquet/footer.h"

namespace riffle {

struct StructField {
  /// For errors.
  std::string name;
  Type type;
  std::vector<std::shared_ptr<const FileColumn>> fields;
  /// The leaf of a field that is not nested, and the definition level from which on it shows that
  /// the struct is not NULL.
  int leaf = 0;
  uint32_t level = 0;
};

/// A struct that is put together from its fields, so that it skips pages as they do. It must not
/// outlive `footer`.
std::shared_ptr<const FileColumn> struct_column(const Footer& footer, StructField field);

}  // namespace riffle

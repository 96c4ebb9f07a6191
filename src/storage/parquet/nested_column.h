#pragma once

#include <memory>
#include <string>
#include <vector>

#include "storage/data_file.h"
#include "storage/parquet/footer.h"

namespace parquet {
class ArrowReaderProperties;
}

namespace riffle {

/// A struct, list or map of the file's schema.
struct NestedField {
  std::string name;
  Type type;
  /// The numbers of the leaves below it.
  std::vector<int> leaves;
  /// How many structs it is inside.
  size_t depth = 0;
};

/// How Arrow is asked to see a file, both for its schema and for its nested values.
parquet::ArrowReaderProperties arrow_reader_properties();

/// Reads through Arrow's reader, which cannot skip pages. It must not outlive `footer`.
std::shared_ptr<const FileColumn> nested_column(const Footer& footer, NestedField field);

}  // namespace riffle

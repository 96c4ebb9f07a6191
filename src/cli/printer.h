#pragma once

#include <arrow/type_fwd.h>

#include <memory>

#include "cli/options.h"

namespace riffle {

/// Writes a result to standard output as its batches arrive.
class Printer {
 public:
  virtual ~Printer() = default;

  virtual void write(const arrow::RecordBatch& batch) = 0;
  /// Called only if the query succeeded.
  virtual void finish() {}
};

/// May print a header at once. `schema` must have a field.
std::unique_ptr<Printer> make_printer(Format format, const std::shared_ptr<arrow::Schema>& schema);

}  // namespace riffle

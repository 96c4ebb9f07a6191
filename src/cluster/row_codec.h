#pragma once

// Rows as they travel between processes. A result's Arrow types cannot hold every value that is on
// its way there, such as a sum of over 38 digits, so here a cell is just its bytes.

#include <arrow/type_fwd.h>

#include <memory>
#include <span>
#include <vector>

#include "columns/column.h"

namespace riffle {

class RowCodec {
 public:
  explicit RowCodec(std::vector<Type> types);

  const std::shared_ptr<arrow::Schema>& schema() const { return schema_; }

  /// Shares the cells of flat columns of fixed width.
  std::shared_ptr<arrow::RecordBatch> encode(const Batch& batch) const;
  /// A batch of no rows.
  std::shared_ptr<arrow::RecordBatch> empty() const;

  /// Copies the rows into the present MemoryScope. Trusts nothing, and throws a user error if they
  /// are malformed or of other types.
  Batch decode(const arrow::RecordBatch& batch) const;

 private:
  std::vector<Type> types_;
  std::shared_ptr<arrow::Schema> schema_;
};

}  // namespace riffle

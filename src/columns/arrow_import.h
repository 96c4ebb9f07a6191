#pragma once

#include <arrow/type_fwd.h>

#include "columns/column.h"

namespace riffle {

/// The type that holds an Arrow type's values. Half floats become FLOAT, decimals of over 38 digits
/// DOUBLE, durations INTERVAL, and seconds milliseconds. Throws for unions.
Type from_arrow(const arrow::DataType& type);
Schema from_arrow(const arrow::Schema& schema);

/// Copies Arrow data.
Column from_arrow(const arrow::Array& array);
Batch from_arrow(const arrow::RecordBatch& batch);
Value from_arrow(const arrow::Scalar& scalar);

}  // namespace riffle

#pragma once

#include <span>

#include "columns/column.h"

namespace riffle {

/// A batch as compressed bytes that only this process need read: no types, and no version.
Buffer encode_spilled(const Batch& batch);
Batch decode_spilled(const Buffer& bytes, size_t rows, std::span<const Type> types);

}  // namespace riffle

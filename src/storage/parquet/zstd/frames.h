#pragma once

#include <memory>

#include "storage/parquet/decompressor.h"

namespace riffle::zstd {

/// Unlike the library, which stops only after a block of 128 KB, it stops soon after the last byte
/// that is wanted. It leaves frames with a checksum or a dictionary to the library.
std::unique_ptr<Decompressor> make_decompressor();

}  // namespace riffle::zstd

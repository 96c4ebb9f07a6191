#pragma once

#include <arrow/util/type_fwd.h>

#include <cstddef>
#include <memory>

#include "base/buffer.h"
#include "storage/parquet/stored_bytes.h"

namespace riffle {

using Codec = arrow::Compression::type;

/// Decompresses one page from the front, no further than it is asked to where the codec can stop.
class Decompressor {
 public:
  virtual ~Decompressor() = default;

  /// Goes on until at least `wanted` bytes of `out` are ready, and returns how many are. Bytes that
  /// were ready before are not written again, as other threads may be reading them. Every call gets
  /// the same `in` and `out`.
  virtual size_t decompress(StoredBytes& in, const Buffer& out, size_t wanted) = 0;

  /// The memory of its own state.
  virtual size_t held_bytes() const { return 0; }
};

/// Throws if the codec is unsupported, or could never make so much of so little.
std::unique_ptr<Decompressor> make_decompressor(Codec codec, size_t compressed_bytes,
                                                size_t uncompressed_bytes);

}  // namespace riffle

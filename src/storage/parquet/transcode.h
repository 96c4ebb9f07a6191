#pragma once

#include <cstdint>

#include "base/buffer.h"
#include "storage/parquet/leaf.h"
#include "storage/parquet/page_header.h"

namespace riffle {

/// Rewrites `count` values in a DELTA encoding or BYTE_STREAM_SPLIT as PLAIN, with Arrow's
/// decoders.
Buffer transcode_to_plain(const Leaf& leaf, PageEncoding encoding, Bytes values, uint32_t count);

}  // namespace riffle

#pragma once

#include <memory>

#include "storage/parquet/decompressor.h"

namespace riffle {

/// The Snappy library can stop part-way but cannot go on, so a scan through a large page would
/// decompress its beginning several times. This decoder can go on, and on pages of logs and URLs
/// it took about half the time of Snappy 1.2.2.
std::unique_ptr<Decompressor> make_snappy_decompressor();

}  // namespace riffle

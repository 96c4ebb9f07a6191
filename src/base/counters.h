#pragma once

#include <atomic>
#include <cstdint>

namespace riffle {

/// The work that one query has done, summed over its threads.
struct Counters {
  std::atomic<uint64_t> bytes_read = 0;
  /// Page bytes made ready for decoding, whether or not the page was compressed.
  std::atomic<uint64_t> bytes_decompressed = 0;
  std::atomic<uint64_t> pages_read = 0;
  std::atomic<uint64_t> spilled_bytes = 0;
};

}  // namespace riffle

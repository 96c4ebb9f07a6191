#pragma once

#include <cstdint>
#include <span>

namespace riffle {

/// Merges sorted ranges of `words` with a loser tree, and writes the words' positions to `out` in
/// merged order. Range i ends at ends[i], where the next begins. Of equal words, the earlier comes
/// first. A word leaves enough high bits clear to number the ranges, and one more.
///
/// The tree is fast when it can copy stretches. It gives up, and returns false, once the ranges
/// prove to be so finely interleaved that a radix sort is faster.
bool merge_words(const uint64_t* words, std::span<const uint32_t> ends, uint32_t* out);

}  // namespace riffle

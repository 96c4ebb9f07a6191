#pragma once

#include <bit>
#include <cstdint>
#include <span>

namespace riffle {

/// The bits that the words of a merge of this many ranges may use.
inline int merge_word_bits(size_t ranges) { return 63 - std::bit_width(ranges - 1); }

/// Merges sorted ranges of `words` with a loser tree, and writes the words' positions to `out` in
/// merged order. Range i ends at ends[i], where the next begins. Of equal words, the earlier comes
/// first.
void merge_words(const uint64_t* words, std::span<const uint32_t> ends, uint32_t* out);

}  // namespace riffle

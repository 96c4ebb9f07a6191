#pragma once

#include <cstdint>
#include <span>

#include "columns/ordering.h"

namespace riffle {

/// A place within a row's sort keys.
struct KeyPosition {
  size_t key = 0;
  /// 0 is the key's NULL flag. After it come a number's 64-bit digits, or a string's bytes.
  size_t depth = 0;
};

/// Normalizes sort keys to 64-bit words that order as their rows do.
///
/// A word describes only the rows that are encoded together: each key takes just the bits that its
/// range among them needs, and a string skips what they all begin with. So several keys often fit
/// one word, and encoding only the rows that tied tells them apart with the next.
class KeyEncoder {
 public:
  /// `keys` are flat columns, which must outlive the encoder, as must `ordering`. encode()
  /// overwrites `scratch`, which has a word for each row.
  KeyEncoder(const Batch& keys, const Ordering& ordering, uint64_t* scratch)
      : keys_(&keys), ordering_(&ordering), digits_(scratch) {}

  /// Encodes `count` rows that are equal up to `from`: those at `rows`, or the first if that is
  /// null. Each word uses its low `bits` bits. Returns how far rows with equal words are equal.
  KeyPosition encode(const uint32_t* rows, size_t count, KeyPosition from, int bits,
                     uint64_t* words);

  /// Whether encode() can tell anything from here on. Nested values are only ever compared.
  bool can_encode(KeyPosition from) const;

 private:
  const Batch* keys_;
  const Ordering* ordering_;
  uint64_t* digits_;
};

}  // namespace riffle

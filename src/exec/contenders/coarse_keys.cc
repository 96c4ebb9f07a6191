#include "exec/contenders/coarse_keys.h"

#include <algorithm>
#include <limits>

#include "columns/kernels.h"

namespace riffle {
namespace {

constexpr uint64_t sign_bit = uint64_t{1} << 63;
constexpr uint64_t last_word = std::numeric_limits<uint64_t>::max();

template <class T>
uint64_t word_of(const T& cell) {
  if constexpr (std::is_same_v<T, StringRef>) {
    // A short string is padded with zeros, and a long one has more bytes than these.
    uint64_t bytes = 0;
    std::memcpy(&bytes, cell.data(), sizeof bytes);
    return __builtin_bswap64(bytes);
  } else if constexpr (std::is_same_v<T, Interval>) {
    return word_of(cell.total_micros());
  } else if constexpr (std::is_same_v<T, Int128>) {
    using Limits = std::numeric_limits<int64_t>;
    return word_of(static_cast<int64_t>(std::clamp<Int128>(cell, Limits::min(), Limits::max())));
  } else if constexpr (std::is_floating_point_v<T>) {
    // Adding zero turns -0.0 into 0.0.
    const auto bits = std::bit_cast<uint64_t>(static_cast<double>(cell) + 0.0);
    const uint64_t word = (bits & sign_bit) != 0 ? ~bits : bits | sign_bit;
    return __builtin_isnan(cell) ? last_word - 1 : word;
  } else if constexpr (std::is_same_v<T, uint64_t>) {
    return cell;
  } else {
    return static_cast<uint64_t>(int64_t{cell}) ^ sign_bit;
  }
}

template <class T>
void write_words(const Column& flat, Direction direction, uint64_t* __restrict words) {
  const T* cells = flat.cells<T>();
  const uint8_t* valid = flat.validity();
  const uint64_t flipped = direction.descending ? last_word : 0;
  const uint64_t null_word = direction.nulls_first ? 0 : last_word;
  for (size_t row = 0, rows = flat.size(); row < rows; ++row) {
    words[row] = valid == nullptr || valid[row] != 0 ? word_of(cells[row]) ^ flipped : null_word;
  }
}

}  // namespace

Buffer coarse_words(const Column& key, Direction direction) {
  if (key.type().is_nested()) return Buffer::filled(key.size() * sizeof(uint64_t), 0);
  Buffer words = Buffer::of<uint64_t>(key.size());
  if (key.encoding() == Encoding::Dictionary && key.base().size() <= key.size()) {
    const Buffer entries = coarse_words(key.base(), direction);
    gather_cells(entries.data(), sizeof(uint64_t), key.codes(), key.size(), words.data());
  } else {
    visit_cell(key.type(), [&]<class T>() {
      write_words<T>(key.flattened(), direction, words.data<uint64_t>());
    });
  }
  return words;
}

}  // namespace riffle

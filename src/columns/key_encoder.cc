#include "columns/key_encoder.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "columns/word_packing.h"

namespace riffle {
namespace {

constexpr uint64_t sign_bit = uint64_t{1} << 63;

/// Digit `index` of a number, as an unsigned one of the same order.
template <class T>
uint64_t digit_of(const T& cell, size_t index) {
  if constexpr (std::is_same_v<T, Interval>) {
    return digit_of(cell.total_micros(), index);
  } else if constexpr (std::is_same_v<T, Int128>) {
    return index == 0 ? static_cast<uint64_t>(cell >> 64) ^ sign_bit : static_cast<uint64_t>(cell);
  } else if constexpr (std::is_floating_point_v<T>) {
    using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
    if (std::isnan(cell)) return std::numeric_limits<Bits>::max();
    // Adding zero turns -0.0 into 0.0.
    const auto bits = std::bit_cast<Bits>(cell + T{0});
    constexpr Bits sign = Bits{1} << (8 * sizeof(T) - 1);
    return static_cast<Bits>((bits & sign) != 0 ? ~bits : bits | sign);
  } else if constexpr (std::is_signed_v<T>) {
    return static_cast<uint64_t>(int64_t{cell}) ^ sign_bit;
  } else {
    return cell;
  }
}

uint64_t load_word(const char* bytes) {
  uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

/// How many of the first `limit` bytes are equal. Reads into the padding.
size_t common_prefix(const char* a, const char* b, size_t limit) {
  for (size_t i = 0; a != b && i < limit; i += sizeof(uint64_t)) {
    if (const uint64_t difference = load_word(a + i) ^ load_word(b + i)) {
      return std::min(limit, i + static_cast<size_t>(std::countr_zero(difference)) / 8);
    }
  }
  return limit;
}

/// Appends one digit after another to the words of some rows.
class WordWriter {
 public:
  WordWriter(const uint32_t* rows, size_t count, int bits, uint64_t* digits, uint64_t* words)
      : rows_(rows), count_(count), free_bits_(bits), digits_(digits), words_(words) {}

  void finish() {
    if (is_blank_) std::fill_n(words_, count_, 0);
  }

  /// Advances `depth` past what it wrote in full, and returns whether that was all of the key.
  bool write_key(const Column& column, Direction direction, size_t& depth) {
    const uint8_t* valid = column.validity();
    if (depth == 0) {
      const auto flag = [valid](size_t row) -> uint64_t { return valid[row]; };
      if (valid != nullptr && !write(nullptr, !direction.nulls_first, flag)) return false;
      depth = 1;
    }
    first_ = 0;
    while (valid != nullptr && first_ < count_ && valid[row(first_)] == 0) ++first_;
    if (first_ == count_) return true;
    return visit_cell(column.type(), [&]<class T>() {
      const T* cells = column.cells<T>();
      if constexpr (std::is_same_v<T, StringRef>) {
        return write_strings(cells, valid, direction.descending, depth);
      } else {
        if constexpr (is_packable<T>) {
          if (rows_ == nullptr && valid == nullptr) return append(cells, direction.descending);
        }
        for (; depth <= (sizeof(T) + 7) / 8; ++depth) {
          const auto digit = [cells, index = depth - 1](size_t row) {
            return digit_of(cells[row], index);
          };
          if (!write(valid, direction.descending, digit)) return false;
        }
        return true;
      }
    });
  }

 private:
  size_t row(size_t index) const { return rows_ != nullptr ? rows_[index] : index; }

  /// A digit is some bytes of the string, zero-padded, and then how many of them it has, or one
  /// more if it goes on.
  bool write_strings(const StringRef* cells, const uint8_t* valid, bool descending, size_t& depth) {
    constexpr int length_bits = 4;
    while (free_bits_ >= 8 + length_bits) {
      depth += shared_bytes(cells, valid, depth - 1);
      const size_t offset = depth - 1;
      const size_t bytes = std::min(7, (free_bits_ - length_bits) / 8);
      size_t longest = 0;
      size_t index = 0;
      write(valid, descending, [&, cells, offset, bytes](size_t row) {
        prefetch(cells, index++, offset);
        const size_t start = std::min<size_t>(offset, cells[row].size());
        const size_t rest = cells[row].size() - start;
        longest = std::max(longest, rest);
        const uint64_t mask = (uint64_t{1} << (8 * std::min(rest, bytes))) - 1;
        const uint64_t head = __builtin_bswap64(load_word(cells[row].data() + start) & mask);
        return head >> (64 - 8 * bytes) << length_bits | std::min(rest, bytes + 1);
      });
      if (longest <= bytes) return true;
      depth += bytes;
    }
    return false;
  }

  /// The strings of a group lie scattered, so each is asked for well before it is read.
  void prefetch(const StringRef* cells, size_t index, size_t offset) const {
    constexpr size_t lead = 8;
    if (index + 2 * lead >= count_) return;
    __builtin_prefetch(&cells[row(index + 2 * lead)]);
    __builtin_prefetch(cells[row(index + lead)].data() + offset);
  }

  size_t shared_bytes(const StringRef* cells, const uint8_t* valid, size_t offset) const {
    const StringRef& model = cells[row(first_)];
    size_t shared = model.size() - std::min<size_t>(offset, model.size());
    for (size_t i = first_ + 1; i < count_ && shared > 0; ++i) {
      if (valid != nullptr && valid[row(i)] == 0) continue;
      prefetch(cells, i, offset);
      const StringRef& other = cells[row(i)];
      if (other.size() <= offset) return 0;
      shared = common_prefix(model.data() + offset, other.data() + offset,
                             std::min<size_t>(shared, other.size() - offset));
    }
    return shared;
  }

  /// Returns whether all of the digit fitted. NULLs borrow a digit, so as not to widen the range.
  template <class Digit>
  bool write(const uint8_t* valid, bool descending, const Digit& digit_at) {
    if (free_bits_ == 0) return false;
    const uint32_t* rows = rows_;
    const size_t count = count_;
    const size_t stand_in = valid != nullptr ? row(first_) : 0;
    uint64_t* __restrict digits = digits_;
    if (rows == nullptr && valid == nullptr) {
      for (size_t i = 0; i < count; ++i) digits[i] = digit_at(i);
    } else {
      for (size_t i = 0; i < count; ++i) {
        const size_t row = rows != nullptr ? rows[i] : i;
        digits[i] = digit_at(valid == nullptr || valid[row] != 0 ? row : stand_in);
      }
    }
    return append(digits_, descending);
  }

  template <class T>
  bool append(const T* digits, bool descending) {
    if (free_bits_ == 0) return false;
    const int needed = pack_numbers(digits, count_, descending, free_bits_, is_blank_, words_);
    is_blank_ &= needed == 0;
    const bool fits = needed <= free_bits_;
    free_bits_ = fits ? free_bits_ - needed : 0;
    return fits;
  }

  const uint32_t* rows_;
  size_t count_;
  int free_bits_;
  uint64_t* digits_;
  uint64_t* words_;
  /// Nothing has been written to the words yet.
  bool is_blank_ = true;
  /// The first of the rows that is not NULL in the current key.
  size_t first_ = 0;
};

}  // namespace

KeyPosition KeyEncoder::encode(const uint32_t* rows, size_t count, KeyPosition from, int bits,
                               uint64_t* words) {
  WordWriter writer(rows, count, bits, digits_, words);
  while (can_encode(from)) {
    const SortKey& key = (*ordering_)[from.key];
    if (!writer.write_key(keys_->columns[key.column], key.direction, from.depth)) break;
    from = {.key = from.key + 1};
  }
  writer.finish();
  return from;
}

bool KeyEncoder::can_encode(KeyPosition from) const {
  return from.key < ordering_->size() &&
         !keys_->columns[(*ordering_)[from.key].column].type().is_nested();
}

}  // namespace riffle

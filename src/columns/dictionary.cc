#include "columns/dictionary.h"

#include <array>
#include <bit>
#include <optional>

#include "columns/gather.h"
#include "columns/hashing.h"

namespace riffle {
namespace {

bool is_same_cell(const StringRef& a, const StringRef& b) {
  return a.word(0) == b.word(0) && a.word(1) == b.word(1);
}

/// Numbers the distinct strings of a column in the order in which they first occur.
class StringNumbering {
 public:
  explicit StringNumbering(const Column& flat)
      : cells_(flat.cells<StringRef>()),
        valid_(flat.validity()),
        mask_(std::bit_ceil(flat.size() + flat.size() / 4) - 1),
        slots_(Buffer::filled((mask_ + 1) * sizeof(Slot), 0)),
        first_rows_(flat.size()) {}

  size_t count() const { return count_; }
  Rows first_rows() const { return Rows(first_rows_).first(count_); }

  /// A few rows at a time, in three passes, so that their cache misses overlap.
  static constexpr size_t block_rows = 64;

  void number(size_t begin, size_t end, uint32_t* codes) {
    const auto repeats = [&](size_t row) {
      return row > 0 && valid_ == nullptr && is_same_cell(cells_[row], cells_[row - 1]);
    };
    std::array<uint64_t, block_rows> hashes{};
    for (size_t row = begin; row < end; ++row) __builtin_prefetch(cells_[row].data());
    for (size_t row = begin; row < end; ++row) {
      if (repeats(row)) continue;
      hashes[row - begin] = hash_string(cells_[row]);
      __builtin_prefetch(slots_.data<Slot>() + (hashes[row - begin] & mask_));
    }
    for (size_t row = begin; row < end; ++row) {
      codes[row] = repeats(row) ? codes[row - 1] : find(row, hashes[row - begin], codes);
    }
  }

 private:
  struct Slot {
    /// Never 0 in a slot that is in use.
    uint32_t tag;
    uint32_t first_row;
  };

  uint32_t add(size_t row) {
    first_rows_[count_] = static_cast<uint32_t>(row);
    return count_++;
  }

  uint32_t find(size_t row, uint64_t hash, const uint32_t* codes) {
    if (valid_ != nullptr && valid_[row] == 0)
      return null_code_ ? *null_code_ : null_code_.emplace(add(row));
    const auto tag = static_cast<uint32_t>(hash >> 32 | 1);
    for (size_t index = hash & mask_;; index = (index + 1) & mask_) {
      Slot& slot = slots_.data<Slot>()[index];
      if (slot.tag == 0) {
        slot = {.tag = tag, .first_row = static_cast<uint32_t>(row)};
        return add(row);
      }
      if (slot.tag == tag && cells_[slot.first_row] == cells_[row]) return codes[slot.first_row];
    }
  }

  const StringRef* cells_;
  const uint8_t* valid_;
  size_t mask_;
  Buffer slots_;
  RowList first_rows_;
  uint32_t count_ = 0;
  std::optional<uint32_t> null_code_;
};

}  // namespace

Column coded_if_repetitive(const Column& column) {
  constexpr size_t sample_rows = 64 * StringNumbering::block_rows;
  const size_t size = column.size();
  if (!column.is_flat() || !column.type().is_string() || size < sample_rows) return column;
  StringNumbering numbering(column);
  const Buffer codes = Buffer::of<uint32_t>(size);
  for (size_t row = 0; row < size; row += StringNumbering::block_rows) {
    if (row == sample_rows && numbering.count() > sample_rows / 10 * 9) return column;
    numbering.number(row, std::min(size, row + StringNumbering::block_rows),
                     codes.data<uint32_t>());
  }
  return Column::coded(std::make_shared<const Column>(take(column, numbering.first_rows())), size,
                       codes);
}

}  // namespace riffle

#include "columns/hashing.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cmath>

#include "columns/kernels.h"

namespace riffle {
namespace {

constexpr uint64_t null_hash = 0xBF58476D1CE4E5B9;

uint64_t combine(uint64_t earlier, uint64_t later) {
  return std::rotl(earlier * 0x94D049BB133111EB, 27) + later;
}

template <class T>
uint64_t hash_cell(const T& cell) {
  if constexpr (std::is_same_v<T, StringRef>) {
    return hash_string(cell);
  } else if constexpr (std::is_same_v<T, Interval>) {
    return hash_cell(cell.total_micros());
  } else if constexpr (std::is_same_v<T, Int128>) {
    return mix_bits(combine(static_cast<uint64_t>(cell >> 64), static_cast<uint64_t>(cell)));
  } else if constexpr (std::is_floating_point_v<T>) {
    // Adding zero turns -0.0 into 0.0.
    return mix_bits(std::isnan(cell) ? 1 : std::bit_cast<uint64_t>(double{cell} + 0.0));
  } else {
    return mix_bits(static_cast<uint64_t>(cell));
  }
}

Buffer hash_lists(const Column& flat) {
  const Buffer elements = hash_rows(flat.children(), flat.children()[0].size());
  Buffer hashes = Buffer::of<uint64_t>(flat.size());
  for (size_t row = 0; row < flat.size(); ++row) {
    const ListRef list = flat.is_null(row) ? ListRef() : flat.cells<ListRef>()[row];
    uint64_t hash = mix_bits(list.size);
    for (const uint64_t element : elements.span<uint64_t>().subspan(list.offset, list.size)) {
      hash = combine(hash, element);
    }
    hashes.data<uint64_t>()[row] = hash;
  }
  return hashes;
}

Buffer hash_cells(const Column& flat) {
  if (flat.type().is_list()) return hash_lists(flat);
  if (flat.type().is_nested()) return hash_rows(flat.children(), flat.size());
  Buffer hashes = Buffer::of<uint64_t>(flat.size());
  visit_cell(flat.type(), [&]<class T>() {
    std::transform(flat.cells<T>(), flat.cells<T>() + flat.size(), hashes.data<uint64_t>(),
                   [](const T& cell) { return hash_cell(cell); });
  });
  return hashes;
}

Buffer hash_column(const Column& column) {
  const size_t size = column.size();
  if (column.encoding() == Encoding::Dictionary && column.base().size() <= size) {
    Buffer hashes = Buffer::of<uint64_t>(size);
    gather_cells(hash_column(column.base()).data(), sizeof(uint64_t), column.codes(), size,
                 hashes.data());
    return hashes;
  }
  const Column flat = column.flattened();
  Buffer hashes = hash_cells(flat);
  if (const uint8_t* valid = flat.validity()) {
    auto* out = hashes.data<uint64_t>();
    for (size_t row = 0; row < size; ++row) out[row] = valid[row] != 0 ? out[row] : null_hash;
  }
  return hashes;
}

}  // namespace

uint64_t hash_string(const StringRef& string) {
  if (string.is_inline()) return mix_bits(combine(string.word(0), string.word(1)));
  return XXH3_64bits(string.data(), string.size());
}

Buffer hash_rows(std::span<const Column> keys, size_t rows) {
  if (keys.empty()) return Buffer::filled(rows * sizeof(uint64_t), 0);
  Buffer hashes = hash_column(keys[0]);
  for (const Column& key : keys.subspan(1)) {
    const Buffer more = hash_column(key);
    auto* out = hashes.data<uint64_t>();
    std::transform(out, out + rows, more.data<uint64_t>(), out, combine);
  }
  return hashes;
}

}  // namespace riffle

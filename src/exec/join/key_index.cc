#include "exec/join/key_index.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "columns/builder.h"

namespace riffle {
namespace {

/// std::popcount is a call where the build may not assume the instruction.
uint32_t count_bits(uint32_t bits) {
  bits -= bits >> 1 & 0x55555555;
  bits = (bits & 0x33333333) + (bits >> 2 & 0x33333333);
  return ((bits + (bits >> 4)) & 0x0F0F0F0F) * 0x01010101 >> 24;
}

}  // namespace

uint32_t DenseIndex::Block::rank(uint64_t word) const {
  return earlier_keys + count_bits(bits & ((uint32_t{1} << word % block_keys) - 1));
}

bool DenseIndex::suits(const std::optional<KeyPacker>& packer, size_t rows,
                       const QueryContext& context) {
  // As much as a hash table would take, or else what stays in the processor's cache.
  const size_t bytes = std::max(rows * 24, context.lane_bytes(64, size_t{2} << 20));
  return packer && packer->size() / block_keys <= bytes / sizeof(Block);
}

DenseIndex::DenseIndex(KeyPacker packer, const Batch& keys, Agenda& agenda)
    : packer_(std::move(packer)),
      blocks_(Buffer::filled((packer_.size() / block_keys + 1) * sizeof(Block), 0)) {
  agenda.add_slices(keys.rows, [this, keys](size_t begin, size_t size) {
    // Slices overlap by a row, so that each pair of neighbours is compared.
    const size_t overlap = begin > 0 ? 1 : 0;
    insert(keys.slice(begin - overlap, size + overlap));
  });
  agenda.add([this] { rank(); });
}

void DenseIndex::insert(const Batch& keys) {
  const Buffer packed = packer_.pack(keys);
  const std::span<const uint64_t> words = packed.span<uint64_t>();
  if (std::ranges::adjacent_find(words, std::greater_equal()) != words.end()) is_ascending_ = false;
  for (size_t row = 0; row < words.size();) {
    const uint64_t block = words[row] / block_keys;
    uint32_t bits = 0;
    for (; row < words.size() && words[row] / block_keys == block; ++row) {
      bits |= uint32_t{1} << words[row] % block_keys;
    }
    const std::atomic_ref shared(blocks_.data<Block>()[block].bits);
    if ((shared.load(std::memory_order_relaxed) & bits) != bits) {
      shared.fetch_or(bits, std::memory_order_relaxed);
    }
  }
}

void DenseIndex::rank() {
  uint32_t keys = 0;
  for (Block& block : blocks_.span<Block>()) {
    block.earlier_keys = keys;
    keys += count_bits(block.bits);
  }
  distinct_keys_ = keys;
}

Buffer DenseIndex::contains(const Buffer& words) const {
  const std::span<const uint64_t> all = words.span<uint64_t>();
  Buffer truths = Buffer::allocate(all.size());
  uint8_t* __restrict out = truths.data();
  const Block* blocks = blocks_.data<Block>();
#pragma GCC unroll 4
  for (size_t row = 0; row < all.size(); ++row) {
    out[row] = blocks[all[row] / block_keys].bits >> all[row] % block_keys & 1;
  }
  return truths;
}

bool DenseIndex::has_key_between(const Value& min, const Value& max) const {
  const Buffer ends = packer_.pack({.columns = {column_of(min.type(), {{min, max}})}, .rows = 2});
  const auto rank = [&](uint64_t word) {
    return blocks_.data<Block>()[word / block_keys].rank(word);
  };
  return rank(ends.data<uint64_t>()[0]) < rank(ends.data<uint64_t>()[1] + 1);
}

KeyIndex::Found DenseIndex::find(const Batch& keys) const {
  const Buffer packed = packer_.pack(keys);
  const uint64_t* words = packed.data<uint64_t>();
  if (is_full()) {
    Found found{.rows = RowList(keys.rows), .groups = RowList(keys.rows)};
    uint32_t* __restrict rows = found.rows.data();
    uint32_t* __restrict groups = found.groups.data();
    size_t count = 0;
#pragma GCC unroll 4
    for (size_t row = 0; row < keys.rows; ++row) {
      rows[count] = static_cast<uint32_t>(row);
      groups[count] = static_cast<uint32_t>(words[row]);
      count += words[row] < distinct_keys_ ? 1 : 0;
    }
    found.rows.truncate(count);
    found.groups.truncate(count);
    return found;
  }
  Found found{.rows = true_rows(Column::flat(TypeId::Boolean, keys.rows, contains(packed)))};
  found.groups = RowList(found.rows.size());
  const Block* blocks = blocks_.data<Block>();
  std::ranges::transform(found.rows, found.groups.begin(), [=](uint32_t row) {
    return blocks[words[row] / block_keys].rank(words[row]);
  });
  return found;
}

std::shared_ptr<KeyIndex> make_key_index(const Batch& keys, Agenda& agenda,
                                         const QueryContext& context) {
  std::optional<KeyPacker> packer = KeyPacker::fit(keys);
  if (DenseIndex::suits(packer, keys.rows, context)) {
    return std::make_shared<DenseIndex>(std::move(*packer), keys, agenda);
  }
  if (keys.columns.size() == 1) packer.reset();
  return make_hashed_index(std::move(packer), keys, agenda);
}

DistinctRows distinct_rows(const Batch& batch, QueryContext& context) {
  Agenda agenda;
  const std::shared_ptr<KeyIndex> index = make_key_index(batch, agenda, context);
  agenda.finish(context.stop);
  DistinctRows distinct{.firsts = RowList(index->distinct_keys()),
                        .numbers = index->find(batch).groups};
  // One more than each group's number, or 0 while it has none.
  const Buffer ordinals = Buffer::filled(index->group_end() * sizeof(uint32_t), 0);
  uint32_t count = 0;
  for (uint32_t row = 0; row < batch.rows; ++row) {
    uint32_t& ordinal = ordinals.data<uint32_t>()[distinct.numbers[row]];
    if (ordinal == 0) {
      distinct.firsts[count] = row;
      ordinal = ++count;
    }
    distinct.numbers[row] = ordinal - 1;
  }
  return distinct;
}

}  // namespace riffle

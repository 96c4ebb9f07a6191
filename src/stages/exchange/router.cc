#include "stages/exchange/router.h"

#include <algorithm>

#include "base/error.h"
#include "columns/cut_off.h"
#include "columns/hashing.h"
#include "exec/operators/partitions.h"

namespace riffle {
namespace {

void place_by_hash(std::span<const Column> keys, uint32_t partitions, std::span<uint32_t> places) {
  // Without it, a receiver's keys would agree in bits that its tables and spills divide them by.
  constexpr uint64_t salt = 0x6A09E667F3BCC909;
  const Buffer hashes = hash_rows(keys, places.size());
  std::ranges::transform(hashes.span<uint64_t>(), places.begin(), [=](uint64_t hash) {
    return static_cast<uint32_t>((mix_bits(hash ^ salt) >> 32) * partitions >> 32);
  });
}

void place_by_range(const Column& key, const KeyRanges& ranges, std::span<uint32_t> places) {
  const Column flat = key.flattened();
  std::ranges::fill(places, static_cast<uint32_t>(ranges.boundaries.size()));
  for (const Value& boundary : ranges.boundaries) {
    const Column is_before = comes_before(flat, boundary, ranges.key.direction, false);
    std::transform(places.begin(), places.end(), is_before.cells<uint8_t>(), places.begin(),
                   std::minus<>());
  }
}

}  // namespace

Exprs routing_keys(const Exchange& exchange) {
  const bool can_fill = exchange.ranges ? exchange.ranges->size() == exchange.partitions
                                        : !exchange.keys.empty() || exchange.partitions == 1;
  if (!can_fill || exchange.partitions == 0) {
    throw internal_error("stage {} cannot divide its rows into {} partitions", exchange.stage,
                         exchange.partitions);
  }
  if (exchange.partitions == 1) return {};
  return exchange.ranges ? Exprs{exchange.ranges->key.expr} : exchange.keys;
}

std::vector<RowList> route(const Exchange& exchange, std::span<const Column> keys) {
  const Buffer buffer = Buffer::of<uint32_t>(keys[0].size());
  const std::span<uint32_t> places = buffer.span<uint32_t>();
  if (exchange.ranges) {
    place_by_range(keys[0], *exchange.ranges, places);
  } else {
    place_by_hash(keys, exchange.partitions, places);
  }
  return group_rows(places.size(), exchange.partitions, [=](size_t row) { return places[row]; });
}

}  // namespace riffle

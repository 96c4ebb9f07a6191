#include "storage/parquet/zstd/entropy.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <numeric>
#include <utility>
#include <vector>

namespace riffle::zstd {
namespace {

int bits_in(uint32_t number) { return static_cast<int>(std::bit_width(number)); }

/// Reads bits from the first to the last.
class ForwardBits {
 public:
  explicit ForwardBits(Bytes bytes) : bytes_(bytes) {}

  /// At most 24 bits.
  int read(int count) {
    expect_valid(position_ + static_cast<size_t>(count) <= bytes_.size() * 8);
    const uint32_t bits = load<uint32_t>(bytes_.data() + (position_ / 8)) >> (position_ % 8);
    position_ += static_cast<size_t>(count);
    return static_cast<int>(bits & ((1U << count) - 1));
  }

  /// A number from 0 to `largest`. The smallest ones are written with one bit less.
  int read_up_to(int largest) {
    const int width = bits_in(static_cast<uint32_t>(largest));
    const int short_ones = (1 << width) - 1 - largest;
    const int low = read(width - 1);
    return low < short_ones || read(1) == 0 ? low : low + (1 << (width - 1)) - short_ones;
  }

  size_t bytes_used() const { return (position_ + 7) / 8; }

 private:
  Bytes bytes_;
  size_t position_ = 0;
};

/// Each symbol's weight but the last one's. A code is one bit shorter for each step of weight.
std::vector<uint8_t> read_weights(Bytes& bytes) {
  constexpr size_t first_plain_header = 128;
  constexpr size_t most_weights = 255;
  const size_t header = take_front(bytes, 1)[0];
  std::vector<uint8_t> weights;
  weights.reserve(most_weights);
  if (header >= first_plain_header) {
    const size_t count = header - first_plain_header + 1;
    const Bytes pairs = take_front(bytes, (count + 1) / 2);
    for (size_t i = 0; i < count; ++i) {
      weights.push_back(i % 2 == 0 ? pairs[i / 2] >> 4 : pairs[i / 2] & 15);
    }
    return weights;
  }
  Bytes coded = take_front(bytes, header);
  static constexpr auto as_weights = [] {
    std::array<Meaning, HuffmanTable::most_bits + 1> all{};
    for (uint16_t weight = 0; Meaning& meaning : all) meaning.value = weight++;
    return all;
  }();
  FseTable table;
  table.read(coded, 6, as_weights);
  BackwardBits bits(coded);
  // Two states take turns until the bits run out, and then the other one has a last weight.
  uint32_t state = table.first_state(bits);
  uint32_t other = table.first_state(bits);
  do {
    expect_valid(weights.size() + 1 < most_weights);
    weights.push_back(static_cast<uint8_t>(table[state].fields.value()));
    state = std::exchange(other, table.next_state(state, bits));
  } while (bits.left() >= 0);
  weights.push_back(static_cast<uint8_t>(table[state].fields.value()));
  return weights;
}

}  // namespace

[[gnu::target("lzcnt")]] void FseTable::build(std::span<const int16_t> shares, int state_bits,
                                              std::span<const Meaning> symbols) {
  state_bits_ = static_cast<size_t>(state_bits);
  const uint32_t size = 1U << state_bits;
  // Rare symbols take the last states, and the others are scattered over the rest.
  std::array<uint8_t, size_t{1} << most_state_bits> symbol_of{};
  uint32_t first_rare = size;
  for (size_t symbol = 0; symbol < shares.size(); ++symbol) {
    if (shares[symbol] < 0) symbol_of[--first_rare] = static_cast<uint8_t>(symbol);
  }
  const uint32_t stride = (size / 2) + (size / 8) + 3;
  std::array<uint32_t, most_symbols> numbers{};
  uint32_t place = 0;
  for (size_t symbol = 0; symbol < shares.size(); ++symbol) {
    numbers[symbol] = static_cast<uint32_t>(std::abs(shares[symbol]));
    for (int i = 0; i < shares[symbol]; ++i) {
      symbol_of[place] = static_cast<uint8_t>(symbol);
      do {
        place = (place + stride) & (size - 1);
      } while (place >= first_rare);
    }
  }
  for (uint32_t state = 0; state < size; ++state) {
    const Meaning meaning = symbols[symbol_of[state]];
    const uint32_t number = numbers[symbol_of[state]]++;
    const auto bits = static_cast<uint32_t>(state_bits + 1 - bits_in(number));
    states_[state] = {
        .fields = {uint32_t{meaning.value} << 16 | (bits + meaning.extra_bits) << 8 | bits},
        .next = (number << bits) - size};
  }
}

void FseTable::read(Bytes& bytes, int most_bits, std::span<const Meaning> symbols) {
  ForwardBits bits(bytes);
  const int state_bits = 5 + bits.read(4);
  expect_valid(state_bits <= most_bits);
  std::array<int16_t, most_symbols> shares{};
  size_t count = 0;
  for (int left = 1 << state_bits; left > 0;) {
    expect_valid(count < symbols.size());
    const int share = bits.read_up_to(left + 1) - 1;
    shares[count++] = static_cast<int16_t>(share);
    left -= std::abs(share);
    // After a share of 0 comes the number of further ones, as a sum that ends at a term below 3.
    for (int zeros = share == 0 ? 3 : 0; zeros == 3; count += static_cast<size_t>(zeros)) {
      zeros = bits.read(2);
    }
  }
  take_front(bytes, bits.bytes_used());
  build(std::span(shares).first(count), state_bits, symbols);
}

double FseTable::share_up_to(size_t value) const {
  // Symbols are scattered, so the first states are a fair sample.
  const auto sample = std::span(states_).first(std::min<size_t>(size_t{1} << state_bits_, 64));
  const auto count = std::ranges::count_if(
      sample, [&](const State& state) { return state.fields.value() <= value; });
  return static_cast<double>(count) / static_cast<double>(sample.size());
}

void HuffmanTable::read(Bytes& bytes) {
  const auto entries_of = [](uint8_t weight) { return 1U << weight >> 1; };
  std::vector<uint8_t> weights = read_weights(bytes);
  uint32_t entries = 0;
  for (const uint8_t weight : weights) entries += entries_of(weight);
  const int longest = bits_in(entries);
  // The last symbol fills the table.
  const uint32_t rest = (1U << longest) - entries;
  expect_valid(entries > 0 && longest <= most_bits && std::has_single_bit(rest));
  weights.push_back(static_cast<uint8_t>(bits_in(rest)));

  // The table runs from the lowest weight to the highest, and by symbol within a weight.
  std::array<uint32_t, most_bits + 2> ends{};
  for (const uint8_t weight : weights) ++ends[weight + 1];
  std::inclusive_scan(ends.begin(), ends.end(), ends.begin());
  std::array<uint8_t, 256> symbols{};
  for (uint8_t symbol = 0; const uint8_t weight : weights) symbols[ends[weight]++] = symbol++;
  uint16_t* code = codes_.data();
  for (int weight = 1; weight <= longest; ++weight) {
    const int length = longest + 1 - weight;
    for (uint32_t i = ends[weight - 1]; i < ends[weight]; ++i) {
      code = std::fill_n(code, 1 << (most_bits - length), symbols[i] << 8 | length);
    }
  }
}

void HuffmanTable::find_pairs() {
  for (size_t begin = 0, count = 0; begin < codes_.size(); begin += count) {
    const uint32_t length = codes_[begin] & 63;
    const uint32_t symbol = codes_[begin] >> 8;
    // The same codes can follow all those of one length.
    const bool is_like_previous = count == codes_.size() >> length;
    count = codes_.size() >> length;
    Pair* const pairs = &pairs_[begin];
    if (is_like_previous) {
      const Pair* const previous = pairs - count;
      const uint32_t step = symbol - previous->first;
      for (size_t i = 0; i < count; ++i) {
        pairs[i] = std::bit_cast<Pair>(std::bit_cast<uint32_t>(previous[i]) + step);
      }
      continue;
    }
    for (size_t i = 0; i < count; ++i) {
      const uint32_t second = codes_[i << length];
      const bool fits = length + (second & 63) <= most_bits;
      pairs[i] = {.first = static_cast<uint8_t>(symbol),
                  .second = static_cast<uint8_t>(second >> 8),
                  .bits = static_cast<uint8_t>(fits ? length + second : length),
                  .count = static_cast<uint8_t>(fits ? 2 : 1)};
    }
  }
}

}  // namespace riffle::zstd

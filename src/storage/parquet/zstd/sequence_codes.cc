#include "storage/parquet/zstd/sequence_codes.h"

namespace riffle::zstd {
namespace {

constexpr std::array<int16_t, 36> default_literal_shares = {4, 3, 2, 2, 2, 2, 2, 2, 2,  2,  2,  2,
                                                            2, 1, 1, 1, 2, 2, 2, 2, 2,  2,  2,  2,
                                                            2, 3, 2, 1, 1, 1, 1, 1, -1, -1, -1, -1};
constexpr std::array<int16_t, 29> default_offset_shares = {
    1, 1, 1, 1, 1, 1, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1};
constexpr std::array<int16_t, 53> default_match_shares = {
    1, 4, 3, 2, 2, 2, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,  1,  1,  1,  1,  1,  1, 1,
    1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1, -1, -1};

template <size_t Symbols>
constexpr auto meanings_of(const std::array<LengthRange, Symbols>& ranges) {
  std::array<Meaning, Symbols> all{};
  for (size_t symbol = 0; symbol < Symbols; ++symbol) {
    const auto [first, bits] = ranges[symbol];
    all[symbol] = {static_cast<uint16_t>(bits == 0 ? first : is_range + symbol), bits};
  }
  return all;
}

constexpr auto literal_meanings = meanings_of(literal_lengths);
constexpr auto match_meanings = meanings_of(match_lengths);
/// No page is large enough for an offset with 31 further bits.
constexpr auto offset_meanings = [] {
  std::array<Meaning, 31> all{};
  for (uint8_t bits = 0; Meaning& meaning : all) {
    meaning = {bits, bits};
    ++bits;
  }
  return all;
}();

/// What the format fixes about the code for one field of a sequence.
struct FieldFormat {
  std::span<const Meaning> symbols;
  int most_state_bits;
  std::span<const int16_t> default_shares;
  int default_state_bits;
};

constexpr FieldFormat literal_field{literal_meanings, 9, default_literal_shares, 6};
constexpr FieldFormat offset_field{offset_meanings, 8, default_offset_shares, 5};
constexpr FieldFormat match_field{match_meanings, 9, default_match_shares, 6};

void read_code(Bytes& block, uint64_t mode, const FieldFormat& format, bool has_earlier,
               FseTable& code) {
  enum Mode : uint8_t { Default, OneSymbol, Described, AsBefore };
  if (mode == AsBefore) return expect_valid(has_earlier);
  if (mode == Described) return code.read(block, format.most_state_bits, format.symbols);
  if (mode == Default) {
    return code.build(format.default_shares, format.default_state_bits, format.symbols);
  }
  const uint64_t symbol = take_number(block, 1);
  expect_valid(symbol < format.symbols.size());
  code.build(std::array<int16_t, 1>{1}, 0, format.symbols.subspan(symbol));
}

}  // namespace

size_t read_sequence_count(Bytes& block) {
  const size_t first = take_number(block, 1);
  if (first < 0x80) return first;
  if (first == 0xFF) return 0x7F00 + take_number(block, 2);
  return ((first - 0x80) << 8) + take_number(block, 1);
}

void SequenceCodes::read(Bytes& block) {
  const uint64_t modes = take_number(block, 1);
  expect_valid((modes & 3) == 0);
  read_code(block, modes >> 6, literal_field, is_known_, literal_);
  read_code(block, modes >> 4 & 3, offset_field, is_known_, offset_);
  read_code(block, modes >> 2 & 3, match_field, is_known_, match_);
  is_known_ = true;
}

}  // namespace riffle::zstd

#include "storage/parquet/zstd/literals.h"

#include <algorithm>
#include <tuple>

namespace riffle::zstd {
namespace {

/// So many codes are sure to be among the bits of one peek.
constexpr size_t codes_per_word = BackwardBits::most_bits / HuffmanTable::most_bits;

/// The stream's next bits. A mark below them shows afterwards how many were shifted out.
uint64_t marked_word(const BackwardBits& stream) { return stream.peek() | 1; }

void skip_used(BackwardBits& stream, uint64_t word) {
  stream.skip(static_cast<size_t>(std::countr_zero(word)));
}

/// Decodes most of four streams. Each code waits for the one before, so four at once take little
/// longer than one.
template <bool ByPairs>
[[gnu::target("bmi,bmi2")]] void decode_abreast(const HuffmanTable& code,
                                                std::array<Literals::Stream, 4>& streams) {
  constexpr ptrdiff_t most_per_round = codes_per_word * (ByPairs ? 2 : 1);
  const auto next = [&code](uint64_t& word, uint8_t*& out) {
    if constexpr (ByPairs) {
      out = code.decode_pair(word, out);
    } else {
      *out++ = code.decode(word);
    }
  };
  auto& [a, b, c, d] = streams;
  while (true) {
    ptrdiff_t rounds = PTRDIFF_MAX;
    for (const Literals::Stream& stream : streams) {
      rounds = std::min({rounds, (stream.end - stream.out) / most_per_round,
                         stream.bits.left() / ptrdiff_t{BackwardBits::most_bits}});
    }
    if (rounds <= 0) return;
    // Copies, so that writing a byte cannot change them, as far as the compiler knows.
    auto [a_out, b_out, c_out, d_out] = std::tuple(a.out, b.out, c.out, d.out);
    for (; rounds > 0; --rounds) {
      uint64_t a_word = marked_word(a.bits);
      uint64_t b_word = marked_word(b.bits);
      uint64_t c_word = marked_word(c.bits);
      uint64_t d_word = marked_word(d.bits);
#pragma GCC unroll 5
      for (size_t i = 0; i < codes_per_word; ++i) {
        next(a_word, a_out);
        next(b_word, b_out);
        next(c_word, c_out);
        next(d_word, d_out);
      }
      skip_used(a.bits, a_word);
      skip_used(b.bits, b_word);
      skip_used(c.bits, c_word);
      skip_used(d.bits, d_word);
    }
    std::tie(a.out, b.out, c.out, d.out) = std::tuple(a_out, b_out, c_out, d_out);
  }
}

/// Decodes a stream up to `end`.
void decode_alone(const HuffmanTable& code, Literals::Stream& stream, const uint8_t* end) {
  uint8_t* out = stream.out;
  while (out < end) {
    expect_valid(stream.bits.left() >= 0);
    uint64_t word = marked_word(stream.bits);
    for (const uint8_t* const last = std::min<const uint8_t*>(out + codes_per_word, end);
         out < last; ++out) {
      *out = code.decode(word);
    }
    skip_used(stream.bits, word);
  }
  stream.out = out;
  expect_valid(out < stream.end ? stream.bits.left() > 0 : stream.bits.left() == 0);
}

}  // namespace

void Literals::start_block(Bytes& block) {
  expect_valid(!block.empty());
  kind_ = static_cast<Kind>(block[0] & 3);
  ready_ = 0;
  const size_t format = block[0] >> 2 & 3;
  if (kind_ == Kind::Plain || kind_ == Kind::Repeated) {
    size_ = format % 2 == 0 ? take_number(block, 1) >> 3 : take_number(block, 2 + format / 2) >> 4;
    expect_valid(size_ <= block_bytes);
    bytes_ = take_front(block, kind_ == Kind::Plain ? size_ : 1);
    return;
  }
  const size_t header_bytes = std::max<size_t>(3, format + 2);
  const size_t size_bits = (4 * header_bytes) - 2;
  const uint64_t sizes = take_number(block, header_bytes) >> 4;
  size_ = sizes & ((uint64_t{1} << size_bits) - 1);
  Bytes coded = take_front(block, sizes >> size_bits);
  expect_valid(size_ <= block_bytes && (has_code_ || kind_ == Kind::Coded));
  if (kind_ == Kind::Coded) code_.read(coded);
  has_code_ = true;
  has_four_streams_ = format != 0;
  uint8_t* out = decoded_.data();
  if (!has_four_streams_) {
    streams_[0] = {.bits = BackwardBits(coded), .out = out, .end = out + size_};
    return;
  }
  const size_t quarter = (size_ + 3) / 4;
  expect_valid(3 * quarter <= size_);
  Bytes lengths = take_front(coded, 3 * sizeof(uint16_t));
  bytes_ = coded;
  for (Stream& stream : streams_) {
    const size_t length = lengths.empty() ? coded.size() : take_number(lengths, sizeof(uint16_t));
    stream = {.bits = BackwardBits(take_front(coded, length)),
              .out = out,
              .end = std::min(out + quarter, decoded_.data() + size_)};
    out += quarter;
  }
}

void Literals::decode(size_t count) {
  if (kind_ == Kind::Plain) {
    std::memcpy(&decoded_[ready_], &bytes_[ready_], count - ready_);
  } else if (kind_ == Kind::Repeated) {
    std::memset(&decoded_[ready_], bytes_[0], count - ready_);
  } else if (has_four_streams_ && count > size_ / 8) {
    decode_four_streams();
    count = size_;
  } else {
    decode_alone(code_, streams_[0], decoded_.data() + count);
  }
  ready_ = count;
}

void Literals::decode_four_streams() {
  constexpr size_t fewest_for_pairs = 8192;
  // Two codes mostly fit one look-up if they have less than 6 bits each.
  if (size_ >= fewest_for_pairs && 8 * bytes_.size() < 6 * size_) {
    code_.find_pairs();
    decode_abreast<true>(code_, streams_);
  } else {
    decode_abreast<false>(code_, streams_);
  }
  for (Stream& stream : streams_) decode_alone(code_, stream, stream.end);
}

}  // namespace riffle::zstd

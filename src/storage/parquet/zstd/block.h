#pragma once

#include "storage/parquet/zstd/literals.h"
#include "storage/parquet/zstd/sequence_codes.h"

namespace riffle::zstd {

/// Decodes the compressed blocks of a frame (RFC 8878, section 3.1.1.3). Such a block has literals,
/// and then sequences. Each sequence says to take some literals and then to repeat some earlier
/// output. Both parts decode in the order of the output, so both can stop early.
///
///     | literals: header, code, streams | sequences: count, three codes, stream |
///
/// It needs a processor with BMI2, and is of no use after an error until the next frame starts.
class BlockDecoder {
 public:
  /// The frame decodes to `begin`, which must lie in a Buffer.
  void start_frame(uint8_t* begin);
  /// The block decodes to `out`, or to less. It must outlive its decoding.
  void start_block(Bytes block, std::span<uint8_t> out);

  /// Goes on until it has passed `wanted`, or to the block's end. Returns how far it has come.
  uint8_t* decode(const uint8_t* wanted);
  bool is_done() const { return is_done_; }

 private:
  /// All that changes from one sequence to the next.
  struct Cursor {
    BackwardBits bits;
    size_t literal_state = 0;
    size_t match_state = 0;
    size_t offset_state = 0;
    /// The last three offsets, the latest first.
    size_t latest = 1;
    size_t second = 4;
    size_t third = 8;
    size_t sequences = 0;
    const uint8_t* literal = nullptr;
    uint8_t* out = nullptr;
  };

  /// Runs sequences until `spared` are left, or the output has reached `stop`.
  template <bool ByWords>
  [[gnu::target("bmi,bmi2")]] void run(size_t spared, const uint8_t* stop);
  void run_last(const uint8_t* stop);
  /// For a sequence of any size, and for an invalid one.
  [[gnu::target("bmi,bmi2,ssse3")]] void copy_any(uint8_t* out, const uint8_t* literal,
                                                  size_t literals, size_t size, size_t offset);
  size_t used_literals() const { return static_cast<size_t>(at_.literal - literals_.data()); }

  SequenceCodes codes_;
  bool goes_by_words_ = false;
  bool is_done_ = true;
  const uint8_t* frame_begin_ = nullptr;
  const uint8_t* limit_ = nullptr;
  Cursor at_;
  Literals literals_;
};

}  // namespace riffle::zstd

#include "storage/parquet/snappy.h"

#include <algorithm>
#include <array>

#include "storage/parquet/copy_back.h"
#include "storage/parquet/malformed.h"

namespace riffle {
namespace {

constexpr const char* not_snappy = "a page is not valid Snappy data";

// After its length, a stream is a series of elements. The low two bits of each one's first byte,
// the tag, give its kind:
//
//     0  literal  | size - 1 : 6 |, then the bytes; 60 to 63 mean that 1 to 4 bytes give size - 1
//     1  copy     | offset's high bits : 3 | size - 4 : 3 |, then 1 byte of offset
//     2  copy     | size - 1 : 6 |, then 2 bytes of offset
//     3  copy     | size - 1 : 6 |, then 4 bytes of offset
constexpr size_t max_header = 5;
constexpr size_t max_copy = 64;
constexpr size_t max_short_literal = 60;

struct Element {
  size_t header = 1;
  size_t size = 0;
  /// How far back the bytes are. 0 for a literal.
  size_t offset = 0;
};

Element parse_element(const uint8_t* in) {
  const size_t upper = in[0] >> 2;
  const size_t next = load<uint32_t>(in + 1);
  switch (in[0] & 3) {
    case 0: {
      if (upper < max_short_literal) return {.size = upper + 1};
      const size_t bytes = upper + 1 - max_short_literal;
      return {.header = 1 + bytes, .size = (next & ((size_t{1} << (8 * bytes)) - 1)) + 1};
    }
    case 1:
      return {.header = 2, .size = (upper & 7) + 4, .offset = upper >> 3 << 8 | in[1]};
    case 2:
      return {.header = 3, .size = upper + 1, .offset = next & 0xFFFF};
    default:
      return {.header = 5, .size = upper + 1, .offset = next};
  }
}

/// What the fast loop needs to know of a tag.
struct Shape {
  uint16_t offset_mask;
  uint16_t offset_base;
  /// Too large for any offset if the element is not for the fast loop.
  uint32_t size;
};

constexpr auto shapes = [] {
  constexpr uint32_t unusual = 1U << 30;
  std::array<Shape, 256> all{};
  for (uint32_t tag = 0; tag < all.size(); ++tag) {
    const uint32_t upper = tag >> 2;
    const std::array<Shape, 4> kinds = {{
        // A literal poses as a copy from far enough back, so that one test serves all kinds.
        {0, max_copy, upper < max_short_literal ? upper + 1 : unusual},
        {0xFF, static_cast<uint16_t>(upper >> 3 << 8), (upper & 7) + 4},
        {0xFFFF, 0, upper + 1},
        {0, 0, unusual},
    }};
    all[tag] = kinds[tag & 3];
  }
  return all;
}();

/// Chooses without a branch. Compilers make one of `?:` here, and masks take two cycles longer.
template <class Word>
Word by_kind(size_t kind, Word for_literal, Word for_copy) {
#ifdef __x86_64__
  asm("test %2, %2; cmovz %1, %0" : "+r"(for_copy) : "r"(for_literal), "r"(kind) : "cc");
  return for_copy;
#else
  return kind == 0 ? for_literal : for_copy;
#endif
}

class SnappyDecompressor final : public Decompressor {
 public:
  size_t decompress(StoredBytes& in, const Buffer& out, size_t wanted) override {
    if (consumed_ == 0) {
      expect(read_varint(in.at_least(max_header), consumed_) == out.size(), not_snappy);
    }
    while (produced_ < wanted) {
      if (literal_left_ > 0) {
        continue_literal(in, out, wanted);
        continue;
      }
      decode_usual_elements(in.at_least(0), out, wanted);
      if (produced_ < wanted) decode_element(in, out);
    }
    expect(produced_ < out.size() || consumed_ == in.size(), not_snappy);
    return produced_;
  }

 private:
  /// Stops at the first element that is unusual or invalid, or is near the end of either side.
  /// Literals and copies alternate unpredictably, so it tells them apart without a branch.
  void decode_usual_elements(Bytes source, const Buffer& out, size_t wanted) {
    if (source.size() < max_copy || out.size() < max_copy) return;
    const uint8_t* in = source.data() + consumed_;
    const uint8_t* const in_limit = source.data() + source.size() - max_copy;
    uint8_t* const base = out.data();
    const size_t limit = std::min(wanted, out.size() - max_copy);
    size_t at = produced_;
    size_t tag = *in;
    while (in < in_limit && at < limit) {
      const Shape& shape = shapes[tag];
      const size_t size = shape.size;
      const size_t offset = (load<uint16_t>(in + 1) & shape.offset_mask) + shape.offset_base;
      if (offset > at) break;
      const size_t kind = tag & 3;
      if (offset < size) [[unlikely]] {
        if (offset == 0 || size > max_copy) break;
        copy_back(base + at, offset, size);
      } else {
        const auto* from = by_kind<const uint8_t*>(kind, in + 1, base + at - offset);
        move_16_bytes(base + at, from);
        if (size > 16) {
#pragma GCC unroll 3
          for (size_t i = 16; i < max_copy; i += 16) move_16_bytes(base + at + i, from + i);
        }
      }
      at += size;
      // Each element waits for its tag, so both candidates are loaded before one is chosen.
      const size_t after_literal = (tag >> 2) + 2;
      tag = by_kind<size_t>(kind, in[after_literal], in[kind + 1]);
      in += by_kind(kind, after_literal, kind + 1);
    }
    consumed_ = static_cast<size_t>(in - source.data());
    produced_ = at;
  }

  void decode_element(StoredBytes& in, const Buffer& out) {
    const uint8_t* start = in.at_least(consumed_ + max_header).data() + consumed_;
    const Element element = parse_element(start);
    consumed_ += element.header;
    expect(consumed_ <= in.size() && element.size <= out.size() - produced_, not_snappy);
    if ((*start & 3) == 0) {
      expect(element.size <= in.size() - consumed_, not_snappy);
      literal_left_ = element.size;
      return;
    }
    expect(element.offset != 0 && element.offset <= produced_, not_snappy);
    copy_back(out.data() + produced_, element.offset, element.size);
    produced_ += element.size;
  }

  /// Data that does not compress is one literal of up to the whole page.
  void continue_literal(StoredBytes& in, const Buffer& out, size_t wanted) {
    const size_t size = std::min(literal_left_, wanted - produced_);
    std::memcpy(out.data() + produced_, in.at_least(consumed_ + size).data() + consumed_, size);
    consumed_ += size;
    produced_ += size;
    literal_left_ -= size;
  }

  size_t consumed_ = 0;
  size_t produced_ = 0;
  size_t literal_left_ = 0;
};

}  // namespace

std::unique_ptr<Decompressor> make_snappy_decompressor() {
  return std::make_unique<SnappyDecompressor>();
}

}  // namespace riffle

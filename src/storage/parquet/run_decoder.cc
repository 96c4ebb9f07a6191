#include "storage/parquet/run_decoder.h"

#include <algorithm>

#include "storage/parquet/bit_unpack.h"
#include "storage/parquet/malformed.h"

namespace riffle {
namespace {

constexpr const char* bad_runs = "a page has too few levels or dictionary codes";
constexpr uint64_t landmark_spacing = 8192;

}  // namespace

RunDecoder::RunDecoder(Bytes bytes, unsigned width, Page* page)
    : bytes_(bytes), width_(width), page_(page), next_landmark_(landmark_spacing) {
  expect(width <= 32, "a page has a bit width above 32");
}

void RunDecoder::require(size_t bytes) {
  if (page_ == nullptr) return;
  page_->require(static_cast<size_t>(bytes_.data() - page_->body().data()) + bytes);
}

void RunDecoder::next_run() {
  // The longest header, and the longest repeated number.
  constexpr size_t longest_start = 10 + 4;
  size_t position = run_.next;
  require(std::min(position + longest_start, bytes_.size()));
  const uint64_t header = read_varint(bytes_, position).value_or(0);
  const uint64_t size = header >> 1;
  expect(position > run_.next && header <= UINT32_MAX, bad_runs);
  const bool is_packed = (header & 1) != 0;
  // Writers may cut the last packed run short, so its size is checked only as it is read.
  run_ = {.begin = run_.end,
          .end = run_.end + (is_packed ? size * 8 : size),
          .data = position,
          .next = position + (is_packed ? size * width_ : (width_ + 7) / 8),
          .is_packed = is_packed};
  expect(is_packed || run_.next <= bytes_.size(), bad_runs);
  if (run_.begin >= next_landmark_) {
    landmarks_.push_back(run_);
    next_landmark_ = run_.begin + landmark_spacing;
  }
}

void RunDecoder::seek(uint32_t position) {
  if (position < run_.begin || position - run_.begin > landmark_spacing) {
    const auto after = std::ranges::upper_bound(landmarks_, position, {}, &Run::begin);
    const Run landmark = after == landmarks_.begin() ? Run{} : *(after - 1);
    if (position < run_.begin || landmark.begin > run_.begin) run_ = landmark;
  }
  while (position >= run_.end) next_run();
}

const uint8_t* RunDecoder::packed_until(uint64_t end) {
  const size_t needed = run_.data + ((((end - run_.begin) * width_) + 7) / 8);
  expect(needed <= bytes_.size(), bad_runs);
  require(needed);
  return bytes_.data() + run_.data;
}

uint32_t RunDecoder::repeated_number() const {
  return unpack_one(bytes_.data() + run_.data, width_, 0);
}

void RunDecoder::read_range(uint32_t first, uint32_t count, uint32_t* out) {
  seek(first);
  const uint64_t end = uint64_t{first} + count;
  for (uint64_t position = first;; next_run()) {
    const uint64_t stop = std::min(end, run_.end);
    const size_t size = stop - position;
    if (run_.is_packed) {
      unpack_bits(packed_until(stop), width_, position - run_.begin, size, out);
    } else {
      std::fill_n(out, size, repeated_number());
    }
    if (stop == end) return;
    out += size;
    position = stop;
  }
}

void RunDecoder::read_list(Rows positions, uint32_t* out) {
  for (size_t index = 0; index < positions.size();) {
    seek(positions[index]);
    const Run run = run_;
    if (run.is_packed) {
      const uint8_t* packed = packed_until(std::min(run.end, uint64_t{positions.back()} + 1));
      const unsigned width = width_;
      for (; index < positions.size() && positions[index] < run.end; ++index) {
        out[index] = unpack_one(packed, width, positions[index] - run.begin);
      }
    } else {
      const uint32_t number = repeated_number();
      for (; index < positions.size() && positions[index] < run.end; ++index) out[index] = number;
    }
  }
}

void RunDecoder::read(const Positions& positions, uint32_t* out) {
  if (positions.is_dense()) {
    read_range(positions.first, positions.count, out);
  } else if (const uint32_t span = positions.end() - positions.first; span / 6 < positions.count) {
    // Unpacking everything with vectors beats picking out this many one by one.
    const RowList all(span);
    read_range(positions.first, span, all.data());
    const uint32_t* numbers = all.data();
    for (size_t i = 0; i < positions.count; ++i)
      out[i] = numbers[positions.list[i] - positions.first];
  } else {
    read_list({positions.list, positions.count}, out);
  }
}

bool RunDecoder::starts_with_run(uint32_t number, uint32_t count) {
  seek(0);
  return !run_.is_packed && run_.end >= count && repeated_number() == number;
}

}  // namespace riffle

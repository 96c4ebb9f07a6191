#include "storage/parquet/plain_decoder.h"

#include <algorithm>

namespace riffle {
namespace {

constexpr uint32_t landmark_spacing = 1024;

}  // namespace

template <class Visit>
void PlainDecoder::walk(uint32_t count, const Visit& visit) {
  const uint8_t* const body = page_.body().data();
  while (count > 0) {
    const uint32_t step = std::min(count, landmark_spacing - (position_ % landmark_spacing));
    size_t offset = offset_;
    size_t ready = page_.ready();
    for (uint32_t left = step; left > 0; --left) {
      // If the length is not ready it is garbage, but even a length of 0 then fails the test.
      uint32_t size = load<uint32_t>(body + offset);
      if (offset + sizeof size + size > ready) [[unlikely]] {
        page_.require(offset + sizeof size);
        size = load<uint32_t>(body + offset);
        page_.require(offset + sizeof size + size);
        ready = page_.ready();
      }
      visit(body + offset + sizeof size, size);
      offset += sizeof size + size;
    }
    offset_ = offset;
    position_ += step;
    count -= step;
    if (position_ == (landmarks_.size() + 1) * landmark_spacing) {
      landmarks_.push_back(static_cast<uint32_t>(offset));
    }
  }
}

void PlainDecoder::seek(uint32_t position) {
  const size_t landmark = std::min<size_t>(position / landmark_spacing, landmarks_.size());
  if (position < position_ || landmark * landmark_spacing > position_) {
    position_ = static_cast<uint32_t>(landmark * landmark_spacing);
    offset_ = landmark == 0 ? start_ : landmarks_[landmark - 1];
  }
  walk(position - position_, [](const uint8_t* /*data*/, uint32_t /*size*/) {});
}

template <class Visit>
void PlainDecoder::visit_values(const Positions& positions, const Visit& visit) {
  if (positions.is_dense()) {
    seek(positions.first);
    walk(positions.count, visit);
    return;
  }
  for (const uint32_t position : Rows(positions.list, positions.count)) {
    if (position != position_) seek(position);
    walk(1, visit);
  }
}

void PlainDecoder::read(const Positions& positions, uint8_t* cells) {
  if (!leaf_.has_lengths()) {
    const size_t end = positions.end();
    page_.require(start_ + (leaf_.stored_width == 0 ? (end + 7) / 8 : end * leaf_.stored_width));
    convert_values(leaf_, page_.body().data() + start_, positions, cells);
  } else if (leaf_.conversion == Conversion::String) {
    auto* out = reinterpret_cast<StringRef*>(cells);
    visit_values(positions, [&out](const uint8_t* data, uint32_t size) {
      *out++ = StringRef::from_padded(reinterpret_cast<const char*>(data), size);
    });
  } else {
    visit_values(positions, [&](const uint8_t* data, uint32_t size) {
      convert_decimal(leaf_, {data, size}, cells);
      cells += leaf_.type.width();
    });
  }
}

Buffer PlainDecoder::view(uint32_t first, uint32_t count) {
  const size_t width = leaf_.stored_width;
  if (leaf_.conversion != Conversion::None ||
      reinterpret_cast<uintptr_t>(page_.body().data() + start_) % width != 0) {
    return {};
  }
  const size_t begin = start_ + (first * width);
  page_.require(begin + (count * width));
  return page_.body().slice(begin, count * width);
}

}  // namespace riffle

#include "storage/parquet/stored_bytes.h"

#include <algorithm>

namespace riffle {

Buffer allocate_end_aligned(size_t bytes) {
  constexpr size_t alignment = 16;
  const size_t lead = (alignment - (bytes % alignment)) % alignment;
  return Buffer::allocate(lead + bytes).slice(lead, bytes);
}

Bytes StoredBytes::at_least(size_t count) {
  if (count > filled_ && !is_whole()) {
    // A system call costs about as much as copying this.
    constexpr size_t least_read = 4096;
    size_t target = std::max(count, filled_ + std::max(least_read, filled_ / 4));
    if (target + least_read > size()) target = size();
    file_->read(offset_ + filled_, {buffer_.data() + filled_, target - filled_});
    filled_ = target;
  }
  return {buffer_.data(), filled_};
}

void StoredBytes::narrow(size_t skipped, size_t count) {
  offset_ += skipped;
  buffer_ = buffer_.slice(skipped, count);
  filled_ = std::min(filled_ - skipped, count);
}

}  // namespace riffle

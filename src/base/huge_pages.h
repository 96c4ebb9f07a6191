#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace riffle {

/// Memory for much data that stays, such as sorted runs. The allocator would have to get it from
/// the kernel in any case, and one fault for a huge page takes a sixth of the time of the 512 for
/// small ones. Pieces are laid end to end, and a page goes back once no piece is on it, so they
/// should be freed at about the same time. For one thread at a time; pieces may outlive it.
class HugePages {
 public:
  static constexpr size_t page_bytes = size_t{2} << 20;
  /// This much is refused first, so that a page in part use is small beside the whole.
  static constexpr size_t least_total = 4 * page_bytes;

  /// Bytes that are aligned to 64, or null if the caller should ask the allocator.
  std::shared_ptr<uint8_t> cut(size_t bytes);

 private:
  /// Gives up `bytes` from where it points.
  struct Release {
    size_t bytes;
    void operator()(uint8_t* begin) const noexcept;
  };
  using Mapping = std::unique_ptr<uint8_t, Release>;

  void map(size_t bytes);
  std::shared_ptr<uint8_t> next_page();

  size_t asked_ = 0;
  /// The page that the last piece ends on, and how much of it is free.
  std::shared_ptr<uint8_t> page_;
  size_t free_ = 0;
  /// The unused pages that follow it.
  Mapping ahead_{nullptr, {0}};
};

}  // namespace riffle

#include "base/huge_pages.h"

#include <sys/mman.h>

#include <algorithm>
#include <new>
#include <utility>
#include <vector>

#include "base/idle_pages.h"

namespace riffle {
namespace {

size_t rounded_up(size_t size, size_t unit) { return (size + unit - 1) / unit * unit; }

std::span<uint8_t> fresh_pages(size_t size) {
  constexpr size_t page_bytes = HugePages::page_bytes;
  void* const mapped = ::mmap(nullptr, size + page_bytes, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) throw std::bad_alloc();
  // A huge page must be aligned to its size.
  const auto address = reinterpret_cast<uintptr_t>(mapped);
  const size_t lead = rounded_up(address, page_bytes) - address;
  uint8_t* const begin = static_cast<uint8_t*>(mapped) + lead;
  if (lead > 0) ::munmap(mapped, lead);
  ::munmap(begin + size, page_bytes - lead);
  // Where the system has none, small pages serve.
  ::madvise(begin, size, MADV_HUGEPAGE);
  return {begin, size};
}

}  // namespace

void HugePages::Release::operator()(uint8_t* begin) const noexcept {
  if (bytes > 0) keep_idle_pages({begin, bytes});
}

std::shared_ptr<uint8_t> HugePages::cut(size_t bytes) {
  asked_ += bytes;
  if (asked_ < least_total || bytes == 0) return nullptr;
  bytes = rounded_up(bytes, 64);
  if (bytes > free_ + ahead_.get_deleter().bytes) map(bytes);

  const auto pages = std::make_shared<std::vector<std::shared_ptr<uint8_t>>>();
  uint8_t* const begin = ahead_.get() - free_;
  if (free_ > 0) pages->push_back(page_);
  size_t room = std::exchange(free_, 0);
  for (; room < bytes; room += page_bytes) pages->push_back(next_page());
  page_ = pages->back();
  free_ = room - bytes;
  return {pages, begin};
}

/// Starts afresh, with room for `bytes` and more.
void HugePages::map(size_t bytes) {
  constexpr size_t spare_pages = 16;
  const size_t size = rounded_up(bytes, page_bytes) + (spare_pages * page_bytes);
  // The end of each stretch of pages is lost, so it should hold several such pieces.
  std::span<uint8_t> pages =
      take_idle_pages(std::min(rounded_up(4 * bytes, page_bytes), size), size);
  if (pages.empty()) pages = fresh_pages(size);
  ahead_ = Mapping(pages.data(), {pages.size()});
  free_ = 0;
}

std::shared_ptr<uint8_t> HugePages::next_page() {
  uint8_t* const page = ahead_.release();
  ahead_ = Mapping(page + page_bytes, {ahead_.get_deleter().bytes - page_bytes});
  return {page, Release{page_bytes}};
}

}  // namespace riffle

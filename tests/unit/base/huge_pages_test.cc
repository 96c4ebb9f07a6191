#include "base/huge_pages.h"

#include <gmock/gmock.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <span>
#include <thread>
#include <vector>

#include "base/idle_pages.h"

namespace riffle {
namespace {

bool is_mapped(uint8_t* byte) {
  return ::msync(byte - (reinterpret_cast<uintptr_t>(byte) % HugePages::page_bytes), 1, 0) == 0;
}

bool is_in_use(uint8_t* byte) {
  drop_idle_pages();
  return is_mapped(byte);
}

TEST(HugePages, LeavesALittleDataToTheAllocator) {
  HugePages pages;
  EXPECT_EQ(pages.cut(HugePages::least_total - 1), nullptr);
  EXPECT_NE(pages.cut(1), nullptr);
}

TEST(HugePages, PiecesOfAnySizeAreApartAndOutliveIt) {
  const std::vector<size_t> sizes = {
      HugePages::least_total, 1, 100, 3 << 20, 40 << 20, 65, 33 << 20};
  std::vector<std::shared_ptr<uint8_t>> pieces;
  for (HugePages pages; const size_t size : sizes) {
    pieces.push_back(pages.cut(size));
    std::memset(pieces.back().get(), static_cast<int>(pieces.size()), size);
  }
  for (size_t i = 0; i < sizes.size(); ++i) {
    const std::vector<uint8_t> expected(sizes[i], static_cast<uint8_t>(i + 1));
    EXPECT_EQ(reinterpret_cast<uintptr_t>(pieces[i].get()) % 64, 0U);
    EXPECT_EQ(std::memcmp(pieces[i].get(), expected.data(), sizes[i]), 0) << i;
  }
}

TEST(HugePages, APageGoesBackWithItsLastPiece) {
  HugePages pages;
  std::shared_ptr<uint8_t> large = pages.cut(HugePages::least_total + 1);
  std::shared_ptr<uint8_t> small = pages.cut(1);
  uint8_t* const first = large.get();
  uint8_t* const shared = small.get();
  pages = {};
  EXPECT_FALSE(is_in_use(shared + HugePages::page_bytes));
  large.reset();
  EXPECT_FALSE(is_in_use(first));
  EXPECT_TRUE(is_in_use(shared));
  small.reset();
  EXPECT_FALSE(is_in_use(shared));
}

TEST(HugePages, FreedPagesServeTheNextUser) {
  drop_idle_pages();
  uint8_t* const first = HugePages().cut(HugePages::least_total).get();
  EXPECT_TRUE(is_mapped(first));
  EXPECT_EQ(HugePages().cut(HugePages::least_total).get(), first);
}

TEST(HugePages, FreedPagesThatNobodyNeedsAreUnmapped) {
  uint8_t* const freed = HugePages().cut(HugePages::least_total).get();
  for (int tries = 0; tries < 600 && is_mapped(freed); ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
  EXPECT_FALSE(is_mapped(freed));
}

}  // namespace
}  // namespace riffle

#include "expr/substring_search.h"

#include "base/buffer.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "expr/substring_search.cc"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace riffle::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Bytes = hn::CappedTag<uint8_t, Buffer::padding>;

/// Tests a vector of positions at once for the needle's first and last bytes, which few pass.
HWY_INLINE size_t search(std::string_view haystack, std::string_view needle, hn::Vec<Bytes> first,
                         hn::Vec<Bytes> last) {
  const Bytes tag;
  const auto* bytes = reinterpret_cast<const uint8_t*>(haystack.data());
  for (size_t start = 0; start + needle.size() <= haystack.size(); start += hn::Lanes(tag)) {
    auto candidates = hn::And(hn::Eq(hn::LoadU(tag, bytes + start), first),
                              hn::Eq(hn::LoadU(tag, bytes + start + needle.size() - 1), last));
    while (!hn::AllFalse(tag, candidates)) {
      const size_t lane = hn::FindKnownFirstTrue(tag, candidates);
      if (start + lane + needle.size() > haystack.size()) return std::string_view::npos;
      if (std::memcmp(bytes + start + lane, needle.data(), needle.size()) == 0) return start + lane;
      candidates = hn::AndNot(hn::FirstN(tag, lane + 1), candidates);
    }
  }
  return std::string_view::npos;
}

HWY_INLINE hn::Vec<Bytes> broadcast(char byte) {
  return hn::Set(Bytes(), static_cast<uint8_t>(byte));
}

size_t search_one(std::string_view haystack, std::string_view needle) {
  return search(haystack, needle, broadcast(needle.front()), broadcast(needle.back()));
}

void search_each(const StringRef* haystacks, size_t count, std::string_view needle, uint8_t* out) {
  const auto first = broadcast(needle.front());
  const auto last = broadcast(needle.back());
  for (size_t i = 0; i < count; ++i) {
    out[i] = search(haystacks[i].view(), needle, first, last) == std::string_view::npos ? 0 : 1;
  }
}

}  // namespace
}  // namespace riffle::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace riffle {

HWY_EXPORT(search_one);
HWY_EXPORT(search_each);

size_t find_padded(std::string_view haystack, std::string_view needle) {
  return HWY_DYNAMIC_DISPATCH(search_one)(haystack, needle);
}

void find_in_each(const StringRef* haystacks, size_t count, std::string_view needle, uint8_t* out) {
  HWY_DYNAMIC_DISPATCH(search_each)(haystacks, count, needle, out);
}

}  // namespace riffle
#endif

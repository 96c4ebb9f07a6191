#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace riffle {

/// A compiled pattern of LIKE. Matching never backtracks over a `%`, so it takes at worst the
/// product of the two lengths.
class LikePattern {
 public:
  enum class Shape : uint8_t { Exact, Prefix, Suffix, Contains, Other };

  /// `escape` is one character, or empty.
  LikePattern(std::string_view pattern, std::string_view escape);

  Shape shape() const;
  /// The pattern's one piece of plain text, unless its shape is Other.
  std::string_view literal() const;
  /// What every match starts with.
  std::string_view prefix() const { return segments_.front().front(); }

  /// Buffer::padding bytes past the end of `bytes` must be readable.
  bool matches(std::string_view bytes) const;

 private:
  /// What lies between two `%`: pieces of plain text, with a `_` between each and the next.
  using Segment = std::vector<std::string>;

  std::vector<Segment> segments_;
};

}  // namespace riffle

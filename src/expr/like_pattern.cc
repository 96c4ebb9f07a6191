#include "expr/like_pattern.h"

#include <algorithm>
#include <span>

#include "base/error.h"
#include "expr/substring_search.h"
#include "expr/utf8.h"

namespace riffle {
namespace {

using Pieces = std::span<const std::string>;

// Each of these removes from `bytes` a match of one segment, and all before or after it.

bool remove_start(std::string_view& bytes, Pieces pieces) {
  for (size_t i = 0; i < pieces.size(); ++i) {
    if (i > 0 && bytes.empty()) return false;
    if (i > 0) bytes.remove_prefix(next_character(bytes, 0));
    if (!bytes.starts_with(pieces[i])) return false;
    bytes.remove_prefix(pieces[i].size());
  }
  return true;
}

bool remove_end(std::string_view& bytes, Pieces pieces) {
  for (size_t i = pieces.size(); i-- > 0;) {
    if (!bytes.ends_with(pieces[i])) return false;
    bytes.remove_suffix(pieces[i].size());
    if (i > 0 && bytes.empty()) return false;
    if (i > 0) bytes = bytes.substr(0, previous_character(bytes, bytes.size()));
  }
  return true;
}

bool remove_first_match(std::string_view& bytes, Pieces pieces) {
  // Where a segment starts with `_`, a later start could only end later.
  for (; pieces.front().empty() && pieces.size() > 1; pieces = pieces.subspan(1)) {
    if (bytes.empty()) return false;
    bytes.remove_prefix(next_character(bytes, 0));
  }
  if (pieces.front().empty()) return true;
  while (true) {
    const size_t found = find_padded(bytes, pieces.front());
    if (found == std::string_view::npos) return false;
    const std::string_view candidate = bytes = bytes.substr(found);
    if (remove_start(bytes, pieces)) return true;
    bytes = candidate.substr(1);
  }
}

bool is_empty(Pieces pieces) { return pieces.size() == 1 && pieces.front().empty(); }

}  // namespace

LikePattern::LikePattern(std::string_view pattern, std::string_view escape)
    : segments_(1, Segment(1)) {
  if (count_characters(escape) > 1) {
    throw user_error("the ESCAPE of LIKE must be one character, not '{}'", abbreviated(escape));
  }
  for (size_t i = 0; i < pattern.size(); ++i) {
    if (!escape.empty() && pattern.substr(i).starts_with(escape)) {
      i += escape.size();
      if (i == pattern.size()) {
        throw user_error("the pattern '{}' ends with its escape character; double that to match it",
                         abbreviated(pattern));
      }
      segments_.back().back() += pattern[i];
    } else if (pattern[i] == '_') {
      segments_.back().emplace_back();
    } else if (pattern[i] != '%') {
      segments_.back().back() += pattern[i];
    } else if (segments_.size() == 1 || !is_empty(segments_.back())) {
      segments_.emplace_back(1);
    }
  }
}

LikePattern::Shape LikePattern::shape() const {
  if (std::ranges::any_of(segments_, [](Pieces pieces) { return pieces.size() > 1; })) {
    return Shape::Other;
  }
  const bool open_start = is_empty(segments_.front());
  const bool open_end = is_empty(segments_.back());
  if (segments_.size() == 1) return Shape::Exact;
  if (segments_.size() == 2 && open_end) return Shape::Prefix;
  if (segments_.size() == 2 && open_start) return Shape::Suffix;
  return segments_.size() == 3 && open_start && open_end ? Shape::Contains : Shape::Other;
}

std::string_view LikePattern::literal() const {
  return segments_.size() > 1 && prefix().empty() ? segments_[1].front() : prefix();
}

bool LikePattern::matches(std::string_view bytes) const {
  if (!remove_start(bytes, segments_.front())) return false;
  if (segments_.size() == 1) return bytes.empty();
  if (!remove_end(bytes, segments_.back())) return false;
  return std::all_of(segments_.begin() + 1, segments_.end() - 1,
                     [&](Pieces pieces) { return remove_first_match(bytes, pieces); });
}

}  // namespace riffle

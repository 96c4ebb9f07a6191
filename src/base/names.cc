#include "base/names.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "base/error.h"

namespace riffle {
namespace {

char fold(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

/// Insertions, deletions, replacements and swaps of neighbours each count as one edit.
size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> before(b.size() + 1);
  std::vector<size_t> above(b.size() + 1);
  std::vector<size_t> row(b.size() + 1);
  std::iota(above.begin(), above.end(), size_t{0});
  for (size_t i = 1; i <= a.size(); ++i) {
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t replace = above[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1);
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, replace});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], before[j - 2] + 1);
      }
    }
    before.swap(above);
    above.swap(row);
  }
  return above.back();
}

}  // namespace

std::string fold_case(std::string_view name) {
  std::string folded(name);
  std::ranges::transform(folded, folded.begin(), fold);
  return folded;
}

bool same_name(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, fold, fold);
}

std::string did_you_mean(std::string_view unknown, std::span<const std::string> known) {
  constexpr size_t longest_compared = 256;
  const std::string wanted = fold_case(unknown.substr(0, longest_compared));
  const size_t most_edits = std::max<size_t>(1, (wanted.size() + 1) / 3);
  const std::string* best = nullptr;
  size_t best_edits = most_edits + 1;
  for (const std::string& name : known) {
    const std::string folded = fold_case(name.substr(0, longest_compared));
    size_t edits = edit_distance(wanted, folded);
    if (wanted.size() >= 3 && folded.starts_with(wanted)) edits = std::min(edits, most_edits);
    if (edits < best_edits) {
      best = &name;
      best_edits = edits;
    }
  }
  return best != nullptr ? text("; did you mean \"{}\"?", *best) : "";
}

std::string join(std::span<const std::string> parts, std::string_view separator) {
  std::string joined;
  for (const std::string& part : parts) {
    if (&part != parts.data()) joined += separator;
    joined += part;
  }
  return joined;
}

}  // namespace riffle

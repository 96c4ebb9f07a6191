#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/names.h"

namespace riffle {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
constexpr bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

constexpr std::string_view without_outer_spaces(std::string_view bytes) {
  while (!bytes.empty() && is_space(bytes.front())) bytes.remove_prefix(1);
  while (!bytes.empty() && is_space(bytes.back())) bytes.remove_suffix(1);
  return bytes;
}

/// Reads the text of a value from left to right. A method that fails consumes nothing.
class TextCursor {
 public:
  explicit TextCursor(std::string_view bytes) : rest_(bytes) {}

  bool at_end() const { return rest_.empty(); }
  std::string_view rest() const { return rest_; }
  /// 0 at the end.
  char peek() const { return at_end() ? '\0' : rest_.front(); }

  std::string_view take(size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  template <class Test>
  std::string_view take_while(Test test, size_t most = std::string_view::npos) {
    size_t count = 0;
    while (count < rest_.size() && count < most && test(rest_[count])) ++count;
    return take(count);
  }

  bool skip(char c) {
    if (at_end() || rest_.front() != c) return false;
    rest_.remove_prefix(1);
    return true;
  }

  /// In any case.
  bool skip(std::string_view word) {
    if (!same_name(rest_.substr(0, word.size()), word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  void skip_spaces() { take_while(is_space); }

  /// Skips a sign, if there is one, and returns 1 or -1.
  int sign() {
    if (skip('-')) return -1;
    skip('+');
    return 1;
  }

  /// From one to `most` digits, which must be at most 18.
  std::optional<int64_t> number(size_t most) {
    const std::string_view digits = take_while(is_digit, most);
    if (digits.empty()) return std::nullopt;
    int64_t number = 0;
    for (const char digit : digits) number = (number * 10) + (digit - '0');
    return number;
  }

  /// The digits after a decimal point, in billionths.
  int64_t billionths() {
    const std::string_view digits = take_while(is_digit);
    int64_t number = 0;
    for (size_t i = 0; i < 9; ++i)
      number = (number * 10) + (i < digits.size() ? digits[i] - '0' : 0);
    return number;
  }

 private:
  std::string_view rest_;
};

}  // namespace riffle

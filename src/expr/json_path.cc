#include "expr/json_path.h"

#include <algorithm>
#include <charconv>
#include <limits>

#include "base/error.h"
#include "expr/utf8.h"

namespace riffle {
namespace {

using Text = std::string_view;

std::optional<int64_t> whole_number(Text digits) {
  int64_t number = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
  if (error != std::errc() || end != digits.end()) return std::nullopt;
  return number;
}

JsonPath parse_pointer(Text rest) {
  JsonPath path;
  while (!rest.empty()) {
    const Text token = rest.substr(1, rest.find('/', 1) - 1);
    rest.remove_prefix(token.size() + 1);
    std::string key;
    for (size_t i = 0; i < token.size(); ++i) {
      const Text pair = token.substr(i, 2);
      key += pair == "~1" ? '/' : token[i];
      if (pair == "~0" || pair == "~1") ++i;
    }
    const bool is_plain = token.size() == 1 || !(token.starts_with('0') || token.starts_with('-'));
    path.push_back({.key = std::move(key), .index = is_plain ? whole_number(token) : std::nullopt});
  }
  return path;
}

// These two take their step off the front of `rest`, or return nothing if it is malformed.

std::optional<JsonStep> take_member(Text& rest) {
  if (!rest.starts_with('"')) {
    const Text key = rest.substr(0, rest.find_first_of(".["));
    if (key.empty()) return std::nullopt;
    rest.remove_prefix(key.size());
    return JsonStep{.key = std::string(key), .is_wildcard = key == "*"};
  }
  std::string key;
  for (size_t i = 1; i < rest.size(); ++i) {
    if (rest[i] == '"') {
      rest.remove_prefix(i + 1);
      return JsonStep{.key = std::move(key)};
    }
    if (rest.substr(i, 2) == "\\\"" || rest.substr(i, 2) == "\\\\") ++i;
    key += rest[i];
  }
  return std::nullopt;
}

std::optional<JsonStep> take_element(Text& rest) {
  const size_t end = rest.find(']');
  if (end == Text::npos) return std::nullopt;
  const Text inside = rest.substr(0, end);
  const std::optional<int64_t> index =
      whole_number(inside.substr(inside.starts_with("#-") ? 1 : 0));
  if (!index && inside != "*" && inside != "#") return std::nullopt;
  rest.remove_prefix(end + 1);
  // "#" alone is the place after the last element.
  return JsonStep{.index = index.value_or(std::numeric_limits<int64_t>::max()),
                  .is_wildcard = inside == "*"};
}

}  // namespace

JsonPath parse_json_path(Text text) {
  if (text.empty() || text.starts_with('/')) return parse_pointer(text);
  if (!text.starts_with('$')) return {{.key = std::string(text)}};
  JsonPath path;
  for (Text rest = text.substr(1); !rest.empty();) {
    const Text from = rest;
    rest.remove_prefix(1);
    std::optional<JsonStep> step;
    if (from[0] == '.') step = take_member(rest);
    if (from[0] == '[') step = take_element(rest);
    if (!step) {
      throw user_error(
          "bad JSON path '{}' at '{}'; after the $, write steps such as .key, .\"key\", [0], [-1], "
          ".* or [*]",
          abbreviated(text), abbreviated(from));
    }
    path.push_back(std::move(*step));
  }
  return path;
}

bool has_wildcard(const JsonPath& path) {
  return std::ranges::any_of(path, &JsonStep::is_wildcard);
}

}  // namespace riffle

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace riffle {

/// One step into a JSON value. That of a JSON pointer may suit both an object and an array.
struct JsonStep {
  std::optional<std::string> key;
  /// From 0, or back from -1.
  std::optional<int64_t> index;
  /// Takes every member if it has a key, and every element if it has an index.
  bool is_wildcard = false;
};

using JsonPath = std::vector<JsonStep>;

/// Reads a JSONPath if `text` starts with '$', a JSON pointer if it is empty or starts with '/',
/// and otherwise a key.
JsonPath parse_json_path(std::string_view text);

bool has_wildcard(const JsonPath& path);

}  // namespace riffle

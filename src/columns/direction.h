#pragma once

namespace riffle {

/// How one key of an ORDER BY orders its values.
struct Direction {
  bool descending = false;
  bool nulls_first = false;

  Direction reversed() const { return {.descending = !descending, .nulls_first = !nulls_first}; }
  bool operator==(const Direction& other) const = default;
};

}  // namespace riffle

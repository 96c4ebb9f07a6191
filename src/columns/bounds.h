#pragma once

#include <cstdint>
#include <optional>

#include "columns/value.h"

namespace riffle {

/// What is certain about the values of a column or expression over some rows. The default is
/// "anything".
struct Bounds {
  /// Every ordinary value, one that is neither NULL nor NaN, lies in [min, max]. A bound has the
  /// column's type, is itself ordinary, and need not occur.
  std::optional<Value> min;
  std::optional<Value> max;
  bool may_be_ordinary = true;
  bool may_be_null = true;
  /// Means nothing unless the type is floating.
  bool may_be_nan = true;

  /// Every row is `value`.
  static Bounds exactly(const Value& value);

  /// Widens these bounds to cover the rows of `other` too.
  void include(const Bounds& other);
};

}  // namespace riffle

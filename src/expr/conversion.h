#pragma once

#include <optional>

#include "expr/kernel.h"
#include "expr/time_zone.h"

namespace riffle {

/// How to cast between two types that are not nested, or from any type to text.
struct Conversion {
  /// Gives NULL for a value that it cannot convert.
  Kernel kernel;
  bool can_fail = false;
  /// Not strictly, and with a time zone, only away from the changes of its offset.
  bool keeps_order = false;
};

/// Nothing if there is no such cast. `zone` is that of TIMESTAMPTZ.
std::optional<Conversion> find_conversion(const Type& from, const Type& to, const TimeZone& zone);

/// Whether a cast depends on the time zone.
bool depends_on_zone(const Type& from, const Type& to);

}  // namespace riffle

#include "columns/bounds.h"

namespace riffle {

Bounds Bounds::exactly(const Value& value) {
  Bounds bounds{.may_be_ordinary = !value.is_null() && !value.is_nan(),
                .may_be_null = value.is_null(),
                .may_be_nan = value.is_nan()};
  if (bounds.may_be_ordinary) bounds.min = bounds.max = value;
  return bounds;
}

void Bounds::include(const Bounds& other) {
  may_be_null |= other.may_be_null;
  may_be_nan |= other.may_be_nan;
  if (!other.may_be_ordinary) return;
  if (!may_be_ordinary || !other.min || (min && compare(*other.min, *min) < 0)) min = other.min;
  if (!may_be_ordinary || !other.max || (max && compare(*other.max, *max) > 0)) max = other.max;
  may_be_ordinary = true;
}

}  // namespace riffle

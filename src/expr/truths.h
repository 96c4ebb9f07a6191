#pragma once

#include "columns/bounds.h"

namespace riffle {

/// The results that a predicate may have over some rows: its Bounds in a handier form.
struct Truths {
  bool may_be_true = false;
  bool may_be_false = false;
  bool may_be_null = false;

  static Truths of(const Bounds& bounds) {
    return {bounds.may_be_ordinary && (!bounds.max || bounds.max->as_integer() != 0),
            bounds.may_be_ordinary && (!bounds.min || bounds.min->as_integer() == 0),
            bounds.may_be_null};
  }

  Truths negated() const { return {may_be_false, may_be_true, may_be_null}; }

  void include(bool truth) { (truth ? may_be_true : may_be_false) = true; }

  Bounds bounds() const {
    if (!may_be_true && !may_be_false) return {{}, {}, false, may_be_null, false};
    return {Value::boolean(!may_be_false), Value::boolean(may_be_true), true, may_be_null, false};
  }
};

inline bool may_be_nan(const Bounds& bounds, const Type& type) {
  return bounds.may_be_nan && type.is_floating();
}

}  // namespace riffle

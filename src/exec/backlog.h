#pragma once

#include "base/waker.h"

namespace riffle {

/// A sink in which rows wait on their way to another pipeline.
class Backlog {
 public:
  virtual ~Backlog() = default;

  /// Whether every row that it accepted has gone on. If not, it wakes `waker` when that may be so.
  virtual bool is_drained(Waker& waker) = 0;
};

}  // namespace riffle

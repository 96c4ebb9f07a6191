#pragma once

#include <arrow/result.h>
#include <arrow/status.h>

#include <utility>

#include "base/error.h"

namespace riffle {

/// Throws a failed Arrow status as an Error.
inline void check(const arrow::Status& status) {
  if (status.ok()) return;
  const bool is_resource = status.IsOutOfMemory() || status.IsCapacityError();
  throw Error(is_resource ? ErrorKind::Resource : ErrorKind::User, status.message());
}

template <class T>
T check(arrow::Result<T> result) {
  check(result.status());
  return std::move(result).ValueUnsafe();
}

}  // namespace riffle

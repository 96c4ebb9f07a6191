#pragma once

#include "base/error.h"

namespace riffle::binding {

/// Runs `work`. A user error from it that has no place in the query gets `span`.
template <class Work>
auto placed_at(SourceSpan span, const Work& work) {
  try {
    return work();
  } catch (const PlacedError&) {
    throw;
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::User) throw;
    throw PlacedError(span, error.what());
  }
}

}  // namespace riffle::binding

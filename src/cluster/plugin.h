#pragma once

#include "net/transport.h"

namespace riffle {

/// Loads Flight, the first time. Throws if its library is missing or of another version.
const net::Transport& transport();

}  // namespace riffle

#pragma once

#include <cstddef>

namespace riffle {

/// The cores that this process may use, given its affinity and its cgroup's quota.
size_t usable_cores();

/// The bytes of RAM that this process may use, given its cgroup's limit.
size_t usable_memory();

}  // namespace riffle

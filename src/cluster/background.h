#pragma once

#include <functional>

namespace riffle {

/// Runs `job` at once, on a thread that may wait for the network. Nobody waits for it, since its
/// peer may be frozen, so it must own all that it uses. It must not throw.
void run_in_background(std::function<void()> job);

}  // namespace riffle

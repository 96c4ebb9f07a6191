#pragma once

#include <nanobind/nanobind.h>

#include "riffle/cluster.h"

namespace riffle {

/// `timeout_ms` may be None.
NetworkOptions to_network(nanobind::handle token, nanobind::handle tls_ca,
                          nanobind::handle timeout_ms);

void bind_worker(nanobind::module_& module);

}  // namespace riffle

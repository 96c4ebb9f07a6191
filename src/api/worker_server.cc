#include <unistd.h>

#include <array>
#include <climits>

#include "api/result_impl.h"
#include "cluster/options.h"
#include "cluster/worker_service.h"
#include "riffle/cluster.h"

namespace riffle {
namespace {

Settings resources_of(const WorkerOptions& options) {
  Settings settings;
  for (const auto& [name, value] : options.settings) {
    const std::string known = describe(settings, name).name;
    if (known != "threads" && known != "memory_limit" && known != "temp_directory") {
      throw user_error(
          "a worker takes only threads, memory_limit and temp_directory; set {} on "
          "the connection",
          known);
    }
    settings.set(name, value);
  }
  return settings;
}

/// What others can call a worker that listens on `host`.
std::string reachable(const std::string& host) {
  std::array<char, HOST_NAME_MAX + 1> name{};
  const bool is_wildcard = host == "0.0.0.0" || host == "::";
  return is_wildcard && gethostname(name.data(), HOST_NAME_MAX) == 0 ? name.data() : host;
}

}  // namespace

struct WorkerServer::Impl {
  Impl(const net::Address& address, const WorkerOptions& options)
      : service(address, server_options(options), resources_of(options)),
        url(url_of({.host = reachable(address.host),
                    .port = service.port(),
                    .uses_tls = address.uses_tls})) {}

  WorkerService service;
  std::string url;
};

WorkerServer::WorkerServer(const WorkerOptions& options) {
  const net::Address address{
      .host = options.host, .port = options.port, .uses_tls = !options.tls_certificate.empty()};
  impl_ = at_edge([&] { return std::make_unique<Impl>(address, options); });
}

WorkerServer::WorkerServer(WorkerServer&& other) noexcept = default;
WorkerServer& WorkerServer::operator=(WorkerServer&& other) noexcept = default;
WorkerServer::~WorkerServer() = default;

const std::string& WorkerServer::url() const { return impl_->url; }

}  // namespace riffle

#include "cluster.h"

#include <optional>
#include <utility>

#include "base/error.h"
#include "base/settings.h"
#include "interpreter.h"
#include "text.h"

namespace nb = nanobind;

namespace riffle {
namespace {

/// The GIL guards it.
class NativeWorker {
 public:
  explicit NativeWorker(const WorkerOptions& options) : server_(options), url_(server_->url()) {}

  nb::str url() const { return nb::str(url_.c_str()); }

  void close() {
    std::optional<WorkerServer> server = std::exchange(server_, std::nullopt);
    const WithoutGil unlocked;
    server.reset();
  }

 private:
  std::optional<WorkerServer> server_;
  std::string url_;
};

/// The threads, memory_limit and temp_directory among `texts`. One that is missing is 0 or empty.
nb::tuple resources(const nb::dict& texts) {
  Settings settings;
  settings.threads = settings.memory_limit = 0;
  settings.temp_directory.clear();
  for (const auto& [name, value] : to_settings(texts)) settings.set(name, value);
  const std::string& folder = settings.temp_directory;
  return nb::make_tuple(settings.threads, settings.memory_limit,
                        nb::bytes(folder.data(), folder.size()));
}

}  // namespace

NetworkOptions to_network(nb::handle token, nb::handle tls_ca, nb::handle timeout_ms) {
  NetworkOptions network{.token = to_string(token), .tls_ca = to_string(tls_ca)};
  if (!timeout_ms.is_none() && !nb::try_cast(timeout_ms, network.worker_timeout_ms)) {
    throw user_error("worker_timeout_ms must be a positive int");
  }
  return network;
}

void bind_worker(nb::module_& module) {
  module.def("resources", resources);
  nb::class_<NativeWorker>(module, "Worker")
      .def(
          "__init__",
          [](NativeWorker* self, nb::handle host, uint16_t port, nb::handle token,
             const nb::dict& settings, nb::handle tls_certificate, nb::handle tls_key,
             nb::handle tls_ca, nb::handle timeout_ms) {
            new (self) NativeWorker({.host = to_string(host),
                                     .port = port,
                                     .settings = to_settings(settings),
                                     .tls_certificate = to_string(tls_certificate),
                                     .tls_key = to_string(tls_key),
                                     .network = to_network(token, tls_ca, timeout_ms)});
          },
          nb::arg("host"), nb::arg("port"), nb::arg("token"), nb::arg("settings"),
          nb::arg("tls_certificate") = "", nb::arg("tls_key") = "", nb::arg("tls_ca") = "",
          nb::arg("worker_timeout_ms") = nb::none())
      .def_prop_ro("url", &NativeWorker::url)
      .def("close", &NativeWorker::close);
}

}  // namespace riffle

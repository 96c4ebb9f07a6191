#include <arrow/buffer.h>
#include <arrow/flight/client.h>

#include <tuple>

#include "net/flight.h"

namespace riffle::net {
namespace {

namespace flight = arrow::flight;

/// Sorts a failure as transport.h promises, and drops what gRPC adds for its own developers.
arrow::Status explained(const arrow::Status& status) {
  if (status.ok()) return status;
  const auto detail = flight::FlightStatusDetail::UnwrapStatus(status);
  if (detail && detail->code() == flight::FlightStatusCode::Unauthenticated) {
    return arrow::Status::Invalid("the token was refused");
  }
  std::string_view message = status.message();
  constexpr std::string_view lead = "with message: ";
  if (const size_t at = message.find(lead); at != std::string_view::npos) {
    message.remove_prefix(at + lead.size());
  }
  message = message.substr(0, message.find(". gRPC client debug context"));
  const bool is_lost = status.IsCancelled() || status.IsUnknownError();
  return {is_lost ? arrow::StatusCode::IOError : status.code(), std::string(message)};
}

template <class T>
arrow::Result<T> explained(arrow::Result<T> result) {
  if (result.ok()) return result;
  return explained(result.status());
}

class FlightExchange final : public ExchangeCall {
 public:
  explicit FlightExchange(flight::FlightClient::DoExchangeResult call) : call_(std::move(call)) {}

  ~FlightExchange() override {
    cancel();
    // Flight would otherwise log the cancellation as a warning.
    std::ignore = call_.writer->Close();
  }

  void send(std::string message) override {
    std::ignore = call_.writer->WriteMetadata(arrow::Buffer::FromString(std::move(message)));
  }
  arrow::Result<std::shared_ptr<arrow::Buffer>> receive() override {
    return explained(read_message(*call_.reader));
  }
  void cancel() override { call_.reader->Cancel(); }

 private:
  flight::FlightClient::DoExchangeResult call_;
};

class FlightGet final : public GetCall {
 public:
  explicit FlightGet(std::unique_ptr<flight::FlightStreamReader> reader)
      : reader_(std::move(reader)) {}
  ~FlightGet() override { cancel(); }

  arrow::Result<std::shared_ptr<arrow::RecordBatch>> next() override {
    ARROW_ASSIGN_OR_RAISE(const auto chunk, explained(reader_->Next()));
    return chunk.data;
  }
  void cancel() override { reader_->Cancel(); }

 private:
  std::unique_ptr<flight::FlightStreamReader> reader_;
};

class FlightClient final : public Client {
 public:
  FlightClient(std::unique_ptr<flight::FlightClient> client, const Options& options)
      : client_(std::move(client)), timeout_(options.timeout_ms) {
    call_.headers.emplace_back(token_header, token_header_value(options));
    call_.read_options.use_threads = false;
  }

  arrow::Status probe() override {
    flight::FlightCallOptions timed = call_;
    timed.timeout = timeout_;
    return explained(client_->ListActions(timed).status());
  }

  arrow::Result<std::unique_ptr<ExchangeCall>> exchange(std::vector<std::string> path) override {
    const auto descriptor = flight::FlightDescriptor::Path(std::move(path));
    ARROW_ASSIGN_OR_RAISE(auto call, explained(client_->DoExchange(call_, descriptor)));
    return std::make_unique<FlightExchange>(std::move(call));
  }

  arrow::Result<std::unique_ptr<GetCall>> get(std::string ticket) override {
    ARROW_ASSIGN_OR_RAISE(auto reader,
                          explained(client_->DoGet(call_, flight::Ticket(std::move(ticket)))));
    return std::make_unique<FlightGet>(std::move(reader));
  }

 private:
  const std::unique_ptr<flight::FlightClient> client_;
  const std::chrono::milliseconds timeout_;
  flight::FlightCallOptions call_;
};

}  // namespace

arrow::Result<std::unique_ptr<Client>> connect(const Address& address, const Options& options) {
  auto chosen = flight::FlightClientOptions::Defaults();
  chosen.tls_root_certs = options.tls_ca;
  if (resolvable_host(address) != address.host) chosen.override_hostname = address.host;
  chosen.generic_options = {
      {"grpc.enable_http_proxy", 0},
      {"grpc.service_config_disable_resolution", 1},
      // Only the coordinator knows what is safe to repeat.
      {"grpc.enable_retries", 0},
      // In spite of its name, this is how long connecting may take.
      {"grpc.min_reconnect_backoff_ms", options.timeout_ms},
  };
  for (const auto& [name, value] : connection_arguments(options)) {
    chosen.generic_options.emplace_back(name, value);
  }
  ARROW_ASSIGN_OR_RAISE(const auto location, location_of(address));
  ARROW_ASSIGN_OR_RAISE(auto client, flight::FlightClient::Connect(location, chosen));
  return std::make_unique<FlightClient>(std::move(client), options);
}

}  // namespace riffle::net

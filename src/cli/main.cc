#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <unistd.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "base/byte_size.h"
#include "base/error.h"
#include "cli/io.h"
#include "cli/options.h"
#include "cli/printer.h"
#include "cli/progress.h"
#include "riffle/connection.h"

namespace riffle {
namespace {

constexpr int exit_failed = 1;
constexpr int exit_usage = 2;

/// Returns how many rows it printed.
int64_t print_rows(Result& result, Format format, ProgressBar& progress) {
  // A query that fails at once should print no header.
  auto batch = result.next();
  progress.make_way();
  if (result.schema()->num_fields() == 0) return 0;
  const auto printer = make_printer(format, result.schema());
  int64_t rows = 0;
  while (batch != nullptr) {
    printer->write(*batch);
    rows += batch->num_rows();
    batch = result.next();
    progress.make_way();
  }
  printer->finish();
  return rows;
}

std::string summary(int64_t rows, const Result& result) {
  const auto profile = nlohmann::json::parse(result.profile());
  const double millis = profile.at("elapsed_ms");
  return text("{} {}, {} read, {}\n", rows, rows == 1 ? "row" : "rows",
              format_bytes(profile.at("bytes_read")),
              millis < 1000 ? text("{:.1f} ms", millis) : text("{:.2f} s", millis / 1000));
}

void run_query(Connection& connection, const Options& options) {
  for (const auto& [name, path] : options.tables) connection.register_table(name, path);
  ProgressBar progress;
  defer_interrupt();
  Result result = connection.sql(options.sql, {}, [&](double done) {
    progress.show(done);
    return !was_interrupted() && !reader_has_gone();
  });

  // The profile of a query that was cut short matters most of all.
  int64_t rows = 0;
  std::exception_ptr failure;
  try {
    rows = print_rows(result, options.format, progress);
  } catch (...) {
    failure = std::current_exception();
  }
  result.close();
  if (options.profile_path) write_file(*options.profile_path, result.profile() + "\n");
  if (failure) std::rethrow_exception(failure);
  if (isatty(STDOUT_FILENO) != 0 && result.schema()->num_fields() > 0) {
    report(summary(rows, result));
  }
}

void serve(const WorkerOptions& options) {
  // Before there are other threads, so that all of them leave these signals to this one.
  sigset_t endings;
  sigemptyset(&endings);
  sigaddset(&endings, SIGTERM);
  sigaddset(&endings, SIGINT);
  pthread_sigmask(SIG_BLOCK, &endings, nullptr);
  const WorkerServer server(options);
  print(server.url() + "\n");
  int received = 0;
  sigwait(&endings, &received);
}

int run(int argc, const char* const* argv) {
  int status_of_error = exit_usage;
  const bool is_worker = argc > 1 && argv[1] == std::string_view("worker");
  try {
    if (is_worker) {
      if (const auto options = parse_worker_options(argc - 1, argv + 1)) serve(*options);
      return 0;
    }
    const std::optional<Options> options = parse_options(argc, argv);
    if (!options) return 0;
    Connection connection = options->cluster ? Connection(options->settings, *options->cluster)
                                             : Connection(options->settings);
    status_of_error = exit_failed;
    run_query(connection, *options);
    return 0;
  } catch (...) {
    const Error error = to_error(std::current_exception());
    // Without Ctrl-C, it was the reader that had enough, as `head` does.
    if (error.kind() == ErrorKind::Interrupted) return 0;
    report(text("error: {}\n", error.what()));
    if (status_of_error == exit_usage)
      report(text("See riffle {}--help.\n", is_worker ? "worker " : ""));
    return status_of_error;
  }
}

}  // namespace
}  // namespace riffle

int main(int argc, char** argv) {
  riffle::handle_signals();
  const int status = riffle::run(argc, argv);
  return riffle::was_interrupted() ? riffle::exit_interrupted : status;
}

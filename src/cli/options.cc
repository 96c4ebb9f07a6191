#include "cli/options.h"

#include <unistd.h>

#include <CLI/CLI.hpp>
#include <span>

#include "base/error.h"
#include "cli/io.h"
#include "cluster/options.h"

namespace riffle {
namespace {

constexpr const char* examples = R"(Examples:
  riffle "FROM 'logs/*.parquet' ORDER BY ts DESC LIMIT 100"
  riffle -t logs=logs/ "SELECT ts, message FROM logs WHERE level = 'ERROR'" > errors.csv
  riffle -f slowest.sql --format jsonl --profile slowest.json
  riffle "DESCRIBE 'logs/'"
  riffle worker --help

Exit status: 0, 1 for a failed query, 2 for wrong usage, 130 when interrupted.
)";

constexpr const char* worker_examples = R"(Example:
  export RIFFLE_TOKEN=$(openssl rand -hex 32)
  riffle worker --listen 127.0.0.1:7433 &
  riffle --workers grpc://127.0.0.1:7433 "SELECT count(*) FROM 'logs/'"

It prints its URL once it listens, and runs until SIGTERM or Ctrl-C.
)";

constexpr const char* default_listen = "127.0.0.1:7433";

Format parse_format(const std::string& name) {
  if (name == "table") return Format::Table;
  if (name == "csv") return Format::Csv;
  if (name == "json") return Format::Json;
  if (name == "jsonl") return Format::JsonLines;
  if (name == "markdown") return Format::Markdown;
  if (name != "arrow") {
    throw user_error("no format \"{}\"; use table, csv, json, jsonl, markdown or arrow", name);
  }
  if (isatty(STDOUT_FILENO) != 0) throw user_error("--format arrow is binary; send it to a file");
  return Format::Arrow;
}

std::pair<std::string, std::string> parse_table(const std::string& argument) {
  const size_t equals = argument.find('=');
  if (equals == 0 || equals == std::string::npos || equals + 1 == argument.size()) {
    throw user_error("-t takes NAME=GLOB, as in -t 'logs=logs/*.parquet', not \"{}\"", argument);
  }
  return {argument.substr(0, equals), argument.substr(equals + 1)};
}

CLI::Option* add_setting(CLI::App& app, std::map<std::string, std::string>& settings,
                         const char* flag, const char* setting, const char* help) {
  const auto set = [&settings, setting](const std::string& value) { settings[setting] = value; };
  return app.add_option_function<std::string>(flag, set, help);
}

void add_resources(CLI::App& app, std::map<std::string, std::string>& settings) {
  add_setting(app, settings, "--threads", "threads", "Worker threads (default: one for each core)")
      ->option_text("N");
  add_setting(app, settings, "--memory-limit", "memory_limit",
              "Such as 2GB (default: 80% of memory)")
      ->option_text("SIZE");
}

std::vector<CLI::Option*> add_network(CLI::App& app, NetworkOptions& network) {
  const auto read_token = [&network](const std::string& path) {
    network.token = CLI::detail::trim_copy(read_file(path));
    if (network.token.empty()) throw user_error("the token file {} is empty", path);
  };
  return {
      app.add_option_function<std::string>("--token-file", read_token,
                                           "Holds the workers' secret (default: RIFFLE_TOKEN)")
          ->option_text("FILE"),
      app.add_option("--tls-ca", network.tls_ca,
                     "Who vouches for grpc+tls workers (default: the system's authorities)")
          ->option_text("FILE.pem"),
      app.add_option("--worker-timeout-ms", network.worker_timeout_ms,
                     text("How long a peer may be silent (default: {})", network.worker_timeout_ms))
          ->option_text("N")};
}

/// Returns false once it has answered --help or --version. `advice` is for stray arguments.
bool parse(CLI::App& app, int argc, const char* const* argv, const char* epilogue,
           const char* advice) {
  // The parser's own refusal would repeat the secret.
  for (const std::string_view argument : std::span(argv, argc)) {
    if (argument == "--token" || argument.starts_with("--token=")) {
      throw user_error("other users can see a command line; use RIFFLE_TOKEN or --token-file");
    }
  }
  try {
    app.parse(argc, argv);
    return true;
  } catch (const CLI::CallForHelp&) {
    print(app.help() + "\n" + epilogue);
  } catch (const CLI::CallForVersion&) {
    print(app.version() + "\n");
  } catch (const CLI::ExtrasError& error) {
    throw user_error("{}{}", error.what(), advice);
  } catch (const CLI::Error& error) {
    throw user_error("{}", error.what());
  }
  return false;
}

}  // namespace

std::optional<Options> parse_options(int argc, const char* const* argv) {
  Options options;
  std::string file;
  std::vector<std::string> tables;
  std::string format = isatty(STDOUT_FILENO) != 0 ? "table" : "csv";
  std::string profile_path;

  CLI::App app("Runs SQL on Parquet files, and reads only what the answer needs.", "riffle");
  app.set_version_flag("--version", "riffle " RIFFLE_VERSION);
  auto* sql = app.add_option("SQL", options.sql, "Statements to run (default: standard input)");
  sql->option_text(" ");
  auto* from_file = app.add_option("-f,--file", file, "Read the statements from a file");
  from_file->option_text("FILE")->excludes(sql);
  app.add_option("-t,--table", tables, "Name a file, folder or glob; may be repeated")
      ->option_text("NAME=GLOB")
      ->allow_extra_args(false);
  app.add_option("--format", format,
                 "table, csv, json, jsonl, markdown or arrow (default: table on a terminal, "
                 "otherwise csv)")
      ->option_text("FORMAT");
  auto* profile = app.add_option("--profile", profile_path, "Write what the query did, as JSON");
  profile->option_text("FILE.json");
  add_resources(app, options.settings);
  Cluster cluster;
  auto* workers = app.add_option("--workers", cluster.workers, "Run on these workers");
  workers->option_text("URL,...")->delimiter(',')->allow_extra_args(false);
  for (CLI::Option* option : add_network(app, cluster.network)) option->needs(workers);
  if (!parse(app, argc, argv, examples, "; put the SQL and each glob in quotes"))
    return std::nullopt;

  if (*workers) options.cluster = std::move(cluster);
  options.format = parse_format(format);
  for (const std::string& table : tables) options.tables.push_back(parse_table(table));
  if (profile_path.ends_with(".html")) throw user_error("--profile writes JSON; name a .json file");
  if (*profile) options.profile_path = profile_path;
  if (*from_file) {
    options.sql = read_file(file);
  } else if (!*sql && isatty(STDIN_FILENO) == 0) {
    options.sql = read_standard_input();
  }
  if (options.sql.empty()) throw user_error("no SQL; give it as an argument, or with -f FILE");
  return options;
}

std::optional<WorkerOptions> parse_worker_options(int argc, const char* const* argv) {
  WorkerOptions options;
  std::string listen = default_listen;
  CLI::App app("Runs tasks for the queries of riffle --workers.", "riffle worker");
  app.add_option("--listen", listen, text("Port 0 is any that is free (default: {})", listen))
      ->option_text("HOST:PORT");
  add_resources(app, options.settings);
  add_setting(app, options.settings, "--temp-directory", "temp_directory",
              "Where it spills (default: the system's)")
      ->option_text("FOLDER");
  app.add_option("--tls-certificate", options.tls_certificate, "Speak only TLS, as this host")
      ->option_text("FILE.pem");
  app.add_option("--tls-key", options.tls_key, "The certificate's private key")
      ->option_text("FILE.pem");
  add_network(app, options.network);
  if (!parse(app, argc, argv, worker_examples, "")) return std::nullopt;

  const net::Address address = parse_url(listen);
  if (address.uses_tls && options.tls_certificate.empty()) {
    throw user_error("grpc+tls needs --tls-certificate and --tls-key");
  }
  options.host = address.host;
  options.port = address.port;
  return options;
}

}  // namespace riffle

#include "cli/options.h"

#include <unistd.h>

#include <CLI/CLI.hpp>

#include "base/error.h"
#include "cli/io.h"

namespace riffle {
namespace {

constexpr const char* examples = R"(Examples:
  riffle "FROM 'logs/*.parquet' ORDER BY ts DESC LIMIT 100"
  riffle -t logs=logs/ "SELECT ts, message FROM logs WHERE level = 'ERROR'" > errors.csv
  riffle -f slowest.sql --format jsonl --profile slowest.json
  riffle "DESCRIBE 'logs/'"

Exit status: 0, 1 for a failed query, 2 for wrong usage, 130 when interrupted.
)";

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

}  // namespace

std::optional<Options> parse_options(int argc, const char* const* argv) {
  Options options;
  std::string file;
  std::vector<std::string> tables;
  std::string format = isatty(STDOUT_FILENO) != 0 ? "table" : "csv";
  std::string profile_path;

  CLI::App app("Runs SQL on Parquet files, and reads only what the answer needs.", "riffle");
  const auto add_setting = [&](const char* flag, const char* setting, const char* help) {
    const auto set = [&, setting](const std::string& value) { options.settings[setting] = value; };
    return app.add_option_function<std::string>(flag, set, help);
  };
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
  add_setting("--threads", "threads", "Worker threads (default: one for each core)")
      ->option_text("N");
  add_setting("--memory-limit", "memory_limit", "Such as 2GB (default: 80% of memory)")
      ->option_text("SIZE");

  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    print(app.help() + "\n" + examples);
    return std::nullopt;
  } catch (const CLI::CallForVersion&) {
    print(app.version() + "\n");
    return std::nullopt;
  } catch (const CLI::ExtrasError& error) {
    throw user_error("{}; put the SQL and each glob in quotes", error.what());
  } catch (const CLI::Error& error) {
    throw user_error("{}", error.what());
  }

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

}  // namespace riffle

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "riffle/cluster.h"

namespace riffle {

enum class Format : uint8_t { Table, Csv, Json, JsonLines, Markdown, Arrow };

struct Options {
  std::string sql;
  /// Each table's name and path.
  std::vector<std::pair<std::string, std::string>> tables;
  Format format = Format::Csv;
  std::optional<std::string> profile_path;
  std::map<std::string, std::string> settings;
  std::optional<Cluster> cluster;
};

/// Reads the arguments, and the SQL that they point to. Returns nothing once it has answered
/// --help or --version. Throws Error for wrong usage.
std::optional<Options> parse_options(int argc, const char* const* argv);
/// The same for the arguments of `riffle worker`, of which "worker" is the first.
std::optional<WorkerOptions> parse_worker_options(int argc, const char* const* argv);

}  // namespace riffle

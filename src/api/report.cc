#include "api/report.h"

#include <nlohmann/json.hpp>

#include "base/byte_size.h"
#include "plan/explain.h"

namespace riffle {
namespace {

using Json = nlohmann::ordered_json;

double millis(uint64_t micros) { return static_cast<double>(micros) / 1000; }

Json operator_json(const OperatorProfile& op) {
  Json json = {{"type", op.type},
               {"stage", 0},
               {"rows_in", op.rows_in.load()},
               {"rows_out", op.rows_out.load()},
               {"time_ms", millis(op.micros)}};
  if (!op.table.empty()) {
    json["table"] = op.table;
    json["columns"] = op.columns;
  }
  if (op.type == "hash_join") json["probe_rows"] = op.probe_rows.load();
  for (const auto& [name, value] : op.details.entries()) {
    std::visit([&](const auto& plain) { json[name] = plain; }, value);
  }
  return json;
}

}  // namespace

std::string profile_json(const Query& query) {
  const Counters& counters = query.context().counters;
  const Profile& profile = query.profile();
  Json operators = Json::array();
  Json adaptations = Json::array();
  for (const OperatorProfile& op : profile.operators) {
    operators.push_back(operator_json(op));
    if (op.skipped_probe) adaptations.push_back({{"rule", "skip_empty_build"}, {"stage", 0}});
  }
  const auto waits = [&](Wait reason) { return profile.waits[static_cast<size_t>(reason)].load(); };
  const Json stage = {{"id", 0}, {"planned_tasks", 1}, {"tasks", 1}, {"retries", 0}};
  const Json json = {{"elapsed_ms", millis(static_cast<uint64_t>(query.elapsed_micros()))},
                     {"bytes_read", counters.bytes_read.load()},
                     {"bytes_decompressed", counters.bytes_decompressed.load()},
                     {"pages_read", counters.pages_read.load()},
                     {"peak_memory_bytes", query.context().memory->peak()},
                     {"spilled_bytes", counters.spilled_bytes.load()},
                     {"exchanged_rows", 0},
                     {"waits",
                      {{"input", waits(Wait::Input)},
                       {"sibling", waits(Wait::Sibling)},
                       {"consumer", waits(Wait::Consumer)}}},
                     {"operators", operators},
                     {"stages", Json::array({stage})},
                     {"adaptations", adaptations}};
  // Names come from files, which need not hold valid UTF-8.
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::vector<std::string> explain_run(const Plan& plan, const Query& query) {
  std::vector<std::string> lines = explain(plan, [&](const PlanNode& node) {
    std::vector<std::string> remarks;
    for (const OperatorProfile& op : query.profile().operators) {
      if (op.node != &node || op.type == "result" || op.type == "split") continue;
      remarks.push_back(text("{}: {} rows in, {} out, {:.1f} ms", op.type, op.rows_in.load(),
                             op.rows_out.load(), millis(op.micros)));
      for (const auto& [name, value] : op.details.entries()) {
        const auto show = [&](const auto& plain) { return text("{}: {}", name, plain); };
        remarks.push_back(std::visit(show, value));
      }
      if (op.skipped_probe) remarks.emplace_back("skip_empty_build: the left input was not run");
    }
    return remarks;
  });
  const Counters& counters = query.context().counters;
  lines.push_back(
      text("{:.1f} ms; read {}; decompressed {} in {} pages; spilled {}; peak memory {}",
           millis(static_cast<uint64_t>(query.elapsed_micros())), format_bytes(counters.bytes_read),
           format_bytes(counters.bytes_decompressed), counters.pages_read.load(),
           format_bytes(counters.spilled_bytes), format_bytes(query.context().memory->peak())));
  return lines;
}

}  // namespace riffle

#include "stages/wire/copy.h"

#include <filesystem>

#include "storage/listing.h"

namespace riffle::wire {

bool stays_within(const std::string& path) {
  return !path.starts_with('/') &&
         std::ranges::none_of(std::filesystem::path(path), [](const std::filesystem::path& name) {
           return is_hidden(name.native());
         });
}

void check_columns(const CopySpec& spec, std::span<const PlanColumn> columns) {
  const auto exists = [&](size_t column) { return column < columns.size(); };
  const auto is_stored_as = [&](size_t column, const Field& field) {
    return exists(column) && columns[column].type == field.type;
  };
  const auto is_written = [&](const SortKey& key) { return key.column < spec.schema.size(); };
  expect(!spec.schema.empty() &&
             std::ranges::equal(spec.written_columns, spec.schema, is_stored_as) &&
             std::ranges::all_of(spec.ordering, is_written) &&
             std::ranges::all_of(spec.partition_columns, exists) &&
             spec.partition_names.size() == spec.partition_columns.size(),
         "it writes other columns than its plan has");
}

}  // namespace riffle::wire

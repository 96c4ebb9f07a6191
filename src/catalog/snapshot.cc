#include "catalog/snapshot.h"

#include "base/error.h"
#include "base/names.h"
#include "catalog/cast_column.h"
#include "catalog/schema_union.h"
#include "storage/unpaged_column.h"

namespace riffle {

Snapshot::Snapshot(std::string name, std::vector<std::shared_ptr<const DataFile>> files,
                   const Schema& overrides)
    : name_(std::move(name)), files_(std::move(files)) {
  if (files_.empty()) throw user_error("a table needs at least one file");
  schema_ = unite_schemas(files_, overrides);
  for (const Field& field : schema_) names_.add(field.name);
  uint64_t address = 0;
  for (uint32_t file = 0; file < files_.size(); ++file) {
    const std::vector<uint64_t>& rows = files_[file]->group_rows();
    for (uint32_t index = 0; index < rows.size(); ++index) {
      if (rows[index] == 0) continue;
      groups_.push_back(
          {.file = file, .index = index, .first_address = address, .rows = rows[index]});
      address += rows[index];
    }
  }
}

const Type& Snapshot::type_of(const ColumnPath& path) const {
  std::span<const Field> fields = schema_;
  std::optional<size_t> position = names_.find(path.front());
  for (size_t depth = 1; position && depth < path.size(); ++depth) {
    fields = fields[*position].type.fields();
    position = find_field(fields, path[depth]);
  }
  if (!position) throw internal_error("{} has no column {}", name_, join(path, "."));
  return fields[*position].type;
}

TableColumn Snapshot::column(const ColumnPath& path) const {
  const Type& type = type_of(path);
  TableColumn columns;
  columns.reserve(files_.size());
  for (const auto& file : files_) {
    std::shared_ptr<const FileColumn> column = file->column(path);
    if (!column || column->type().id() == TypeId::Null) {
      column = null_column(type, *file);
    } else if (column->type() != type) {
      column = cast_column(std::move(column), type, join(path, "."), *file);
    }
    columns.push_back(std::move(column));
  }
  return columns;
}

}  // namespace riffle

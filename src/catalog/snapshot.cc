#include "catalog/snapshot.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/names.h"
#include "catalog/cast_column.h"
#include "catalog/schema_union.h"
#include "storage/unpaged_column.h"

namespace riffle {

Snapshot::Columns::Columns(Schema fields) : schema(std::move(fields)) {
  for (const Field& field : schema) names.add(field.name);
}

Snapshot::Snapshot(std::string name, std::vector<std::shared_ptr<const DataFile>> files,
                   const Schema& overrides)
    : name_(std::move(name)), files_(std::move(files)) {
  if (files_.empty()) throw user_error("a table needs at least one file");
  columns_ = std::make_shared<const Columns>(unite_schemas(files_, overrides));
  for (uint32_t file = 0; file < files_.size(); ++file) {
    const std::vector<uint64_t>& rows = files_[file]->group_rows();
    for (uint32_t index = 0; index < rows.size(); ++index) {
      if (rows[index] == 0) continue;
      groups_.push_back(
          {.file = file, .index = index, .first_address = rows_, .rows = rows[index]});
      rows_ += rows[index];
    }
  }
}

Snapshot::Snapshot(std::string name, Schema schema,
                   std::vector<std::shared_ptr<const DataFile>> files, std::vector<RowGroup> groups)
    : name_(std::move(name)),
      files_(std::move(files)),
      columns_(std::make_shared<const Columns>(std::move(schema))),
      groups_(std::move(groups)) {
  for (const RowGroup& group : groups_) rows_ += group.rows;
}

std::shared_ptr<const Snapshot> Snapshot::part(std::span<const RowGroup> groups) const {
  Snapshot part;
  part.name_ = name_;
  part.columns_ = columns_;
  part.groups_.assign(groups.begin(), groups.end());
  std::ranges::sort(part.groups_, {}, &RowGroup::first_address);
  std::optional<uint32_t> latest_file;
  for (RowGroup& group : part.groups_) {
    if (std::exchange(latest_file, group.file) != group.file) {
      part.files_.push_back(files_[group.file]);
    }
    group.file = static_cast<uint32_t>(part.files_.size() - 1);
    part.rows_ += group.rows;
  }
  return std::make_shared<const Snapshot>(std::move(part));
}

const Type& Snapshot::type_of(const ColumnPath& path) const {
  std::span<const Field> fields = schema();
  std::optional<size_t> position = columns_->names.find(path.front());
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

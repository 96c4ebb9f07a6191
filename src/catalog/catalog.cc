#include "catalog/catalog.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <mutex>

#include "base/error.h"
#include "base/names.h"
#include "catalog/footer_cache.h"
#include "storage/listing.h"
#include "storage/memory_file.h"
#include "storage/shared_file.h"

namespace riffle {
namespace {

constexpr size_t footer_cache_bytes = size_t{256} << 20;

using Files = std::vector<std::shared_ptr<const DataFile>>;

struct Table {
  std::string name;
  std::string path;
  /// Set instead of the path, for rows in memory.
  std::shared_ptr<const Snapshot> rows;
  /// Set instead of either.
  std::optional<View> view;
  /// Nothing for what was registered.
  std::optional<ObjectKind> created_as;
};

void check_kind(const Table& table, ObjectKind kind) {
  if (table.created_as.value_or(kind) == kind) return;
  throw user_error("\"{}\" is a {}; remove it with DROP {}", table.name,
                   table.view ? "view" : "table", table.view ? "VIEW" : "TABLE");
}

/// Adds to `files` those of `versions` for which it has null.
Files open_missing(Files files, std::vector<FileVersion> versions, FooterCache& footers,
                   const ListingContext& context) {
  std::vector<size_t> missing;
  for (size_t index = 0; index < versions.size(); ++index) {
    if (!files[index]) files[index] = footers.find(versions[index]);
    if (!files[index]) missing.push_back(index);
  }
  context.pool.for_each(missing.size(), [&](size_t task) {
    context.check_stop();
    const size_t index = missing[task];
    auto file = ParquetFile::open(std::move(versions[index]), context.counters);
    files[index] = file;
    footers.insert(std::move(file));
  });
  return files;
}

Files open_files(const std::vector<std::string>& paths, FooterCache& footers,
                 const ListingContext& context) {
  std::vector<FileVersion> versions;
  for (const std::string& path : paths) {
    context.check_stop();
    std::ranges::move(list_files(path), std::back_inserter(versions));
  }
  Files files(versions.size());
  return open_missing(std::move(files), std::move(versions), footers, context);
}

}  // namespace

struct Catalog::State {
  void put(Table table) {
    const std::scoped_lock lock(mutex);
    std::swap(tables[fold_case(table.name)], table);
  }

  /// The caller holds the mutex.
  bool admits(const std::string& name, ObjectKind kind, IfExists if_exists) const {
    const auto found = tables.find(fold_case(name));
    if (found == tables.end()) return true;
    if (if_exists == IfExists::Keep) return false;
    if (if_exists == IfExists::Fail) {
      throw user_error("\"{}\" already exists; write CREATE OR REPLACE, or choose another name",
                       name);
    }
    check_kind(found->second, kind);
    return true;
  }

  void create(Table table, IfExists if_exists) {
    const std::scoped_lock lock(mutex);
    if (admits(table.name, *table.created_as, if_exists))
      std::swap(tables[fold_case(table.name)], table);
  }

  std::mutex mutex;
  /// By their names in lower case.
  std::map<std::string, Table> tables;
  FooterCache footers{footer_cache_bytes};
};

Catalog::Catalog() : state_(std::make_unique<State>()) {}

Catalog::~Catalog() = default;

void Catalog::fit_in(std::shared_ptr<MemoryBudget> budget) {
  state_->footers.fit_in(std::move(budget));
}

void Catalog::register_path(const std::string& name, std::string path) {
  state_->put({.name = name, .path = std::move(path)});
}

void Catalog::register_rows(const std::string& name, Schema schema, std::vector<Batch> rows) {
  state_->put({.name = name, .rows = snapshot_of_rows(name, std::move(schema), std::move(rows))});
}

bool Catalog::would_create(const std::string& name, ObjectKind kind, IfExists if_exists) const {
  const std::scoped_lock lock(state_->mutex);
  return state_->admits(name, kind, if_exists);
}

void Catalog::create_table(const std::string& name, Schema schema, std::vector<Batch> rows,
                           IfExists if_exists) {
  state_->create({.name = name,
                  .rows = snapshot_of_rows(name, std::move(schema), std::move(rows)),
                  .created_as = ObjectKind::Table},
                 if_exists);
}

void Catalog::create_view(const std::string& name, View view, IfExists if_exists) {
  state_->create({.name = name, .view = std::move(view), .created_as = ObjectKind::View},
                 if_exists);
}

bool Catalog::drop(const std::string& name, ObjectKind kind) {
  const std::scoped_lock lock(state_->mutex);
  const auto found = state_->tables.find(fold_case(name));
  if (found == state_->tables.end()) return false;
  check_kind(found->second, kind);
  state_->tables.erase(found);
  return true;
}

std::optional<View> Catalog::find_view(const std::string& name) const {
  const std::scoped_lock lock(state_->mutex);
  const auto found = state_->tables.find(fold_case(name));
  return found == state_->tables.end() ? std::nullopt : found->second.view;
}

std::vector<std::string> Catalog::table_names() const {
  const std::scoped_lock lock(state_->mutex);
  std::vector<std::string> names;
  names.reserve(state_->tables.size());
  for (const auto& [key, table] : state_->tables) names.push_back(table.name);
  return names;
}

std::shared_ptr<const Snapshot> Catalog::open_table(const std::string& name,
                                                    const ListingContext& context) {
  Table table;
  {
    const std::scoped_lock lock(state_->mutex);
    const auto found = state_->tables.find(fold_case(name));
    if (found == state_->tables.end() || found->second.view) return nullptr;
    table = found->second;
  }
  if (table.rows) return table.rows;
  return std::make_shared<const Snapshot>(table.name,
                                          open_files({table.path}, state_->footers, context));
}

std::shared_ptr<const Snapshot> Catalog::open_paths(const std::vector<std::string>& paths,
                                                    const Schema& overrides,
                                                    const ListingContext& context) {
  return std::make_shared<const Snapshot>(join(paths, ", "),
                                          open_files(paths, state_->footers, context), overrides);
}

Files Catalog::open_listed(std::span<const FileVersion> listed, const ListingContext& context) {
  Files files;
  std::vector<FileVersion> seen;
  for (const FileVersion& version : listed) {
    context.check_stop();
    seen.push_back(version_here(version));
    // The very version that was listed also notices a replacement of the same size and time.
    files.push_back(state_->footers.find(version));
  }
  return open_missing(std::move(files), std::move(seen), state_->footers, context);
}

std::shared_ptr<const Snapshot> snapshot_of_rows(std::string name, Schema schema,
                                                 std::vector<Batch> rows) {
  Files files = {memory_file(name, std::move(schema), std::move(rows))};
  return std::make_shared<const Snapshot>(std::move(name), std::move(files));
}

}  // namespace riffle

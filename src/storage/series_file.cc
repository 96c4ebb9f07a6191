#include "storage/series_file.h"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <utility>

namespace riffle {
namespace {

constexpr uint64_t page_rows = 1 << 16;

Series part_of(const Series& series, RowRange rows) {
  return {.first = static_cast<int64_t>(series.first + (series.step * rows.begin)),
          .step = series.step,
          .count = rows.size()};
}

class SeriesReader final : public ColumnReader {
 public:
  SeriesReader(Type type, const Series& group) : type_(std::move(type)), group_(group) {}

  Column read(const RowSelection& rows) override {
    const size_t size = rows.size();
    const Buffer cells = Buffer::of<uint64_t>(size);
    auto* out = cells.data<uint64_t>();
    // Unsigned, since a product may overflow although the sum does not.
    const auto first = static_cast<uint64_t>(part_of(group_, rows.range).first);
    const auto step = static_cast<uint64_t>(group_.step);
    if (rows.offsets) {
      std::ranges::transform(*rows.offsets, out, [=](uint32_t at) { return first + (step * at); });
    } else {
      for (size_t at = 0; at < size; ++at) out[at] = first + (step * at);
    }
    return Column::flat(type_, size, cells);
  }

 private:
  Type type_;
  Series group_;
};

class SeriesColumn final : public FileColumn {
 public:
  SeriesColumn(Type type, const Series& series, uint64_t group_rows)
      : type_(std::move(type)), series_(series), group_rows_(group_rows) {}

  const Type& type() const override { return type_; }
  Bounds bounds(size_t group) const override { return bounds_of(values(group)); }
  std::optional<uint64_t> null_count(size_t /*group*/) const override { return 0; }
  uint64_t page_bytes(size_t group) const override { return values(group).count * type_.width(); }

  std::shared_ptr<const std::vector<PageBounds>> page_bounds(
      size_t group, Counters& /*counters*/) const override {
    const std::scoped_lock lock(mutex_);
    if (latest_pages_ && latest_group_ == group) return latest_pages_;
    const Series whole = values(group);
    std::vector<PageBounds> pages;
    for (uint64_t begin = 0; begin < whole.count; begin += page_rows) {
      const RowRange rows{.begin = begin, .end = std::min(begin + page_rows, whole.count)};
      pages.push_back({.rows = rows, .bounds = bounds_of(part_of(whole, rows))});
    }
    latest_group_ = group;
    latest_pages_ = std::make_shared<const std::vector<PageBounds>>(std::move(pages));
    return latest_pages_;
  }

  std::unique_ptr<ColumnReader> open(size_t group, Counters& /*counters*/) const override {
    return std::make_unique<SeriesReader>(type_, values(group));
  }

 private:
  Series values(size_t group) const {
    const uint64_t begin = group * group_rows_;
    return part_of(series_, {.begin = begin, .end = std::min(begin + group_rows_, series_.count)});
  }

  Bounds bounds_of(const Series& part) const {
    const Int128 first = part.first;
    const Int128 last = first + (part.step * (part.count - 1));
    return {.min = Value::integer(type_, std::min(first, last)),
            .max = Value::integer(type_, std::max(first, last)),
            .may_be_null = false,
            .may_be_nan = false};
  }

  Type type_;
  Series series_;
  uint64_t group_rows_;

  /// A scan asks for a group's pages again for each share of it.
  mutable std::mutex mutex_;
  mutable size_t latest_group_ = 0;
  mutable std::shared_ptr<const std::vector<PageBounds>> latest_pages_;
};

class ComputedFile final : public SeriesFile {
 public:
  ComputedFile(Field column, const Series& series) : schema_{std::move(column)}, series_(series) {
    // As many groups as a group has pages, which keeps both lists short.
    const auto pages = static_cast<uint64_t>(std::sqrt(series.count / page_rows));
    const uint64_t rows = std::max<uint64_t>(pages, 16) * page_rows;
    for (uint64_t begin = 0; begin < series.count; begin += rows) {
      group_rows_.push_back(std::min(rows, series.count - begin));
    }
    column_ = std::make_shared<const SeriesColumn>(schema_[0].type, series, rows);
  }

  const std::string& name() const override { return schema_[0].name; }
  const Schema& schema() const override { return schema_; }
  const std::vector<uint64_t>& group_rows() const override { return group_rows_; }
  const Series& series() const override { return series_; }

  std::shared_ptr<const FileColumn> column(const ColumnPath& path) const override {
    return path == ColumnPath{name()} ? column_ : nullptr;
  }

 private:
  Schema schema_;
  Series series_;
  std::vector<uint64_t> group_rows_;
  std::shared_ptr<const FileColumn> column_;
};

}  // namespace

std::shared_ptr<const DataFile> series_file(Field column, Series series) {
  return std::make_shared<const ComputedFile>(std::move(column), series);
}

}  // namespace riffle

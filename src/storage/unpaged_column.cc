#include "storage/unpaged_column.h"

namespace riffle {
namespace {

class NullReader final : public ColumnReader {
 public:
  explicit NullReader(Type type) : null_(std::move(type)) {}

  Column read(const RowSelection& rows) override { return Column::constant(null_, rows.size()); }

 private:
  Value null_;
};

class NullColumn final : public UnpagedColumn {
 public:
  using UnpagedColumn::UnpagedColumn;

  Bounds bounds(size_t /*group*/) const override { return Bounds::exactly(Value(type())); }
  std::optional<uint64_t> null_count(size_t group) const override { return rows(group); }
  uint64_t page_bytes(size_t /*group*/) const override { return 0; }
  std::unique_ptr<ColumnReader> open(size_t /*group*/, Counters& /*counters*/) const override {
    return std::make_unique<NullReader>(type());
  }
};

}  // namespace

std::shared_ptr<const std::vector<PageBounds>> UnpagedColumn::page_bounds(
    size_t group, Counters& /*counters*/) const {
  return std::make_shared<const std::vector<PageBounds>>(
      1, PageBounds{.rows = {.begin = 0, .end = rows(group)}, .bounds = bounds(group)});
}

std::shared_ptr<const FileColumn> null_column(Type type, const DataFile& file) {
  return std::make_shared<const NullColumn>(std::move(type), file.group_rows());
}

}  // namespace riffle

#include "exec/operators/splitter.h"

#include <algorithm>
#include <utility>

namespace riffle {
namespace {

/// The bytes of rows [begin, end) with every string and list spelt out.
size_t column_bytes(const Column& column, size_t begin, size_t end) {
  const Type& type = column.type();
  const Column& base = column.base();
  size_t bytes = (end - begin) * type.width();
  if (type.is_string()) {
    const auto* cells = base.cells<StringRef>();
    const uint8_t* valid = base.validity();
    for (size_t row = begin; row < end; ++row) {
      const size_t at = column.base_row(row);
      if (valid == nullptr || valid[at] != 0) bytes += cells[at].size();
    }
  } else if (type.is_nested()) {
    for (size_t row = begin; row < end; ++row) {
      if (column.is_null(row)) continue;
      const auto at = static_cast<uint32_t>(column.base_row(row));
      const ListRef parts = type.is_list() ? base.cells<ListRef>()[at] : ListRef{at, 1};
      for (const Column& child : base.children()) {
        bytes += column_bytes(child, parts.offset, size_t{parts.offset} + parts.size);
      }
    }
  }
  return bytes;
}

class Splitter : public Transform {
 public:
  explicit Splitter(const QueryContext& context)
      : most_bytes_(1 + context.lane_bytes(32, size_t{16} << 20)), lanes_(context.lanes()) {}

  Batch apply(size_t lane, Batch batch) override {
    lanes_[lane].next_rows = batch.rows;
    lanes_[lane].rest = std::move(batch);
    return more(lane);
  }

  bool has_more(size_t lane) const override { return lanes_[lane].rest.rows > 0; }

  Batch more(size_t lane) override {
    auto& [rest, next_rows] = lanes_[lane];
    size_t rows = std::min(next_rows, rest.rows);
    while (rows > 1) {
      const size_t bytes = written_bytes(rest.slice(0, rows));
      if (bytes <= most_bytes_) break;
      rows = std::max<size_t>(1, rows / (1 + bytes / most_bytes_));
    }
    next_rows = 2 * rows;
    if (rows == rest.rows) return std::exchange(rest, {});
    return std::exchange(rest, rest.slice(rows, rest.rows - rows)).slice(0, rows);
  }

 private:
  struct Lane {
    Batch rest;
    /// How many rows to try first.
    size_t next_rows = 0;
  };

  size_t most_bytes_;
  std::vector<Lane> lanes_;
};

}  // namespace

size_t written_bytes(const Batch& batch) {
  size_t bytes = 0;
  for (const Column& column : batch.columns) bytes += column_bytes(column, 0, batch.rows);
  return bytes;
}

std::shared_ptr<Transform> make_splitter(const QueryContext& context) {
  return std::make_shared<Splitter>(context);
}

}  // namespace riffle

#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "columns/gather.h"
#include "storage/data_file.h"

namespace riffle {

/// Ascending positions within one piece of a column: `count` from `first` on, or those in `list`.
struct Positions {
  uint32_t first = 0;
  uint32_t count = 0;
  const uint32_t* list = nullptr;

  static Positions of(const RowList& rows) {
    return {.first = rows.empty() ? 0 : rows[0],
            .count = static_cast<uint32_t>(rows.size()),
            .list = rows.data()};
  }

  bool is_dense() const { return list == nullptr; }
  uint32_t operator[](size_t index) const {
    return is_dense() ? first + static_cast<uint32_t>(index) : list[index];
  }
  /// One past the last position. There must be one.
  uint32_t end() const { return (*this)[count - 1] + 1; }
};

/// The rows of `column` at `positions`.
inline Column select(const Column& column, const Positions& positions) {
  if (positions.is_dense()) return column.slice(positions.first, positions.count);
  return take(column, Rows(positions.list, positions.count));
}

/// Reads `rows` from a column that is kept in pieces, such as pages. `seek(row)` goes to the piece
/// that holds a row and returns its RowRange, and `read(positions)` reads from that piece.
template <class Seek, class Read>
Column read_pieces(const RowSelection& rows, const Seek& seek, const Read& read) {
  std::vector<Column> parts;
  for (size_t done = 0; done < rows.size();) {
    const uint64_t row = rows.range.begin + (rows.offsets ? (*rows.offsets)[done] : done);
    const RowRange piece = seek(row);
    Positions positions{.first = static_cast<uint32_t>(row - piece.begin)};
    RowList list;
    if (rows.offsets) {
      const Rows rest = rows.offsets->subspan(done);
      const auto end = std::ranges::lower_bound(rest, piece.end - rows.range.begin);
      positions.count = static_cast<uint32_t>(end - rest.begin());
      if (*(end - 1) - rest.front() >= positions.count) {
        list = RowList(positions.count);
        const uint32_t shift = positions.first - rest.front();
        std::transform(rest.begin(), end, list.begin(), [&](uint32_t at) { return at + shift; });
        positions.list = list.data();
      }
    } else {
      positions.count = static_cast<uint32_t>(std::min(piece.end, rows.range.end) - row);
    }
    if (positions.count == rows.size()) return read(positions);
    parts.push_back(read(positions));
    done += positions.count;
  }
  return concatenate(parts);
}

}  // namespace riffle

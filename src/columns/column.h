#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "base/buffer.h"
#include "columns/cells.h"
#include "columns/type.h"
#include "columns/value.h"

namespace riffle {

/// Positions of rows in a column.
using Rows = std::span<const uint32_t>;

/// The buffers that a column's long strings point into.
using StringHeap = std::shared_ptr<const std::vector<Buffer>>;

enum class Encoding : uint8_t {
  Flat,        ///< A cell for each row.
  Constant,    ///< Every row is the one row of dictionary().
  Dictionary,  ///< Row i is row codes()[i] of dictionary().
};

/// An immutable run of values. Copies and slices share their buffers.
///
/// Only a flat column has cells and validity; the others keep both in their dictionary, so a NULL
/// is a code like any other. The cell under a NULL is safe to read but means nothing. Strings
/// always point into a Buffer, so Buffer::padding bytes past their end can be read.
class Column {
 public:
  Column() = default;
  // Out of line: inlined wherever they are used, these slow the build a good deal.
  Column(const Column& other);
  Column(Column&& other) noexcept;
  Column& operator=(const Column& other);
  Column& operator=(Column&& other) noexcept;
  ~Column();

  /// `validity` has a byte for each row, 0 for NULL and 1 otherwise, or is empty if none is NULL.
  static Column flat(Type type, size_t size, Buffer cells, Buffer validity = {},
                     StringHeap heap = {});
  /// A list or map (ListRef cells, one child of any size) or a struct (no cells, a child of `size`
  /// rows for each field). The children under a NULL struct mean nothing.
  static Column nested(Type type, size_t size, Buffer cells, Buffer validity,
                       std::vector<Column> children);
  static Column constant(const Value& value, size_t size);
  /// `size` copies of the first row of `one`.
  static Column repeated(const Column& one, size_t size);
  /// `codes` are uint32_t, and `dictionary` is flat. Work done for a dictionary can be remembered
  /// by its address.
  static Column coded(std::shared_ptr<const Column> dictionary, size_t size, Buffer codes);

  const Type& type() const { return type_; }
  size_t size() const { return size_; }
  Encoding encoding() const { return encoding_; }
  bool is_flat() const { return encoding_ == Encoding::Flat; }

  // For flat columns.
  template <class T>
  const T* cells() const {
    return cells_.data<T>();
  }
  /// Null if no row is NULL. The reverse does not hold.
  const uint8_t* validity() const { return validity_.data(); }
  const Buffer& cell_buffer() const { return cells_; }
  const Buffer& validity_buffer() const { return validity_; }
  const StringHeap& heap() const { return heap_; }
  std::span<const Column> children() const;

  // For the other encodings.
  const std::shared_ptr<const Column>& dictionary() const { return dictionary_; }
  const uint32_t* codes() const { return cells_.data<uint32_t>(); }

  // For any encoding.
  /// The flat column that holds the cells, and the position of a row in it.
  const Column& base() const { return is_flat() ? *this : *dictionary_; }
  size_t base_row(size_t row) const {
    if (is_flat()) return row;
    return encoding_ == Encoding::Constant ? 0 : codes()[row];
  }
  bool is_null(size_t row) const {
    const uint8_t* valid = base().validity();
    return valid != nullptr && valid[base_row(row)] == 0;
  }
  Value value(size_t row) const;
  Column slice(size_t offset, size_t size) const;
  /// The same rows as a flat column. Its children may have any encoding.
  Column flattened() const;

 private:
  Type type_;
  size_t size_ = 0;
  Encoding encoding_ = Encoding::Flat;
  Buffer cells_;
  Buffer validity_;
  StringHeap heap_;
  std::shared_ptr<const std::vector<Column>> children_;
  std::shared_ptr<const Column> dictionary_;
};

/// Columns of equal size. It has a row count even when it has no columns.
struct Batch {
  std::vector<Column> columns;
  size_t rows = 0;

  Batch slice(size_t offset, size_t size) const;
  /// The columns at `positions`.
  Batch select(std::span<const size_t> positions) const;
};

}  // namespace riffle

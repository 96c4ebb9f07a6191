#include "expr/kernel.h"

#include "base/error.h"
#include "base/memory.h"
#include "columns/kernels.h"

namespace riffle {
namespace {

template <class From, class To>
Buffer converted(const Buffer& cells, size_t count) {
  if constexpr (std::is_same_v<From, To>) {
    return cells;
  } else {
    Buffer result = Buffer::of<To>(count);
    const From* __restrict in = cells.data<From>();
    To* __restrict out = result.data<To>();
    // NOLINTNEXTLINE(bugprone-signed-char-misuse): a TINYINT is a number.
    for (size_t i = 0; i < count; ++i) out[i] = static_cast<To>(in[i]);
    return result;
  }
}

enum class Resize : uint8_t { Widen, Narrow };

/// Converts between the cells of `type` and those of its form.
Buffer resized(const Buffer& cells, size_t count, const Type& type, Form form, Resize resize) {
  if (form == Form::Bool || form == Form::Interval || form == Form::String) return cells;
  return visit_number(type, [&]<class T>() {
    const auto convert = [&]<class Wide>() {
      return resize == Resize::Widen ? converted<T, Wide>(cells, count)
                                     : converted<Wide, T>(cells, count);
    };
    if constexpr (std::is_floating_point_v<T>) {
      return convert.template operator()<double>();
    } else {
      return form == Form::Int64 ? convert.template operator()<int64_t>()
                                 : convert.template operator()<Int128>();
    }
  });
}

size_t width_of(Form form) {
  if (form == Form::Bool) return 1;
  return form == Form::Int64 || form == Form::Double ? sizeof(int64_t) : sizeof(Int128);
}

}  // namespace

void check_string_size(Int128 bytes) {
  constexpr Int128 always_affordable = 1 << 20;
  if (bytes <= always_affordable) return;
  if (bytes > Int128{max_string_bytes}) {
    throw user_error("the result would be a string of over 1 GiB; make it shorter");
  }
  const Reservation room(static_cast<size_t>(bytes));
}

Buffer both_valid(const Buffer& a, const Buffer& b, size_t rows) {
  if (!a || !b) return a ? a : b;
  Buffer both = Buffer::allocate(rows);
  const uint8_t* __restrict x = a.data();
  const uint8_t* __restrict y = b.data();
  uint8_t* __restrict out = both.data();
  for (size_t i = 0; i < rows; ++i) out[i] = x[i] & y[i];
  return both;
}

Buffer validity_of(const Column& column) {
  const Column& base = column.base();
  if (column.is_flat() || base.validity() == nullptr) return base.validity_buffer();
  if (column.encoding() == Encoding::Constant) {
    return base.is_null(0) ? Buffer::filled(column.size(), 0) : Buffer();
  }
  Buffer validity = Buffer::allocate(column.size());
  gather_cells(base.validity(), 1, column.codes(), column.size(), validity.data());
  return validity;
}

Column with_nulls(const Column& column, const Buffer& validity) {
  if (!validity) return column;
  const Column flat = column.flattened();
  Buffer both = both_valid(flat.validity_buffer(), validity, flat.size());
  if (flat.type().is_nested()) {
    return Column::nested(flat.type(), flat.size(), flat.cell_buffer(), std::move(both),
                          {flat.children().begin(), flat.children().end()});
  }
  return Column::flat(flat.type(), flat.size(), flat.cell_buffer(), std::move(both), flat.heap());
}

RowMap::RowMap(const Operands& operands, std::span<const Form> forms, Form result)
    : operands_(operands), form_(result) {
  for (size_t i = 0; i < forms.size(); ++i) {
    const Column& arg = operands.args[i];
    const bool is_constant = arg.encoding() == Encoding::Constant;
    const Column flat = is_constant ? arg.base() : arg.flattened();
    cells_[i] = resized(flat.cell_buffer(), is_constant ? 1 : flat.size(), arg.type(), forms[i],
                        Resize::Widen);
    masks_[i] = is_constant ? 0 : ~size_t{0};
    wanted_ = both_valid(wanted_, validity_of(is_constant ? arg : flat), operands.rows);
  }
  const size_t bytes = operands.rows * width_of(result);
  results_ = wanted_ ? Buffer::filled(bytes, 0) : Buffer::allocate(bytes);
}

RowMap::~RowMap() = default;

StringRef RowMap::keep(std::string_view bytes) {
  if (bytes.size() > max_string_bytes) check_string_size(bytes.size());
  return arena_.copy(bytes);
}

void RowMap::set_null(size_t row) {
  if (!validity_) validity_ = Buffer::filled(operands_.rows, 1);
  validity_.data()[row] = 0;
  std::memset(results_.data() + (row * width_of(form_)), 0, width_of(form_));
}

Column RowMap::finish() {
  const size_t rows = operands_.rows;
  return Column::flat(
      operands_.type, rows, resized(results_, rows, operands_.type, form_, Resize::Narrow),
      both_valid(wanted_, validity_, rows), form_ == Form::String ? arena_.heap() : StringHeap());
}

}  // namespace riffle

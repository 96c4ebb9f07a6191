#pragma once

// Vectorized kernels, and the template that makes one from a function of a single row.

#include <array>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>

#include "columns/builder.h"
#include "columns/column.h"

namespace riffle {

/// One batch of work for a kernel.
struct Operands {
  /// Each has `rows` rows, in any encoding.
  std::span<const Column> args;
  size_t rows = 0;
  /// The type of the result.
  const Type& type;
};

/// Threads share a kernel, so it keeps no state from one call to the next.
using Kernel = std::function<Column(const Operands&)>;

/// The most bytes in a string that a function makes.
constexpr size_t max_string_bytes = size_t{1} << 30;

/// Throws if a string of `bytes` would be too long, or would not fit the memory budget.
void check_string_size(Int128 bytes);

/// A byte for each row, 1 where neither of two validities has a NULL. Either may be empty.
Buffer both_valid(const Buffer& a, const Buffer& b, size_t rows);

/// The validity of a column in any encoding, or nothing if it plainly has no NULL.
Buffer validity_of(const Column& column);

/// The same rows, but NULL where `validity`, which may be empty, says so.
Column with_nulls(const Column& column, const Buffer& validity);

/// The few C++ types in which functions of a row see all others, so that each is compiled once.
enum class Form : uint8_t { Bool, Int64, Int128, Double, Interval, String };

template <class T>
constexpr Form form_of() {
  if constexpr (std::is_same_v<T, bool>) {
    return Form::Bool;
  } else if constexpr (std::is_same_v<T, int64_t>) {
    return Form::Int64;
  } else if constexpr (std::is_same_v<T, Int128>) {
    return Form::Int128;
  } else if constexpr (std::is_same_v<T, double>) {
    return Form::Double;
  } else if constexpr (std::is_same_v<T, Interval>) {
    return Form::Interval;
  } else {
    static_assert(std::is_convertible_v<T, std::string_view>);
    return Form::String;
  }
}

/// An argument's cells, as T.
template <class T>
struct Cells {
  const void* cells = nullptr;
  size_t mask = 0;  ///< 0 for a constant, whose rows are all its first.

  T operator[](size_t row) const {
    if constexpr (std::is_same_v<T, std::string_view>) {
      return static_cast<const StringRef*>(cells)[row & mask].view();
    } else {
      return static_cast<const T*>(cells)[row & mask];
    }
  }
};

/// The part of `map_rows` that does not depend on the function: it widens the arguments, finds the
/// rows at which none is NULL, and narrows the results.
class RowMap {
 public:
  static constexpr size_t max_args = 6;

  RowMap(const Operands& operands, std::span<const Form> forms, Form result);
  RowMap(const RowMap&) = delete;
  RowMap& operator=(const RowMap&) = delete;
  ~RowMap();

  template <class T>
  Cells<T> arg(size_t index) const {
    return {cells_[index].data(), masks_[index]};
  }
  /// Null if all rows are wanted.
  const uint8_t* wanted() const { return wanted_.data(); }
  void* results() const { return results_.data(); }
  StringRef keep(std::string_view bytes);
  void set_null(size_t row);
  Column finish();

 private:
  const Operands& operands_;
  Form form_;
  std::array<Buffer, max_args> cells_;
  std::array<size_t, max_args> masks_{};
  Buffer wanted_;
  Buffer validity_;
  Buffer results_;
  StringArena arena_;
};

namespace detail {

template <class T>
struct Plain {
  using Type = T;
};
template <class T>
struct Plain<std::optional<T>> {
  using Type = T;
};

template <class T>
void store(RowMap& map, void* results, size_t row, const T& result) {
  if constexpr (!std::is_same_v<T, typename Plain<T>::Type>) {
    if (result) {
      store(map, results, row, *result);
    } else {
      map.set_null(row);
    }
  } else if constexpr (form_of<T>() == Form::String) {
    static_cast<StringRef*>(results)[row] = map.keep(result);
  } else {
    static_cast<T*>(results)[row] = result;
  }
}

template <class Out, class... In, class Op, size_t... Index>
Column map_rows(const Operands& operands, Op& op, std::index_sequence<Index...> /*indices*/) {
  static constexpr std::array<Form, sizeof...(In)> forms = {form_of<In>()...};
  RowMap map(operands, forms, form_of<typename Plain<Out>::Type>());
  [&map, &op](const Cells<In>... args, const size_t rows, const uint8_t* wanted, void* results) {
    for (size_t row = 0; row < rows; ++row) {
      if (wanted == nullptr || wanted[row] != 0) store(map, results, row, op(args[row]...));
    }
  }(map.arg<In>(Index)..., operands.rows, map.wanted(), map.results());
  return map.finish();
}

template <class Op, class Out, class... In>
Column map_rows(const Operands& operands, Op& op, Out (Op::* /*call*/)(In...) const) {
  return map_rows<Out, In...>(operands, op, std::index_sequence_for<In...>());
}
template <class Op, class Out, class... In>
Column map_rows(const Operands& operands, Op& op, Out (Op::* /*call*/)(In...)) {
  return map_rows<Out, In...>(operands, op, std::index_sequence_for<In...>());
}

}  // namespace detail

/// Calls `op` for each row at which none of its arguments is NULL; the other rows are NULL.
///
/// `op` takes the first arguments as int64_t, Int128, double, Interval or std::string_view, and any
/// narrower number is widened to these. It returns one of them, a bool or a std::string, within the
/// range of the result's type, or an optional of one. Strings are copied at once, so a mutable `op`
/// may return a view of its own scratch space.
template <class Op>
Column map_rows(const Operands& operands, Op op) {
  return detail::map_rows(operands, op, &Op::operator());
}

/// The kernel that calls `map_rows` with its own copy of `op` for each batch.
template <class Op>
Kernel per_row(Op op) {
  return [op = std::move(op)](const Operands& operands) { return map_rows(operands, op); };
}

}  // namespace riffle

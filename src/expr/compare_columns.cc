#include "expr/compare_columns.h"

#include "expr/kernel.h"

namespace riffle {
namespace {

template <class T>
void compare_pairs(const T* __restrict a, const T* __restrict b, size_t rows, Comparison comparison,
                   uint8_t* __restrict out) {
  const auto if_less = static_cast<uint8_t>(holds(comparison, -1));
  const auto if_equal = static_cast<uint8_t>(holds(comparison, 0));
  const auto if_greater = static_cast<uint8_t>(holds(comparison, 1));
  if constexpr (std::is_same_v<T, StringRef>) {
    if (if_less == if_greater) {
      for (size_t i = 0; i < rows; ++i) out[i] = a[i] == b[i] ? if_equal : if_less;
      return;
    }
  }
  for (size_t i = 0; i < rows; ++i) {
    if constexpr (std::is_integral_v<T>) {
      out[i] =
          ((a[i] < b[i]) & if_less) | ((a[i] == b[i]) & if_equal) | ((a[i] > b[i]) & if_greater);
    } else {
      const int order = compare_cells(a[i], b[i]);
      out[i] = ((order < 0) & if_less) | ((order == 0) & if_equal) | ((order > 0) & if_greater);
    }
  }
}

}  // namespace

Comparison mirrored(Comparison comparison) {
  switch (comparison) {
    case Comparison::Less:
      return Comparison::Greater;
    case Comparison::LessEqual:
      return Comparison::GreaterEqual;
    case Comparison::Greater:
      return Comparison::Less;
    case Comparison::GreaterEqual:
      return Comparison::LessEqual;
    default:
      return comparison;
  }
}

Column compare_columns(Comparison comparison, const Column& left, const Column& right) {
  const bool right_is_constant = right.encoding() == Encoding::Constant;
  if (left.encoding() == Encoding::Constant && !right_is_constant) {
    return compare_columns(mirrored(comparison), right, left);
  }
  const size_t rows = left.size();
  const Buffer truths = Buffer::allocate(rows);
  if (left.type().is_nested()) {
    for (size_t row = 0; row < rows; ++row) {
      truths.data()[row] = holds(comparison, compare(left.value(row), right.value(row))) ? 1 : 0;
    }
  } else {
    const Column a = left.flattened();
    const Column b = right_is_constant ? right.base() : right.flattened();
    visit_cell(left.type(), [&]<class T>() {
      if (right_is_constant) {
        compare_to_constant(a.cells<T>(), rows, comparison, *b.cells<T>(), truths.data());
      } else {
        compare_pairs(a.cells<T>(), b.cells<T>(), rows, comparison, truths.data());
      }
    });
  }
  return Column::flat(TypeId::Boolean, rows, truths,
                      both_valid(validity_of(left), validity_of(right), rows));
}

}  // namespace riffle

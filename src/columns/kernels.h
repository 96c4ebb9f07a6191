#pragma once

// SIMD loops, dispatched at run time to the best instructions that the processor has. Inputs and
// outputs must lie in Buffers: a loop may read and write up to Buffer::padding bytes past their
// end.

#include <cstddef>
#include <cstdint>

namespace riffle {

enum class Comparison : uint8_t { Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual };

/// Whether `comparison` holds for two values whose compare_cells is `order`.
constexpr bool holds(Comparison comparison, int order) {
  switch (comparison) {
    case Comparison::Equal:
      return order == 0;
    case Comparison::NotEqual:
      return order != 0;
    case Comparison::Less:
      return order < 0;
    case Comparison::LessEqual:
      return order <= 0;
    case Comparison::Greater:
      return order > 0;
    default:
      return order >= 0;
  }
}

/// Sets out[i] to 1 if `cells[i] comparison constant` holds in the order of compare_cells, and
/// otherwise to 0. T is any type of visit_cell.
template <class T>
void compare_to_constant(const T* cells, size_t count, Comparison comparison, const T& constant,
                         uint8_t* out);

/// Writes the positions of the bytes that are not 0, and returns how many there are.
size_t nonzero_positions(const uint8_t* bytes, size_t count, uint32_t* out);

/// Sets out[i] to cells[rows[i]], for cells of `width` 1, 2, 4, 8 or 16 bytes.
void gather_cells(const void* cells, size_t width, const uint32_t* rows, size_t count, void* out);

/// The largest of `count` numbers, or 0 if there are none.
uint32_t largest(const uint32_t* numbers, size_t count);

}  // namespace riffle

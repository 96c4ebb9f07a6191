#pragma once

// Arrays and columns that grow at their end, charged to the memory budget.

#include <vector>

#include "columns/builder.h"

namespace riffle {

/// Makes room for `bytes` in `buffer`, and keeps the first `used`.
void reserve(Buffer& buffer, size_t used, size_t bytes);

/// T is trivially copyable.
template <class T>
class GrowingArray {
 public:
  T* data() const { return buffer_.data<T>(); }
  T& operator[](size_t index) const { return data()[index]; }
  size_t size() const { return size_; }
  const Buffer& buffer() const { return buffer_; }
  size_t held_bytes() const { return buffer_.held_bytes(); }

  void clear() { size_ = 0; }

  /// Adds `count` uninitialized elements, and returns the first.
  T* extend(size_t count) {
    const size_t bytes = (size_ + count) * sizeof(T);
    if (bytes > buffer_.size() || !buffer_) reserve(buffer_, size_ * sizeof(T), bytes);
    size_ += count;
    return data() + size_ - count;
  }

  /// Adds elements whose bytes are all 0, until there are `size`.
  void grow(size_t size) {
    if (size <= size_) return;
    const size_t count = size - size_;
    std::memset(static_cast<void*>(extend(count)), 0, count * sizeof(T));
  }

 private:
  Buffer buffer_;
  size_t size_ = 0;
};

/// A flat column of any type that owns copies of the rows that are appended to it.
class GrowingColumn {
 public:
  explicit GrowingColumn(Type type);

  /// Appends the rows of `column` at `rows`.
  void append(const Column& column, Rows rows);

  size_t size() const { return size_; }
  size_t held_bytes() const;
  /// The rows so far, without a copy.
  Column view() const;

  // As those of view(), but cheaper to get.
  template <class T>
  const T* cells() const {
    return reinterpret_cast<const T*>(cells_.data());
  }
  const uint8_t* validity() const { return validity_.data(); }

 private:
  void append_validity(const Column& flat, Rows rows);
  void own_strings(std::span<StringRef> strings);
  void own_elements(const Column& elements, std::span<ListRef> lists);

  Type type_;
  size_t size_ = 0;
  GrowingArray<uint8_t> cells_;
  /// Empty until a NULL may have been appended.
  GrowingArray<uint8_t> validity_;
  StringArena arena_;
  size_t string_bytes_ = 0;
  std::vector<GrowingColumn> children_;
};

}  // namespace riffle

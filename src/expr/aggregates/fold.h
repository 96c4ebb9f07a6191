#pragma once

// Aggregates whose state is a few numbers.

#include <array>
#include <optional>
#include <utility>

#include "columns/growing.h"
#include "expr/aggregate.h"
#include "expr/kernel.h"

namespace riffle {

/// The cells of a flat column as T, which is their own type or a number that holds them.
template <class T>
Buffer cells_as(const Column& flat) {
  if constexpr (std::is_same_v<T, Interval>) {
    return flat.cell_buffer();
  } else {
    return visit_number(flat.type(), [&]<class Cell>() {
      if constexpr (std::is_same_v<Cell, T>) {
        return flat.cell_buffer();
      } else {
        Buffer wide = Buffer::of<T>(flat.size());
        std::copy_n(flat.cells<Cell>(), flat.size(), wide.data<T>());
        return wide;
      }
    });
  }
}

/// A column of `type` whose row i is `value(i)`, an optional number or Interval.
template <class Compute>
Column column_from(const Type& type, size_t rows, const Compute& value) {
  using T = typename decltype(value(0))::value_type;
  Buffer cells = Buffer::of<T>(rows);
  Buffer validity = Buffer::allocate(rows);
  bool has_null = false;
  for (size_t row = 0; row < rows; ++row) {
    const std::optional<T> cell = value(row);
    cells.data<T>()[row] = cell.value_or(T());
    validity.data()[row] = cell ? 1 : 0;
    has_null |= !cell;
  }
  if constexpr (!std::is_same_v<T, Interval>) {
    visit_number(type, [&]<class Cell>() {
      if constexpr (!std::is_same_v<Cell, T>) {
        const Buffer wide = std::exchange(cells, Buffer::of<Cell>(rows));
        std::copy_n(wide.data<T>(), rows, cells.data<Cell>());
      }
    });
  }
  return Column::flat(type, rows, std::move(cells), has_null ? validity : Buffer());
}

/// A State is made of whole words, which are its partials, and all 0 until it has seen a row. It
/// has a type Input, and the methods add(Input) and merge(const State&). It never sees a NULL.
/// One that needs no values has count_rows in place of add.
template <class State>
class FoldStates final : public AggregateStates {
 public:
  static constexpr size_t words = sizeof(State) / sizeof(uint64_t);
  using Finish = std::function<Column(const State* states, Rows groups)>;

  explicit FoldStates(Finish finish) : finish_(std::move(finish)) {}

  void grow(size_t groups) override { states_.grow(groups); }

  void update(const Batch& args, const uint32_t* groups) override {
    const size_t rows = args.rows;
    if constexpr (requires { State::count_rows; }) {
      const Buffer valid = args.columns.empty() ? Buffer() : validity_of(args.columns[0]);
      State::count_rows(states_.data(), groups, valid.data(), rows);
    } else {
      using Input = typename State::Input;
      const Column& column = args.columns[0];
      // A small dictionary stays in the cache, and reading through it saves a pass.
      const bool is_coded = column.encoding() == Encoding::Dictionary && groups != nullptr &&
                            column.base().size() <= rows;
      const Column flat = is_coded ? column.base() : column.flattened();
      const Buffer cells = cells_as<Input>(flat);
      if (is_coded) {
        add(cells.data<Input>(), flat.validity(), groups, rows,
            [codes = column.codes()](size_t row) { return codes[row]; });
      } else if (groups != nullptr) {
        add(cells.data<Input>(), flat.validity(), groups, rows, [](size_t row) { return row; });
      } else {
        add_to_first(cells.data<Input>(), flat.validity(), rows);
      }
    }
  }

  void merge(const Batch& partials, const uint32_t* groups) override {
    std::array<Column, words> flat;
    std::array<const uint64_t*, words> cells{};
    for (size_t i = 0; i < words; ++i) {
      flat[i] = partials.columns[i].flattened();
      cells[i] = flat[i].template cells<uint64_t>();
    }
    State* states = states_.data();
    for (size_t row = 0, rows = partials.rows; row < rows; ++row) {
      Words state{};
      for (size_t i = 0; i < words; ++i) state[i] = cells[i][row];
      states[groups != nullptr ? groups[row] : 0].merge(std::bit_cast<State>(state));
    }
  }

  Batch partials(Rows groups) const override {
    Batch batch{.rows = groups.size()};
    const State* states = states_.data();
    for (size_t i = 0; i < words; ++i) {
      Buffer cells = Buffer::of<uint64_t>(groups.size());
      auto* out = cells.data<uint64_t>();
      for (const uint32_t group : groups) {
        std::memcpy(out++, reinterpret_cast<const uint64_t*>(states + group) + i, sizeof *out);
      }
      batch.columns.push_back(Column::flat(TypeId::UInt64, groups.size(), std::move(cells)));
    }
    return batch;
  }

  Column results(Rows groups) const override { return finish_(states_.data(), groups); }
  size_t held_bytes() const override { return states_.held_bytes(); }

 private:
  using Words = std::array<uint64_t, words>;

  template <class Input, class Position>
  void add(const Input* cells, const uint8_t* valid, const uint32_t* groups, size_t rows,
           Position position) {
    State* states = states_.data();
    if (valid == nullptr) {
      for (size_t row = 0; row < rows; ++row) states[groups[row]].add(cells[position(row)]);
      return;
    }
    for (size_t row = 0; row < rows; ++row) {
      if (valid[position(row)] != 0) states[groups[row]].add(cells[position(row)]);
    }
  }

  template <class Input>
  void add_to_first(const Input* cells, const uint8_t* valid, size_t rows) {
    State state = states_[0];
    for (size_t row = 0; row < rows; ++row) {
      if (valid == nullptr || valid[row] != 0) state.add(cells[row]);
    }
    states_[0] = state;
  }

  Finish finish_;
  GrowingArray<State> states_;
};

/// `result` makes an optional number or Interval of a State.
template <class State, class Result>
BoundAggregate make_fold(const Type& type, Result result) {
  const typename FoldStates<State>::Finish finish = [type, result](const State* states, Rows rows) {
    return column_from(type, rows.size(), [&](size_t row) { return result(states[rows[row]]); });
  };
  return {.type = type,
          .partial_types = std::vector<Type>(FoldStates<State>::words, TypeId::UInt64),
          .make_states = [finish] { return std::make_unique<FoldStates<State>>(finish); }};
}

}  // namespace riffle

#include "exec/join/join_table.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "columns/builder.h"
#include "columns/dictionary.h"

namespace riffle {
namespace {

/// Concatenates strings as codes into one dictionary, if they have few distinct values. Each batch
/// of the join's output then shares that dictionary.
Column concatenate_strings(std::span<const Column> parts, QueryContext& context) {
  constexpr size_t few_entries = 4096;
  std::vector<Column> bases;
  std::unordered_map<const Column*, size_t> first_entries;
  size_t entries = 0;
  size_t rows = 0;
  for (const Column& part : parts) {
    rows += part.size();
    if (!first_entries.emplace(&part.base(), entries).second) continue;
    bases.push_back(part.base());
    entries += part.base().size();
  }
  if (entries > std::max(few_entries, rows / 4)) return coded_if_repetitive(concatenate(parts));

  const Column all = concatenate(bases);
  const DistinctRows distinct = distinct_rows({.columns = {all}, .rows = entries}, context);
  const Buffer codes = Buffer::of<uint32_t>(rows);
  auto* next = codes.data<uint32_t>();
  for (const Column& part : parts) {
    const uint32_t* numbers = &distinct.numbers[first_entries.at(&part.base())];
    if (part.encoding() == Encoding::Dictionary) {
      gather_cells(numbers, sizeof(uint32_t), part.codes(), part.size(), next);
    } else {
      for (size_t row = 0; row < part.size(); ++row) next[row] = numbers[part.base_row(row)];
    }
    next += part.size();
  }
  return Column::coded(std::make_shared<const Column>(take(all, distinct.firsts)), rows, codes);
}

template <class T>
T load(T& shared) {
  return std::atomic_ref(shared).load(std::memory_order_relaxed);
}

/// Writes only what is new, so that lanes do not fight over a cache line.
template <class T>
void raise_to(T& shared, T value) {
  if (load(shared) < value) std::atomic_ref(shared).store(value, std::memory_order_relaxed);
}

}  // namespace

size_t JoinTable::bytes_for(const Batch& batch) {
  constexpr size_t index_bytes_per_row = 32;
  size_t bytes = batch.rows * index_bytes_per_row;
  for (const Column& column : batch.columns) {
    bytes += std::max(held_bytes(column), batch.rows * column.type().width());
  }
  return bytes;
}

JoinTable::JoinTable(const JoinSpec& spec, std::vector<Batch> batches, Agenda& agenda,
                     QueryContext& context)
    : spec_(spec), columns_(spec.right.size()) {
  const auto parts = std::make_shared<std::vector<std::vector<Column>>>(columns_.size());
  size_t bytes = 0;
  for (Batch& batch : batches) {
    rows_.rows += batch.rows;
    bytes += held_bytes(batch);
    for (size_t i = 0; i < columns_.size(); ++i) (*parts)[i].push_back(std::move(batch.columns[i]));
  }
  const size_t row_bytes = (bytes / (rows_.rows + 1)) + (sizeof(uint64_t) * (spec.left.size() + 1));
  batch_rows_ = batch_rows_for(row_bytes, context);

  agenda.add(columns_.size(), [this, parts, &context](size_t i) {
    const Type& type = spec_.right[i]->type;
    std::vector<Column> pieces = std::move((*parts)[i]);
    if (spec_.pads_right() || pieces.empty()) pieces.push_back(Column::constant(Value(type), 1));
    columns_[i] = type.is_string() ? concatenate_strings(pieces, context) : concatenate(pieces);
  });
  agenda.add([this, &agenda, &context] { index(agenda, context); });
}

JoinTable::JoinTable(const JoinSpec& spec, std::span<const Batch> batches, size_t batch_rows,
                     Buffer is_matched)
    : spec_(spec), batch_rows_(batch_rows), is_matched_(std::move(is_matched)) {
  for (const Batch& batch : batches) rows_.rows += batch.rows;
  for (size_t i = 0; i < spec.right.size(); ++i) {
    std::vector<Column> pieces;
    for (const Batch& batch : batches) pieces.push_back(batch.columns[i]);
    if (spec.pads_right() || pieces.empty()) {
      pieces.push_back(Column::constant(Value(spec.right[i]->type), 1));
    }
    rows_.columns.push_back(columns_.emplace_back(concatenate(pieces)).slice(0, rows_.rows));
  }
  if (spec.has_leftovers() && !is_matched_) is_matched_ = Buffer::filled(rows_.rows, 0);
}

size_t JoinTable::batch_rows_for(size_t row_bytes, const QueryContext& context) {
  return std::clamp<size_t>(context.lane_bytes(32, size_t{4} << 20) / row_bytes, 16,
                            size_t{1} << 15);
}

void JoinTable::index(Agenda& agenda, const QueryContext& context) {
  for (const Column& column : columns_) rows_.columns.push_back(column.slice(0, rows_.rows));
  const auto make = [&](const JoinSpec::Search& search, std::optional<RowList> among) {
    const bool is_mere_test = spec_.tests_left() && !search.condition;
    return make_row_index(search, rows_, std::move(among),
                          is_mere_test ? Wanted::LeftRows : Wanted::Candidates, agenda, context);
  };
  matches_ = make(spec_.matches, std::nullopt);
  if (spec_.unknowns) {
    unknowns_ = make(spec_.unknowns->search, std::nullopt);
    if (const Buffer complete = complete_marks(rows_, spec_.unknowns->right_operands)) {
      null_operands_ = make(spec_.unknowns->search, rows_marked(complete, 0));
    }
  }
  if (spec_.has_leftovers()) is_matched_ = Buffer::filled(rows_.rows, 0);
  if (spec_.tests_right()) skips_ = Buffer::filled(rows_.rows * sizeof(uint32_t), 0);
}

Column JoinTable::gather(size_t position, Rows rows) const {
  const Column& column = columns_[position];
  const auto is_first = [&](uint32_t row) { return row == rows[0]; };
  if (rows_.rows <= 1 && std::ranges::all_of(rows, is_first)) {
    return Column::repeated(column.slice(rows[0], 1), rows.size());
  }
  return take(column, rows);
}

void JoinTable::set_matched(Rows rows) {
  uint8_t* is_matched = is_matched_.data();
  for (const uint32_t row : rows) raise_to(is_matched[row], uint8_t{1});
}

Batch JoinTable::leftovers(size_t begin) const {
  return leftovers(leftover_rows(begin, std::min(begin + batch_rows_, rows_.rows)));
}

RowList JoinTable::leftover_rows(size_t begin, size_t end) const {
  const RowList rows =
      rows_marked(is_matched_.slice(begin, end - begin), spec_.keeps_unmatched_right() ? 0 : 1);
  for (uint32_t& row : rows) row += static_cast<uint32_t>(begin);
  return rows;
}

Batch JoinTable::leftovers(Rows rows) const {
  Batch output{.rows = rows.size()};
  for (const auto [side, position] : spec_.output) {
    output.columns.push_back(
        side == JoinSpec::Side::Right
            ? take(columns_[position], rows)
            : Column::constant(Value(spec_.left[position]->type), rows.size()));
  }
  return output;
}

uint32_t JoinTable::next_unmatched(const uint32_t* order, uint32_t begin, uint32_t end) {
  auto* skips = skips_.data<uint32_t>();
  uint32_t found = begin;
  while (found < end && load(is_matched_.data()[order != nullptr ? order[found] : found]) != 0) {
    found += 1 + load(skips[found]);
  }
  // Lanes may overwrite each other here, but every value that one writes stays true.
  while (begin < found) {
    const uint32_t next = begin + 1 + load(skips[begin]);
    raise_to(skips[begin], found - begin - 1);
    begin = next;
  }
  return found;
}

}  // namespace riffle

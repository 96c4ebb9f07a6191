#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "exec/join/row_index.h"

namespace riffle {

/// Right rows in memory, with their indexes and which of them have found a match. Any number of
/// lanes may use it at once.
class JoinTable {
 public:
  /// About the memory that a table takes for a batch.
  static size_t bytes_for(const Batch& batch);
  /// A table's rows are numbered in 32 bits. It has fewer if bytes_for() sums to less than this.
  static constexpr size_t most_bytes = size_t{32} << 30;

  /// It is ready once the steps that it adds to `agenda` have run.
  JoinTable(const JoinSpec& spec, std::vector<Batch> batches, Agenda& agenda,
            QueryContext& context);
  /// A table without indexes, for a caller that finds the candidates itself. `is_matched`, if
  /// given, has a flag for each row, and may be shared with other tables of the same rows.
  JoinTable(const JoinSpec& spec, std::span<const Batch> batches, size_t batch_rows,
            Buffer is_matched = {});

  const Batch& rows() const { return rows_; }
  /// How many rows of output make a batch.
  size_t batch_rows() const { return batch_rows_; }
  static size_t batch_rows_for(size_t row_bytes, const QueryContext& context);

  const RowIndex& matches() const { return *matches_; }
  /// For JoinSpec::Unknowns: an index of all rows, and one of those with a NULL operand, if any.
  const RowIndex& unknowns() const { return *unknowns_; }
  const RowIndex* null_operands() const { return null_operands_.get(); }

  /// Stands for a row of NULLs, in a join that pads_right().
  uint32_t null_row() const { return static_cast<uint32_t>(rows_.rows); }
  Column gather(size_t position, Rows rows) const;

  // For a join that has_leftovers().
  void set_matched(Rows rows);
  /// The output for the right rows from `begin` on, up to batch_rows() of them.
  Batch leftovers(size_t begin) const;
  /// The same in two steps, for any range of rows.
  RowList leftover_rows(size_t begin, size_t end) const;
  Batch leftovers(Rows rows) const;

  /// The first position from `begin` on whose row of `order` has no match yet, or at least `end`.
  /// It remembers the stretches that it skips. For a join that tests_right().
  uint32_t next_unmatched(const uint32_t* order, uint32_t begin, uint32_t end);

 private:
  void index(Agenda& agenda, const QueryContext& context);

  const JoinSpec& spec_;
  /// With the null_row(), if there is one.
  std::vector<Column> columns_;
  Batch rows_;
  size_t batch_rows_ = 0;
  std::unique_ptr<RowIndex> matches_;
  std::unique_ptr<RowIndex> unknowns_;
  std::unique_ptr<RowIndex> null_operands_;
  Buffer is_matched_;
  /// For each position, how many of those that follow it are known to have a match.
  Buffer skips_;
};

}  // namespace riffle

#pragma once

#include <functional>
#include <vector>

#include "columns/sorted_run.h"

namespace riffle {

struct Unit;

/// What opening a unit gave: rows, and smaller units.
struct Opened {
  std::vector<SortedRun> runs;
  std::vector<Unit> units;
};

/// Rows that are not in memory: a row group, some of its pages, or the rest of a spilled run.
struct Unit {
  /// No row of the unit comes before this.
  Key bound;
  std::function<Opened(size_t lane)> open;
};

/// Sorted runs in memory, from which the best rows are taken a slice at a time.
class OpenRuns {
 public:
  void add(SortedRun run);

  size_t count() const { return runs_.size(); }
  size_t rows() const { return rows_; }
  /// The memory that they hold. A run holds all of its own until its last row is taken.
  size_t bytes() const { return bytes_; }
  /// About how many rows take `bytes`. At least one.
  size_t rows_in(size_t bytes) const;

  /// How many rows are sure to come before `bound`.
  size_t count_before(const Key& bound) const;

  /// Removes the best rows, at least `fewest` and at most `most`, or all if they are fewer. With a
  /// `bound`, only rows before it count.
  std::vector<SortedRun> take_best(size_t fewest, size_t most, const Key* bound = nullptr);

  /// The first key of all, and the last. There must be rows.
  Key first_key() const;
  Key last_key() const;

  /// Drops all but the best `rows`.
  void truncate(size_t rows);

 private:
  struct Held {
    SortedRun run;
    size_t bytes = 0;
  };

  std::vector<RunHead> heads(const Key* bound) const;
  void drop_empty();

  std::vector<Held> runs_;
  size_t rows_ = 0;
  size_t bytes_ = 0;
  size_t added_rows_ = 0;
  size_t added_bytes_ = 0;
};

}  // namespace riffle

#pragma once

#include <atomic>
#include <memory>
#include <optional>

#include "exec/contenders/group_cut_offs.h"
#include "exec/scan/reader_cache.h"
#include "exec/scan/scan_units.h"

namespace riffle {

/// Proves that no row of a unit can be among the best of its group. It lists the groups that the
/// unit's dictionaries and bounds allow, and each must have a cut-off before the unit's bound.
/// Safe to share among threads.
class GroupPruner {
 public:
  /// `scan` has a BestFirst order with a partition. `spec` and `counters` must outlive this.
  GroupPruner(const Scan& scan, const ScanSpec& spec, std::shared_ptr<GroupCutOffs> cut_offs,
              Counters& counters);

  /// For some `rows` of `unit`. Any dictionary that it reads stays in `readers`, so the scan does
  /// not read it again.
  bool excludes(const ScanUnit& unit, RowRange rows, GroupReaders& readers);

  /// Whether it will never exclude anything again.
  bool has_given_up() const { return !is_possible_ || cut_offs_->is_abandoned(); }

 private:
  /// A superset of what a slot holds in the rows that pass the filters. Nothing if no list of about
  /// `most` values is known.
  std::optional<Column> values_of(size_t slot, RowRange rows, GroupReaders& readers, size_t most);
  std::shared_ptr<const Column> dictionary(size_t slot, RowRange rows, GroupReaders& readers,
                                           size_t most);
  Column passing_filters(size_t slot, Column values) const;

  const ScanSpec& spec_;
  std::shared_ptr<GroupCutOffs> cut_offs_;
  Counters& counters_;
  Exprs partition_;
  /// The slots that `partition_` reads.
  std::vector<ColumnId> slots_;
  /// Whether the keys may be evaluated for values that no row has.
  bool is_possible_ = true;
  /// How often a dictionary was asked for since the last one that was small enough.
  std::atomic<size_t> misses_ = 0;
};

}  // namespace riffle

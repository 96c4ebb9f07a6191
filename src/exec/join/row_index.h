#pragma once

#include <memory>
#include <optional>

#include "exec/join/join_spec.h"
#include "exec/join/key_index.h"

namespace riffle {

/// The right rows that may match each of some left rows.
///
///     left[i]  may match  order[begins[i]] ... order[ends[i] - 1]
struct Candidates {
  /// Ascending. Each has at least one candidate.
  RowList left;
  RowList begins;
  /// Empty if each left row has just one. `begins` are then the right rows themselves.
  RowList ends;
  /// Null stands for 0, 1, 2 and so on. It lies in a Buffer.
  const uint32_t* order = nullptr;

  bool are_single() const { return ends.empty(); }
};

/// Finds candidates by a search's keys or inequalities. Its condition is left to the caller.
class RowIndex {
 public:
  virtual ~RowIndex() = default;

  virtual Candidates find(const Batch& left) const = 0;

  /// The index of its keys, if it has any.
  virtual std::shared_ptr<const KeyIndex> key_index() const { return nullptr; }
};

/// Whether the caller will look at the candidates, or only at which left rows have some.
enum class Wanted : uint8_t { Candidates, LeftRows };

/// Indexes `among` the rows of `right`, or all of them. It is ready once the steps that it adds to
/// `agenda` have run. `search` must outlive it.
std::unique_ptr<RowIndex> make_row_index(const JoinSpec::Search& search, const Batch& right,
                                         std::optional<RowList> among, Wanted wanted,
                                         Agenda& agenda, const QueryContext& context);

/// For a search with inequalities. `rows` are those of `right` to index, and have no NULL operand.
std::unique_ptr<RowIndex> make_range_index(const JoinSpec::Search& search, const Batch& right,
                                           const RowList& rows);

/// Element i of the result is list[positions[i]].
RowList take(const RowList& list, Rows positions);

}  // namespace riffle

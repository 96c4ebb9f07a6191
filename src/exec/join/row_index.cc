#include "exec/join/row_index.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "columns/kernels.h"

namespace riffle {
namespace {

RowList repeated(uint32_t value, size_t size) {
  RowList list(size);
  std::ranges::fill(list, value);
  return list;
}

/// Every right row is a candidate for every left row.
class CrossIndex : public RowIndex {
 public:
  CrossIndex(std::optional<RowList> rows, size_t all_rows)
      : rows_(std::move(rows)), size_(static_cast<uint32_t>(rows_ ? rows_->size() : all_rows)) {}

  Candidates find(const Batch& left) const override {
    if (size_ == 0) return {};
    if (size_ == 1) {
      return {.left = RowList::identity(left.rows),
              .begins = repeated(rows_ ? (*rows_)[0] : 0, left.rows)};
    }
    return {.left = RowList::identity(left.rows),
            .begins = repeated(0, left.rows),
            .ends = repeated(size_, left.rows),
            .order = rows_ ? rows_->data() : nullptr};
  }

 private:
  std::optional<RowList> rows_;
  uint32_t size_;
};

/// The rows of each key lie side by side in one list, so a probe follows no chain.
class GroupedIndex : public RowIndex {
 public:
  GroupedIndex(const JoinSpec::Search& search, const Batch& right, std::optional<RowList> rows,
               Wanted wanted, Agenda& agenda, const QueryContext& context)
      : search_(search) {
    Batch keys = right.select(search.right_keys);
    if (rows) keys = take(keys, *rows);
    keys_ = make_key_index(keys, agenda, context);
    if (wanted == Wanted::LeftRows) return;
    agenda.add([this, keys = std::move(keys), rows = std::move(rows), &agenda] {
      if (keys_->groups_are_rows()) {
        order_ = rows;
      } else {
        group(keys, rows, agenda);
      }
    });
  }

  Candidates find(const Batch& left) const override {
    auto [rows, groups] = keys_->find(left.select(search_.left_keys));
    if (starts_.empty()) {
      return {.left = std::move(rows),
              .begins = order_ ? take(*order_, groups) : std::move(groups)};
    }
    Candidates found{.left = std::move(rows),
                     .begins = groups,
                     .ends = RowList(groups.size()),
                     .order = order_->data()};
    for (size_t i = 0; i < groups.size(); ++i) {
      const uint32_t* start = &starts_[groups[i]];
      found.begins[i] = start[0];
      found.ends[i] = start[1];
    }
    return found;
  }

  std::shared_ptr<const KeyIndex> key_index() const override { return keys_; }

 private:
  void group(const Batch& keys, const std::optional<RowList>& rows, Agenda& agenda) {
    order_ = RowList(keys.rows);
    const auto row_at = [rows](size_t i) { return rows ? (*rows)[i] : static_cast<uint32_t>(i); };
    if (keys_->distinct_keys() == keys.rows) {
      agenda.add_slices(keys.rows, [this, keys, row_at](size_t begin, size_t size) {
        const RowList groups = keys_->find(keys.slice(begin, size)).groups;
        for (size_t i = 0; i < size; ++i) (*order_)[groups[i]] = row_at(begin + i);
      });
      return;
    }
    const RowList groups(keys.rows);
    agenda.add_slices(keys.rows, [this, keys, groups](size_t begin, size_t size) {
      std::ranges::copy(keys_->find(keys.slice(begin, size)).groups, &groups[begin]);
    });
    agenda.add([this, groups, row_at] {
      starts_ = repeated(0, keys_->group_end() + 1);
      for (const uint32_t group : groups) ++starts_[group];
      std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
      for (size_t i = groups.size(); i-- > 0;) (*order_)[--starts_[groups[i]]] = row_at(i);
    });
  }

  const JoinSpec::Search& search_;
  std::shared_ptr<KeyIndex> keys_;
  /// The right rows by group. Nothing if each group is its own row.
  std::optional<RowList> order_;
  /// Where each group begins in `order_`. Empty if each has one row.
  RowList starts_;
};

}  // namespace

RowList take(const RowList& list, Rows positions) {
  RowList taken(positions.size());
  gather_cells(list.data(), sizeof(uint32_t), positions.data(), positions.size(), taken.data());
  return taken;
}

std::unique_ptr<RowIndex> make_row_index(const JoinSpec::Search& search, const Batch& right,
                                         std::optional<RowList> among, Wanted wanted,
                                         Agenda& agenda, const QueryContext& context) {
  std::vector<size_t> strict = search.strict_keys;
  for (const JoinSpec::Inequality& inequality : search.inequalities) {
    strict.push_back(inequality.right);
  }
  if (const auto complete = complete_rows(among ? take(right, *among) : right, strict)) {
    among = among ? take(*among, *complete) : *complete;
  }
  if (!search.right_keys.empty()) {
    return std::make_unique<GroupedIndex>(search, right, std::move(among), wanted, agenda, context);
  }
  if (search.inequalities.empty() || (among ? among->size() : right.rows) == 0) {
    return std::make_unique<CrossIndex>(std::move(among), right.rows);
  }
  return make_range_index(search, right, among ? *among : RowList::identity(right.rows));
}

}  // namespace riffle

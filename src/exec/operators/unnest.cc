#include "exec/operators/unnest.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "columns/gather.h"
#include "exec/operators/projector.h"
#include "expr/kernel.h"

namespace riffle {
namespace {

ListRef list_at(const Column& lists, size_t row) {
  return lists.is_null(row) ? ListRef() : lists.base().cells<ListRef>()[lists.base_row(row)];
}

/// Element indexes[i] of the list in row rows[i], or NULL if that is too short.
Column elements_at(const Column& lists, Rows rows, Rows indexes) {
  if (!lists.type().is_list()) return Column::constant(Value(), rows.size());
  const Column& elements = lists.base().children()[0];
  if (elements.size() == 0) return Column::constant(Value(elements.type()), rows.size());
  const RowList positions(rows.size());
  const Buffer validity = Buffer::allocate(rows.size());
  bool is_padded = false;
  for (size_t i = 0; i < rows.size(); ++i) {
    const ListRef list = list_at(lists, rows[i]);
    const bool exists = indexes[i] < list.size;
    positions[i] = exists ? list.offset + indexes[i] : 0;
    validity.data()[i] = exists ? 1 : 0;
    is_padded |= !exists;
  }
  return with_nulls(take(elements, positions), is_padded ? validity : Buffer());
}

class UnnestTransform : public Transform {
 public:
  UnnestTransform(Exprs lists, std::vector<size_t> output, const QueryContext& context)
      : lists_(std::move(lists), context.lanes()),
        output_(std::move(output)),
        lanes_(context.lanes()) {}

  Batch apply(size_t lane, Batch batch) override {
    lanes_[lane].lists = lists_.evaluate(lane, batch).columns;
    lanes_[lane].input = std::move(batch);
    return more(lane);
  }

  bool has_more(size_t lane) const override { return lanes_[lane].input.rows > 0; }

  Batch more(size_t lane) override {
    Lane& own = lanes_[lane];
    RowList rows(batch_rows);
    RowList indexes(batch_rows);
    size_t count = 0;
    while (own.row < own.input.rows && count < batch_rows) {
      uint32_t longest = 0;
      for (const Column& lists : own.lists) {
        longest = std::max(longest, list_at(lists, own.row).size);
      }
      const size_t taken = std::min<size_t>(longest - own.index, batch_rows - count);
      std::fill_n(&rows[count], taken, own.row);
      std::iota(&indexes[count], &indexes[count + taken], own.index);
      count += taken;
      own.index += taken;
      if (own.index < longest) break;
      ++own.row;
      own.index = 0;
    }
    rows.truncate(count);

    Batch result{.rows = count};
    const size_t width = own.input.columns.size();
    for (const size_t position : output_) {
      result.columns.push_back(position < width
                                   ? take(own.input.columns[position], rows)
                                   : elements_at(own.lists[position - width], rows, indexes));
    }
    if (own.row == own.input.rows) own = {};
    return result;
  }

 private:
  static constexpr size_t batch_rows = 8192;

  struct Lane {
    Batch input;
    std::vector<Column> lists;
    /// The next element to emit.
    uint32_t row = 0;
    uint32_t index = 0;
  };

  Projector lists_;
  std::vector<size_t> output_;
  std::vector<Lane> lanes_;
};

}  // namespace

std::shared_ptr<Transform> make_unnest_transform(Exprs lists, std::vector<size_t> output,
                                                 const QueryContext& context) {
  return std::make_shared<UnnestTransform>(std::move(lists), std::move(output), context);
}

}  // namespace riffle

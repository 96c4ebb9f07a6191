#include "exec/operators/sorts.h"

#include <algorithm>
#include <utility>

#include "columns/row_sort.h"
#include "exec/operators/run_source.h"
#include "exec/operators/top_n.h"
#include "exec/positions.h"

namespace riffle {
namespace {

class RunSorter : public RunOperator {
 public:
  RunSorter(SortSpec spec, size_t presorted, QueryContext& context)
      : spec_(std::move(spec)), presorted_(presorted), context_(context) {
    Exprs& carried = spec_.carried;
    for (size_t i = 0; i < carried.size(); ++i) carried[i] = column_at(i, carried[i]->type);
  }

  Batch apply(size_t /*lane*/, Batch rows, Neighbours runs, RowWindow window) override {
    const size_t end = std::min<uint64_t>(window.end().value_or(rows.rows), rows.rows);
    const Batch output = rows.select(spec_.output);
    // A run's number stands for its keys in the fewest bits.
    Ordering ordering = {{.column = rows.columns.size()}};
    rows.columns.push_back(runs.run_numbers());
    for (const SortKey& key : std::span(spec_.ordering).subspan(presorted_)) {
      ordering.push_back(key);
      if (runs.is_ordered()) runs.add(rows.columns[key.column], key.direction);
    }
    if (runs.is_ordered()) return output.slice(window.offset, end - window.offset);
    const RowList order = sorted_rows(rows, ordering, end);
    return take(output, Rows(order).subspan(window.offset));
  }

  Blocking for_long_run(RowWindow window) override {
    SortSpec spec = spec_;
    spec.window = window;
    return make_sort(std::move(spec), context_);
  }

 private:
  SortSpec spec_;
  size_t presorted_;
  QueryContext& context_;
};

}  // namespace

Blocking make_sort(SortSpec spec, QueryContext& context) {
  auto& [carried, ordering, output, window, cut_off] = spec;
  if (!cut_off) cut_off = std::make_shared<CutOff>(ordering);
  const auto merge = std::make_shared<Frontier>(ordering, std::move(output), cut_off, context);
  if (window.limit) {
    return {.input = std::make_shared<TopN>(carried, ordering, window, cut_off, merge, context),
            .output = merge};
  }
  return {.input = std::make_shared<Sorter>(carried, ordering, window, merge, context),
          .output = merge};
}

std::shared_ptr<Source> make_presorted_sort(std::shared_ptr<BatchStream> input, size_t presorted,
                                            SortSpec spec, QueryContext& context) {
  Ordering prefix = spec.ordering;
  prefix.resize(presorted);
  const RowWindow window = spec.window;
  return make_run_source(std::move(input), std::move(prefix), window,
                         std::make_unique<RunSorter>(std::move(spec), presorted, context), context);
}

}  // namespace riffle

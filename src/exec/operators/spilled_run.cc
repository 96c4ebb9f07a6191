#include "exec/operators/spilled_run.h"

#include <algorithm>
#include <utility>

#include "base/idle_pages.h"
#include "base/turns.h"
#include "columns/merge.h"

namespace riffle {
namespace {

struct SpilledRun {
  struct Block {
    Key first_key;
    SpillFile::Block location;
  };

  Ordering ordering;
  std::vector<Type> types;
  std::vector<Block> blocks;
};

Unit unit_from(const std::shared_ptr<const SpilledRun>& run, size_t index, SpillFile& file) {
  const auto open = [run, index, &file](size_t /*lane*/) {
    std::optional<SortedRun> rows =
        SortedRun::check(file.take(run->blocks[index].location, run->types), run->ordering);
    if (!rows) throw internal_error("a spilled run came back out of order");
    Opened opened{.runs = {std::move(*rows)}};
    if (index + 1 < run->blocks.size()) opened.units.push_back(unit_from(run, index + 1, file));
    return opened;
  };
  return {.bound = run->blocks[index].first_key, .open = open};
}

}  // namespace

size_t slice_bytes(const QueryContext& context) { return context.lane_bytes(32, size_t{4} << 20); }

Unit spill(OpenRuns runs, QueryContext& context) {
  const size_t slice_rows = runs.rows_in(slice_bytes(context));
  // A merge holds a block of each run, so small blocks let one pass take many runs.
  size_t block_rows = runs.rows_in(std::min(context.settings.memory_limit / 512, size_t{1} << 20));
  if (context.settings.force_spill) block_rows = std::min(block_rows, 1 + runs.rows() / 3);

  const auto spilled = std::make_shared<SpilledRun>();
  while (runs.rows() > 0) {
    context.stop.check();
    for (Merge merge(runs.take_best(slice_rows - slice_rows / 2, slice_rows)); !merge.done();) {
      let_others_run();
      const SortedRun block = merge.next(block_rows);
      if (spilled->blocks.empty()) {
        spilled->ordering = block.ordering();
        for (const Column& column : block.rows().columns) spilled->types.push_back(column.type());
      }
      spilled->blocks.push_back(
          {.first_key = block.key(0), .location = context.spill.write(block.rows())});
    }
  }
  // The budget does not count them, and it is short.
  drop_idle_pages();
  return unit_from(spilled, 0, context.spill);
}

}  // namespace riffle

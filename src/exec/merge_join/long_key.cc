#include "exec/merge_join/long_key.h"

#include <limits>
#include <utility>

namespace riffle {

LongKey::LongKey(Key key, const MergeSpec& spec, QueryContext& context)
    : key_(std::move(key)), spec_(spec), context_(context) {
  for (const ExprPtr& column : spec.join.right) types_.push_back(column->type);
}

LongKey::~LongKey() {
  for (const Block& block : blocks_) {
    if (block.spilled) context_.spill.release(*block.spilled);
  }
}

void LongKey::add(const std::vector<Batch>& parts) {
  Block& added = blocks_.emplace_back(Block{.rows = compact(concatenate(parts))});
  rows_ += added.rows.rows;
  MergeSpec::check_key_rows(rows_, context_);
  if (spec_.join.has_leftovers()) added.is_matched = Buffer::filled(added.rows.rows, 0);

  held_bytes_ += held_bytes(added.rows);
  // Each lane may still be working on a long key of its own.
  const size_t most = context_.lane_bytes(4, std::numeric_limits<size_t>::max());
  if (held_bytes_ <= most && !context_.should_spill(held_bytes_)) return;
  for (; spilled_blocks_ < blocks_.size(); ++spilled_blocks_) {
    context_.stop.check();
    Block& block = blocks_[spilled_blocks_];
    block.spilled = context_.spill.write(std::exchange(block.rows, {}));
  }
  held_bytes_ = 0;
}

std::unique_ptr<JoinTable> LongKey::table(size_t block, size_t batch_rows) const {
  const auto& [held, spilled, is_matched] = blocks_[block];
  const Batch rows = spilled ? context_.spill.read(*spilled, types_) : held;
  return std::make_unique<JoinTable>(spec_.join, std::span(&rows, 1), batch_rows, is_matched);
}

}  // namespace riffle

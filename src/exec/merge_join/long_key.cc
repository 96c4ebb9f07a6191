#include "exec/merge_join/long_key.h"

#include <limits>
#include <utility>

namespace riffle {

LongKey::LongKey(Key key, const MergeSpec& spec, QueryContext& context)
    : key_(std::move(key)), spec_(spec), context_(context) {
  for (const ExprPtr& column : spec.join.right) types_.push_back(column->type);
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

std::unique_ptr<JoinTable> LongKey::table(size_t block, size_t batch_rows) {
  const Batch rows = read(blocks_[block]);
  return std::make_unique<JoinTable>(spec_.join, std::span(&rows, 1), batch_rows,
                                     blocks_[block].is_matched);
}

Batch LongKey::read(Block& block) {
  const std::scoped_lock lock(mutex_);
  if (!block.spilled) return block.rows;
  Batch rows = context_.spill.take(*block.spilled, types_);
  block.spilled = context_.spill.write(rows);
  return rows;
}

}  // namespace riffle

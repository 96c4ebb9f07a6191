#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "exec/join/join_table.h"
#include "exec/merge_join/merge_spec.h"

namespace riffle {

/// The right rows of a key that is too long for one slice, in blocks that may spill. Once all have
/// been added, any number of lanes may read them, as often as they like.
class LongKey {
 public:
  LongKey(Key key, const MergeSpec& spec, QueryContext& context);
  LongKey(const LongKey&) = delete;
  LongKey& operator=(const LongKey&) = delete;
  ~LongKey();

  const Key& key() const { return key_; }
  size_t blocks() const { return blocks_.size(); }

  void add(const std::vector<Batch>& parts);

  /// All tables of a block share the flags that say which rows have found a match.
  std::unique_ptr<JoinTable> table(size_t block, size_t batch_rows) const;

 private:
  struct Block {
    /// Empty once it has spilled.
    Batch rows;
    std::optional<SpillFile::Block> spilled;
    Buffer is_matched;
  };

  Key key_;
  const MergeSpec& spec_;
  QueryContext& context_;
  std::vector<Type> types_;
  std::vector<Block> blocks_;
  size_t spilled_blocks_ = 0;
  size_t rows_ = 0;
  size_t held_bytes_ = 0;
};

}  // namespace riffle

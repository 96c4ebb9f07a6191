#pragma once

#include <map>
#include <vector>

#include "stages/messages.h"

namespace riffle {

/// How far a query's stages have come, at one moment.
struct Progress {
  struct Started {
    bool is_finished = false;
    /// Once it has finished: what all its tasks sent, for each partition.
    std::vector<PartitionSize> partitions;

    PartitionSize total() const {
      PartitionSize sum;
      for (const PartitionSize& size : partitions) {
        sum = {.rows = sum.rows + size.rows, .bytes = sum.bytes + size.bytes};
      }
      return sum;
    }
  };

  /// The others are pending.
  std::map<StageId, Started> started;

  bool is_pending(StageId stage) const { return !started.contains(stage); }
  /// Null unless the stage has finished.
  const Started* finished(StageId stage) const {
    const auto found = started.find(stage);
    return found != started.end() && found->second.is_finished ? &found->second : nullptr;
  }
};

}  // namespace riffle

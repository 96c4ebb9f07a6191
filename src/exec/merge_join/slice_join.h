#pragma once

#include <memory>

#include "exec/join/prober.h"
#include "exec/merge_join/slicer.h"

namespace riffle {

/// The work of one lane on one slice.
class SliceJoin {
 public:
  virtual ~SliceJoin() = default;

  /// The next batch of output, perhaps empty. There is at least one.
  virtual Batch next() = 0;
  virtual bool has_more() const = 0;
};

/// Uses `prober` until it has no more.
std::unique_ptr<SliceJoin> make_slice_join(const Slice& slice, const MergeSpec& spec,
                                           Prober& prober, const QueryContext& context);

}  // namespace riffle

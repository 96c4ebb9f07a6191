#pragma once

// A pipeline pushes batches from a source through transforms into a sink. Several tasks run it at
// once. Each has a lane number, by which an operator finds the state that it keeps for that task.
//
// No call may wait. An operator that cannot go on says so, and later wakes the waker it was given.

#include <cstdint>
#include <memory>
#include <variant>
#include <vector>

#include "base/waker.h"
#include "columns/column.h"
#include "exec/profile.h"

namespace riffle {

/// A batch, perhaps empty, and its place in the stream. Sequence numbers count up from 0 without
/// gaps. One lane gets all the pieces of a number, in order, and no others until the last of them.
struct Piece {
  Batch batch;
  uint64_t sequence = 0;
  bool is_last = true;
};

/// The source did some work that gave no piece, and should be pulled again.
struct Worked {};

struct Blocked {
  Wait reason;
};

/// This lane will get nothing more.
struct Exhausted {};

using Pulled = std::variant<Piece, Worked, Blocked, Exhausted>;

class Source {
 public:
  virtual ~Source() = default;

  /// A call that takes a sequence number must return a piece of it.
  virtual Pulled pull(size_t lane, Waker& waker) = 0;
};

class Transform {
 public:
  virtual ~Transform() = default;

  /// `batch` has rows.
  virtual Batch apply(size_t lane, Batch batch) = 0;
};

class Sink {
 public:
  virtual ~Sink() = default;

  /// Asked before each pull.
  virtual bool has_room(size_t /*lane*/, Waker& /*waker*/) { return true; }
  /// A piece without rows need not have columns either.
  virtual void accept(size_t lane, Piece piece) = 0;
  virtual void end_lane(size_t /*lane*/) {}
  /// Called once, after every lane has ended, unless the pipeline was stopped.
  virtual void end() = 0;
};

/// An operator, and the profile that its time is added to.
template <class Operator>
struct Profiled {
  std::shared_ptr<Operator> op;
  OperatorProfile* profile = nullptr;
};

/// All of a query's pipelines start at once; one that needs another's result is blocked until then.
struct Pipeline {
  Profiled<Source> source;
  std::vector<Profiled<Transform>> transforms;
  Profiled<Sink> sink;
  /// The pipelines that feed only this one, and are stopped when it ends.
  std::vector<size_t> feeders;
};

}  // namespace riffle

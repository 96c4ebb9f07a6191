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

/// Batches in an order, which a source takes from a pipeline that runs beside it.
class BatchStream {
 public:
  virtual ~BatchStream() = default;

  /// A batch has rows.
  virtual std::variant<Batch, Blocked, Exhausted> take(Waker& waker) = 0;
};

class Transform {
 public:
  virtual ~Transform() = default;

  /// `batch` has rows.
  virtual Batch apply(size_t lane, Batch batch) = 0;

  /// A transform that multiplies rows gives what did not fit in one batch through more(), which is
  /// called for as long as it has_more().
  virtual bool has_more(size_t /*lane*/) const { return false; }
  virtual Batch more(size_t /*lane*/) { return {}; }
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

/// A source, and the transforms that its rows go through.
struct Leg {
  Profiled<Source> source;
  std::vector<Profiled<Transform>> transforms;
};

/// Legs that run into one sink: the inputs of a union, or a join's probe and then the rows that it
/// left over. A leg begins when every lane has finished the one before, and the sink sees their
/// sequence numbers as one series.
struct Pipeline {
  static Pipeline from(Profiled<Source> source, std::vector<size_t> feeders = {});

  /// Adds a transform to the end of every leg.
  void add(const Profiled<Transform>& transform);
  /// Adds the legs of a pipeline that has no sink, and all that they depend on.
  void append(Pipeline other);

  std::vector<Leg> legs;
  /// A pipeline without one runs for the work that its sources do, and they give no piece.
  Profiled<Sink> sink;
  /// The pipelines that work only for this one, and are stopped when it ends.
  std::vector<size_t> feeders;
  /// The feeders that must end before this one starts. The others run beside it.
  std::vector<size_t> prerequisites;
};

}  // namespace riffle

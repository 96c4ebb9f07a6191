#include "exec/join/probe_gate.h"

#include <utility>

namespace riffle {
namespace {

class GatedSource : public Source {
 public:
  GatedSource(std::shared_ptr<ProbeGate> gate, std::shared_ptr<Source> source)
      : gate_(std::move(gate)), source_(std::move(source)) {}

  Pulled pull(size_t lane, Waker& waker) override {
    const ProbeGate::State state = gate_->state(waker);
    if (state == ProbeGate::State::Undecided) return Blocked{Wait::Input};
    if (state == ProbeGate::State::Shut) return Exhausted{};
    return source_->pull(lane, waker);
  }

 private:
  std::shared_ptr<ProbeGate> gate_;
  std::shared_ptr<Source> source_;
};

class GatedSink : public Sink {
 public:
  GatedSink(std::shared_ptr<ProbeGate> gate, std::shared_ptr<Sink> sink)
      : gate_(std::move(gate)), sink_(std::move(sink)) {}

  bool has_room(size_t lane, Waker& waker) override {
    return !is_open() || sink_->has_room(lane, waker);
  }
  void accept(size_t lane, Piece piece) override { sink_->accept(lane, std::move(piece)); }
  void end_lane(size_t lane) override {
    if (is_open()) sink_->end_lane(lane);
  }
  void end() override {
    if (is_open()) sink_->end();
  }

 private:
  bool is_open() const { return gate_->state() == ProbeGate::State::Open; }

  std::shared_ptr<ProbeGate> gate_;
  std::shared_ptr<Sink> sink_;
};

}  // namespace

void ProbeGate::guard(Pipeline& pipeline) {
  for (Leg& leg : pipeline.legs) {
    leg.source.op = std::make_shared<GatedSource>(shared_from_this(), std::move(leg.source.op));
  }
  if (pipeline.sink.op) {
    pipeline.sink.op = std::make_shared<GatedSink>(shared_from_this(), std::move(pipeline.sink.op));
  }
}

ProbeGate::State ProbeGate::state(Waker& waker) {
  if (const State decided = state_; decided != State::Undecided) return decided;
  const std::scoped_lock lock(mutex_);
  if (state_ == State::Undecided) waiting_.add(waker);
  return state_;
}

void ProbeGate::decide(State state) {
  const std::scoped_lock lock(mutex_);
  state_ = state;
  waiting_.wake_all();
}

}  // namespace riffle

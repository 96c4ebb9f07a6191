#include "exec/join/join.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "base/error.h"
#include "exec/join/spilled_join.h"
#include "exec/operators/projector.h"

namespace riffle {
namespace {

/// What the operators of one join share.
struct JoinState {
  JoinState(const PlanNode& node, QueryContext& query) : spec(node), context(query) {
    if (!spec.keeps_unmatched_left()) gate = std::make_shared<ProbeGate>();
    for (size_t lane = 0; lane < context.lanes(); ++lane) {
      left_partitions.emplace_back(spec.left_keys, 0, context);
      right_partitions.emplace_back(spec.right_keys, 0, context);
    }
  }

  const JoinSpec spec;
  QueryContext& context;
  std::shared_ptr<ProbeGate> gate;
  /// Those that the agenda builds. Their scans may have ended by then, or be in another stage.
  std::vector<std::shared_ptr<JoinFilter>> filters;
  Agenda agenda;
  /// Null if the join spills, and then each lane has its rows in partitions.
  std::unique_ptr<JoinTable> table;
  std::vector<JoinPartitioner> left_partitions;
  std::vector<JoinPartitioner> right_partitions;
};

class Collect : public Sink {
 public:
  Collect(std::shared_ptr<JoinState> state, std::vector<std::shared_ptr<JoinFilter>> filters,
          OperatorProfile& profile)
      : state_(std::move(state)),
        context_(state_->context),
        profile_(profile),
        filters_(std::move(filters)),
        projector_(state_->spec.right, context_.lanes()),
        reserved_(context_.lanes()),
        lanes_(context_.lanes(),
               {.drops_repeats = state_->spec.tests_left() && !state_->spec.matches.condition}) {}

  void accept(size_t lane, Piece piece) override {
    if (piece.batch.rows == 0) return;
    const uint64_t rows = rows_ += piece.batch.rows;
    if (const auto& limit = context_.settings.max_rows_in_join; limit && rows > *limit) {
      throw resource_error(
          "a join has more than {} rows to hold, which is the max_rows_in_join; raise "
          "max_rows_in_join, or filter the join's inputs",
          *limit);
    }
    Lane& own = lanes_[lane];
    piece.batch = projector_.evaluate(lane, piece.batch);
    if (is_gate_undecided() && could_match(piece.batch))
      state_->gate->decide(ProbeGate::State::Open);
    if (own.drops_repeats) drop_repeats(own, piece.batch);
    if (!spills_) {
      piece.batch = compact(piece.batch);
      const size_t needed = JoinTable::bytes_for(piece.batch);
      reserved_[lane].emplace_back(needed - held_bytes(piece.batch));
      const size_t bytes = bytes_ += needed;
      // Columns are copied while the table is built, and the query goes on beside it.
      const size_t most = std::min(context_.settings.memory_limit / 3, JoinTable::most_bytes);
      if (rows > 1 && (bytes > most || context_.should_spill(bytes))) spills_ = true;
    }
    own.pieces.push_back(std::move(piece));
    if (spills_) {
      reserved_[lane].clear();
      partition(own, state_->right_partitions[lane]);
    }
  }

  void end() override {
    if (is_gate_undecided()) {
      profile_.skipped_probe = true;
      state_->gate->decide(ProbeGate::State::Shut);
    }
    if (spills_) {
      // A lane still has its pieces if it got no more after another lane chose to spill.
      const auto lanes = std::make_shared<std::vector<Lane>>(std::move(lanes_));
      state_->agenda.add(lanes->size(), [state = state_.get(), lanes](size_t lane) {
        JoinPartitioner& partitioner = state->right_partitions[lane];
        partition((*lanes)[lane], partitioner);
        partitioner.flush();
      });
      return;
    }
    state_->table =
        std::make_unique<JoinTable>(state_->spec, batches_in_order(), state_->agenda, context_);
    for (size_t key = 0; key < filters_.size(); ++key) {
      if (!filters_[key]) continue;
      state_->filters.push_back(filters_[key]);
      state_->agenda.add([state = state_.get(), key, filter = filters_[key].get()] {
        build_filter(*state, key, *filter);
      });
    }
  }

 private:
  struct Lane {
    std::vector<Piece> pieces;
    bool drops_repeats = false;
  };

  bool is_gate_undecided() const {
    return state_->gate && state_->gate->state() == ProbeGate::State::Undecided;
  }

  bool could_match(const Batch& batch) const {
    const std::optional<RowList> complete = complete_rows(batch, state_->spec.matches.strict_keys);
    return !complete || !complete->empty();
  }

  /// The index holds each key once in any case. Dropping repeats early saves holding their rows,
  /// and goes on for as long as that pays.
  void drop_repeats(Lane& lane, Batch& batch) {
    constexpr size_t telling_rows = 1024;
    if (batch.rows < telling_rows) return;
    const RowList firsts = distinct_rows(batch, context_).firsts;
    lane.drops_repeats = firsts.size() < batch.rows / 2;
    batch = take(batch, firsts);
  }

  static void partition(Lane& lane, JoinPartitioner& partitioner) {
    for (Piece& piece : lane.pieces) partitioner.add(std::exchange(piece.batch, {}));
    lane.pieces.clear();
  }

  /// Sorted keys stay sorted, which spares the index a step and keeps neighbours together.
  std::vector<Batch> batches_in_order() {
    std::vector<Piece*> pieces;
    for (Lane& lane : lanes_) {
      for (Piece& piece : lane.pieces) pieces.push_back(&piece);
    }
    std::ranges::stable_sort(pieces, {}, &Piece::sequence);
    std::vector<Batch> batches;
    batches.reserve(pieces.size());
    for (Piece* piece : pieces) batches.push_back(std::move(piece->batch));
    return batches;
  }

  static void build_filter(JoinState& state, size_t key, JoinFilter& filter) {
    const JoinSpec::Search& search = state.spec.matches;
    const Batch& rows = state.table->rows();
    Column values = rows.columns[search.right_keys[key]];
    if (const auto complete = complete_rows(rows, search.strict_keys)) {
      values = take(values, *complete);
    }
    const auto index = search.right_keys.size() == 1 ? state.table->matches().key_index() : nullptr;
    filter.build(values, std::dynamic_pointer_cast<const DenseIndex>(index), state.agenda,
                 state.context);
  }

  std::shared_ptr<JoinState> state_;
  QueryContext& context_;
  OperatorProfile& profile_;
  std::vector<std::shared_ptr<JoinFilter>> filters_;
  Projector projector_;
  /// Room for the indexes, so that other operators do not count on it meanwhile.
  std::vector<std::vector<Reservation>> reserved_;
  std::vector<Lane> lanes_;
  std::atomic<uint64_t> rows_ = 0;
  std::atomic<size_t> bytes_ = 0;
  std::atomic<bool> spills_ = false;
};

class Build : public Source {
 public:
  explicit Build(std::shared_ptr<JoinState> state) : state_(std::move(state)) {}

  Pulled pull(size_t /*lane*/, Waker& waker) override { return state_->agenda.work(waker); }

 private:
  std::shared_ptr<JoinState> state_;
};

class Probe : public Transform {
 public:
  Probe(std::shared_ptr<JoinState> state, OperatorProfile& profile)
      : state_(std::move(state)),
        profile_(profile),
        projector_(state_->spec.left, state_->context.lanes()),
        probers_(state_->context.lanes()) {}

  Batch apply(size_t lane, Batch batch) override {
    profile_.probe_rows += batch.rows;
    batch = projector_.evaluate(lane, batch);
    if (!state_->table) {
      state_->left_partitions[lane].add(batch);
      return {};
    }
    std::unique_ptr<Prober>& prober = probers_[lane];
    if (!prober) prober = std::make_unique<Prober>(state_->spec, state_->context.stop);
    prober->start(*state_->table, std::move(batch));
    return prober->next();
  }

  bool has_more(size_t lane) const override { return probers_[lane] && probers_[lane]->has_more(); }
  Batch more(size_t lane) override { return probers_[lane]->next(); }

 private:
  std::shared_ptr<JoinState> state_;
  OperatorProfile& profile_;
  Projector projector_;
  std::vector<std::unique_ptr<Prober>> probers_;
};

class Finish : public Source {
 public:
  explicit Finish(std::shared_ptr<JoinState> state) : state_(std::move(state)) {
    handover_.add(state_->context.lanes(),
                  [this](size_t lane) { state_->left_partitions[lane].flush(); });
    handover_.add([this] {
      spilled_.emplace(state_->spec, state_->left_partitions, state_->right_partitions,
                       state_->context);
    });
  }

  Pulled pull(size_t lane, Waker& waker) override {
    if (const JoinTable* table = state_->table.get()) {
      if (!state_->spec.has_leftovers()) return Exhausted{};
      const uint64_t sequence = next_sequence_++;
      const size_t begin = sequence * table->batch_rows();
      if (begin >= table->rows().rows) return Exhausted{};
      return Piece{.batch = table->leftovers(begin), .sequence = sequence};
    }
    if (Pulled step = handover_.work(waker); !std::holds_alternative<Exhausted>(step)) return step;
    std::optional<Batch> output = spilled_->next(lane);
    if (!output) return Exhausted{};
    if (output->rows == 0) return Worked{};
    return Piece{.batch = std::move(*output), .sequence = next_sequence_++};
  }

 private:
  std::shared_ptr<JoinState> state_;
  /// What a join that spilled must do first.
  Agenda handover_;
  std::optional<SpilledJoin> spilled_;
  std::atomic<uint64_t> next_sequence_ = 0;
};

}  // namespace

JoinOperators make_join_operators(const PlanNode& node,
                                  std::vector<std::shared_ptr<JoinFilter>> filters,
                                  QueryContext& context, OperatorProfile& profile) {
  const auto state = std::make_shared<JoinState>(node, context);
  return {.collect = std::make_shared<Collect>(state, std::move(filters), profile),
          .build = std::make_shared<Build>(state),
          .probe = std::make_shared<Probe>(state, profile),
          .finish = std::make_shared<Finish>(state),
          .gate = state->gate,
          .has_keys = !state->spec.matches.left_keys.empty()};
}

}  // namespace riffle

#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "columns/cut_off.h"
#include "exec/pipeline.h"
#include "exec/query_context.h"
#include "exec/stage_links.h"
#include "plan/plan.h"

namespace riffle {

struct Blocking;
class GroupCutOffs;
class JoinFilter;
class Throttle;

/// Whether the sink of a pipeline cares in which order its pieces come.
enum class PieceOrder : uint8_t { Kept, Free };

/// Turns a plan into pipelines. Each kind of step has an overload of open().
class Compiler {
 public:
  Compiler(QueryContext& context, Profile& profile) : context_(context), profile_(profile) {}
  /// For the plan of one task.
  Compiler(QueryContext& context, Profile& profile, StageLinks& links);

  /// The pipelines that run an optimized plan. The last sends its rows to `result`. The plan must
  /// outlive them. Adds their operators to the profile.
  std::vector<Pipeline> compile(const PlanNode& root, const Profiled<Sink>& result);
  /// The same for `rows`, which are those of `root` and were made elsewhere.
  std::vector<Pipeline> compile(std::shared_ptr<BatchStream> rows, const PlanNode& root,
                                const Profiled<Sink>& result);
  /// The pipelines of a task whose `root` is an Exchange. `sender` gets the rows of its input.
  std::vector<Pipeline> compile_stage(const PlanNode& root, const Profiled<Sink>& sender);

 private:
  struct BuiltFilter {
    std::shared_ptr<const JoinFilter> filter;
    /// The pipeline at whose end it is ready.
    size_t built_by = 0;
  };

  /// Adds the pipeline that ends in `sink`, after all that feed it, and returns its index.
  size_t run_into(const PlanNode& node, Profiled<Sink> sink, PieceOrder order);
  size_t add(Pipeline pipeline);
  /// Ends the query's last pipeline, and gives them all.
  std::vector<Pipeline> finish(Pipeline last, const PlanNode& root, const Profiled<Sink>& result);

  /// The rows of a node in their order, and the pipeline that makes them.
  struct Stream {
    std::shared_ptr<BatchStream> batches;
    size_t feeder = 0;
  };
  /// Ends `rows`, which were opened with PieceOrder::Kept, in a queue for the operator `reader`.
  Stream stream(Pipeline rows, OperatorProfile& reader, size_t sharers = 1);

  /// Ends `rows` in an operator, and goes on with its output.
  Pipeline run_through(Pipeline rows, const Blocking& blocking, OperatorProfile& profile);

  /// A cut-off, which is new unless tasks share it. The scans that are opened from now on find it
  /// by `id`, if there is one.
  std::shared_ptr<CutOff> publish(std::optional<CutOffId> id, Ordering ordering);

  /// A pipeline that gives the node's output, and has no sink yet.
  Pipeline open(const PlanNode& node, PieceOrder order);
  Pipeline open(const Scan& scan, const PlanNode& node, PieceOrder order);
  Pipeline open(const Filter& filter, const PlanNode& node, PieceOrder order);
  Pipeline open(const Project& project, const PlanNode& node, PieceOrder order);
  Pipeline open(const Sort& sort, const PlanNode& node, PieceOrder order);
  Pipeline open(const Contenders& contenders, const PlanNode& node, PieceOrder order);
  Pipeline open(const Limit& limit, const PlanNode& node, PieceOrder order);
  Pipeline open(const Fetch& fetch, const PlanNode& node, PieceOrder order);
  Pipeline open(const Aggregate& aggregate, const PlanNode& node, PieceOrder order);
  Pipeline open(const Join& join, const PlanNode& node, PieceOrder order);
  Pipeline open(const Window& window, const PlanNode& node, PieceOrder order);
  Pipeline open(const UnionAll& all, const PlanNode& node, PieceOrder order);
  Pipeline open(const Unnest& unnest, const PlanNode& node, PieceOrder order);

  /// Emits the `output` positions of the keys and results.
  Pipeline open_hashed(const Aggregate& aggregate, const PlanNode& node,
                       std::vector<size_t> output);
  Pipeline open(const Exchange& exchange, const PlanNode& node, PieceOrder order);
  Pipeline open_merge_join(const PlanNode& node);

  /// Puts the scan's throttle around `source`. It reports to `profile`.
  void throttle(const PlanNode& node, Profiled<Source>& source, OperatorProfile& profile);
  /// Lets the throttles of a finished pipeline see the rows that wait in its sink.
  void connect_throttles(const Pipeline& pipeline);

  OperatorProfile& add_reader(std::string type, const PlanNode& node, const Snapshot& table,
                              std::span<const StoredColumn> columns);

  QueryContext& context_;
  Profile& profile_;
  std::vector<Pipeline> pipelines_;
  StageLinks* links_ = nullptr;
  CutOffs shared_cut_offs_;
  CutOffs cut_offs_;
  std::map<CutOffId, std::shared_ptr<GroupCutOffs>> group_cut_offs_;
  /// Those of the joins whose left input is being opened.
  std::map<JoinFilterId, BuiltFilter> join_filters_;
  /// By the profile of their leg's source, which outlasts any wrapping of it.
  std::map<const OperatorProfile*, Throttle*> throttles_;
};

}  // namespace riffle

#include "stages/coordinator/dispatcher.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/process.h"
#include "stages/coordinator/repeatable.h"
#include "stages/coordinator/task_plans.h"
#include "stages/planning/writers.h"

namespace riffle {
namespace {

/// Whether a stage does no more than put the results of others together.
bool only_collects(const Stage& stage) {
  bool only = true;
  for_each_node(stage.sender, [&](const Plan& node) {
    if (const auto* aggregate = node->as<Aggregate>()) {
      only &=
          aggregate->keys.empty() && std::ranges::all_of(aggregate->calls, [](const auto& call) {
            return call.as.function->phase == AggregatePhase::Final;
          });
    } else {
      only &= node->as<Exchange>() != nullptr || node->as<Limit>() != nullptr ||
              node->as<Project>() != nullptr || node->as<Filter>() != nullptr ||
              node->as<UnionAll>() != nullptr;
    }
  });
  return only;
}

}  // namespace

Dispatcher::Dispatcher(StagedJob job, QueryContext& context, ResultRelay& result,
                       Waker& coordinator)
    : job_(std::move(job)),
      context_(context),
      result_(result),
      coordinator_(coordinator),
      plan_(job_.plan, job_.rules),
      board_(*job_.plan) {}

void Dispatcher::step() {
  hear_news();
  // A stage without tasks finishes as it starts.
  do {
    std::set<StageId> seen;
    if (steady_micros() >= resume_micros_) provide(0, seen);
  } while (pass_barriers());
}

std::vector<StageId> Dispatcher::members_of(StageId group) const {
  std::vector<StageId> members;
  for (const auto& [id, one] : plan_.stages()) {
    if (one.group == group) members.push_back(id);
  }
  return members;
}

std::vector<StageId> Dispatcher::readers_of(StageId id) const {
  const auto is_it = [&](const Plan& input) { return input->as<Exchange>()->stage == id; };
  std::vector<StageId> readers;
  for (const auto& [reader, one] : plan_.stages()) {
    if (std::ranges::any_of(one.inputs, is_it)) readers.push_back(reader);
  }
  return readers;
}

bool Dispatcher::has_succeeded(StageId id) const {
  const auto found = tasks_.find(id);
  return found != tasks_.end() &&
         std::ranges::all_of(found->second.attempts, [](const auto& attempt) {
           return attempt && attempt->has_succeeded();
         });
}

bool Dispatcher::is_empty(StageId id) const {
  const Progress::Started* finished = progress_.finished(id);
  return finished != nullptr && finished->total().rows == 0;
}

bool Dispatcher::is_available(StageId id) const {
  if (is_empty(id)) return true;
  return progress_.finished(id) != nullptr && has_succeeded(id) &&
         std::ranges::none_of(tasks_.at(id).attempts, &Attempt::is_released);
}

void Dispatcher::hear_news() {
  std::vector<std::pair<OutputHandle, Error>> faults;
  if (const std::optional<LostOutput> loss = result_.take_loss()) {
    faults.emplace_back(loss->output(), *loss);
  }
  for (auto& [id, tasks] : tasks_) {
    for (const std::unique_ptr<Attempt>& attempt : tasks.attempts) {
      const std::optional<Error> fault = attempt ? attempt->update() : std::nullopt;
      if (!fault) continue;
      if (fault->kind() != ErrorKind::Transient) throw Error(*fault);
      const TaskReport* report = attempt->report();
      if (report != nullptr && report->lost_input) faults.emplace_back(*report->lost_input, *fault);
      faults.emplace_back(attempt->output(), *fault);
    }
  }
  if (!faults.empty()) recover(faults);
}

bool Dispatcher::pass_barriers() {
  bool has_passed = false;
  for (auto& [id, started] : progress_.started) {
    const Exchange& exchange = stage(id).exchange();
    if (started.is_finished || !exchange.is_materialized || !has_succeeded(id)) continue;
    has_passed = started.is_finished = true;
    if (job_.copy && id == writing_stage) written_ = written_by(tasks_[id].attempts);
    started.partitions.resize(exchange.partitions);
    for (const std::unique_ptr<Attempt>& attempt : tasks_[id].attempts) {
      for (uint32_t i = 0; i < exchange.partitions; ++i) {
        started.partitions[i].rows += attempt->report()->partitions.at(i).rows;
        started.partitions[i].bytes += attempt->report()->partitions.at(i).bytes;
      }
    }
  }
  if (!has_passed) return false;
  plan_.adapt(progress_, context_.settings, worker_count_);
  adaptation_micros_.resize(plan_.history().size(), context_.stop.elapsed_micros());
  // Where a worker can be lost, an input is kept to save making it again.
  for (auto& [id, tasks] : tasks_) {
    const auto is_done = [&](StageId reader) { return is_available(stage(reader).group); };
    if (job_.remote || id == 0 || !std::ranges::all_of(readers_of(id), is_done)) continue;
    for (const std::unique_ptr<Attempt>& attempt : tasks.attempts) {
      if (attempt && attempt->report() != nullptr) attempt->release();
    }
  }
  return true;
}

void Dispatcher::provide(StageId group, std::set<StageId>& seen) {
  if (!seen.insert(group).second) return;
  if (const auto found = tasks_.find(group); found != tasks_.end()) {
    const auto is_there = [](const auto& attempt) { return attempt && !attempt->is_released(); };
    if (std::ranges::all_of(found->second.attempts, is_there)) return;
  }
  std::vector<StageId> builds;
  std::vector<StageId> inputs;
  for (const StageId id : members_of(group)) {
    if (stage(id).exchange().tasks == 0) continue;
    // What a build side turns out to hold can spare or change the stages of its probe side.
    if (!job_.rules.empty()) std::ranges::copy(stage(id).builds, std::back_inserter(builds));
    for (const Plan& input : stage(id).inputs) {
      const Exchange& exchange = *input->as<Exchange>();
      if (exchange.is_materialized) inputs.push_back(exchange.stage);
    }
  }
  std::ranges::copy(builds, std::back_inserter(inputs));
  std::erase_if(inputs, [&](StageId id) { return is_available(id); });
  if (inputs.empty()) return start_group(group);
  for (const StageId id : inputs) provide(id, seen);
}

void Dispatcher::start_group(StageId group) {
  const auto workers = job_.remote ? remote_workers() : job_.local->workers();
  if (!workers) return;
  worker_count_ = static_cast<uint32_t>(workers->size());
  const std::vector<StageId> members = members_of(group);
  if (tasks_.contains(group)) {
    // Its readers have made something of the first run, which another need not fit.
    if (tasks_[group].was_read && !has_repeatable_rows(*stage(group).sender)) forget_readers(group);
    if (members.size() > 1) forget_group(group);
  }
  uint32_t group_tasks = 0;
  for (const StageId id : members) group_tasks += stage(id).exchange().tasks;
  // Senders first, since a receiver is told where they are.
  for (const StageId id : members | std::views::reverse) start_tasks(id, group_tasks, *workers);
  if (group == 0) connect_result();
}

void Dispatcher::start_tasks(StageId id, uint32_t group_tasks,
                             std::span<const std::string> workers) {
  const Stage& own = stage(id);
  Tasks& tasks = tasks_[id];
  progress_.started.try_emplace(id);
  tasks.attempts.resize(own.exchange().tasks);
  tasks.failures.resize(own.exchange().tasks);
  if (tasks.attempts.empty()) return;
  tasks.is_local = !job_.remote || (id == 0 && only_collects(own));

  TaskSpec spec{.receivers = own.receiver ? stage(*own.receiver).exchange().tasks : 1,
                .cut_offs = board_.used_by(own.sender),
                .settings = context_.settings,
                .exprs = job_.exprs};
  spec.settings.timeout_ms.reset();
  if (id == writing_stage) spec.copy = job_.copy;
  const auto per_worker = [&](uint32_t count) {
    return (count + worker_count_ - 1) / worker_count_;
  };
  spec.stage_tasks_here = per_worker(own.exchange().tasks);
  spec.group_tasks_here = per_worker(group_tasks);
  for (const Plan& input : own.inputs) {
    const StageId from = input->as<Exchange>()->stage;
    spec.inputs.push_back({.stage = from});
    if (is_empty(from)) continue;
    tasks_[from].was_read = true;
    for (const auto& sender : tasks_[from].attempts) {
      spec.inputs.back().senders.push_back(sender->output());
    }
  }

  const std::vector<TaskPlan> plans = task_plans(own, job_.exprs);
  const std::vector<std::string> places =
      assign_workers(plans, tasks.is_local ? job_.local->workers() : workers,
                     std::hash<std::string>()(random_id()));
  for (spec.index = 0; spec.index < plans.size(); ++spec.index) {
    std::unique_ptr<Attempt>& attempt = tasks.attempts[spec.index];
    if (attempt && !attempt->is_released()) continue;
    drop(attempt);
    spec.plan = plans[spec.index].plan;
    spec.output = random_id();
    attempt = std::make_unique<Attempt>(spec, tasks.is_local ? *job_.local : *job_.remote,
                                        places[spec.index], context_, board_, coordinator_);
    ++tasks.started;
  }
}

void Dispatcher::connect_result() {
  const Tasks& top = tasks_[0];
  if (top.attempts.empty()) return result_.connect(nullptr);
  ReadRequest request{.from = top.attempts[0]->output(), .reads = {{}}};
  for (const PlanColumn& column : job_.plan->output) request.types.push_back(column.type);
  result_.connect((top.is_local ? job_.local : job_.remote)->read(request));
}

bool Dispatcher::wind_down() {
  bool have_all_ended = true;
  for (auto& [id, tasks] : tasks_) {
    for (const std::unique_ptr<Attempt>& attempt : tasks.attempts) {
      if (!attempt || attempt->is_released()) continue;
      attempt->update();
      attempt->stop();
      have_all_ended &= attempt->report() != nullptr;
    }
  }
  return have_all_ended;
}

void Dispatcher::release() {
  for (auto& [id, tasks] : tasks_) {
    for (const std::unique_ptr<Attempt>& attempt : tasks.attempts) {
      if (attempt) attempt->release();
    }
  }
}

double Dispatcher::progress() const {
  double planned = 0;
  double ended = 0;
  for (const auto& [id, one] : plan_.stages()) planned += one.exchange().tasks;
  for (const auto& [id, tasks] : tasks_) {
    for (const auto& attempt : tasks.attempts) ended += attempt && attempt->has_succeeded() ? 1 : 0;
  }
  return ended / std::max(planned, 1.0);
}

StagesReport Dispatcher::report() const {
  StagesReport report = dropped_;
  report.first_plan = plan_.first();
  report.final_plan = plan_.present();
  report.adaptations.assign(plan_.history().begin(), plan_.history().end());
  report.adaptation_micros = adaptation_micros_;
  std::map<StageId, StagesReport::Run> runs;
  for (const auto& [id, one] : stages_of(plan_.first())) {
    runs[id] = {.id = id, .planned_tasks = one.exchange().tasks};
  }
  std::map<StageId, uint64_t> group_peaks;
  for (const auto& [id, tasks] : tasks_) {
    runs[id].id = id;
    runs[id].tasks = std::min(tasks.started, static_cast<uint32_t>(tasks.attempts.size()));
    runs[id].retries = tasks.started - runs[id].tasks;
    std::vector<const TaskReport*> ended;
    for (const std::unique_ptr<Attempt>& attempt : tasks.attempts) {
      if (attempt) report.task_runs.push_back(attempt->run());
      if (attempt && attempt->report() != nullptr) ended.push_back(attempt->report());
    }
    report.add(stage(id), ended);
    for (const TaskReport* task : ended) {
      report.count(*task);
      uint64_t& peak = group_peaks[stage(id).group];
      if (!tasks.is_local) peak += task->peak_memory_bytes;
      report.totals.peak_memory_bytes = std::max(report.totals.peak_memory_bytes, peak);
      // A local stage 0 only hands its rows to the reader.
      if (id == 0 && tasks.is_local) continue;
      for (const PartitionSize& size : task->partitions) report.exchanged_rows += size.rows;
    }
  }
  for (const auto& [id, run] : runs) report.stages.push_back(run);
  return report;
}

}  // namespace riffle

#include "exec/operators/fetch.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/step_mutex.h"
#include "columns/row_sort.h"
#include "exec/layout.h"
#include "exec/scan/read_log.h"
#include "storage/prefetch.h"
#include "storage/remote_reads.h"

namespace riffle {
namespace {

/// Wanted rows that lie close together. One read covers them, and holds all their pages at once.
struct Cluster {
  RowRange range;
  Rows offsets;

  RowSelection selection() const {
    return {.range = range,
            .offsets = offsets.size() < range.size() ? std::optional(offsets) : std::nullopt};
  }
};

/// The rows of one round that lie in one row group.
struct GroupRows {
  const RowGroup* group = nullptr;
  std::vector<Cluster> clusters;
  /// For each column, a part for each cluster.
  std::vector<std::vector<Column>> parts;
};

/// Reading some columns of one row group.
struct Job {
  size_t group = 0;
  size_t first_column = 0;
  size_t end_column = 0;
  uint64_t cost = 0;
  uint64_t prefetched_bytes = 0;
};

/// As many input rows as fit in memory, which are fetched together.
struct Round {
  Batch carried;
  /// For each carried row, its place among the distinct addresses in their order. NULL comes last.
  RowList places;
  bool has_null = false;
  RowList offsets;
  std::vector<GroupRows> groups;
  /// Taken from the back.
  std::vector<Job> jobs;
  size_t unfinished_jobs = 0;
  /// For a remote table: how many jobs have not asked for their pages, and the bytes of the others.
  size_t unprefetched_jobs = 0;
  uint64_t prefetched_bytes = 0;
  /// In the order of addresses, once every job is done.
  std::vector<Column> fetched;
  size_t emitted_rows = 0;
};

const RowGroup& group_at(const Snapshot& table, uint64_t address) {
  const std::span<const RowGroup> groups = table.groups();
  const auto found = std::ranges::partition_point(
      groups, [&](const RowGroup& group) { return group.first_address + group.rows <= address; });
  if (found == groups.end() || found->first_address > address) {
    throw internal_error("a fetch from {} lacks the row at {}", table.name(), address);
  }
  return *found;
}

class FetchSource : public Source {
 public:
  FetchSource(const PlanNode& node, std::shared_ptr<Handoff> input, QueryContext& context,
              ReadLog& reads)
      : fetch_(*node.as<Fetch>()), input_(std::move(input)), context_(context), log_(reads) {
    Layout layout(node.inputs[0]->output);
    address_ = layout.position(fetch_.address);
    for (const StoredColumn& stored : fetch_.columns) {
      layout.add(stored.column.id);
      columns_.push_back(fetch_.table->column(stored.path));
    }
    output_ = layout.positions(node.output);
    const size_t bytes = row_bytes(*fetch_.table, fetch_.columns);
    constexpr size_t most_rows = size_t{1} << 24;
    // Sorting the addresses and undoing that sort take this much for each row.
    constexpr size_t bookkeeping_bytes = 48;
    const size_t round_bytes = context.lanes() * context.lane_bytes(8, size_t{1} << 40);
    round_rows_ = std::clamp<size_t>(round_bytes / (bytes + bookkeeping_bytes), 1, most_rows);
    block_rows_ = std::clamp<size_t>(context.lane_bytes(32, size_t{2} << 20) / bytes, 1, 10'000);
  }

  Pulled pull(size_t /*lane*/, Waker& waker) override {
    return mutex_.run([&](Lock& lock) { return step(waker, lock); });
  }

 private:
  using Lock = StepMutex::Lock;

  Pulled step(Waker& waker, Lock& lock) {
    if (!round_) return collect(waker);
    const std::shared_ptr<Round> round = round_;
    if (!round->jobs.empty()) {
      if (round->unprefetched_jobs > 0) prefetch(*round);
      const Job job = round->jobs.back();
      round->prefetched_bytes -= job.prefetched_bytes;
      round->jobs.pop_back();
      lock.unlock();
      run(job, round->groups[job.group]);
      lock.lock();
      if (--round->unfinished_jobs == 0) assemble(*round);
      return Worked{};
    }
    if (round->unfinished_jobs > 0) {
      siblings_.add(waker);
      return Blocked{Wait::Sibling};
    }
    const size_t begin = round->emitted_rows;
    const size_t size = std::min(block_rows_, round->carried.rows - begin);
    round->emitted_rows += size;
    if (round->emitted_rows == round->carried.rows) round_.reset();
    const uint64_t sequence = next_sequence_++;
    lock.unlock();
    return Piece{.batch = restore_order(*round, begin, size), .sequence = sequence};
  }

  Pulled collect(Waker& waker) {
    while (collected_rows_ < round_rows_) {
      auto taken = input_->take(waker);
      if (const auto* blocked = std::get_if<Blocked>(&taken)) return *blocked;
      auto* batch = std::get_if<Batch>(&taken);
      if (batch == nullptr) break;
      collected_rows_ += batch->rows;
      collected_.push_back(std::move(*batch));
    }
    if (collected_.empty()) return Exhausted{};
    const Batch all = concatenate(collected_);
    const size_t size = std::min(all.rows, round_rows_);
    collected_.clear();
    collected_rows_ = all.rows - size;
    if (collected_rows_ > 0) collected_.push_back(all.slice(size, collected_rows_));
    round_ = std::make_shared<Round>(Round{.carried = all.slice(0, size)});
    locate_rows(*round_);
    plan_jobs(*round_);
    if (round_->jobs.empty()) assemble(*round_);
    return Worked{};
  }

  void locate_rows(Round& round) const {
    constexpr uint64_t widest_cluster = 1 << 16;
    const size_t rows = round.carried.rows;
    const RowList sorted = sorted_rows(round.carried, {SortKey{.column = address_}}, rows);
    const Column addresses = take(round.carried.columns[address_], sorted).flattened();
    round.places = RowList(rows);
    round.offsets = RowList(rows);
    const RowGroup* group = nullptr;
    const uint64_t* cells = addresses.cells<uint64_t>();
    uint32_t distinct = 0;
    for (size_t i = 0; i < rows; ++i) {
      if (addresses.is_null(i)) {
        round.has_null = true;
        round.places[sorted[i]] = distinct;
        continue;
      }
      const uint64_t address = cells[i];
      const bool is_new = i == 0 || address != cells[i - 1];
      const uint32_t place = is_new ? distinct++ : distinct - 1;
      round.places[sorted[i]] = place;
      if (!is_new) continue;
      if (group == nullptr || address >= group->first_address + group->rows) {
        group = &group_at(*fetch_.table, address);
        round.groups.push_back({.group = group, .parts = {columns_.size(), std::vector<Column>()}});
      }
      std::vector<Cluster>& clusters = round.groups.back().clusters;
      const uint64_t row = address - group->first_address;
      if (clusters.empty() || row - clusters.back().range.begin >= widest_cluster) {
        clusters.push_back(
            {.range = {.begin = row}, .offsets = Rows(round.offsets).subspan(place, 0)});
      }
      Cluster& cluster = clusters.back();
      round.offsets[place] = static_cast<uint32_t>(row - cluster.range.begin);
      cluster.range.end = row + 1;
      cluster.offsets = {cluster.offsets.data(), cluster.offsets.size() + 1};
    }
  }

  /// Enough jobs to keep the lanes level, but no more, since each opens its file.
  void plan_jobs(Round& round) const {
    constexpr size_t jobs_per_lane = 32;
    const size_t reads = round.groups.size() * columns_.size();
    const size_t stride = std::max<size_t>(1, reads / (context_.lanes() * jobs_per_lane));
    for (size_t index = 0; index < round.groups.size(); ++index) {
      const RowGroup& group = *round.groups[index].group;
      for (size_t first = 0; first < columns_.size(); first += stride) {
        Job job{.group = index,
                .first_column = first,
                .end_column = std::min(first + stride, columns_.size())};
        for (size_t column = first; column < job.end_column; ++column) {
          job.cost += columns_[column][group.file]->page_bytes(group.index);
        }
        round.jobs.push_back(job);
      }
    }
    round.unfinished_jobs = round.jobs.size();
    // Remote jobs stay in the order of their files, so that neighbours share requests.
    if (is_remote_) {
      round.unprefetched_jobs = round.jobs.size();
    } else {
      std::ranges::sort(round.jobs, {}, &Job::cost);
    }
  }

  /// Keeps the pages of the next jobs on their way.
  void prefetch(Round& round) const {
    RemoteReads& reads = RemoteReads::of(context_.counters);
    if (round.prefetched_bytes > reads.window_bytes() / 2) return;
    if (round.unprefetched_jobs == round.jobs.size()) {
      for (const GroupRows& rows : round.groups) {
        for (const TableColumn& column : columns_) {
          prefetch_index(*column[rows.group->file], rows.group->index, context_.counters);
        }
      }
    }
    while (round.unprefetched_jobs > 0 && round.prefetched_bytes < reads.window_bytes()) {
      Job& job = round.jobs[--round.unprefetched_jobs];
      const GroupRows& rows = round.groups[job.group];
      const uint64_t before = reads.wanted_bytes();
      for (size_t column = job.first_column; column < job.end_column; ++column) {
        const auto reader =
            columns_[column][rows.group->file]->open(rows.group->index, context_.counters);
        for (const Cluster& cluster : rows.clusters) reader->prefetch(cluster.selection());
      }
      job.prefetched_bytes = reads.wanted_bytes() - before;
      round.prefetched_bytes += job.prefetched_bytes;
    }
    reads.send();
  }

  void run(const Job& job, GroupRows& rows) const {
    // Each reader pauses only once the next has read, so the file stays open for the whole job.
    std::unique_ptr<ColumnReader> previous;
    for (size_t column = job.first_column; column < job.end_column; ++column) {
      auto reader = columns_[column][rows.group->file]->open(rows.group->index, context_.counters);
      for (const Cluster& cluster : rows.clusters) {
        context_.stop.check();
        rows.parts[column].push_back(compact(reader->read(cluster.selection())));
        if (column == 0) log_.add(Fate::Kept, *rows.group, cluster.selection());
      }
      if (previous) previous->pause();
      previous = std::move(reader);
    }
    previous->pause();
  }

  void assemble(Round& round) {
    for (size_t column = 0; column < columns_.size(); ++column) {
      std::vector<Column> parts;
      for (GroupRows& rows : round.groups) {
        std::ranges::move(rows.parts[column], std::back_inserter(parts));
      }
      if (round.has_null) {
        parts.push_back(Column::constant(Value(fetch_.columns[column].column.type), 1));
      }
      round.fetched.push_back(concatenate(parts));
    }
    siblings_.wake_all();
  }

  Batch restore_order(const Round& round, size_t begin, size_t size) const {
    Batch batch = round.carried.slice(begin, size);
    for (const Column& column : round.fetched) {
      batch.columns.push_back(take(column, Rows(round.places).subspan(begin, size)));
    }
    return batch.select(output_);
  }

  const Fetch& fetch_;
  std::shared_ptr<Handoff> input_;
  QueryContext& context_;
  ReadLog& log_;
  const bool is_remote_ = std::ranges::any_of(fetch_.table->files(), &DataFile::is_remote);
  std::vector<TableColumn> columns_;
  size_t address_ = 0;
  std::vector<size_t> output_;
  size_t round_rows_ = 0;
  size_t block_rows_ = 0;

  StepMutex mutex_;
  std::vector<Batch> collected_;
  size_t collected_rows_ = 0;
  std::shared_ptr<Round> round_;
  uint64_t next_sequence_ = 0;
  WaitList siblings_;
};

}  // namespace

std::shared_ptr<Source> make_fetch_source(const PlanNode& node, std::shared_ptr<Handoff> input,
                                          QueryContext& context, ReadLog& reads) {
  return std::make_shared<FetchSource>(node, std::move(input), context, reads);
}

}  // namespace riffle

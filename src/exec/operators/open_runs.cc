#include "exec/operators/open_runs.h"

#include <algorithm>
#include <utility>

#include "columns/gather.h"

namespace riffle {

void OpenRuns::add(SortedRun run) {
  if (run.size() == 0) return;
  const size_t bytes = held_bytes(run.rows());
  rows_ += run.size();
  bytes_ += bytes;
  added_rows_ += run.size();
  added_bytes_ += bytes;
  runs_.push_back({.run = std::move(run), .bytes = bytes});
}

size_t OpenRuns::rows_in(size_t bytes) const {
  return 1 + bytes / (1 + added_bytes_ / std::max<size_t>(added_rows_, 1));
}

size_t OpenRuns::count_before(const Key& bound) const {
  size_t count = 0;
  for (const Held& held : runs_) count += held.run.count_before(bound);
  return count;
}

std::vector<SortedRun> OpenRuns::take_best(size_t fewest, size_t most, const Key* bound) {
  std::vector<RunHead> best = heads(bound);
  keep_best(best, fewest, most);
  std::vector<SortedRun> taken;
  for (size_t i = 0; i < runs_.size(); ++i) {
    const size_t size = best[i].size;
    if (size == 0) continue;
    SortedRun& run = runs_[i].run;
    taken.push_back(run.slice(0, size));
    run = run.slice(size, run.size() - size);
    rows_ -= size;
  }
  drop_empty();
  return taken;
}

Key OpenRuns::first_key() const {
  const auto before = [](const SortedRun& a, const SortedRun& b) {
    return compare(a.rows(), 0, b.rows(), 0, a.ordering()) < 0;
  };
  return std::ranges::min_element(runs_, before, &Held::run)->run.key(0);
}

Key OpenRuns::last_key() const {
  const auto before = [](const SortedRun& a, const SortedRun& b) {
    return compare(a.rows(), a.size() - 1, b.rows(), b.size() - 1, a.ordering()) < 0;
  };
  const SortedRun& last = std::ranges::max_element(runs_, before, &Held::run)->run;
  return last.key(last.size() - 1);
}

void OpenRuns::truncate(size_t rows) {
  std::vector<RunHead> best = heads(nullptr);
  keep_best(best, rows, rows);
  for (size_t i = 0; i < runs_.size(); ++i) {
    SortedRun& run = runs_[i].run;
    if (best[i].size < run.size()) run = run.slice(0, best[i].size);
  }
  rows_ = std::min(rows_, rows);
  drop_empty();
}

std::vector<RunHead> OpenRuns::heads(const Key* bound) const {
  std::vector<RunHead> heads;
  heads.reserve(runs_.size());
  for (const Held& held : runs_) {
    const SortedRun& run = held.run;
    heads.push_back(
        {.run = &run, .size = bound != nullptr ? run.count_before(*bound) : run.size()});
  }
  return heads;
}

void OpenRuns::drop_empty() {
  std::erase_if(runs_, [this](const Held& held) {
    if (held.run.size() == 0) bytes_ -= held.bytes;
    return held.run.size() == 0;
  });
}

}  // namespace riffle

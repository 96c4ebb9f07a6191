#include "exec/scan/row_scanner.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "columns/kernels.h"
#include "columns/row_sort.h"
#include "exec/scan/read_ahead.h"

namespace riffle {
namespace {

RowList rows_in_pass(const Column& key, KeyPass pass) {
  const Column flat = key.flattened();
  const Buffer truths = Buffer::filled(flat.size(), pass == KeyPass::Ordinary ? 1 : 0);
  uint8_t* out = truths.data();
  if (flat.type().is_floating() && pass != KeyPass::Null) {
    const Comparison test = pass == KeyPass::NaN ? Comparison::Equal : Comparison::NotEqual;
    const Value nan = Value::real(flat.type(), std::numeric_limits<double>::quiet_NaN());
    visit_number(flat.type(), [&]<class T>() {
      compare_to_constant(flat.cells<T>(), flat.size(), test, nan.cell<T>(), out);
    });
  }
  if (const uint8_t* valid = flat.validity()) {
    const uint8_t null_passes = pass == KeyPass::Null ? 1 : 0;
    for (size_t row = 0, size = flat.size(); row < size; ++row) {
      out[row] = valid[row] != 0 ? out[row] : null_passes;
    }
  }
  return true_rows(Column::flat(TypeId::Boolean, flat.size(), truths));
}

/// Whether a row of `unit` whose leading key equals the cut-off's could still come before it.
bool tie_could_win(const ScanUnit& unit, const Key& cut_off, const Ordering& ordering) {
  for (size_t i = 1; i < std::min(unit.best.size(), cut_off.size()); ++i) {
    if (const int order = compare(unit.best[i], cut_off[i], ordering[i].direction))
      return order < 0;
  }
  return true;
}

}  // namespace

void RowScanner::Record::add(size_t rows_before, size_t rows_after) {
  constexpr double weight = 0.25;
  const double share = static_cast<double>(rows_after) / static_cast<double>(rows_before);
  passing_share += weight * (share - passing_share);
  emptied_share += weight * ((rows_after == 0 ? 1 : 0) - emptied_share);
}

bool RowScanner::Record::skips() {
  // Reading most rows of a page costs more than reading all. Later rows may differ, so a test that
  // drops too little is still tried now and then.
  constexpr double most_passing = 0.7;
  constexpr uint32_t retry_interval = 16;
  return passing_share > most_passing && ++skipped_batches % retry_interval != 0;
}

RowScanner::RowScanner(const ScanSpec& spec, Counters& counters, OperatorProfile& profile,
                       ReadAhead* read_ahead)
    : spec_(spec),
      counters_(counters),
      profile_(profile),
      read_ahead_(read_ahead),
      records_(first_cut_test() + spec.cuts.size()) {
  for (const ScanSpec::Expression& filter : spec.filters) filters_.emplace_back(filter.expr);
  for (const ScanSpec::Cut& cut : spec.cuts) cut_keys_.emplace_back(cut.key.expr);
  for (const size_t key : spec.computed) computed_.emplace_back(spec.keys[key].expr);
}

Batch RowScanner::read(const ScanUnit& unit, RowRange range, GroupReaders& readers,
                       const Limits& limits, std::span<const size_t> slots) {
  profile_.work_done += range.size();
  if (is_cut_off(unit, spec_)) {
    spec_.note(Fate::CutOff, *unit.group, range);
    return {};
  }
  profile_.rows_in += range.size();
  if (read_ahead_ != nullptr) {
    const uint64_t address = unit.group->first_address + unit.ranges.front().begin;
    if (std::exchange(latest_unit_, address) != address) read_ahead_->reach(unit, slots);
  }
  Reading reading{.unit = unit,
                  .readers = readers,
                  .batch = PartialBatch(spec_, readers, range, counters_),
                  .cut_off = limits.cut_off != nullptr ? limits.cut_off->key() : nullptr,
                  .band = limits.band};
  PartialBatch& batch = reading.batch;
  apply_tests(reading);
  if (limits.wanted && batch.rows() / 2 > *limits.wanted) {
    const SortKey& leading = spec_.ordering[0];
    const Batch keys{.columns = {load(batch, leading.column)}, .rows = batch.rows()};
    batch.keep(leading_rows(keys, {{.column = 0, .direction = leading.direction}}, *limits.wanted));
  }
  Batch result{.rows = batch.rows()};
  if (read_ahead_ != nullptr) read_ahead_->note(unit, range, result.rows > 0);
  if (result.rows > 0) {
    if (read_ahead_ != nullptr) read_ahead_->prefetch(*unit.group, batch.selection(), slots);
    for (const size_t slot : slots) result.columns.push_back(load(batch, slot));
  }
  for (const auto& reader : readers.readers) {
    if (reader) reader->pause();
  }
  spec_.note(batch.fate(), *unit.group, range);
  return result;
}

void RowScanner::apply_tests(Reading& reading) {
  std::vector<size_t> tests(reading.unit.filters.begin(), reading.unit.filters.end());
  std::erase_if(tests, [&](size_t test) {
    return spec_.filters[test].is_optional && records_[test].skips();
  });
  if (reading.cut_off || reading.band.after || reading.band.until ||
      reading.unit.pass != KeyPass::All) {
    tests.push_back(key_test());
  }
  for (size_t i = 0; i < spec_.cuts.size(); ++i) {
    const std::shared_ptr<const Key> limit = spec_.cuts[i].cut_off->key();
    if (limit && !passes_cut(reading.unit.cut_bounds[i], spec_.cuts[i], limit->front())) {
      tests.push_back(first_cut_test() + i);
    }
  }
  // A test changes the ranks of those that read its columns. Of many, only the next few are ranked
  // again.
  constexpr size_t most_ranked = 16;
  const auto by_rank = [&](size_t test) { return rank(reading, test); };
  if (tests.size() > most_ranked) std::ranges::stable_sort(tests, {}, by_rank);
  for (std::span rest(tests); !rest.empty() && reading.batch.rows() > 0; rest = rest.subspan(1)) {
    const auto best =
        std::ranges::min_element(rest.first(std::min(rest.size(), most_ranked)), {}, by_rank);
    std::rotate(rest.begin(), best, best + 1);
    const size_t test = rest.front();
    const size_t rows_before = reading.batch.rows();
    if (test == key_test()) {
      apply_key_tests(reading);
    } else if (test >= first_cut_test()) {
      apply_cut(reading, test - first_cut_test());
    } else {
      apply_filter(reading, test);
    }
    records_[test].add(rows_before, reading.batch.rows());
  }
}

/// The cost of a test for each row that it drops. Those that can fail rank last and equal, so they
/// run in the query's order, behind whatever guards them.
double RowScanner::rank(const Reading& reading, size_t test) const {
  const ScanSpec::Expression& expression = test < key_test() ? spec_.filters[test]
                                           : test == key_test()
                                               ? spec_.keys[0]
                                               : spec_.cuts[test - first_cut_test()].key;
  if (expression.can_fail) return std::numeric_limits<double>::infinity();
  double bytes = reading.batch.cost(expression.slots);
  if (test >= key_test()) {
    // The key's page is read in any case, unless a filter leaves no row at all.
    double emptied_share = 0;
    for (const uint32_t filter : reading.unit.filters) {
      emptied_share = std::max(emptied_share, records_[filter].emptied_share);
    }
    bytes *= emptied_share;
  }
  return (1 + bytes) / (1.01 - records_[test].passing_share);
}

void RowScanner::apply_filter(Reading& reading, size_t filter) {
  PartialBatch& batch = reading.batch;
  const ScanSpec::Expression& expression = spec_.filters[filter];
  if (expression.slots.size() == 1 && !expression.can_fail) {
    const size_t slot = expression.slots[0];
    if (const DictionaryVerdict* verdict = consult_dictionary(reading, filter, slot)) {
      if (verdict->contenders.size() == 0) return batch.keep({});
      if (const Column& column = batch.load(slot); column.dictionary() == verdict->dictionary) {
        return batch.keep(true_rows(take(verdict->truths, {column.codes(), column.size()})));
      }
    }
  }
  batch.keep(true_rows(filters_[filter].evaluate(batch.load(expression.slots))));
}

void RowScanner::apply_cut(Reading& reading, size_t cut) {
  const auto& [key, direction, cut_off] = spec_.cuts[cut];
  const Column values = cut_keys_[cut].evaluate(reading.batch.load(key.slots));
  reading.batch.keep(true_rows(comes_before(values, cut_off->key()->front(), direction, true)));
}

void RowScanner::apply_key_tests(Reading& reading) {
  PartialBatch& batch = reading.batch;
  const SortKey& leading = spec_.ordering[0];
  if (leading.column < spec_.columns.size()) {
    // A filter on the key itself narrows the dictionary further.
    size_t test = key_test();
    for (const uint32_t filter : reading.unit.filters) {
      const ScanSpec::Expression& expression = spec_.filters[filter];
      if (!expression.can_fail && expression.slots == spec_.keys[0].slots) test = filter;
    }
    const DictionaryVerdict* verdict = consult_dictionary(reading, test, leading.column);
    const KeyPass pass = reading.unit.pass;
    if (verdict != nullptr &&
        (verdict->contenders.size() == 0 ||
         (pass == KeyPass::NaN && rows_in_pass(verdict->contenders, pass).empty()))) {
      return batch.keep({});
    }
    if (test != key_test() && verdict != nullptr) apply_filter(reading, test);
  }
  if (reading.unit.pass != KeyPass::All && batch.rows() > 0) {
    batch.keep(rows_in_pass(load(batch, leading.column), reading.unit.pass));
  }
  const auto keep_before = [&](const Value& limit, Direction direction, bool ties_pass) {
    if (batch.rows() == 0) return;
    batch.keep(true_rows(comes_before(load(batch, leading.column), limit, direction, ties_pass)));
  };
  if (reading.band.until) keep_before(*reading.band.until, leading.direction, true);
  if (reading.band.after) keep_before(*reading.band.after, leading.direction.reversed(), false);
  if (reading.cut_off) {
    keep_before(reading.cut_off->front(), leading.direction,
                tie_could_win(reading.unit, *reading.cut_off, spec_.ordering));
  }
}

const DictionaryVerdict* RowScanner::consult_dictionary(Reading& reading, size_t test,
                                                        size_t slot) {
  const std::shared_ptr<const Column> dictionary = reading.batch.dictionary(slot);
  if (!dictionary) return nullptr;
  reading.readers.verdicts.resize(key_test() + 1);
  DictionaryVerdict& verdict = reading.readers.verdicts[test];
  if (verdict.dictionary != dictionary) {
    verdict = {.dictionary = dictionary, .contenders = *dictionary};
    if (test != key_test()) {
      Batch entries{.columns = std::vector<Column>(slot + 1), .rows = dictionary->size()};
      entries.columns[slot] = *dictionary;
      verdict.truths = filters_[test].evaluate(entries);
      verdict.contenders = take(*dictionary, true_rows(verdict.truths));
    }
  }
  if (reading.cut_off && slot == spec_.ordering[0].column) {
    const Column passing = comes_before(verdict.contenders, reading.cut_off->front(),
                                        spec_.ordering[0].direction, true);
    verdict.contenders = take(verdict.contenders, true_rows(passing));
  }
  return &verdict;
}

const Column& RowScanner::load(PartialBatch& batch, size_t slot) {
  if (slot >= spec_.columns.size() && !batch.has(slot)) {
    const size_t index = slot - spec_.columns.size();
    batch.set(slot, computed_[index].evaluate(batch.load(spec_.keys[spec_.computed[index]].slots)));
  }
  return batch.load(slot);
}

}  // namespace riffle

#include "exec/join/prober.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>
#include <utility>

#include "base/error.h"

namespace riffle {
namespace {

/// Writes `count` pairs of one left row, and up to a stride more, since a fixed size needs no
/// branch. The lists lie in Buffers, whose padding is longer.
void write_pairs(uint32_t left_row, const uint32_t* order, uint32_t begin, size_t count,
                 uint32_t* __restrict left, uint32_t* __restrict right) {
  constexpr uint32_t stride = 8;
  for (uint32_t done = 0; done < count; done += stride) {
    std::array<uint32_t, stride> rows{};
    if (order != nullptr) {
      std::memcpy(rows.data(), order + begin + done, sizeof rows);
    } else {
      std::iota(rows.begin(), rows.end(), begin + done);
    }
    std::memcpy(right + done, rows.data(), sizeof rows);
    std::fill_n(left + done, stride, left_row);
  }
}

}  // namespace

Prober::Matcher::Matcher(const JoinSpec::Search& chosen) : search(chosen) {
  if (search.condition) condition.emplace(search.condition);
}

Prober::Prober(const JoinSpec& spec, StopSignal& stop)
    : spec_(spec), stop_(stop), matches_(spec.matches) {
  if (spec.unknowns) unknowns_.emplace(spec.unknowns->search);
}

void Prober::start(JoinTable& table, Batch left, Block block, Buffer verdicts) {
  Candidates found = table.matches().find(left);
  start(table, std::move(left), std::move(found), block, std::move(verdicts));
}

void Prober::start(JoinTable& table, Batch left, Candidates found, Block block, Buffer verdicts) {
  table_ = &table;
  left_ = std::move(left);
  block_ = block;
  verdicts_ = std::move(verdicts);
  has_earlier_verdicts_ = static_cast<bool>(verdicts_);
  if (!verdicts_ && (spec_.tests_left() || spec_.pads_right())) {
    verdicts_ = Buffer::filled(left_.rows, Unmatched);
  }
  padded_until_ = 0;
  if (spec_.tests_left()) {
    next_search_ = spec_.unknowns ? Search::NullOperands : Search::None;
    begin_search(std::move(found), Matched);
  } else {
    walk(std::move(found));
  }
}

Batch Prober::next() {
  Batch output;
  if (spec_.tests_left()) {
    output = test_left();
  } else if (spec_.tests_right()) {
    table_->set_matched(matching(next_pairs_with_unmatched(), matches_).right);
  } else {
    output = join();
  }
  if (!has_work()) {
    table_ = nullptr;
    left_ = {};
    walk({});
  }
  return output;
}

void Prober::walk(Candidates candidates) {
  candidates_ = std::move(candidates);
  cursor_ = 0;
}

Prober::Pairs Prober::next_pairs(size_t quota) {
  const size_t capacity = table_->batch_rows();
  auto& [rows, begins, ends, order] = candidates_;
  if (candidates_.are_single()) {
    const size_t count = std::min(capacity, rows.size() - cursor_);
    Pairs pairs{.left = rows, .right = begins, .left_may_repeat = false};
    if (count < rows.size()) {
      pairs = {.left = RowList(count), .right = RowList(count), .left_may_repeat = false};
      std::copy_n(&rows[cursor_], count, pairs.left.data());
      std::copy_n(&begins[cursor_], count, pairs.right.data());
    }
    cursor_ += count;
    return pairs;
  }
  Pairs pairs{.left = RowList(capacity), .right = RowList(capacity)};
  size_t count = 0;
  size_t cursor = cursor_;
  while (cursor < rows.size() && count < capacity) {
    const size_t wanted = std::min<size_t>(ends[cursor] - begins[cursor], quota);
    const size_t taken = std::min(wanted, capacity - count);
    write_pairs(rows[cursor], order, begins[cursor], taken, &pairs.left[count],
                &pairs.right[count]);
    count += taken;
    begins[cursor] += static_cast<uint32_t>(taken);
    cursor += taken == wanted ? 1 : 0;
  }
  cursor_ = cursor;
  pairs.left.truncate(count);
  pairs.right.truncate(count);
  return pairs;
}

/// Leaves out the right rows that have a match already, so that duplicates on both sides do not
/// multiply.
Prober::Pairs Prober::next_pairs_with_unmatched() {
  if (candidates_.are_single()) return next_pairs(1);
  const size_t capacity = table_->batch_rows();
  auto& [rows, begins, ends, order] = candidates_;
  Pairs pairs{.left = RowList(capacity), .right = RowList(capacity)};
  size_t count = 0;
  while (!is_walked() && count < capacity) {
    const uint32_t position = table_->next_unmatched(order, begins[cursor_], ends[cursor_]);
    if (position < ends[cursor_]) {
      pairs.left[count] = rows[cursor_];
      pairs.right[count++] = order != nullptr ? order[position] : position;
    }
    begins[cursor_] = position + 1;
    if (position + 1 >= ends[cursor_]) ++cursor_;
  }
  pairs.left.truncate(count);
  pairs.right.truncate(count);
  return pairs;
}

Prober::Pairs Prober::matching(Pairs pairs, Matcher& matcher) {
  if (!matcher.condition || pairs.left.empty()) return pairs;
  const RowList kept =
      true_rows(matcher.condition->evaluate(assemble(matcher.search.inputs, pairs)));
  if (kept.size() < pairs.left.size()) {
    pairs.left = take(pairs.left, kept);
    pairs.right = take(pairs.right, kept);
  }
  return pairs;
}

Batch Prober::join() {
  Pairs pairs = matching(next_pairs(std::numeric_limits<size_t>::max()), matches_);
  if (spec_.has_leftovers()) table_->set_matched(pairs.right);
  if (spec_.pads_right()) pairs = padded(pairs);
  if (spec_.kind == JoinKind::Full) joined_rows_ = pairs.left;
  return assemble(spec_.output, pairs);
}

/// Notes the matches, and puts among them the left rows that are now known to have none.
Prober::Pairs Prober::padded(const Pairs& pairs) {
  const uint32_t begin = padded_until_;
  const uint32_t end = is_walked() ? static_cast<uint32_t>(left_.rows) : candidates_.left[cursor_];
  padded_until_ = end;
  const size_t matches = pairs.left.size();
  if (!pairs.left_may_repeat && block_ == Block::Last && !has_earlier_verdicts_) {
    if (matches == end - begin) return pairs;
    Pairs all{
        .left = RowList(end - begin), .right = RowList(end - begin), .left_may_repeat = false};
    std::iota(all.left.begin(), all.left.end(), begin);
    std::ranges::fill(all.right, table_->null_row());
    for (size_t i = 0; i < matches; ++i) all.right[pairs.left[i] - begin] = pairs.right[i];
    return all;
  }

  uint8_t* verdicts = verdicts_.data();
  for (const uint32_t row : pairs.left) {
    if (spec_.kind == JoinKind::Single && verdicts[row] == Matched) {
      throw user_error(
          "more than one row returned by a subquery used as an expression; aggregate its rows, or "
          "add ORDER BY and LIMIT 1");
    }
    verdicts[row] = Matched;
  }
  if (block_ == Block::Earlier) return pairs;
  const RowList unmatched = rows_marked(verdicts_.slice(begin, end - begin), Unmatched);
  if (unmatched.empty()) return pairs;
  const size_t size = matches + unmatched.size();
  Pairs all{.left = RowList(size), .right = RowList(size)};
  for (size_t match = 0, pad = 0; match + pad < size;) {
    const size_t out = match + pad;
    const bool is_match =
        pad == unmatched.size() || (match < matches && pairs.left[match] < begin + unmatched[pad]);
    all.left[out] = is_match ? pairs.left[match] : begin + unmatched[pad];
    all.right[out] = is_match ? pairs.right[match] : table_->null_row();
    ++(is_match ? match : pad);
  }
  return all;
}

Batch Prober::test_left() {
  while (is_walked() && next_search_ != Search::None) begin_next_search();
  if (!is_walked()) continue_search();
  if (has_work() || block_ == Block::Earlier) return {};
  const Verdict kept = spec_.kind == JoinKind::Semi ? Matched : Unmatched;
  return assemble(spec_.output,
                  {.left = spec_.kind == JoinKind::Mark ? RowList::identity(left_.rows)
                                                        : rows_marked(verdicts_, kept),
                   .left_may_repeat = false});
}

void Prober::begin_next_search() {
  if (next_search_ == Search::NullOperands) {
    next_search_ = Search::Unknowns;
    if (const RowIndex* index = table_->null_operands()) begin_search(index->find(left_), Unknown);
  } else {
    next_search_ = Search::None;
    const std::vector<size_t>& operands = spec_.unknowns.value().left_operands;
    const Buffer complete = complete_marks(left_, operands);
    if (complete || operands.empty())
      begin_search(table_->unknowns().find(left_), Unknown, complete);
  }
}

void Prober::begin_search(Candidates found, Verdict verdict, const Buffer& excluded) {
  sought_ = verdict;
  quota_ = 1;
  walk(std::move(found));
  const bool has_condition = sought_matcher().condition.has_value();
  if (excluded || has_condition) keep_open_candidates(excluded);
  if (!has_condition) raise(std::exchange(candidates_, {}).left);
}

void Prober::continue_search() {
  stop_.check();
  raise(matching(next_pairs(quota_), sought_matcher()).left);
  if (!is_walked() || candidates_.are_single()) return;
  // Each round tries more candidates of the rows that are still without a match.
  keep_open_candidates({});
  quota_ = std::min(2 * quota_, table_->batch_rows());
}

void Prober::raise(Rows rows) {
  uint8_t* verdicts = verdicts_.data();
  const uint8_t verdict = sought_;
  for (const uint32_t row : rows) verdicts[row] = std::max(verdicts[row], verdict);
}

void Prober::keep_open_candidates(const Buffer& excluded) {
  const Verdict verdict = sought_;
  auto& [rows, begins, ends, order] = candidates_;
  const bool are_single = candidates_.are_single();
  size_t count = 0;
  for (size_t i = 0; i < rows.size(); ++i) {
    const uint32_t row = rows[i];
    bool is_open = verdicts_.data()[row] < verdict;
    if (excluded) is_open &= excluded.data()[row] == 0;
    if (!are_single) {
      is_open &= begins[i] < ends[i];
      ends[count] = ends[i];
    }
    rows[count] = row;
    begins[count] = begins[i];
    count += is_open ? 1 : 0;
  }
  rows.truncate(count);
  begins.truncate(count);
  if (!are_single) ends.truncate(count);
  cursor_ = 0;
}

Batch Prober::assemble(std::span<const JoinSpec::Place> places, const Pairs& pairs) const {
  const Rows left = pairs.left;
  Batch batch{.rows = left.size()};
  if (left.empty()) return batch;
  const bool is_run = left.back() - left.front() + 1 == left.size() &&
                      (!pairs.left_may_repeat || std::ranges::adjacent_find(left) == left.end());
  batch.columns.reserve(places.size());
  for (const auto [side, position] : places) {
    if (side == JoinSpec::Side::Left) {
      const Column& column = left_.columns[position];
      batch.columns.push_back(is_run ? column.slice(left.front(), left.size())
                                     : take(column, left));
    } else {
      batch.columns.push_back(side == JoinSpec::Side::Mark ? marks()
                                                           : table_->gather(position, pairs.right));
    }
  }
  return batch;
}

Column Prober::marks() const {
  const auto compared = [&](Comparison comparison, uint8_t verdict) {
    Buffer truths = Buffer::allocate(left_.rows);
    compare_to_constant(verdicts_.data(), left_.rows, comparison, verdict, truths.data());
    return truths;
  };
  const bool has_null = std::memchr(verdicts_.data(), Unknown, left_.rows) != nullptr;
  return Column::flat(TypeId::Boolean, left_.rows, compared(Comparison::Equal, Matched),
                      has_null ? compared(Comparison::NotEqual, Unknown) : Buffer());
}

}  // namespace riffle

#include "exec/merge_join/slicer.h"

#include <utility>

namespace riffle {
namespace {

bool is_spent(const OrderedInput& input) { return input.empty() && input.has_ended(); }
bool is_starved(const OrderedInput& input) { return input.empty() && !input.has_ended(); }

}  // namespace

Slicer::Slicer(const MergeSpec& spec, OrderedInput left, OrderedInput right, QueryContext& context)
    : spec_(spec), context_(context), left_(std::move(left)), right_(std::move(right)) {}

Slicer::Step Slicer::next(Waker& waker) {
  if (long_key_) return next_of_long_key(waker);
  if (!is_full() && !left_.empty()) right_.drop(passed_by(left_.key(0)));
  if (!spec_.join.keeps_unmatched_left() && !right_.empty()) {
    left_.drop(left_.count_before(right_.key(0), Ties::Excluded));
  }
  if (is_over()) return Exhausted{};

  // An input that can skip is read second, when it can be told where to begin.
  const bool right_leads = left_.can_skip() && !right_.can_skip();
  for (OrderedInput* input : {right_leads ? &right_ : &left_, right_leads ? &left_ : &right_}) {
    if (is_starved(*input)) return read(*input, waker);
  }
  if (left_.empty()) return sized({.right = right_.take(right_.rows())});
  if (const size_t rows = joinable()) return cut(rows);
  return extend(waker);
}

bool Slicer::is_over() const {
  if (is_spent(left_)) return !is_full() || is_spent(right_);
  return is_spent(right_) && !spec_.join.keeps_unmatched_left();
}

Slicer::Step Slicer::read(OrderedInput& input, Waker& waker) {
  const OrderedInput& other = &input == &left_ ? right_ : left_;
  // A long key's right rows have left their input, which is therefore ahead of what is needed.
  if (!long_key_ && !other.empty()) input.skip_to(other.key(0));
  if (const std::optional<Blocked> blocked = input.read(waker)) return *blocked;
  return Worked{};
}

size_t Slicer::passed_by(const Key& key) const {
  if (!spec_.can_match(key)) return right_.count_before(key, Ties::Included);
  if (!spec_.nearest) return right_.count_before(key, Ties::Excluded);
  const size_t earlier_keys = right_.count_before(Key(key.begin(), key.end() - 1), Ties::Excluded);
  const size_t reached =
      right_.count_before(key, spec_.nearest->accepts_equal ? Ties::Included : Ties::Excluded);
  // The last row that it has reached is its match, and may be that of the next rows too.
  return reached > earlier_keys ? reached - 1 : reached;
}

size_t Slicer::joinable() const {
  size_t rows = left_.rows();
  if (!right_.has_ended()) {
    const Key last = right_.last_key();
    const bool rest_matters = spec_.can_match(last) && (spec_.nearest ? spec_.nearest->accepts_equal
                                                                      : spec_.needs_whole_keys());
    rows = left_.count_before(last, rest_matters ? Ties::Excluded : Ties::Included);
  }
  if (!is_full() || rows < left_.rows() || left_.has_ended()) return rows;
  // Only all the left rows of a key can tell which of its right rows have no match.
  const Key last = left_.last_key();
  const bool has_partners = passed_by(last) < right_.count_before(last, Ties::Included);
  return has_partners ? left_.count_before(last, Ties::Excluded) : rows;
}

Slice Slicer::cut(size_t left_rows) {
  const Key last = left_.key(left_rows - 1);
  const size_t right_rows = right_.count_before(last, Ties::Included);
  Slice slice = sized({.left = left_.take(left_rows), .right = right_.peek(right_rows)});
  right_.drop(is_full() ? right_rows : passed_by(last));
  return slice;
}

Slicer::Step Slicer::extend(Waker& waker) {
  Key key = left_.key(0);
  if (const size_t passed = passed_by(key)) {
    std::vector<Batch> alone = right_.take(passed);
    return is_full() ? Step(sized({.right = std::move(alone)})) : Worked{};
  }
  if (spec_.nearest) return read(right_, waker);
  // All that one input has at hand is of this key, and more of it may follow.
  const bool is_right_open =
      !right_.has_ended() && right_.count_before(key, Ties::Included) == right_.rows();
  OrderedInput& open = is_right_open ? right_ : left_;
  if (!fills_block(open) && !context_.settings.force_spill) return read(open, waker);
  long_key_ = std::make_shared<LongKey>(std::move(key), spec_, context_);
  return Worked{};
}

bool Slicer::fills_block(const OrderedInput& input) const {
  constexpr size_t forced_block_rows = 32;
  if (context_.settings.force_spill) return input.rows() >= forced_block_rows;
  return input.bytes() >= context_.lane_bytes(64, size_t{1} << 20);
}

Slicer::Step Slicer::next_of_long_key(Waker& waker) {
  const Key& key = long_key_->key();
  const size_t right_rows = right_.count_before(key, Ties::Included);
  const bool is_whole = right_rows < right_.rows() || right_.has_ended();
  if (right_rows > 0 && (is_whole || fills_block(right_))) long_key_->add(right_.take(right_rows));
  if (!is_whole) return read(right_, waker);

  if (is_starved(left_)) return read(left_, waker);
  if (const size_t left_rows = left_.count_before(key, Ties::Included)) {
    ++long_slices_;
    return sized({.left = left_.take(left_rows), .long_key = long_key_});
  }
  if (!is_full()) {
    long_key_.reset();
    return Worked{};
  }
  if (long_slices_ > 0) {
    waiting_.add(waker);
    return Blocked{Wait::Sibling};
  }
  ++long_slices_;
  return sized({.long_key = std::exchange(long_key_, nullptr)});
}

void Slicer::release_long_key() {
  if (--long_slices_ == 0) waiting_.wake_all();
}

Slice Slicer::sized(Slice slice) const {
  slice.batch_rows = JoinTable::batch_rows_for(left_.row_bytes() + right_.row_bytes(), context_);
  return slice;
}

}  // namespace riffle

#include "columns/cut_off.h"

#include <utility>

#include "columns/gather.h"
#include "columns/kernels.h"

namespace riffle {
namespace {

void compare_present(const Column& flat, const Value& limit, Direction direction, bool ties_pass,
                     uint8_t* out) {
  Comparison comparison = ties_pass ? Comparison::LessEqual : Comparison::Less;
  if (limit.is_null()) {
    std::fill_n(out, flat.size(), direction.nulls_first ? 0 : 1);
  } else if (flat.type().is_nested()) {
    for (size_t row = 0; row < flat.size(); ++row) {
      out[row] = holds(comparison, compare(flat.value(row), limit, direction)) ? 1 : 0;
    }
  } else {
    if (direction.descending)
      comparison = ties_pass ? Comparison::GreaterEqual : Comparison::Greater;
    visit_cell(flat.type(), [&]<class T>() {
      compare_to_constant(flat.cells<T>(), flat.size(), comparison, limit.cell<T>(), out);
    });
  }
}

}  // namespace

void CutOff::publish(Key key) {
  const auto published = std::make_shared<const Key>(std::move(key));
  if (tighten(published) && on_published_) on_published_(*published);
}

void CutOff::adopt(Key key) { tighten(std::make_shared<const Key>(std::move(key))); }

bool CutOff::tighten(const std::shared_ptr<const Key>& key) {
  const std::scoped_lock lock(mutex_);
  if (key_ && compare(*key, *key_, ordering_) >= 0) return false;
  key_ = key;
  watchers_.wake_all();
  return true;
}

bool CutOff::has_moved(const std::shared_ptr<const Key>& seen, Waker& waker) const {
  const std::scoped_lock lock(mutex_);
  if (key_ == seen) watchers_.add(waker);
  return key_ != seen;
}

std::shared_ptr<const Key> CutOff::key() const {
  const std::scoped_lock lock(mutex_);
  return key_;
}

bool CutOff::excludes(const Key& bound) const {
  const std::shared_ptr<const Key> limit = key();
  return limit && compare(bound, *limit, ordering_) > 0;
}

Column comes_before(const Column& column, const Value& limit, Direction direction, bool ties_pass) {
  if (column.encoding() == Encoding::Dictionary && column.base().size() <= column.size()) {
    return take(comes_before(column.base(), limit, direction, ties_pass),
                {column.codes(), column.size()});
  }
  const Column flat = column.flattened();
  const Buffer truths = Buffer::allocate(flat.size());
  uint8_t* out = truths.data();
  compare_present(flat, limit, direction, ties_pass, out);
  if (const uint8_t* valid = flat.validity()) {
    const uint8_t null_passes = (limit.is_null() ? ties_pass : direction.nulls_first) ? 1 : 0;
    for (size_t row = 0, size = flat.size(); row < size; ++row) {
      out[row] = valid[row] != 0 ? out[row] : null_passes;
    }
  }
  return Column::flat(TypeId::Boolean, flat.size(), truths);
}

}  // namespace riffle

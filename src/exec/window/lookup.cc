#include <optional>

#include "exec/window/calculation.h"
#include "exec/window/frames.h"
#include "expr/kernel.h"

namespace riffle {
namespace {

RowList rows_with_values(const Column& column) {
  const Buffer validity = validity_of(column);
  if (!validity) return RowList::identity(column.size());
  return true_rows(Column::flat(TypeId::Boolean, column.size(), validity));
}

/// Takes a value from another row: the nth of an extent, or for a negative n the nth from its end.
/// For lag and lead, the extent is all of the partition on one side of the row.
class Lookup : public Calculation {
 public:
  Lookup(const WindowCall& call, std::span<const OrderKey> order, QueryContext& context)
      : call_(call), args_(call.call.args), values_(context) {
    const bool is_constant = args_.size() < 2 || args_[1]->kind == ExprKind::Constant;
    if (is_constant) n_ = args_.size() < 2 ? signed_n(1) : signed_n(args_[1]->value);
    if (is_shift()) {
      motion_.is_anchored = is_constant && n_ < 0;
    } else {
      motion_ = frames_.emplace(call.frame, order, context).motion();
    }
    motion_.is_forward &= is_constant;
    if (call.ignores_nulls) kept_.emplace(motion_, context);
  }

  Needs needs() const override {
    Needs needs = frames_ ? frames_->needs() : Needs{.rows_ahead = std::max<int64_t>(n_, 0)};
    needs.whole_partition |= !motion_.is_forward || (is_shift() && kept_ && n_ > 0);
    return needs;
  }

  void add(const Block& block) override {
    if (frames_) frames_->add(block);
    Batch values{.columns = {block.column(args_[0])}, .rows = block.size()};
    if (kept_) {
      const RowList rows = rows_with_values(values.columns[0]);
      kept_->add(block, rows);
      values = take(values, rows);
    }
    if (block.first == 0) first_block_values_ = static_cast<int64_t>(values.rows);
    const bool is_out_of_reach = motion_.is_forward && motion_.is_anchored && n_ > 0 &&
                                 values_.size() >= first_block_values_ + n_;
    if (!is_out_of_reach) values_.add(std::move(values));
  }

  Column evaluate(const Block& block, const Places& places) override {
    const size_t size = block.size();
    Positions ns(size, n_);
    const Column given = args_.size() < 2 ? Column() : block.column(args_[1]);
    if (args_.size() >= 2 && args_[1]->kind != ExprKind::Constant) {
      for (size_t row = 0; row < size; ++row) {
        if (given.is_null(row)) continue;
        ns[row] = signed_n(given.base().cells<int64_t>()[given.base_row(row)]);
      }
    }
    Extents extents = frames_ ? frames_->of(block, places) : sides(block, places, ns);
    if (kept_) kept_->renumber(extents);

    Positions found(size);
    for (size_t row = 0; row < size; ++row) {
      const int64_t n = ns[row];
      const int64_t position = n > 0 ? extents.begin[row] + n - 1 : extents.end[row] + n;
      const bool is_within = position >= extents.begin[row] && position < extents.end[row];
      found[row] = is_within ? position : RowQueue::nowhere;
    }
    if (!motion_.is_forward) values_.hold(0, values_.size());
    if (!is_shift()) return values_.gather(found, Column::constant(Value(call_.type), size));
    return with_nulls(values_.gather(found, fallback(block, ns)), validity_of(given));
  }

 private:
  bool is_shift() const { return call_.function <= WindowFunction::Lead; }

  /// 0 finds no other row.
  int64_t signed_n(int64_t given) const {
    const int64_t n = std::clamp(given, -farthest, farthest);
    if (call_.function == WindowFunction::NthValue) return std::max<int64_t>(n, 0);
    const bool is_backward =
        call_.function == WindowFunction::Lag || call_.function == WindowFunction::LastValue;
    return is_backward ? -n : n;
  }
  int64_t signed_n(const Value& given) const {
    return given.is_null() ? 0 : signed_n(given.cell<int64_t>());
  }

  static Extents sides(const Block& block, const Places& places, const Positions& ns) {
    Extents extents = places.partition;
    for (size_t row = 0; row < ns.size(); ++row) {
      if (ns[row] >= 0) extents.begin[row] = block.position(row) + 1;
      if (ns[row] <= 0) extents.end[row] = block.position(row);
    }
    return extents;
  }

  /// The default, or for an offset of 0 the row's own value.
  Column fallback(const Block& block, const Positions& ns) const {
    if (std::ranges::find(ns, 0) == ns.end()) return block.column(args_[2]);
    const RowList rows = RowList::identity(ns.size());
    for (uint32_t& row : rows) row += ns[row] == 0 ? ns.size() : 0;
    const std::array choices = {block.column(args_[2]), block.column(args_[0])};
    return take(concatenate(choices), rows);
  }

  const WindowCall& call_;
  const Exprs& args_;
  /// If it is the same for all rows.
  int64_t n_ = 0;
  Motion motion_;
  std::optional<Frames> frames_;
  std::optional<KeptRows> kept_;
  RowQueue values_;
  int64_t first_block_values_ = 0;
};

}  // namespace

std::unique_ptr<Calculation> make_lookup(const WindowCall& call, std::span<const OrderKey> order,
                                         QueryContext& context) {
  return std::make_unique<Lookup>(call, order, context);
}

}  // namespace riffle

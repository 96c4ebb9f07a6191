#include "expr/evaluator.h"

#include <algorithm>
#include <optional>

#include "base/error.h"
#include "columns/gather.h"
#include "columns/kernels.h"
#include "expr/function.h"

namespace riffle {
namespace {

/// The rows that a part of an expression is evaluated on.
struct Scope {
  std::span<const Column> columns;
  /// If set, it stands for every column.
  const Column* only_column = nullptr;
  /// Positions in the columns, or null for all their rows.
  const uint32_t* positions = nullptr;
  size_t rows = 0;

  const Column& whole(ColumnId id) const {
    return only_column != nullptr ? *only_column : columns[id];
  }
  Column read(ColumnId id) const {
    return positions == nullptr ? whole(id) : take(whole(id), {positions, rows});
  }
};

/// Puts together a column whose rows come from several branches.
class Assembly {
 public:
  explicit Assembly(size_t rows) : sources_(rows) {}

  /// Row i of `part` becomes row `rows[i]`, in place of what an earlier part put there.
  void add(const Column& part, Rows rows) {
    const uint32_t step = part.encoding() == Encoding::Constant ? 0 : 1;
    for (uint32_t i = 0; i < rows.size(); ++i) sources_[rows[i]] = size_ + (i * step);
    parts_.push_back(step == 0 ? part.base() : part);
    size_ += static_cast<uint32_t>(parts_.back().size());
  }

  Column finish() const { return take(concatenate(parts_), sources_); }

 private:
  RowList sources_;
  std::vector<Column> parts_;
  uint32_t size_ = 0;
};

/// The running result of an AND or OR.
class Verdicts {
 public:
  /// `decisive` is the truth that settles a row. A NULL does too if `null_is_decisive`.
  Verdicts(size_t rows, bool decisive, bool null_is_decisive)
      : open_(Buffer::filled(rows, 1)),
        decisive_(decisive ? 1 : 0),
        null_is_decisive_(null_is_decisive) {}

  RowList open_rows() const {
    RowList rows(open_.size());
    rows.truncate(nonzero_positions(open_.data(), open_.size(), rows.data()));
    return rows;
  }

  /// `place(i)` is the row that row i of `truths` is about.
  template <class Place>
  void add(const Column& truths, Place place) {
    const Column flat = truths.flattened();
    const size_t count = flat.size();
    const uint8_t* __restrict cells = flat.cells<uint8_t>();
    const uint8_t* __restrict valid = flat.validity();
    uint8_t* __restrict open = open_.data();
    const uint8_t decisive = decisive_;
    if (valid == nullptr) {
      for (size_t i = 0; i < count; ++i) open[place(i)] &= cells[i] ^ decisive;
    } else if (null_is_decisive_) {
      for (size_t i = 0; i < count; ++i) open[place(i)] &= (cells[i] ^ decisive) & valid[i];
    } else {
      if (!known_) known_ = Buffer::filled(open_.size(), 1);
      uint8_t* __restrict known = known_.data();
      for (size_t i = 0; i < count; ++i) {
        open[place(i)] &= (cells[i] ^ decisive) | (valid[i] ^ 1);
        known[place(i)] &= valid[i];
      }
    }
  }

  Column finish() {
    const size_t rows = open_.size();
    uint8_t* __restrict open = open_.data();
    if (uint8_t* __restrict known = known_.data()) {
      for (size_t i = 0; i < rows; ++i) known[i] |= open[i] ^ 1;
    }
    if (decisive_ != 0) {
      for (size_t i = 0; i < rows; ++i) open[i] ^= 1;
    }
    return Column::flat(TypeId::Boolean, rows, open_, known_);
  }

 private:
  Buffer open_;
  Buffer known_;
  uint8_t decisive_;
  bool null_is_decisive_;
};

/// Removes from `rows`, and returns, those at which `marks`, which has a byte for each, is set.
RowList split_off(RowList& rows, const uint8_t* marks) {
  RowList marked(rows.size());
  size_t taken = 0;
  size_t left = 0;
  for (size_t i = 0; i < rows.size(); ++i) {
    marked[taken] = rows[left] = rows[i];
    taken += marks[i];
    left += marks[i] ^ 1;
  }
  marked.truncate(taken);
  rows.truncate(left);
  return marked;
}

/// Whether a result is used as a value, or only for where it is true.
enum class Use : uint8_t { Value, Condition };

}  // namespace

class Evaluator::Node {
 public:
  Node(ExprPtr expr, Use use) : expr_(std::move(expr)), use_(use) {
    const ExprKind kind = expr_->kind;
    if (kind == ExprKind::Column) column_ = expr_->column;
    if (kind == ExprKind::Call) {
      const Traits& traits = expr_->function->traits;
      can_fail_ = traits.can_fail;
      is_costly_ = traits.is_costly;
      is_per_row_ = traits.is_volatile;
    }
    const size_t count = expr_->args.size();
    args_.reserve(count);
    for (size_t i = 0; i < count; ++i) {
      Use arg_use = kind == ExprKind::And || kind == ExprKind::Or ? use : Use::Value;
      if (kind == ExprKind::Case && i % 2 == 0 && i + 1 < count) arg_use = Use::Condition;
      inherit(args_.emplace_back(expr_->args[i], arg_use));
    }
  }

  /// `scope` has at least one row.
  Column evaluate(const Scope& scope) {
    if (expr_->kind == ExprKind::Column) return scope.read(expr_->column);
    if (expr_->kind == ExprKind::Constant) {
      if (!remembered_) remembered_ = Column::constant(expr_->value, 1).dictionary();
      return Column::repeated(*remembered_, scope.rows);
    }
    if (column_ && !is_per_row_ && !scope.whole(*column_).is_flat() &&
        remember(scope.whole(*column_).dictionary(), scope.rows)) {
      const Column input = scope.read(*column_);
      if (input.encoding() == Encoding::Constant) return Column::repeated(*remembered_, scope.rows);
      return Column::coded(remembered_, scope.rows, input.cell_buffer());
    }
    return compute(scope);
  }

  const Type& type() const { return expr_->type; }

 private:
  /// A dictionary is evaluated whole once it has at most this many entries for each row seen.
  static constexpr size_t entries_per_row = 2;

  void inherit(const Node& arg) {
    can_fail_ |= arg.can_fail_;
    is_costly_ |= arg.is_costly_;
    is_per_row_ |= arg.is_per_row_ || (column_ && arg.column_ && column_ != arg.column_);
    if (!column_) column_ = arg.column_;
  }

  /// Whether `remembered_` now holds the result for each entry of `dictionary`.
  bool remember(const std::shared_ptr<const Column>& dictionary, size_t rows) {
    if (dictionary_.lock() != dictionary) {
      dictionary_ = dictionary;
      remembered_.reset();
      rows_seen_ = 0;
      has_failed_ = false;
    }
    if (remembered_) return true;
    rows_seen_ += rows;
    if (has_failed_ || dictionary->size() > rows_seen_ * entries_per_row) return false;
    try {
      remembered_ = std::make_shared<const Column>(
          compute({.only_column = dictionary.get(), .rows = dictionary->size()}).flattened());
    } catch (const Error&) {
      // The entry at fault may be one that no row uses.
      has_failed_ = true;
    }
    return !has_failed_;
  }

  /// Evaluates on `rows`, which are some of the scope's, ascending.
  Column evaluate(const Scope& scope, const RowList& rows) {
    if (rows.size() == scope.rows) return evaluate(scope);
    RowList positions = rows;
    if (scope.positions != nullptr) {
      positions = RowList(rows.size());
      for (size_t i = 0; i < rows.size(); ++i) positions[i] = scope.positions[rows[i]];
    }
    return evaluate({scope.columns, scope.only_column, positions.data(), rows.size()});
  }

  Column compute(const Scope& scope) {
    switch (expr_->kind) {
      case ExprKind::Call:
        return compute_call(scope);
      case ExprKind::Case:
        return compute_case(scope);
      case ExprKind::Coalesce:
        return compute_coalesce(scope);
      default:
        return compute_connective(scope);
    }
  }

  Column compute_call(const Scope& scope) {
    std::vector<Column> args;
    args.reserve(args_.size());
    for (Node& arg : args_) args.push_back(arg.evaluate(scope));
    return expr_->function->kernel({args, scope.rows, expr_->type});
  }

  Column compute_connective(const Scope& scope) {
    const bool is_or = expr_->kind == ExprKind::Or;
    Verdicts verdicts(scope.rows, is_or, !is_or && use_ == Use::Condition);
    const auto in_place = [](size_t i) { return i; };
    for (Node& arg : args_) {
      if (!arg.can_fail_ && !arg.is_costly_) verdicts.add(arg.evaluate(scope), in_place);
    }
    for (Node& arg : args_) {
      if (!arg.can_fail_ && !arg.is_costly_) continue;
      const RowList open = verdicts.open_rows();
      if (open.empty()) break;
      if (open.size() == scope.rows) {
        verdicts.add(arg.evaluate(scope), in_place);
      } else {
        verdicts.add(arg.evaluate(scope, open), [rows = open.data()](size_t i) { return rows[i]; });
      }
    }
    return verdicts.finish();
  }

  Column compute_case(const Scope& scope) {
    Assembly assembly(scope.rows);
    RowList open = RowList::identity(scope.rows);
    for (size_t i = 0; i + 1 < args_.size() && !open.empty(); i += 2) {
      const Column truths = args_[i].evaluate(scope, open).flattened();
      const Buffer marks = both_valid(truths.cell_buffer(), truths.validity_buffer(), open.size());
      const RowList taken = split_off(open, marks.data());
      if (taken.size() == scope.rows) return args_[i + 1].evaluate(scope);
      if (!taken.empty()) assembly.add(args_[i + 1].evaluate(scope, taken), taken);
    }
    if (open.size() == scope.rows) return args_.back().evaluate(scope);
    if (!open.empty()) assembly.add(args_.back().evaluate(scope, open), open);
    return assembly.finish();
  }

  Column compute_coalesce(const Scope& scope) {
    Column values = args_.front().evaluate(scope);
    if (values.base().validity() == nullptr) return values;
    Assembly assembly(scope.rows);
    RowList open = RowList::identity(scope.rows);
    for (size_t next = 1;; ++next) {
      assembly.add(values, open);
      const Buffer validity = validity_of(values);
      if (!validity || next == args_.size()) break;
      split_off(open, validity.data());
      if (open.empty()) break;
      values = args_[next].evaluate(scope, open);
    }
    return assembly.finish();
  }

  ExprPtr expr_;
  Use use_;
  std::vector<Node> args_;

  // Of the whole subtree.
  bool can_fail_ = false;
  bool is_costly_ = false;
  /// Whether it is volatile or reads several columns. If not, `column_` is all that it reads.
  bool is_per_row_ = false;
  std::optional<ColumnId> column_;

  std::weak_ptr<const Column> dictionary_;
  size_t rows_seen_ = 0;
  bool has_failed_ = false;
  /// The result for each entry of `dictionary_`, or a constant's one row.
  std::shared_ptr<const Column> remembered_;
};

Evaluator::Evaluator(ExprPtr expr) : root_(std::make_unique<Node>(std::move(expr), Use::Value)) {}
Evaluator::Evaluator(Evaluator&& other) noexcept = default;
Evaluator& Evaluator::operator=(Evaluator&& other) noexcept = default;
Evaluator::~Evaluator() = default;

Column Evaluator::evaluate(const Batch& batch) {
  if (batch.rows == 0) return column_of(root_->type(), {});
  return root_->evaluate({.columns = batch.columns, .rows = batch.rows});
}

}  // namespace riffle

#pragma once

// One tree serves as both the logical and the physical plan. The binder makes the plain form of
// each step, and rules fill in how it will run.

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "catalog/snapshot.h"
#include "columns/direction.h"
#include "expr/expr.h"

namespace riffle {

struct PlanColumn {
  ColumnId id = 0;
  std::string name;
  Type type;

  ExprPtr reference() const;
};

/// Hands out the column ids of one plan.
class ColumnIds {
 public:
  PlanColumn make(std::string name, Type type) {
    return {.id = next_++, .name = std::move(name), .type = std::move(type)};
  }

 private:
  ColumnId next_ = 0;
};

struct OrderKey {
  ExprPtr expr;
  Direction direction;
};

/// OFFSET and LIMIT.
struct RowWindow {
  uint64_t offset = 0;
  std::optional<uint64_t> limit;

  /// How many rows of the input matter, if not all do.
  std::optional<uint64_t> end() const;
  /// The rows that `outer` keeps of those that this keeps.
  RowWindow then(const RowWindow& outer) const;
  bool keeps_all() const { return offset == 0 && !limit; }
};

/// A column or struct field of a table. An empty path stands for the row's address.
struct StoredColumn {
  PlanColumn column;
  ColumnPath path;

  bool is_address() const { return path.empty(); }
};

/// An estimate of the memory that one row of `columns` takes.
size_t row_bytes(const Snapshot& table, std::span<const StoredColumn> columns);

/// Names the cut-off that a top-N shares with the scan below it.
using CutOffId = uint32_t;

/// Reads a table. Without `order`, rows come in the order of their addresses.
struct Scan {
  /// Emits exactly `window` of the rows, ordered by `keys`.
  struct Merged {
    std::vector<OrderKey> keys;
    RowWindow window;
  };
  /// Visits the most promising pages first, and drops the rows that come after a cut-off.
  struct BestFirst {
    std::vector<OrderKey> keys;
    CutOffId cut_off = 0;
    /// How many of the best rows matter, if all that the scan emits reach the top-N.
    std::optional<uint64_t> wanted;
  };

  std::shared_ptr<const Snapshot> table;
  /// All that it reads: its output, and what only `filters` and `order` need.
  std::vector<StoredColumn> columns;
  Exprs filters;
  std::variant<std::monostate, Merged, BestFirst> order;

  /// The keys of `order`, if it has any.
  std::span<const OrderKey> keys() const;
};

/// Keeps the rows for which `predicate` is true.
struct Filter {
  ExprPtr predicate;
};

/// Computes each output column from the expression at its position.
struct Project {
  Exprs exprs;
};

/// Emits `window` of its input, ordered by `keys`. With a limit it is a top-N.
struct Sort {
  std::vector<OrderKey> keys;
  RowWindow window;
  std::optional<CutOffId> cut_off;
};

struct Limit {
  RowWindow window;
};

/// Adds `columns` of the rows that `address` points to.
struct Fetch {
  std::shared_ptr<const Snapshot> table;
  ColumnId address = 0;
  std::vector<StoredColumn> columns;
};

struct PlanNode;
using Plan = std::shared_ptr<const PlanNode>;

struct PlanNode {
  std::variant<Scan, Filter, Project, Sort, Limit, Fetch> step;
  std::vector<Plan> inputs;
  /// Except for a Project, any selection of the columns that the step has.
  std::vector<PlanColumn> output;

  /// The OFFSET and LIMIT of a step that can have them.
  std::optional<RowWindow> window() const;

  /// Every expression of the step, to read or to replace.
  std::vector<ExprPtr*> exprs();

  template <class Step>
  const Step* as() const {
    return std::get_if<Step>(&step);
  }
};

Plan make_plan(PlanNode node);

/// Reads every column of `table`.
Plan make_scan(std::shared_ptr<const Snapshot> table, ColumnIds& ids);
Plan make_filter(Plan input, ExprPtr predicate);
Plan make_project(Plan input, Exprs exprs, std::vector<PlanColumn> output);
Plan make_sort(Plan input, std::vector<OrderKey> keys);
Plan make_limit(Plan input, RowWindow window);

}  // namespace riffle

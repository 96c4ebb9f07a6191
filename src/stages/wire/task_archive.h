#pragma once

// The archives of a task, which also know plans (task.cc), expressions and calls (exprs.cc), and
// tables (tables.cc).

#include <unordered_set>

#include "catalog/catalog.h"
#include "plan/plan.h"
#include "stages/wire/archive.h"

namespace riffle::wire {

/// An expression that may be null. No other may.
template <class Pointer>
struct Nullable {
  Pointer& expr;
};

template <class Pointer>
Nullable<Pointer> or_null(Pointer& expr) {
  return {expr};
}

using Table = std::shared_ptr<const Snapshot>;

class TaskWriter : public Archive<Writer, TaskWriter> {
 public:
  explicit TaskWriter(const PlanNode& root);

  using Writer::leaf;
  void leaf(const Plan& plan);
  void leaf(const ExprPtr& expr) { leaf(or_null(expr)); }
  void leaf(Nullable<const ExprPtr> nullable);
  void leaf(const AggregateCall& call);
  void leaf(const Table& table);

  std::vector<Batch> attachments;

 private:
  void find_columns(const PlanNode& node, std::unordered_set<const PlanNode*>& seen);

  Numbers plans_;
  Numbers exprs_;
  Numbers tables_;
  /// For each table, the names of the columns that the plan reads, in lower case.
  std::unordered_map<const Snapshot*, std::unordered_set<std::string>> columns_;
};

class TaskReader : public Archive<Reader, TaskReader> {
 public:
  /// `context` is the task's, which it reads before the plan.
  TaskReader(std::string_view bytes, std::span<const Batch> attachments, const ExprContext& context,
             Catalog& catalog, const ListingContext& listing)
      : Archive(bytes, Message::Task),
        attachments_(attachments),
        context_(context),
        catalog_(catalog),
        listing_(listing) {}

  using Reader::leaf;
  void leaf(Plan& plan);
  void leaf(ExprPtr& expr);
  void leaf(Nullable<ExprPtr> nullable);
  void leaf(AggregateCall& call);
  void leaf(Table& table);

 private:
  ExprPtr read_expr();
  Table read_table();

  /// Those that no table has taken yet.
  std::span<const Batch> attachments_;
  const ExprContext& context_;
  Catalog& catalog_;
  const ListingContext& listing_;

  /// Rules and exchanges make a plan larger than the binder allows.
  Known<Plan> plans_{.most = {.depth = 2048, .parts = 1 << 22}};
  /// The constants of a call's origin count as its parts too.
  Known<ExprPtr> exprs_{
      .most = {.depth = max_expr_depth + 1, .parts = uint64_t{2} * max_expr_nodes}};
  Known<Table> tables_{.most = {.depth = 1}};
};

/// Runs what builds or checks a part of a plan. Its complaints then mean that the bytes are wrong.
auto as_malformed(const auto& action) {
  try {
    return action();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::User && error.kind() != ErrorKind::Internal) throw;
    std::string_view flaw = error.what();
    constexpr std::string_view internal = "internal error: ";
    if (flaw.starts_with(internal)) flaw.remove_prefix(internal.size());
    throw_malformed(flaw);
  }
}

RIFFLE_FIELDS(OrderKey, expr, direction)
RIFFLE_FIELDS(ExprContext, now_micros, time_zone)

}  // namespace riffle::wire

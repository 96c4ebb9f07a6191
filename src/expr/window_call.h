#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "expr/aggregate.h"

namespace riffle {

/// The rows of its partition that a window function sees from one row.
struct WindowFrame {
  enum class Unit : uint8_t { Rows, Range, Groups };
  enum class Edge : uint8_t { Unbounded, Preceding, CurrentRow, Following };

  struct Bound {
    Edge edge = Edge::Unbounded;
    /// For Preceding and Following. As the query gives it, until make_window_call makes it what the
    /// operator needs.
    ExprPtr offset;
  };

  Unit unit = Unit::Range;
  Bound start = {.edge = Edge::Unbounded};
  Bound end = {.edge = Edge::CurrentRow};
};

enum class WindowFunction : uint8_t {
  RowNumber,
  Rank,
  DenseRank,
  PercentRank,
  CumeDist,
  Ntile,
  Lag,
  Lead,
  FirstValue,
  LastValue,
  NthValue,
  Aggregate,
};

struct WindowCall {
  WindowFunction function = WindowFunction::Aggregate;
  Type type;
  /// For any function, `args` holds its arguments. The rest is for aggregates.
  AggregateCall call;
  WindowFrame frame;
  bool ignores_nulls = false;
};

/// Those that are not also aggregates.
std::vector<std::string> window_function_names();

/// Binds a window function or an aggregate over a window that is ordered by `order`, and checks its
/// frame. The caller may then set `ignores_nulls`, and an aggregate's DISTINCT, FILTER and ORDER
/// BY.
WindowCall make_window_call(std::string_view name, Exprs args, WindowFrame frame,
                            std::span<const OrderKey> order, const ExprContext& context);

std::string to_sql(const WindowCall& call);

}  // namespace riffle

#include "exec/aggregate/streaming.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "columns/hashing.h"
#include "exec/aggregate/routes.h"
#include "exec/aggregate/shortcuts.h"
#include "exec/operators/run_source.h"

namespace riffle {
namespace {

/// Groups of the rows of one batch, numbered in the order of their first rows.
struct Numbered {
  /// For each row, as a UINTEGER.
  Column groups;
  RowList first_rows;
};

Rows numbers_in(const Column& groups) { return {groups.cells<uint32_t>(), groups.size()}; }

/// Divides `groups` further, by `keys`.
Numbered subdivided(const Column& groups, std::span<const Column> keys) {
  const size_t rows = groups.size();
  Batch all{.columns = {groups}, .rows = rows};
  all.columns.insert(all.columns.end(), keys.begin(), keys.end());
  std::vector<Type> types;
  types.reserve(all.columns.size());
  for (const Column& key : all.columns) types.push_back(key.type());
  KeyTable table(types);
  DirectIndex index(rows * 8 * sizeof(uint32_t));
  const RowList found = find_groups(all, index, [&](const Batch& some) {
    RowList numbers(some.rows);
    table.find_or_add(some, hash_rows(some.columns, some.rows).data<uint64_t>(), numbers.data());
    return numbers;
  });

  // The table numbers a key late if its hash is another's.
  const Buffer numbers = Buffer::of<uint32_t>(rows);
  const Buffer renumbering = Buffer::filled(table.size() * sizeof(uint32_t), 0);
  const RowList first_rows(table.size());
  for (uint32_t row = 0, count = 0; row < rows; ++row) {
    uint32_t& number = renumbering.data<uint32_t>()[found[row]];
    if (number == 0) {
      first_rows[count] = row;
      number = ++count;
    }
    numbers.data<uint32_t>()[row] = number - 1;
  }
  return {.groups = Column::flat(TypeId::UInt32, rows, numbers), .first_rows = first_rows};
}

/// Whole runs hold all the rows of their groups, so they need no partials, and no hashing but for
/// further keys and DISTINCT calls.
class RunAggregator : public RunOperator {
 public:
  RunAggregator(Aggregate aggregate, Layout input, std::vector<size_t> output,
                QueryContext& context)
      : aggregate_(std::move(aggregate)),
        input_(std::move(input)),
        output_(std::move(output)),
        context_(context),
        routes_(aggregate_, input_, context),
        lanes_(context.lanes()) {}

  Batch apply(size_t lane, Batch rows, Neighbours runs, RowWindow /*window*/) override {
    if (!lanes_[lane]) lanes_[lane].emplace(routes_);
    Readers& readers = *lanes_[lane];
    if (routes_.plain.reads_places) add_places(rows, 0);
    const Batch keys = readers.plain.keys(rows);
    const auto further = std::span(keys.columns).subspan(aggregate_.ordered.size());
    const Numbered numbered = further.empty() ? Numbered{runs.run_numbers(), runs.starts()}
                                              : subdivided(runs.run_numbers(), further);
    const size_t count = numbered.first_rows.size();

    FunctionStates states;
    for (const auto& function : routes_.plain.store->grouping().functions) {
      states.emplace_back(function->make_states())->grow(count);
    }
    readers.plain.update(rows, numbers_in(numbered.groups), states);
    rows.columns.push_back(numbered.groups);
    for (auto& [in, out] : readers.distincts) update_distinct(in.passing(rows), in, out, states);

    Batch result = count < rows.rows ? take(keys, numbered.first_rows) : keys;
    const RowList all = RowList::identity(count);
    for (const auto& function : states) result.columns.push_back(function->results(all));
    return result.select(output_);
  }

  Blocking for_long_run(RowWindow /*window*/) override {
    return Routes(aggregate_, input_, context_).hashed(output_, context_);
  }

 private:
  struct Readers {
    explicit Readers(const Routes& routes) : plain(routes.plain) {
      for (const auto& [in, out] : routes.distincts) distincts.emplace_back(in, out);
    }

    FeedReader plain;
    std::vector<std::pair<FeedReader, FeedReader>> distincts;
  };

  /// The last column of `rows` has their groups.
  void update_distinct(const Batch& rows, FeedReader& in, FeedReader& out,
                       const FunctionStates& states) const {
    if (rows.rows == 0) return;
    const Batch keys = in.keys(rows);
    const Column& groups = rows.columns.back();
    const auto args = std::span(keys.columns).subspan(aggregate_.keys.size());
    const RowList distinct = subdivided(groups, args).first_rows;
    out.update(take(keys, distinct), numbers_in(take(groups, distinct)), states);
  }

  const Aggregate aggregate_;
  const Layout input_;
  const std::vector<size_t> output_;
  QueryContext& context_;
  const Routes routes_;
  std::vector<std::optional<Readers>> lanes_;
};

}  // namespace

Ordering ordering_of_groups(const Aggregate& aggregate) {
  Ordering ordering;
  for (const Direction direction : aggregate.ordered) {
    ordering.push_back({.column = ordering.size(), .direction = direction});
  }
  return ordering;
}

std::shared_ptr<Source> make_streaming_aggregate(std::shared_ptr<BatchStream> input, Layout layout,
                                                 Aggregate aggregate, std::vector<size_t> output,
                                                 QueryContext& context) {
  Ordering ordering = ordering_of_groups(aggregate);
  auto op = std::make_unique<RunAggregator>(std::move(aggregate), std::move(layout),
                                            std::move(output), context);
  return make_run_source(std::move(input), std::move(ordering), {}, std::move(op), context);
}

}  // namespace riffle

#include "base/error.h"
#include "exec/window/calculation.h"

namespace riffle {
namespace {

template <class Op>
Column tabulate(const Block& block, Op op) {
  using T = decltype(op(size_t{0}));
  const Buffer cells = Buffer::of<T>(block.size());
  for (size_t row = 0; row < block.size(); ++row) cells.data<T>()[row] = op(row);
  return Column::flat(std::is_same_v<T, double> ? TypeId::Double : TypeId::Int64, block.size(),
                      cells);
}

/// The first `rows % tiles` tiles have one row more than the others.
int64_t tile_of(int64_t row, int64_t rows, int64_t tiles) {
  if (tiles <= 0) throw user_error("the argument of ntile must be above 0, not {}", tiles);
  const int64_t small = rows / tiles;
  const int64_t large_tiles = rows % tiles;
  if (row < large_tiles * (small + 1)) return (row / (small + 1)) + 1;
  return ((row - large_tiles) / small) + 1;
}

class Ranking : public Calculation {
 public:
  explicit Ranking(const WindowCall& call) : call_(call) {}

  Needs needs() const override {
    const WindowFunction function = call_.function;
    return {
        .uses_peers = function != WindowFunction::RowNumber && function != WindowFunction::Ntile,
        .whole_partition = function >= WindowFunction::PercentRank};
  }

  Column evaluate(const Block& block, const Places& places) override {
    const Positions& begin = places.partition.begin;
    const auto size = [&](size_t row) { return places.partition.end[row] - begin[row]; };
    switch (call_.function) {
      case WindowFunction::RowNumber:
        return tabulate(block, [&](size_t row) { return block.position(row) - begin[row] + 1; });
      case WindowFunction::Rank:
        return tabulate(block,
                        [&](size_t row) { return places.peers.begin[row] - begin[row] + 1; });
      case WindowFunction::DenseRank:
        return tabulate(block, [&](size_t row) {
          if (block.start(row) == Start::Partition) groups_ = 0;
          return groups_ += block.start(row) == Start::Nothing ? 0 : 1;
        });
      case WindowFunction::PercentRank:
        return tabulate(block, [&](size_t row) {
          return static_cast<double>(places.peers.begin[row] - begin[row]) /
                 static_cast<double>(std::max<int64_t>(size(row) - 1, 1));
        });
      case WindowFunction::CumeDist:
        return tabulate(block, [&](size_t row) {
          return static_cast<double>(places.peers.end[row] - begin[row]) /
                 static_cast<double>(size(row));
        });
      default:
        const Column tiles = block.column(call_.call.args[0]).flattened();
        const Column result = tabulate(block, [&](size_t row) -> int64_t {
          if (tiles.is_null(row)) return 0;
          return tile_of(block.position(row) - begin[row], size(row), tiles.cells<int64_t>()[row]);
        });
        return Column::flat(TypeId::Int64, block.size(), result.cell_buffer(),
                            tiles.validity_buffer());
    }
  }

 private:
  const WindowCall& call_;
  int64_t groups_ = 0;
};

}  // namespace

std::unique_ptr<Calculation> make_ranking(const WindowCall& call) {
  return std::make_unique<Ranking>(call);
}

}  // namespace riffle

#include "exec/join/join_filter.h"

#include <atomic>
#include <bit>
#include <utility>

#include "columns/hashing.h"
#include "exec/join/key_index.h"
#include "expr/function.h"
#include "expr/truths.h"

namespace riffle {
namespace {

constexpr size_t bloom_values_per_word = 5;

/// The lowest bits of a hash choose the word, and the highest these.
uint64_t bloom_bits(uint64_t hash) {
  const auto bit = [=](int shift) { return uint64_t{1} << (hash >> shift & 63); };
  return bit(58) | bit(52) | bit(46) | bit(40);
}

bool is_below(const std::optional<Value>& max, const std::optional<Value>& min) {
  return max && min && compare(*max, *min) < 0;
}

}  // namespace

ExprPtr JoinFilter::predicate(const std::shared_ptr<const JoinFilter>& filter, ExprPtr key) {
  const auto bounds = [filter](const Expr& call, const BoundsOfColumn& columns) {
    const Expr& tested = *call.args[0];
    return Truths{.may_be_true = filter->may_match(bounds_of(tested, columns), tested.type),
                  .may_be_false = true}
        .bounds();
  };
  return make_bound_call(
      {.name = "may_join",
       .kernel = [filter](const Operands& in) { return filter->test(in.args[0]); },
       .traits = {.accepts_null = true, .bounds = bounds}},
      TypeId::Boolean, {std::move(key)});
}

void JoinFilter::build(const Column& values, std::shared_ptr<const DenseIndex> exact,
                       Agenda& agenda, const QueryContext& context) {
  if (!values.type().is_nested() || values.size() == 0) bounds_ = bounds_of_rows(values);
  exact_ = std::move(exact);
  if (exact_) return;
  const Batch keys{.columns = {values}, .rows = values.size()};
  if (auto packer = KeyPacker::fit(keys); DenseIndex::suits(packer, keys.rows, context)) {
    exact_ = std::make_shared<DenseIndex>(std::move(*packer), keys, agenda);
    return;
  }
  const size_t words = std::bit_ceil((keys.rows / bloom_values_per_word) + 64);
  bloom_ = Buffer::filled(words * sizeof(uint64_t), 0);
  agenda.add_slices(keys.rows, [this, keys, words](size_t begin, size_t size) {
    const Buffer hashes = hash_rows(keys.slice(begin, size).columns, size);
    for (const uint64_t hash : hashes.span<uint64_t>()) {
      std::atomic_ref(bloom_.data<uint64_t>()[hash & (words - 1)])
          .fetch_or(bloom_bits(hash), std::memory_order_relaxed);
    }
  });
}

Column JoinFilter::test(const Column& key) const {
  const size_t rows = key.size();
  if (exact_) {
    return Column::flat(TypeId::Boolean, rows, exact_->contains({.columns = {key}, .rows = rows}));
  }
  if (!bloom_) return Column::constant(Value::boolean(true), rows);
  const Buffer hashes = hash_rows({&key, 1}, rows);
  const std::span<const uint64_t> words = bloom_.span<uint64_t>();
  const Buffer truths = Buffer::allocate(rows);
  std::ranges::transform(hashes.span<uint64_t>(), truths.data(), [words](uint64_t hash) {
    return (bloom_bits(hash) & ~words[hash & (words.size() - 1)]) == 0;
  });
  return Column::flat(TypeId::Boolean, rows, truths);
}

bool JoinFilter::may_match(const Bounds& key, const Type& type) const {
  if (key.may_be_null && bounds_.may_be_null) return true;
  if (may_be_nan(key, type) && bounds_.may_be_nan) return true;
  if (!key.may_be_ordinary || !bounds_.may_be_ordinary) return false;
  if (is_below(key.max, bounds_.min) || is_below(bounds_.max, key.min)) return false;
  return !exact_ ||
         exact_->has_key_between(is_below(bounds_.min, key.min) ? *key.min : *bounds_.min,
                                 is_below(key.max, bounds_.max) ? *key.max : *bounds_.max);
}

}  // namespace riffle

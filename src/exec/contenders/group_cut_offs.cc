#include "exec/contenders/group_cut_offs.h"

#include <algorithm>

#include "columns/hashing.h"

namespace riffle {
namespace {

size_t bytes_of(const Value& value) {
  size_t bytes = sizeof(Value);
  if (value.is_null()) return bytes;
  if (value.type().is_string()) return bytes + value.as_string().size();
  if (!value.type().is_nested()) return bytes;
  for (const Value& part : value.parts()) bytes += bytes_of(part);
  return bytes;
}

}  // namespace

void GroupCutOffs::publish(const Batch& groups, const Batch& keys) {
  mutex_.run([&] {
    const std::optional<RowList> numbers = numbers_of(groups);
    if (!numbers) return;
    for (size_t row = 0; row < keys.rows; ++row) {
      Key& cut_off = cut_offs_[(*numbers)[row]];
      if (!cut_off.empty() && compare(keys, row, cut_off, ordering_) >= 0) continue;
      for (const Value& value : cut_off) key_bytes_ -= bytes_of(value);
      cut_off = key_of(keys, row, ordering_);
      for (const Value& value : cut_off) key_bytes_ += bytes_of(value);
    }
    has_any_ = true;
  });
}

bool GroupCutOffs::excludes(const Batch& groups, const Key& bound) {
  if (groups.rows == 0) return true;
  return mutex_.run([&] {
    const std::optional<RowList> numbers = numbers_of(groups);
    // Nothing comes after an empty key.
    return numbers && std::ranges::all_of(*numbers, [&](uint32_t number) {
             return compare(bound, cut_offs_[number], ordering_) > 0;
           });
  });
}

std::optional<RowList> GroupCutOffs::numbers_of(const Batch& groups) {
  if (groups_.size() > most_groups || groups_.held_bytes() + key_bytes_ > most_bytes_) abandon();
  if (is_abandoned_) return std::nullopt;
  RowList numbers(groups.rows);
  groups_.find_or_add(groups, hash_rows(groups.columns, groups.rows).data<uint64_t>(),
                      numbers.data());
  cut_offs_.resize(groups_.size());
  return numbers;
}

}  // namespace riffle

#include "exec/operators/partitions.h"

#include <algorithm>
#include <utility>

namespace riffle {

std::vector<RowList> partition_rows(const uint64_t* hashes, size_t rows, int used_bits, int bits) {
  return group_rows(rows, size_t{1} << bits,
                    [=](size_t row) { return hashes[row] << used_bits >> 1 >> (63 - bits); });
}

void BatchStore::add(Batch batch) {
  if (batch.rows == 0) return;
  if (types_.empty()) {
    for (const Column& column : batch.columns) types_.push_back(column.type());
  }
  const size_t bytes = riffle::held_bytes(batch);
  rows_ += batch.rows;
  held_bytes_ += bytes;
  total_bytes_ += bytes;
  entries_.push_back({.batch = std::move(batch), .bytes = bytes});
}

void BatchStore::add(BatchStore other) {
  if (types_.empty()) types_ = std::move(other.types_);
  std::ranges::move(std::span(other.entries_).subspan(other.first_), std::back_inserter(entries_));
  rows_ += other.rows_;
  held_bytes_ += other.held_bytes_;
  total_bytes_ += other.total_bytes_;
}

void BatchStore::spill(size_t block_bytes) {
  if (held_bytes_ == 0) return;
  std::vector<Entry> entries;
  std::vector<Batch> parts;
  size_t bytes = 0;
  const auto write_parts = [&] {
    if (parts.empty()) return;
    const Batch all = concatenate(std::exchange(parts, {}));
    const size_t blocks = std::clamp<size_t>(bytes / block_bytes, 1, all.rows);
    for (size_t i = 0; i < blocks; ++i) {
      const size_t begin = all.rows * i / blocks;
      entries.push_back(
          {.block = file_->write(all.slice(begin, all.rows * (i + 1) / blocks - begin)),
           .bytes = bytes * (i + 1) / blocks - bytes * i / blocks});
    }
    bytes = 0;
  };
  for (Entry& entry : std::span(entries_).subspan(first_)) {
    if (entry.block) {
      write_parts();
      entries.push_back(std::move(entry));
    } else {
      parts.push_back(std::move(entry.batch));
      bytes += entry.bytes;
      if (bytes >= block_bytes) write_parts();
    }
  }
  write_parts();
  entries_ = std::move(entries);
  first_ = 0;
  held_bytes_ = 0;
}

std::optional<Batch> BatchStore::take() {
  if (first_ == entries_.size()) return std::nullopt;
  Entry& entry = entries_[first_++];
  total_bytes_ -= entry.bytes;
  if (!entry.block) held_bytes_ -= entry.bytes;
  Batch batch = entry.block ? file_->take(*entry.block, types_) : std::move(entry.batch);
  rows_ -= batch.rows;
  return batch;
}

}  // namespace riffle

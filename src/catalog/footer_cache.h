#pragma once

#include <cstddef>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

#include "base/memory.h"
#include "storage/parquet/parquet_file.h"

namespace riffle {

/// The most recently used Parquet files, one version of each. Safe to share among threads.
class FooterCache {
 public:
  explicit FooterCache(size_t max_bytes) : max_bytes_(max_bytes) {}

  /// From now on it counts against `budget`, and takes only a small share of it. Call this again
  /// when the budget's limit changes.
  void fit_in(std::shared_ptr<MemoryBudget> budget);

  /// Null unless exactly this version is here.
  std::shared_ptr<const ParquetFile> find(const FileVersion& version);

  void insert(std::shared_ptr<const ParquetFile> file);

 private:
  struct Entry {
    std::shared_ptr<const ParquetFile> file;
    size_t bytes = 0;
    Reservation memory;
  };
  using Entries = std::list<Entry>;

  /// Makes `entry` the newest, takes note of what it has grown to, and evicts to fit.
  void touch(Entries::iterator entry);
  void evict_to_fit();
  void evict(Entries::iterator entry);

  std::mutex mutex_;
  size_t max_bytes_;
  size_t bytes_ = 0;
  std::shared_ptr<MemoryAccount> account_;
  /// The newest is first.
  Entries entries_;
  std::unordered_map<std::string, Entries::iterator> by_path_;
};

}  // namespace riffle

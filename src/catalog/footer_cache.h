#pragma once

#include <cstddef>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

#include "storage/parquet/parquet_file.h"

namespace riffle {

/// The most recently used Parquet files, one version of each. Safe to share among threads.
class FooterCache {
 public:
  explicit FooterCache(size_t max_bytes) : max_bytes_(max_bytes) {}

  /// Null unless exactly this version is here.
  std::shared_ptr<const ParquetFile> find(const FileVersion& version);

  void insert(std::shared_ptr<const ParquetFile> file);

 private:
  struct Entry {
    std::shared_ptr<const ParquetFile> file;
    size_t bytes = 0;
  };
  using Entries = std::list<Entry>;

  /// Makes `entry` the newest, takes note of what it has grown to, and evicts to fit.
  void touch(Entries::iterator entry);

  std::mutex mutex_;
  size_t max_bytes_;
  size_t bytes_ = 0;
  /// The newest is first.
  Entries entries_;
  std::unordered_map<std::string, Entries::iterator> by_path_;
};

}  // namespace riffle

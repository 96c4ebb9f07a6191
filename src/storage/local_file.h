#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <string>

#include "base/counters.h"

struct stat;  // NOLINT(readability-identifier-naming)

namespace riffle {

/// A file as it was at one moment. Writing to it or replacing it makes another version.
struct FileVersion {
  std::string path;
  uint64_t size = 0;
  int64_t modified_ns = 0;
  int64_t changed_ns = 0;
  uint64_t inode = 0;

  static FileVersion of(std::string path, const struct stat& status);

  bool operator==(const FileVersion& other) const = default;
};

/// One version of a file on disk. It is open only while a FileHandle is, and all its handles share
/// one descriptor. Safe to share among threads.
class LocalFile {
 public:
  explicit LocalFile(FileVersion version) : version_(std::move(version)) {}

  const FileVersion& version() const { return version_; }
  const std::string& path() const { return version_.path; }

  /// Throws if the path no longer leads to this version.
  void check_unchanged() const;

 private:
  friend class FileHandle;
  class Descriptor;

  std::shared_ptr<const Descriptor> open() const;

  FileVersion version_;
  mutable std::mutex mutex_;
  mutable std::weak_ptr<const Descriptor> descriptor_;
};

/// Reads a file on one thread, opening it when it must. Errors name the file.
class FileHandle {
 public:
  FileHandle(const LocalFile& file, Counters& counters) : file_(file), counters_(counters) {}

  const LocalFile& file() const { return file_; }
  Counters& counters() const { return counters_; }

  /// Fills `out`, which must lie within the version's size.
  void read(uint64_t offset, std::span<uint8_t> out);

  /// Throws unless all that has been read so far came from the version.
  void verify() const;

  /// Verifies, and lets go of the descriptor until the next read.
  void close();

 private:
  const LocalFile& file_;
  Counters& counters_;
  std::shared_ptr<const LocalFile::Descriptor> descriptor_;
};

/// Throws the error for a system call on `path` that failed with `code`.
[[noreturn]] void throw_file_error(const std::string& path, int code);

}  // namespace riffle

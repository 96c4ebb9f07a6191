#pragma once

#include <filesystem>
#include <string_view>

#include "storage/writers/output_file.h"

namespace riffle {

/// A hidden folder in which a COPY builds its output. It is locked while in use, so whoever can
/// lock one knows that its process has died.
///
/// One rename cannot add several files to a folder, but it can bring several links to life:
///
///     link()     out/a.parquet -> STAGING/done/a.parquet   which leads nowhere, so is not listed
///     commit()   STAGING/new becomes STAGING/done          all links now lead to their files
///     the end    each file takes its link's place          or, before commit(), the links go
class Staging {
 public:
  static bool is_staging(std::string_view name);
  static bool is_inbox(const std::filesystem::path& path);
  /// Ends the work of the user's dead processes in `parent`, as their destructors would have.
  static void sweep(const std::filesystem::path& parent);

  /// Throws a filesystem_error, as the other members do.
  explicit Staging(const std::filesystem::path& parent);
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging();

  /// Does not exist at first. Whatever is here in the end is removed.
  std::filesystem::path output() const;

  /// The same, for the files of other processes, which may still be writing when this ends.
  std::filesystem::path inbox() const;

  /// Announces `file`, a path within output(), at the same path within the parent. Returns false
  /// if the file system has no links.
  bool link(const std::filesystem::path& file) const;
  void commit() const;

 private:
  std::filesystem::path path_;
  Descriptor lock_;
};

/// Throws a filesystem_error for errno if `result`, of a system call, is negative.
int check_call(int result);

/// Runs `body`, and gives any failure of the file system as an error about `path`.
template <class Body>
auto writing_to(const std::string& path, const Body& body) {
  try {
    return body();
  } catch (const std::filesystem::filesystem_error& error) {
    throw_write_error(path, error.code().value());
  }
}

/// Waits until a file's bytes, or a folder's names, are on the disk.
void sync_path(const std::filesystem::path& path);

}  // namespace riffle

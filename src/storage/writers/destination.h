#pragma once

#include <functional>
#include <memory>
#include <string>

#include "storage/writers/copy_spec.h"

namespace riffle {

class OutputFile;

/// Gives a COPY its files. For one thread at a time.
class FileMaker {
 public:
  virtual ~FileMaker() = default;

  /// `folder` is a partition's path, or empty. The files of a folder get names that sort in the
  /// order of these calls, after those that it has.
  virtual std::shared_ptr<OutputFile> add_file(const std::string& folder) = 0;
};

/// A finished file in a destination's inbox.
struct Part {
  std::string name;
  /// As for add_file().
  std::string folder;
  uint64_t bytes = 0;
};

/// The file or folder that a COPY writes. Nothing shows there until publish(), and destroying it
/// removes whatever was not published.
class Destination : public FileMaker {
 public:
  /// Throws if the path cannot be written as `spec` says. `spec` must outlive it.
  static std::unique_ptr<Destination> open(const CopySpec& spec);

  /// Otherwise it takes just one file.
  virtual bool is_folder() const = 0;

  /// Makes a hidden folder in which any process can write parts, and returns its absolute path.
  virtual std::string open_inbox() = 0;
  /// As add_file(), for a file that is in the inbox. The others there are never published.
  virtual void adopt(const Part& part) = 0;

  /// Shows all the files at once. They must be closed. It changes nothing if `check_stop` throws.
  virtual void publish(const std::function<void()>& check_stop) = 0;
};

}  // namespace riffle

#pragma once

#include <functional>
#include <memory>
#include <string>

#include "storage/writers/copy_spec.h"

namespace riffle {

class OutputFile;

/// The file or folder that a COPY writes. Nothing shows there until publish(). For one thread at a
/// time.
class Destination {
 public:
  /// Throws if the path cannot be written as `spec` says. `spec` must outlive it.
  static std::unique_ptr<Destination> open(const CopySpec& spec);
  /// Removes whatever was not published.
  virtual ~Destination() = default;

  /// `folder` is a partition's path, or empty. The files of a folder get names that sort in the
  /// order of these calls, after those that it has.
  virtual std::shared_ptr<OutputFile> add_file(const std::string& folder) = 0;

  /// Shows all the files at once. They must be closed. It changes nothing if `check_stop` throws.
  virtual void publish(const std::function<void()>& check_stop) = 0;
};

}  // namespace riffle

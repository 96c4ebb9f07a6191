#pragma once

#include <filesystem>
#include <vector>

#include "storage/writers/destination.h"

namespace riffle {

/// Makes files in the inbox of a destination that may be another process's. It never makes a
/// folder, so it cannot leave anything behind once that destination is gone.
class PartMaker final : public FileMaker {
 public:
  /// No other maker may have the same `name`. Errors call the destination `shown`. Throws if this
  /// process cannot write to the inbox.
  PartMaker(std::filesystem::path inbox, std::string name, std::string shown);

  std::shared_ptr<OutputFile> add_file(const std::string& folder) override;

  /// Waits until the files, which must be closed, are on the disk, and lists them in their order.
  std::vector<Part> finish();

 private:
  std::filesystem::path inbox_;
  std::string name_;
  std::string shown_;
  std::vector<Part> parts_;
};

}  // namespace riffle

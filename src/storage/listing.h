#pragma once

#include <string>
#include <vector>

#include "storage/local_file.h"

namespace riffle {

/// The files that `pattern` names, sorted by path. Throws if there are none.
///
/// A pattern is a file, a folder (the Parquet files at any depth below it) or, if no such path
/// exists, a glob with `*`, `?`, `[...]` and `**`. A leading `~/` is the home folder. Names that
/// begin with `.` or `_`, which writers use for unfinished work, match only where spelled out.
std::vector<FileVersion> list_files(const std::string& pattern);

}  // namespace riffle

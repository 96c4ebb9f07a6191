#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "storage/local_file.h"

namespace riffle {

/// The files that `pattern` names, sorted by path. Throws if there are none.
///
/// A pattern is a file, a folder (the Parquet files at any depth below it) or, if no such path
/// exists, a glob with `*`, `?`, `[...]` and `**`. A leading `~/` is the home folder. Names that
/// begin with `.` or `_`, which writers use for unfinished work, match only where spelled out.
std::vector<FileVersion> list_files(const std::string& pattern);

/// Whether a listing skips this name.
bool is_hidden(std::string_view name);

/// Replaces a leading `~` by the home folder.
std::string expand_home(const std::string& path);

}  // namespace riffle

#pragma once

#include <memory>
#include <span>

#include "storage/data_file.h"

namespace riffle {

/// The columns of all the files, matched by name, in the order in which they first appear. Each has
/// its type in `overrides`, or else one that all its files' types widen to. Throws if there is
/// none.
Schema unite_schemas(std::span<const std::shared_ptr<const DataFile>> files,
                     const Schema& overrides);

}  // namespace riffle

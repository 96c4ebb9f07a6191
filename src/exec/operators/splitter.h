#pragma once

#include <memory>

#include "exec/pipeline.h"
#include "exec/query_context.h"

namespace riffle {

/// The bytes of the rows as flat columns, with every string and list spelt out.
size_t written_bytes(const Batch& batch);

/// Cuts up batches that would be large once written out. Coded or repeated strings can be many
/// times larger then than they are in the engine.
std::shared_ptr<Transform> make_splitter(const QueryContext& context);

}  // namespace riffle

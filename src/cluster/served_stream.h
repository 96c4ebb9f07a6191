#pragma once

#include <arrow/type_fwd.h>

#include <functional>
#include <memory>

#include "base/memory.h"
#include "exec/pipeline.h"
#include "stages/messages.h"

namespace riffle {

/// `rows` as the answer to a DoGet, for a thread that may wait. What it holds is charged to
/// `memory`.
std::shared_ptr<arrow::RecordBatchReader> serve_stream(std::shared_ptr<BatchStream> rows,
                                                       const ReadRequest& request,
                                                       std::shared_ptr<MemoryAccount> memory,
                                                       std::function<bool()> is_cancelled);

}  // namespace riffle

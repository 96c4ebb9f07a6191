#pragma once

// Messages as bytes. Only the same version of Riffle reads them. Reading throws a user error for
// bytes that are malformed or another version's, and never gives a plan that fails check_plan.

#include <string>
#include <string_view>

#include "catalog/catalog.h"
#include "stages/messages.h"

namespace riffle {

PackedTask pack(const TaskSpec& task);
/// Finds the footers of the task's files in `catalog`, or reads them.
TaskSpec unpack(const PackedTask& task, Catalog& catalog, const ListingContext& listing);

std::string encode(const TaskReport& report);
std::string encode(const ReadRequest& request);
std::string encode(const SharedCutOff& cut_off);
std::string encode(const std::vector<Type>& types);

TaskReport decode_report(std::string_view bytes);
ReadRequest decode_request(std::string_view bytes);
SharedCutOff decode_cut_off(std::string_view bytes);
std::vector<Type> decode_types(std::string_view bytes);

}  // namespace riffle

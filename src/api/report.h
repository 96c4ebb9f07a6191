#pragma once

// What a query did, for programs and for people.

#include <string>
#include <vector>

#include "api/query.h"

namespace riffle {

std::string profile_json(const Query& query);

/// The lines of EXPLAIN ANALYZE, for a query that has run `plan`.
std::vector<std::string> explain_run(const Plan& plan, const Query& query);

}  // namespace riffle

#pragma once

#include <span>
#include <string>
#include <string_view>

namespace riffle {

/// `name` with its ASCII letters in lower case.
std::string fold_case(std::string_view name);

/// Names match without regard to the case of ASCII letters.
bool same_name(std::string_view a, std::string_view b);

/// `; did you mean "x"?` for the known name that is closest to `unknown`, or "" if none is close.
std::string did_you_mean(std::string_view unknown, std::span<const std::string> known);

std::string join(std::span<const std::string> parts, std::string_view separator);

}  // namespace riffle

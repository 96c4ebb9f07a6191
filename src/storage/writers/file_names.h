#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace riffle {

/// The greatest name in `folder` that a listing would not skip, or "".
std::string last_name(const std::filesystem::path& folder);

/// A name without an extension that sorts after `last`, whatever the extensions.
std::string name_after(const std::string& last);

/// What writers leave beside their data, and is of no use without it.
bool is_marker(std::string_view name);

}  // namespace riffle

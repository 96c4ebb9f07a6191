#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace riffle {

/// Reads "512", "1.5GB" or "64 MiB". KB, MB, GB and TB are powers of 1000; KiB and so on, of 1024.
std::optional<size_t> parse_bytes(std::string_view size);

/// "512 B" or "1.5 GB".
std::string format_bytes(size_t bytes);

}  // namespace riffle

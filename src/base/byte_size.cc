#include "base/byte_size.h"

#include <array>
#include <charconv>
#include <cmath>

#include "base/error.h"
#include "base/names.h"

namespace riffle {

std::optional<size_t> parse_bytes(std::string_view size) {
  double number = 0;
  const auto [end, error] = std::from_chars(size.data(), size.data() + size.size(), number);
  if (error != std::errc{}) return std::nullopt;
  std::string unit = fold_case(size.substr(static_cast<size_t>(end - size.data())));
  std::erase(unit, ' ');
  if (unit.ends_with('b')) unit.pop_back();
  if (!unit.empty()) {
    const size_t power = std::string_view("kmgt").find(unit[0]);
    const bool is_binary = unit.substr(1) == "i";
    if (power == std::string_view::npos || (unit.size() > 1 && !is_binary)) return std::nullopt;
    number *= std::pow(is_binary ? 1024.0 : 1000.0, static_cast<double>(power + 1));
  }
  if (std::isnan(number) || number < 0 || number > 0x1p62) return std::nullopt;
  return static_cast<size_t>(std::round(number));
}

std::string format_bytes(size_t bytes) {
  if (bytes < 1000) return text("{} B", bytes);
  constexpr std::array units = {"KB", "MB", "GB", "TB"};
  double number = static_cast<double>(bytes) / 1000;
  size_t unit = 0;
  for (; number >= 1000 && unit + 1 < units.size(); ++unit) number /= 1000;
  return text("{:.1f} {}", number, units[unit]);
}

}  // namespace riffle

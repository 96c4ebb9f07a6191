#include "storage/writers/file_names.h"

#include <algorithm>

#include "base/error.h"
#include "storage/listing.h"

namespace riffle {

namespace fs = std::filesystem;

std::string last_name(const fs::path& folder) {
  std::string last;
  if (!fs::exists(folder)) return last;
  for (const auto& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    if (!is_hidden(name)) last = std::max(last, name);
  }
  return last;
}

std::string name_after(const std::string& last) {
  constexpr std::string_view zero = "_00000000";
  std::string stem = last.substr(0, last.find('.'));
  const size_t mark = stem.find_last_not_of("0123456789");
  const size_t carry = stem.find_last_not_of('9');
  if (mark != std::string::npos && stem[mark] == '_' && stem.size() - mark == zero.size() &&
      carry > mark) {
    ++stem[carry];
    std::fill(stem.begin() + static_cast<ptrdiff_t>(carry) + 1, stem.end(), '0');
    return stem;
  }
  const std::string first = text("data{}", zero);
  return first > last ? first : text("{}{}", stem, zero);
}

bool is_marker(std::string_view name) {
  return name == "_SUCCESS" || name == "_metadata" || name == "_common_metadata" ||
         name == ".DS_Store" || (name.starts_with('.') && name.ends_with(".crc"));
}

}  // namespace riffle

#pragma once

#include <nanobind/nanobind.h>

#include <map>
#include <string>
#include <vector>

namespace riffle {

/// Takes bytes or a str.
inline std::string to_string(nanobind::handle text) {
  const auto bytes = nanobind::cast<nanobind::bytes>(
      nanobind::isinstance<nanobind::str>(text) ? text.attr("encode")("utf-8", "surrogateescape")
                                                : nanobind::borrow(text));
  return {bytes.c_str(), bytes.size()};
}

inline std::vector<std::string> to_strings(const nanobind::list& texts) {
  std::vector<std::string> strings;
  strings.reserve(texts.size());
  for (const nanobind::handle text : texts) strings.push_back(to_string(text));
  return strings;
}

inline std::map<std::string, std::string> to_settings(const nanobind::dict& texts) {
  std::map<std::string, std::string> settings;
  for (const auto [name, value] : texts) settings[to_string(name)] = to_string(value);
  return settings;
}

}  // namespace riffle

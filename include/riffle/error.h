#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace riffle {

enum class ErrorKind : uint8_t {
  User,         ///< The query, a setting or a file is wrong.
  Resource,     ///< Memory, disk, time or another limit ran out.
  Transient,    ///< The same query may succeed if it is run again.
  Interrupted,  ///< The caller stopped the query.
  Internal,     ///< A fault in Riffle.
};

/// The only exception that Riffle throws.
class Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}

  ErrorKind kind() const noexcept { return kind_; }

 private:
  ErrorKind kind_;
};

}  // namespace riffle

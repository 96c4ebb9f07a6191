#pragma once

#include <fmt/base.h>

#include <cstdint>
#include <exception>
#include <string>
#include <string_view>

#include "riffle/error.h"

namespace riffle {

/// Bytes [begin, end) of a query's text.
struct SourceSpan {
  uint32_t begin = 0;
  uint32_t end = 0;
};

/// A user error about one place in the query.
class PlacedError : public Error {
 public:
  PlacedError(SourceSpan span, const std::string& message)
      : Error(ErrorKind::User, message), span_(span) {}

  /// The same error, followed by its line of `query` with the place underlined.
  Error shown_in(std::string_view query) const;

 private:
  SourceSpan span_;
};

std::string format_message(fmt::string_view format, fmt::format_args args);

/// fmt::format without its large header.
template <class... Args>
std::string text(fmt::format_string<const Args&...> format, const Args&... args) {
  return format_message(format.get(), fmt::make_format_args(args...));
}

template <class... Args>
Error user_error(fmt::format_string<const Args&...> format, const Args&... args) {
  return {ErrorKind::User, text(format, args...)};
}

template <class... Args>
Error resource_error(fmt::format_string<const Args&...> format, const Args&... args) {
  return {ErrorKind::Resource, text(format, args...)};
}

template <class... Args>
Error internal_error(fmt::format_string<const Args&...> format, const Args&... args) {
  return {ErrorKind::Internal, "internal error: " + text(format, args...)};
}

template <class... Args>
PlacedError error_at(SourceSpan span, fmt::format_string<const Args&...> format,
                     const Args&... args) {
  return {span, text(format, args...)};
}

/// Converts whatever was thrown to an Error. For the edges: the API and the scheduler's threads.
Error to_error(const std::exception_ptr& thrown);

}  // namespace riffle

#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

#include "columns/value.h"

namespace riffle {

/// A zone of the tz database, or UTC, which needs no database. Times are seconds since 1970.
/// It remembers the last period of one offset, so each thread needs its own copy.
class TimeZone {
 public:
  /// UTC.
  TimeZone() = default;
  /// Names match without regard to case.
  static std::optional<TimeZone> find(std::string_view name);
  /// The same, but throws for an unknown name.
  static TimeZone named(std::string_view name);

  bool is_utc() const { return rules_ == nullptr; }

  /// What to add to an instant to get the wall clock's time.
  int64_t offset_at(int64_t instant) {
    if (instant < begin_ || instant >= end_) look_up(instant);
    return offset_;
  }
  /// What to subtract from a wall clock's time to get the instant. A time that occurs twice is the
  /// later one, and one that is skipped has the offset from before the gap.
  int64_t offset_of_wall_time(int64_t wall_time);

  /// Between microseconds in UTC and on the wall clock. These throw on overflow.
  int64_t to_wall_time(int64_t micros);
  int64_t to_instant(int64_t micros);

  /// No two offsets of a zone differ by this much, so times this far apart keep their order.
  static constexpr int64_t disorder_days = 2;
  /// Whether conversions keep the order between a date or timestamp and every other time.
  bool is_steady_around(const Value& time);

 private:
  void look_up(int64_t instant);

  const void* rules_ = nullptr;  // A std::chrono::time_zone, whose header is slow to compile.
  int64_t begin_ = std::numeric_limits<int64_t>::min();
  int64_t end_ = std::numeric_limits<int64_t>::max();
  int64_t offset_ = 0;
};

/// How many cells of a date or timestamp type make a day.
int64_t cells_per_day(const Type& type);

}  // namespace riffle

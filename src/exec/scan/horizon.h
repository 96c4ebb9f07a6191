#pragma once

#include <mutex>
#include <optional>

#include "exec/scan/scan_state.h"

namespace riffle {

/// Lets a merged scan start small although its pages are large. All keys of a unit must be seen
/// before any row of it can leave, but its other columns need be read only as far as some value of
/// the leading key: the horizon. It moves on in growing steps, until whole units are small beside
/// them. Safe to share among lanes.
class Horizon {
 public:
  explicit Horizon(ScanState& state) : state_(state) {}

  /// The leading key up to which `unit` should be read now, unless it should be read to its end. It
  /// has been read up to `after`. This may read some of its keys.
  std::optional<Value> within(const ScanUnit& unit, const std::optional<Value>& after,
                              GroupReaders& readers, size_t lane);

 private:
  /// The leading key that `rows` of the unit's rows reach, if its first batch has many more.
  std::optional<Value> look_ahead(const ScanUnit& unit, const std::optional<Value>& after,
                                  size_t rows, GroupReaders& readers, size_t lane);

  static constexpr size_t first_step_rows = 2048;
  static constexpr size_t growth = 4;

  ScanState& state_;
  std::mutex mutex_;
  std::optional<Value> value_;
  size_t step_rows_ = first_step_rows;
};

}  // namespace riffle

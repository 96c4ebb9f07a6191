#pragma once

#include <cstdint>

namespace riffle {

/// What CREATE makes and DROP removes.
enum class ObjectKind : uint8_t { Table, View };

/// What CREATE does when its name is taken.
enum class IfExists : uint8_t { Fail, Replace, Keep };

}  // namespace riffle

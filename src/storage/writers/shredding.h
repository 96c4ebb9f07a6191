#pragma once

// How Parquet lays out a column: as flat leaves, with levels that say where each value belongs.

#include <parquet/schema.h>

#include <functional>
#include <memory>

#include "columns/column.h"

namespace riffle {

/// Every field is optional, except for a map's keys. Throws for a type that Parquet cannot hold.
parquet::schema::NodePtr parquet_schema(const Schema& schema);

/// How many leaves a column of `type` has.
size_t leaf_count(const Type& type);

/// A leaf has an entry for each value, each NULL at any depth, and each empty list.
struct Levels {
  size_t entries = 0;
  /// An int16_t for each entry. There are no repetition levels outside lists.
  Buffer definition;
  Buffer repetition;
  /// The definition level of the entries that have a value.
  int16_t present = 0;
  /// How many lists enclose the leaf.
  int16_t lists = 0;
};

/// Calls `visit` for each leaf in order, with its values as a flat column without NULLs.
void shred(const Column& column, const std::function<void(const Levels&, const Column&)>& visit);

}  // namespace riffle

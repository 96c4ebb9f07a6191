#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <vector>

#include "catalog/snapshot.h"
#include "exec/query_context.h"

namespace riffle {

/// What a filter made of a dictionary.
struct DictionaryVerdict {
  std::shared_ptr<const Column> dictionary;
  /// A boolean for each entry.
  Column truths;
  /// The entries that pass, less any that a cut-off has since ruled out.
  Column contenders;
};

/// A lane's place in one row group: readers with their dictionaries and latest pages.
struct GroupReaders {
  const RowGroup* group = nullptr;
  /// By slot, and null until first used.
  std::vector<std::unique_ptr<ColumnReader>> readers;
  /// By filter, then one for the leading key.
  std::vector<DictionaryVerdict> verdicts;
};

/// Keeps the readers of row groups that a scan will come back to, up to a size.
class ReaderCache {
 public:
  /// It also lets go of readers when the query is short of memory.
  ReaderCache(size_t capacity, const QueryContext& context)
      : capacity_(capacity), context_(context) {}

  /// Readers that an earlier visit left, or else none that are open.
  GroupReaders take(const RowGroup& group);
  void put(GroupReaders readers);

  /// The group's readers are dropped along with the last copy of this, which its units share.
  std::shared_ptr<void> keep_while_held(const RowGroup& group);

 private:
  struct Idle {
    GroupReaders readers;
    size_t bytes = 0;
  };

  void drop(const RowGroup* group);

  size_t capacity_;
  const QueryContext& context_;
  std::mutex mutex_;
  /// The most recently used first.
  std::list<Idle> idle_;
  size_t bytes_ = 0;
};

}  // namespace riffle

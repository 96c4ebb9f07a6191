#include "storage/parquet/flat_column.h"

#include <parquet/metadata.h>

#include <optional>
#include <vector>

#include "storage/parquet/chunk.h"
#include "storage/parquet/data_page.h"
#include "storage/parquet/malformed.h"
#include "storage/selection.h"

namespace riffle {
namespace {

class FlatReader final : public ColumnReader {
 public:
  FlatReader(const Leaf& leaf, const Chunk& chunk, const std::string& name, FileHandle file)
      : leaf_(leaf), chunk_(chunk), name_(name), file_(std::move(file)) {}

  Column read(const RowSelection& rows) override {
    try {
      return read_pieces(
          rows, [&](uint64_t row) { return seek(row); },
          [&](const Positions& positions) { return read_page(positions); });
    } catch (...) {
      fail();
    }
  }

  std::shared_ptr<const Column> dictionary(RowRange range) override {
    try {
      if (!chunk_.is_coded(range, file_) || !chunk_.dictionary(file_)) return nullptr;
      return dictionary_page().whole();
    } catch (...) {
      fail();
    }
  }

  void pause() override { file_.close(); }

  size_t held_bytes() const override {
    return (page_ ? page_->held_bytes() : 0) + (dictionary_ ? dictionary_->held_bytes() : 0);
  }

 private:
  [[noreturn]] void fail() {
    // They may have stopped half-way through a step.
    page_.reset();
    dictionary_.reset();
    rethrow_naming(file_.file(), name_);
  }

  DictionaryPage& dictionary_page() {
    if (dictionary_) return *dictionary_;
    const std::optional<Extent> extent = chunk_.dictionary(file_);
    if (!extent) throw_malformed("the dictionary page is missing");
    return dictionary_.emplace(leaf_, file_, *extent, chunk_.codec(),
                               chunk_.statistics().bounds.may_be_null);
  }

  RowRange seek(uint64_t row) {
    if (row < entry_.rows.begin || row >= entry_.rows.end) {
      page_.reset();
      entry_ = chunk_.page_with(row, file_);
    }
    return entry_.rows;
  }

  Column read_page(const Positions& rows) {
    if (!page_) {
      const uint64_t size = entry_.rows.size();
      page_.emplace(leaf_, file_, entry_.extent, chunk_.codec(), size,
                    static_cast<double>(rows.end()) / static_cast<double>(size));
    }
    return page_->is_coded() ? page_->read_coded(rows, dictionary_page()) : page_->read(rows);
  }

  const Leaf& leaf_;
  const Chunk& chunk_;
  const std::string& name_;
  FileHandle file_;
  PageEntry entry_;
  std::optional<DataPage> page_;
  std::optional<DictionaryPage> dictionary_;
};

class FlatColumn final : public FileColumn {
 public:
  FlatColumn(const Footer& footer, int leaf, std::string name)
      : file_(footer.file),
        name_(std::move(name)),
        leaf_(*footer.metadata->schema()->Column(leaf)),
        judge_(leaf_, footer.metadata->writer_version()) {
    for (int group = 0; group < footer.metadata->num_row_groups(); ++group) {
      chunks_.push_back(std::make_unique<const Chunk>(footer, judge_, group, leaf));
    }
  }

  const Type& type() const override { return leaf_.type; }
  Bounds bounds(size_t group) const override { return chunks_[group]->statistics().bounds; }

  std::shared_ptr<const std::vector<PageBounds>> page_bounds(size_t group,
                                                             Counters& counters) const override {
    try {
      FileHandle file(file_, counters);
      return chunks_[group]->page_bounds(file);
    } catch (...) {
      rethrow_naming(file_, name_);
    }
  }

  std::optional<uint64_t> null_count(size_t group) const override {
    return chunks_[group]->statistics().null_count;
  }
  bool has_exact_bounds(size_t group) const override {
    return chunks_[group]->statistics().is_exact;
  }
  uint64_t page_bytes(size_t group) const override { return chunks_[group]->uncompressed_bytes(); }

  std::unique_ptr<ColumnReader> open(size_t group, Counters& counters) const override {
    return std::make_unique<FlatReader>(leaf_, *chunks_[group], name_, FileHandle(file_, counters));
  }

 private:
  const LocalFile& file_;
  std::string name_;
  Leaf leaf_;
  StatisticsJudge judge_;
  std::vector<std::unique_ptr<const Chunk>> chunks_;
};

}  // namespace

std::shared_ptr<const FileColumn> flat_column(const Footer& footer, int leaf, std::string name) {
  return std::make_shared<const FlatColumn>(footer, leaf, std::move(name));
}

}  // namespace riffle

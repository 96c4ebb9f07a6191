#include "exec/operators/copy.h"

#include <algorithm>
#include <deque>
#include <mutex>
#include <utility>

#include "base/arrow_status.h"
#include "expr/cast.h"
#include "storage/writers/encoder.h"
#include "storage/writers/output_file.h"

namespace riffle {
namespace {

/// Consecutive rows of one partition: a row group, a record batch or some lines.
struct Block {
  std::string folder;
  std::vector<Batch> batches;
  size_t rows = 0;
  size_t bytes = 0;

  EncodedBlock parts;
  size_t started_parts = 0;
  size_t finished_parts = 0;
};

using Blocks = std::deque<std::unique_ptr<Block>>;

/// The memory that rows take, now or once their dictionaries are spelled out.
size_t weight(const Column& column) {
  size_t bytes = column.size() * column.type().width();
  if (column.type().is_nested() && !column.is_flat()) {
    bytes += weight(column.base()) / column.base().size() * column.size();
  } else if (column.type().is_string()) {
    const auto* cells = column.base().cells<StringRef>();
    for (size_t row = 0; row < column.size(); ++row) {
      const StringRef& cell = cells[column.base_row(row)];
      if (!cell.is_inline() && !column.is_null(row)) bytes += cell.size();
    }
  }
  // Columns are often slices, and an empty one costs something too.
  constexpr size_t overhead = 256;
  return overhead + std::max(bytes, held_bytes(column));
}

/// Cuts a stream of rows, sorted by their partitions, into blocks.
class BlockCutter {
 public:
  BlockCutter(const CopySpec& spec, const Encoder::Blocks& size) : spec_(spec), size_(size) {}

  void add(const Batch& batch, Blocks& full) {
    std::vector<Column> keys;
    keys.reserve(spec_.partition_columns.size());
    for (const size_t column : spec_.partition_columns) {
      keys.push_back(cast(batch.columns[column], TypeId::Varchar, spec_.exprs).flattened());
    }
    const Batch written = batch.select(spec_.written_columns);
    size_t bytes = 0;
    for (const Column& column : written.columns) bytes += weight(column);
    const size_t row_bytes = (bytes / batch.rows) + 1;

    for (size_t begin = 0; begin < batch.rows;) {
      std::string folder = folder_of(keys, begin);
      if (open_ && open_->folder != folder) close(full);
      if (!open_) open_ = std::make_unique<Block>(Block{.folder = std::move(folder)});
      const size_t room =
          std::min(size_.rows - open_->rows, ((size_.bytes - open_->bytes) / row_bytes) + 1);
      const size_t end = end_of_partition(keys, begin, begin + std::min(room, batch.rows - begin));
      open_->batches.push_back(written.slice(begin, end - begin));
      open_->rows += end - begin;
      open_->bytes += (end - begin) * row_bytes;
      if (open_->rows == size_.rows || open_->bytes >= size_.bytes) close(full);
      begin = end;
    }
  }

  void close(Blocks& full) {
    if (!open_) return;
    open_->parts.resize(size_.parts);
    full.push_back(std::move(open_));
  }

 private:
  static std::optional<std::string_view> text_at(const Column& key, size_t row) {
    if (key.is_null(row)) return std::nullopt;
    return key.cells<StringRef>()[row].view();
  }

  static size_t end_of_partition(std::span<const Column> keys, size_t begin, size_t end) {
    for (const Column& key : keys) {
      const std::optional<std::string_view> first = text_at(key, begin);
      size_t row = begin + 1;
      while (row < end && text_at(key, row) == first) ++row;
      end = row;
    }
    return end;
  }

  std::string folder_of(std::span<const Column> keys, size_t row) const {
    std::string folder;
    for (size_t key = 0; key < keys.size(); ++key) {
      if (key > 0) folder += '/';
      folder += partition_folder(spec_.partition_names[key], text_at(keys[key], row));
    }
    return folder;
  }

  const CopySpec& spec_;
  Encoder::Blocks size_;
  std::unique_ptr<Block> open_;
};

/// Writes blocks to one file after another.
class FileRoller {
 public:
  FileRoller(const CopySpec& spec, const Encoder& encoder, FileMaker& maker)
      : spec_(spec), encoder_(encoder), maker_(maker) {}

  void write(const Block& block) {
    const bool continues = file_ && folder_ == block.folder &&
                           (!spec_.file_bytes || std::cmp_less(file_->size(), *spec_.file_bytes));
    if (!continues) start_file(block.folder);
    writer_->write(block.parts);
  }

  void end_file() {
    if (!writer_) return;
    std::exchange(writer_, nullptr)->finish();
    check(file_->Close());
  }

  void start_file(const std::string& folder) {
    end_file();
    folder_ = folder;
    file_ = maker_.add_file(folder);
    writer_ = encoder_.start_file(*file_);
  }

 private:
  const CopySpec& spec_;
  const Encoder& encoder_;
  FileMaker& maker_;
  std::string folder_;
  std::shared_ptr<OutputFile> file_;
  std::unique_ptr<FileWriter> writer_;
};

/// One lane at a time cuts blocks, and one writes them. All encode. A lane takes the job that is
/// furthest along, which frees memory soonest.
class CopySource : public Source {
 public:
  CopySource(const CopySpec& spec, FileMaker& maker, std::shared_ptr<Handoff> input,
             QueryContext& context, OperatorProfile& profile)
      : input_(std::move(input)),
        profile_(profile),
        most_blocks_(context.lanes() + 1),
        most_bytes_(context.settings.memory_limit / 16),
        encoder_(make_encoder(spec)),
        cutter_(spec, block_size(spec)),
        files_(spec, *encoder_, maker) {}

  Pulled pull(size_t /*lane*/, Waker& waker) override {
    Lock lock(mutex_);
    if (!is_writing_ && !blocks_.empty() &&
        blocks_[0]->finished_parts == blocks_[0]->parts.size()) {
      return write(lock);
    }
    // One batch can make many blocks, which would pile up encoded behind a slow one.
    size_t bytes_ahead = 0;
    for (const auto& block : blocks_) {
      if (block->started_parts < block->parts.size()) return encode(*block, lock);
      bytes_ahead += block->bytes;
      if (bytes_ahead > most_bytes_) break;
    }
    if (is_cut_ && blocks_.empty()) {
      if (std::exchange(is_writing_, true)) return Exhausted{};
      lock.unlock();
      files_.end_file();
      return Exhausted{};
    }
    siblings_.add(waker);
    if (is_cut_ || is_cutting_ || blocks_.size() >= most_blocks_ || bytes_ > most_bytes_) {
      return Blocked{Wait::Sibling};
    }
    auto taken = input_->take(waker);
    if (const auto* blocked = std::get_if<Blocked>(&taken)) return *blocked;
    return cut(std::get_if<Batch>(&taken), lock);
  }

 private:
  using Lock = std::unique_lock<std::mutex>;

  Encoder::Blocks block_size(const CopySpec& spec) const {
    Encoder::Blocks size = encoder_->blocks();
    size.bytes = std::min({size.bytes, most_bytes_ * 3 / 4, spec.file_bytes.value_or(size.bytes)});
    return size;
  }

  /// `batch` is null at the end of the input.
  Worked cut(const Batch* batch, Lock& lock) {
    is_cutting_ = true;
    lock.unlock();
    Blocks full;
    if (batch != nullptr) {
      cutter_.add(*batch, full);
    } else {
      cutter_.close(full);
    }
    lock.lock();
    for (auto& block : full) {
      bytes_ += block->bytes;
      blocks_.push_back(std::move(block));
    }
    is_cutting_ = false;
    is_cut_ = batch == nullptr;
    siblings_.wake_all();
    return {};
  }

  Worked encode(Block& block, Lock& lock) {
    const size_t part = block.started_parts++;
    lock.unlock();
    block.parts[part] = encoder_->encode(block.batches, part);
    lock.lock();
    if (++block.finished_parts == block.parts.size()) block.batches.clear();
    return {};
  }

  Worked write(Lock& lock) {
    const Block& block = *blocks_[0];
    is_writing_ = true;
    lock.unlock();
    files_.write(block);
    profile_.rows_out += block.rows;
    lock.lock();
    is_writing_ = false;
    bytes_ -= block.bytes;
    blocks_.pop_front();
    siblings_.wake_all();
    return {};
  }

  std::shared_ptr<Handoff> input_;
  OperatorProfile& profile_;
  /// No more is cut while blocks_ holds more than this.
  size_t most_blocks_;
  size_t most_bytes_;
  std::unique_ptr<const Encoder> encoder_;
  BlockCutter cutter_;
  FileRoller files_;

  std::mutex mutex_;
  Blocks blocks_;
  size_t bytes_ = 0;
  bool is_cutting_ = false;
  bool is_cut_ = false;
  bool is_writing_ = false;
  WaitList siblings_;
};

}  // namespace

void add_copy(std::vector<Pipeline>& pipelines, std::shared_ptr<Handoff> input,
              const CopySpec& spec, FileMaker& maker, QueryContext& context,
              OperatorProfile& profile) {
  const auto source = std::make_shared<CopySource>(spec, maker, std::move(input), context, profile);
  pipelines.push_back(Pipeline::from({source, &profile}, {pipelines.size() - 1}));
}

void write_no_rows(const CopySpec& spec, FileMaker& maker) {
  // A table without rows still has columns.
  if (!spec.partition_columns.empty() || spec.existing == Existing::Append) return;
  const std::unique_ptr<Encoder> encoder = make_encoder(spec);
  FileRoller files(spec, *encoder, maker);
  files.start_file("");
  files.end_file();
}

}  // namespace riffle

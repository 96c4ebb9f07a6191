#include "storage/text/text_bytes.h"

#include <algorithm>
#include <cerrno>
#include <map>
#include <mutex>
#include <system_error>
#include <utility>
#include <vector>

#include "base/step_mutex.h"
#include "storage/nameless_file.h"
#include "storage/text/text_stream.h"

namespace riffle {
namespace {

constexpr size_t extent_bytes = size_t{256} << 10;

/// A temporary file that is lent out in extents. A table may have more compressed files than the
/// process may have files open, so all of them share one.
class Scratch {
 public:
  explicit Scratch(std::string directory) : directory_(std::move(directory)) {
    check(file_.create(directory_));
  }

  static std::shared_ptr<Scratch> in(const std::string& directory) {
    static std::mutex mutex;
    static std::map<std::string, std::weak_ptr<Scratch>> all;
    const std::scoped_lock lock(mutex);
    std::shared_ptr<Scratch> scratch = all[directory].lock();
    if (!scratch) all[directory] = scratch = std::make_shared<Scratch>(directory);
    return scratch;
  }

  /// Puts `bytes` into a new extent, and returns its offset.
  uint64_t add(std::span<const uint8_t> bytes) {
    const uint64_t offset = end_.fetch_add(extent_bytes);
    check(file_.write(offset, bytes));
    return offset;
  }
  void read(uint64_t offset, std::span<uint8_t> out) const { check(file_.read(offset, out)); }
  void release(uint64_t offset) const { file_.release(offset, extent_bytes); }

 private:
  void check(bool has_worked) const {
    if (has_worked) return;
    throw resource_error(
        "cannot keep the text of a file in the temp_directory '{}': {}; set temp_directory to a "
        "writable folder with room",
        directory_, std::generic_category().message(errno));
  }

  std::string directory_;
  NamelessFile file_;
  std::atomic<uint64_t> end_ = 0;
};

}  // namespace

class TextBytes::Spool {
 public:
  Spool(std::unique_ptr<TextStream> stream, const std::string& directory)
      : stream_(std::move(stream)), scratch_(Scratch::in(directory)) {}
  Spool(const Spool&) = delete;
  Spool& operator=(const Spool&) = delete;
  ~Spool() {
    if (scratch_.use_count() == 1) return;
    for (const Extent& extent : extents_) scratch_->release(extent.place);
  }

  /// Copies one more extent, unless the text up to `end` is there. Returns whether it had to.
  bool grow_towards(uint64_t end, Counters& counters) {
    if (size_ >= end) return false;
    return stream_mutex_.run([&] {
      if (size_ >= end || !stream_) return false;
      grow(counters);
      return true;
    });
  }

  /// Of what has been copied.
  uint64_t size() const { return size_; }

  void read(uint64_t offset, std::span<uint8_t> out) {
    while (!out.empty()) {
      const Extent extent = extent_at(offset);
      const size_t count = std::min<uint64_t>(out.size(), extent.end - offset);
      scratch_->read(extent.place + (offset - extent.begin), out.first(count));
      offset += count;
      out = out.subspan(count);
    }
  }

 private:
  struct Extent {
    uint64_t begin = 0;
    uint64_t end = 0;
    uint64_t place = 0;
  };

  void grow(Counters& counters) {
    constexpr size_t least_room = 64;
    const Buffer bytes = Buffer::allocate(extent_bytes);
    size_t filled = 0;
    size_t count = 0;
    do {
      count = stream_->read(bytes.span().subspan(filled), counters);
      filled += count;
    } while (count > 0 && filled + least_room <= extent_bytes);
    const uint64_t place = scratch_->add(bytes.span().first(filled));
    const std::scoped_lock lock(extents_mutex_);
    extents_.push_back({.begin = size_, .end = size_ + filled, .place = place});
    size_ += filled;
    if (count == 0) stream_.reset();
  }

  Extent extent_at(uint64_t offset) {
    const std::scoped_lock lock(extents_mutex_);
    return *std::ranges::upper_bound(extents_, offset, {}, &Extent::end);
  }

  StepMutex stream_mutex_;
  /// Null once it has ended.
  std::unique_ptr<TextStream> stream_;
  std::shared_ptr<Scratch> scratch_;
  std::mutex extents_mutex_;
  std::vector<Extent> extents_;
  std::atomic<uint64_t> size_ = 0;
};

TextBytes::TextBytes(std::shared_ptr<const StoredFile> file, std::string encoding,
                     const std::string& temp_directory, Use use, Counters& counters)
    : file_(std::move(file)), encoding_(std::move(encoding)) {
  const Packing packing = packing_of(*file_, counters);
  if (packing != Packing::None || !encoding_.empty() ||
      (file_->is_remote() && use == Use::Repeatedly)) {
    spool_ = std::make_unique<Spool>(open_stream(*file_, packing, encoding_), temp_directory);
  }
}

TextBytes::~TextBytes() = default;

Buffer TextBytes::read(uint64_t offset, size_t size, Counters& counters) const {
  while (spool_ && spool_->grow_towards(offset + size, counters)) {
  }
  const uint64_t end = spool_ ? spool_->size() : file_->version().size;
  Buffer bytes = Buffer::allocate(std::min<uint64_t>(size, end - std::min(offset, end)));
  if (spool_) {
    spool_->read(offset, bytes.span());
  } else if (bytes.size() > 0) {
    FileHandle handle(*file_, counters);
    handle.read(offset, bytes.span());
    handle.close();
  }
  return bytes;
}

void TextBytes::prepare(uint64_t offset, const ListingContext& context) const {
  do {
    context.check_stop();
  } while (spool_ && spool_->grow_towards(offset, context.counters));
}

Error TextBytes::error_at(uint64_t offset, const std::string& cause, Counters& counters) const {
  constexpr uint64_t step = uint64_t{4} << 20;
  uint64_t line = 1;
  uint8_t previous = 0;
  for (uint64_t done = 0; done < offset; done += step) {
    const Buffer bytes = read(done, std::min(step, offset - done), counters);
    for (const uint8_t byte : bytes.span()) {
      line += static_cast<uint64_t>(byte == '\r' || (byte == '\n' && previous != '\r'));
      previous = byte;
    }
  }
  return user_error("'{}', line {}: {}", file_->path(), line, cause);
}

}  // namespace riffle

#include "storage/spill_file.h"

#include <fcntl.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>
#include <utility>

#include "base/error.h"
#include "storage/spill_codec.h"

namespace riffle {
namespace {

/// Blocks begin at multiples of this, so that freeing one frees whole blocks of the file system.
constexpr uint64_t alignment = 4096;

uint64_t aligned(uint64_t bytes) { return (bytes + alignment - 1) / alignment * alignment; }

uint64_t checksum(const Buffer& bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

Error spill_error(const std::string& directory) {
  return resource_error(
      "cannot spill to the temp_directory '{}': {}; set temp_directory to a writable folder with "
      "room, or raise memory_limit",
      directory, std::generic_category().message(errno));
}

/// Repeats a pread or pwrite until all of `buffer` is done. Returns false with errno set if not.
template <class Transfer>
bool transfer_all(const Transfer& transfer, int descriptor, const Buffer& buffer, uint64_t offset) {
  for (size_t done = 0; done < buffer.size();) {
    const ssize_t moved = transfer(descriptor, buffer.data() + done, buffer.size() - done,
                                   static_cast<off_t>(offset + done));
    if (moved == 0) errno = EIO;
    if (moved <= 0 && errno != EINTR) return false;
    if (moved > 0) done += static_cast<size_t>(moved);
  }
  return true;
}

}  // namespace

SpillFile::Block SpillFile::write(const Batch& batch) {
  const Buffer bytes = encode_spilled(batch);
  const uint64_t offset = end_.fetch_add(aligned(bytes.size()));
  if (!transfer_all(pwrite, descriptor(), bytes, offset)) throw spill_error(directory_);
  counters_.spilled_bytes += bytes.size();
  return {.offset = offset, .bytes = bytes.size(), .rows = batch.rows, .checksum = checksum(bytes)};
}

Batch SpillFile::read(const Block& block, std::span<const Type> types) {
  const Buffer bytes = Buffer::allocate(block.bytes);
  if (!transfer_all(pread, descriptor(), bytes, block.offset) ||
      checksum(bytes) != block.checksum) {
    throw Error(
        ErrorKind::Transient,
        text("rows came back damaged or cut short from the temp_directory '{}'", directory_));
  }
  return decode_spilled(bytes, block.rows, types);
}

void SpillFile::release(const Block& block) {
  // A file system that cannot do this keeps the room until the query ends.
  fallocate(descriptor(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
            static_cast<off_t>(block.offset), static_cast<off_t>(aligned(block.bytes)));
}

Batch SpillFile::take(const Block& block, std::span<const Type> types) {
  Batch batch = read(block, types);
  release(block);
  return batch;
}

void SpillFile::close() {
  const std::scoped_lock lock(mutex_);
  if (descriptor_ >= 0) ::close(std::exchange(descriptor_, -1));
}

int SpillFile::descriptor() {
  const std::scoped_lock lock(mutex_);
  if (descriptor_ >= 0) return descriptor_;
  descriptor_ = ::open(directory_.c_str(), O_TMPFILE | O_RDWR | O_EXCL | O_CLOEXEC, 0600);
  if (descriptor_ < 0 && (errno == EOPNOTSUPP || errno == EISDIR)) {
    // This file system has no nameless files, so ours has a name for a moment.
    std::string path = directory_ + "/.riffle-spill-XXXXXX";
    descriptor_ = mkostemp(path.data(), O_CLOEXEC);
    if (descriptor_ >= 0) unlink(path.c_str());
  }
  if (descriptor_ < 0) throw spill_error(directory_);
  return descriptor_;
}

}  // namespace riffle

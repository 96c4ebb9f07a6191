// Decodes Zstandard frames in steps. Where the library accepts them too, the bytes must be the
// same.

#include <parquet/exception.h>
#include <zstd.h>

#include <algorithm>
#include <vector>

#include "fuzz/harness.h"
#include "given_bytes.h"
#include "storage/parquet/zstd/frames.h"

namespace riffle {
namespace {

/// The page's bytes are garbage if this returns false.
bool decodes(std::string_view frames, const Buffer& page) {
  const GivenBytes file(frames);
  Counters counters;
  FileHandle handle(file, counters);
  StoredBytes stored(handle, {.size = static_cast<uint32_t>(frames.size())});
  const std::unique_ptr<Decompressor> decompressor = zstd::make_decompressor();
  try {
    for (const size_t parts : {50, 7, 1})
      decompressor->decompress(stored, page, page.size() / parts);
    return true;
  } catch (const parquet::ParquetException&) {
    return false;
  }
}

}  // namespace

void fuzz(std::string_view input) {
  static std::vector<uint8_t> expected(size_t{1} << 19);
  const size_t size = ZSTD_decompress(expected.data(), expected.size(), input.data(), input.size());
  if (ZSTD_isError(size) != 0) {
    decodes(input, Buffer::allocate(10 * input.size()));
    return;
  }
  // A refusal is no finding, since the library lets a stream of literals run past its end.
  const Buffer page = Buffer::allocate(size);
  if (decodes(input, page) && !std::equal(page.data(), page.data() + size, expected.begin())) {
    throw internal_error("a page differs from the library's");
  }

  // So what the library writes is tried too, and that must never be refused.
  if (size == 0) return;
  std::string again(ZSTD_compressBound(size), 0);
  again.resize(ZSTD_compress(again.data(), again.size(), expected.data(), size, input.back() % 6));
  if (!decodes(again, page) || !std::equal(page.data(), page.data() + size, expected.begin())) {
    throw internal_error("a frame of the library's does not decode to its content");
  }
}

}  // namespace riffle

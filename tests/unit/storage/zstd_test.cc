#include <gmock/gmock.h>
#include <zstd.h>

#include <random>
#include <string>
#include <vector>

#include "given_bytes.h"
#include "storage/parquet/zstd/frames.h"

namespace riffle {
namespace {

class ZstdPage {
 public:
  ZstdPage(std::string frames, size_t size)
      : frames_(std::move(frames)), out_(Buffer::allocate(size)) {}

  /// The bytes that are ready afterwards.
  std::string_view read(size_t wanted) {
    return {out_.data<char>(), decompressor_->decompress(stored_, out_, wanted)};
  }

 private:
  std::string frames_;
  GivenBytes file_{frames_};
  Counters counters_;
  FileHandle handle_{file_, counters_};
  StoredBytes stored_{handle_, {.size = static_cast<uint32_t>(frames_.size())}};
  Buffer out_;
  std::unique_ptr<Decompressor> decompressor_ = zstd::make_decompressor();
};

struct ZstdOptions {
  int level = 1;
  bool has_checksum = false;
  /// A block ends after so many bytes. Short ones often take over the codes of the one before.
  size_t flush_bytes = SIZE_MAX;
};

std::string zstd_of(std::string_view plain, ZstdOptions options = {}) {
  const std::unique_ptr<ZSTD_CCtx, size_t (*)(ZSTD_CCtx*)> context(ZSTD_createCCtx(),
                                                                   ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, options.level);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, options.has_checksum ? 1 : 0);
  std::string frame((2 * plain.size()) + 100, 0);
  ZSTD_outBuffer out{.dst = frame.data(), .size = frame.size()};
  while (!plain.empty()) {
    ZSTD_inBuffer in{.src = plain.data(), .size = std::min(plain.size(), options.flush_bytes)};
    plain.remove_prefix(in.size);
    EXPECT_EQ(
        ZSTD_compressStream2(context.get(), &out, &in, plain.empty() ? ZSTD_e_end : ZSTD_e_flush),
        0);
  }
  return frame.substr(0, out.pos);
}

/// Contents that lead to the different kinds of blocks, literals, codes and offsets.
std::vector<std::string> zstd_contents(size_t size) {
  std::mt19937_64 random(size);
  const auto eight_bytes = [](uint64_t n) { return std::string(reinterpret_cast<char*>(&n), 8); };
  const auto repeat = [&](const auto& piece) {
    std::string all;
    for (uint64_t index = 0; all.size() < size; ++index) all += piece(index);
    return all.substr(0, size);
  };
  return {
      repeat([&](uint64_t i) { return text("request {} of user {:x}\n", i, random() % 1000); }),
      repeat([&](uint64_t i) { return eight_bytes(i * 16); }),
      repeat([&](uint64_t) { return eight_bytes(random() >> (24 + random() % 40)); }),
      repeat([&](uint64_t) { return std::string(1, static_cast<char>(random() % 5)); }),
      repeat([&](uint64_t) { return std::string(1, static_cast<char>('0' + random() % 50)); }),
      repeat([&](uint64_t) { return std::string(random() % 90, static_cast<char>(random())); }),
      repeat([](uint64_t) { return "abc"; }),
      repeat([&](uint64_t i) { return eight_bytes((i / 7 * 300) + (random() % 9 / 8)); }),
      repeat([&](uint64_t) { return eight_bytes(random()); }),
      repeat([](uint64_t) { return "x"; }),
      repeat([&](uint64_t) {
        const std::string period =
            (eight_bytes(random()) + eight_bytes(random()) + "ab").substr(random() % 18);
        std::string all;
        for (size_t count = random() % 40; count > 0; --count) all += period;
        return all;
      }),
  };
}

TEST(Zstd, DecodesAnyLevelAndSizeWholeOrInSteps) {
  for (const size_t size : {1, 9, 250, 1000, 20'000, 300'000}) {
    for (const std::string& plain : zstd_contents(size)) {
      for (const ZstdOptions options : {ZstdOptions{.level = -3},
                                        {.level = 1},
                                        {.level = 7},
                                        {.level = 16},
                                        {.level = 3, .flush_bytes = 700},
                                        {.has_checksum = true}}) {
        SCOPED_TRACE(text("{} bytes at level {}", size, options.level));
        const std::string frame = zstd_of(plain, options);
        ASSERT_TRUE(ZstdPage(frame, size).read(size) == plain);
        ZstdPage page(frame, size);
        for (size_t ready = 0; ready < size;) {
          const size_t wanted = std::min(ready + 1 + (ready / 3), size);
          const std::string_view bytes = page.read(wanted);
          ready = bytes.size();
          ASSERT_TRUE(ready >= wanted && plain.starts_with(bytes)) << wanted;
        }
      }
    }
  }
}

TEST(Zstd, StopsSoonAfterTheWantedBytes) {
  const std::string plain = zstd_contents(300'000)[0];
  ZstdPage page(zstd_of(plain), plain.size());
  for (const size_t wanted : {100, 5000, 50'000, 200'000}) {
    EXPECT_LT(page.read(wanted).size(), wanted + 100);
  }
}

TEST(Zstd, APageMayBeSeveralFramesOfAnyKind) {
  const std::vector<std::string> parts = zstd_contents(3000);
  const std::string skippable("\x50\x2A\x4D\x18\x02\0\0\0ab", 10);
  const std::string first = zstd_of(parts[0]) + zstd_of(parts[1]);
  for (const std::string& last : {zstd_of(parts[2]), zstd_of(parts[2], {.has_checksum = true}),
                                  skippable + zstd_of(parts[2])}) {
    EXPECT_TRUE(ZstdPage(first + last, 9000).read(9000) == parts[0] + parts[1] + parts[2]);
  }
}

TEST(Zstd, RefusesAFrameThatIsCutShort) {
  const std::string whole = zstd_of(zstd_contents(1000)[0]);
  for (size_t size = 0; size < whole.size(); ++size) {
    EXPECT_ANY_THROW(ZstdPage(whole.substr(0, size), 1000).read(10)) << size;
  }
}

TEST(Zstd, RefusesAFrameOfAnotherSizeThanItsPage) {
  for (const std::string& plain : zstd_contents(1000)) {
    for (const size_t size : {1, 900, 999, 1001}) {
      EXPECT_ANY_THROW(ZstdPage(zstd_of(plain), size).read(size)) << size;
    }
  }
}

TEST(Zstd, RefusesAFrameThatHasABlockTooMany) {
  const std::string frame = zstd_of(zstd_contents(1000)[0], {.flush_bytes = 500});
  EXPECT_ANY_THROW(ZstdPage(frame, 500).read(500));
}

TEST(Zstd, RefusesAFrameThatMisstatesItsSize) {
  std::string frame = zstd_of(zstd_contents(1000)[0]);
  ++frame[5];
  EXPECT_ANY_THROW(ZstdPage(frame, 1000).read(1000));
}

TEST(Zstd, RefusesAFrameThatDoesNotMatchItsChecksum) {
  std::string frame = zstd_of(zstd_contents(1000)[0], {.has_checksum = true});
  ++frame.back();
  EXPECT_ANY_THROW(ZstdPage(frame, 1000).read(1000));
}

}  // namespace
}  // namespace riffle

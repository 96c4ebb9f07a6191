#include "storage/writers/encoder.h"

#include <arrow/util/compression.h>

#include "base/arrow_status.h"

namespace riffle {

std::unique_ptr<Encoder> make_encoder(const CopySpec& spec) {
  if (spec.format == FileFormat::Parquet) return make_parquet_encoder(spec);
  return spec.format == FileFormat::Arrow ? make_arrow_encoder(spec) : make_text_encoder(spec);
}

arrow::Compression::type codec_type(const CopySpec& spec) {
  switch (spec.compression) {
    case Compression::Zstd:
      return arrow::Compression::ZSTD;
    case Compression::Gzip:
      return arrow::Compression::GZIP;
    case Compression::Snappy:
      return arrow::Compression::SNAPPY;
    case Compression::Lz4:
      return spec.format == FileFormat::Parquet ? arrow::Compression::LZ4
                                                : arrow::Compression::LZ4_FRAME;
    case Compression::None:
      break;
  }
  return arrow::Compression::UNCOMPRESSED;
}

std::unique_ptr<arrow::util::Codec> make_codec(const CopySpec& spec) {
  return check(arrow::util::Codec::Create(
      codec_type(spec), spec.compression_level.value_or(arrow::util::kUseDefaultCompressionLevel)));
}

}  // namespace riffle

#pragma once

// A COPY cuts its rows into blocks. Any thread encodes any part of any block, and one thread at a
// time adds whole blocks to a file.

#include <arrow/util/type_fwd.h>

#include <memory>
#include <span>
#include <vector>

#include "base/memory.h"
#include "columns/column.h"
#include "storage/writers/copy_spec.h"

namespace riffle {

class OutputFile;

/// Each format has its own subclass.
class EncodedPart {
 public:
  virtual ~EncodedPart() = default;
};

using EncodedBlock = std::vector<std::unique_ptr<EncodedPart>>;

class FileWriter {
 public:
  virtual ~FileWriter() = default;

  /// `block` is from the encoder that made this writer.
  virtual void write(const EncodedBlock& block) = 0;
  /// Writes whatever ends a file.
  virtual void finish() {}
};

class Encoder {
 public:
  /// The size of a block, unless memory is short.
  struct Blocks {
    size_t rows = 0;
    size_t bytes = 0;
    size_t parts = 1;
  };

  virtual ~Encoder() = default;

  virtual Blocks blocks() const = 0;
  virtual std::unique_ptr<EncodedPart> encode(std::span<const Batch> block, size_t part) const = 0;
  /// The writer must not outlive this encoder or the file.
  virtual std::unique_ptr<FileWriter> start_file(OutputFile& file) const = 0;
};

/// `spec` must outlive the encoder.
std::unique_ptr<Encoder> make_encoder(const CopySpec& spec);

// For make_encoder and the formats.
std::unique_ptr<Encoder> make_parquet_encoder(const CopySpec& spec);
std::unique_ptr<Encoder> make_arrow_encoder(const CopySpec& spec);
std::unique_ptr<Encoder> make_text_encoder(const CopySpec& spec);
arrow::Compression::type codec_type(const CopySpec& spec);
/// Null for no compression. A codec is for one thread.
std::unique_ptr<arrow::util::Codec> make_codec(const CopySpec& spec);

}  // namespace riffle

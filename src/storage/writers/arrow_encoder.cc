// Arrow's IPC file format, with a record batch for each block.

#include <arrow/ipc/dictionary.h>
#include <arrow/ipc/writer.h>

#include "base/arrow_status.h"
#include "columns/arrow_export.h"
#include "columns/gather.h"
#include "storage/writers/encoder.h"
#include "storage/writers/output_file.h"

namespace riffle {
namespace {

namespace ipc = arrow::ipc;

struct Message final : EncodedPart {
  ipc::IpcPayload payload;
  Reservation memory;
};

class ArrowWriter final : public FileWriter {
 public:
  ArrowWriter(OutputFile& file, const std::shared_ptr<arrow::Schema>& schema)
      : writer_(check(ipc::internal::MakePayloadFileWriter(&file, schema))) {
    ipc::IpcPayload payload;
    check(ipc::GetSchemaPayload(*schema, ipc::IpcWriteOptions::Defaults(),
                                ipc::DictionaryFieldMapper(*schema), &payload));
    check(writer_->Start());
    check(writer_->WritePayload(payload));
  }

  void write(const EncodedBlock& block) override {
    check(writer_->WritePayload(dynamic_cast<const Message&>(*block[0]).payload));
  }

  void finish() override { check(writer_->Close()); }

 private:
  std::unique_ptr<ipc::internal::IpcPayloadWriter> writer_;
};

class ArrowEncoder final : public Encoder {
 public:
  explicit ArrowEncoder(const CopySpec& spec)
      : spec_(spec), schema_(to_arrow(spec.schema, spec.exprs.time_zone)) {}

  Blocks blocks() const override { return {.rows = 1 << 16, .bytes = 16 << 20}; }

  std::unique_ptr<EncodedPart> encode(std::span<const Batch> block,
                                      size_t /*part*/) const override {
    ipc::IpcWriteOptions options = ipc::IpcWriteOptions::Defaults();
    options.codec = make_codec(spec_);
    options.use_threads = false;
    auto message = std::make_unique<Message>();
    check(ipc::GetRecordBatchPayload(*to_arrow(concatenate(block), schema_), options,
                                     &message->payload));
    message->memory = Reservation(static_cast<size_t>(message->payload.body_length));
    return message;
  }

  std::unique_ptr<FileWriter> start_file(OutputFile& file) const override {
    return std::make_unique<ArrowWriter>(file, schema_);
  }

 private:
  const CopySpec& spec_;
  std::shared_ptr<arrow::Schema> schema_;
};

}  // namespace

std::unique_ptr<Encoder> make_arrow_encoder(const CopySpec& spec) {
  return std::make_unique<ArrowEncoder>(spec);
}

}  // namespace riffle

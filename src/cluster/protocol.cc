#include "cluster/protocol.h"

#include <arrow/buffer.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/dictionary.h>
#include <arrow/ipc/reader.h>
#include <arrow/ipc/writer.h>

#include <utility>

#include "base/arrow_status.h"
#include "base/byte_size.h"
#include "cluster/row_codec.h"
#include "columns/gather.h"
#include "exec/operators/splitter.h"
#include "stages/wire/wire.h"

namespace riffle {
namespace {

using Code = arrow::StatusCode;

constexpr std::array<std::pair<ErrorKind, Code>, 4> codes = {{
    {ErrorKind::User, Code::Invalid},
    {ErrorKind::Resource, Code::CapacityError},
    {ErrorKind::Transient, Code::KeyError},
    {ErrorKind::Internal, Code::ExecutionError},
}};

void check_size(const PackedTask& task) {
  size_t bytes = 0;
  for (const Batch& batch : task.attachments) bytes += written_bytes(batch);
  if (bytes > most_attached_bytes) {
    throw resource_error(
        "a task needs {} of tables that are in memory, and at most {} can be sent to a worker; "
        "write them to Parquet files that the workers can read",
        format_bytes(bytes), format_bytes(most_attached_bytes));
  }
  if (task.bytes.size() >= net::max_received_bytes) {
    throw resource_error("a task's plan of {} is too large to send to a worker",
                         format_bytes(task.bytes.size()));
  }
}

Batch read_attachment(const RowCodec& codec, std::string_view bytes) {
  // A copy is aligned, as IPC needs.
  const std::shared_ptr<arrow::Buffer> copy =
      check(arrow::Buffer(bytes).CopySlice(0, static_cast<int64_t>(bytes.size())));
  arrow::io::BufferReader input(copy);
  const arrow::ipc::DictionaryMemo no_dictionaries;
  const auto batch = arrow::ipc::ReadRecordBatch(codec.schema(), &no_dictionaries,
                                                 arrow::ipc::IpcReadOptions::Defaults(), &input);
  if (!batch.ok()) throw user_error("an attachment is malformed: {}", batch.status().message());
  return codec.decode(**batch);
}

}  // namespace

std::string tagged(Tag tag, std::string_view body) {
  return std::string(1, static_cast<char>(tag)).append(body);
}

std::string cut_off_message(CutOffId id, const Key& key) {
  // Both ends know the true directions already.
  const std::vector<Direction> unused(key.size());
  return tagged(Tag::CutOff, encode(SharedCutOff{.id = id, .directions = unused, .key = key}));
}

LeaseMessage::LeaseMessage(const arrow::Buffer& bytes)
    : tag(static_cast<Tag>(bytes.size() > 0 ? bytes[0] : 0)), body(bytes) {
  if (body.empty()) throw unexpected();
  body.remove_prefix(1);
}

Error LeaseMessage::unexpected() const {
  return user_error("a message about a task is malformed: none of kind {} is expected",
                    static_cast<int>(tag));
}

void send_task(const PackedTask& task, net::Duplex& worker) {
  check_size(task);
  for (const Batch& batch : task.attachments) {
    std::vector<Type> types;
    types.reserve(batch.columns.size());
    for (const Column& column : batch.columns) types.push_back(column.type());
    worker.send(tagged(Tag::Types, encode(types)));
    const auto rows = check(arrow::ipc::SerializeRecordBatch(
        *RowCodec(types).encode(batch), arrow::ipc::IpcWriteOptions::Defaults()));
    worker.send(tagged(Tag::Rows, std::string_view(*rows)));
  }
  worker.send(tagged(Tag::Task, task.bytes));
}

std::optional<PackedTask> receive_task(net::Duplex& coordinator) {
  PackedTask task;
  std::optional<RowCodec> codec;
  while (const auto bytes = check(coordinator.receive())) {
    const LeaseMessage message(*bytes);
    if (message.tag == Tag::Task) {
      task.bytes = message.body;
      return task;
    }
    if (message.tag == Tag::Types) {
      codec.emplace(decode_types(message.body));
    } else if (message.tag == Tag::Rows && codec) {
      task.attachments.push_back(read_attachment(*codec, message.body));
    } else {
      throw message.unexpected();
    }
  }
  return std::nullopt;
}

arrow::Status to_status(const Error& error) {
  for (const auto& [kind, code] : codes) {
    if (kind == error.kind()) return {code, error.what()};
  }
  return {Code::KeyError, error.what()};
}

Error from_status(const arrow::Status& status) {
  for (const auto& [kind, code] : codes) {
    if (code == status.code()) return {kind, status.message()};
  }
  return {ErrorKind::User, status.message()};
}

Error on_worker(const Error& error, std::string_view worker) {
  return {error.kind(), text("{} (on worker {})", error.what(), worker)};
}

}  // namespace riffle

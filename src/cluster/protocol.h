#pragma once

// How tasks and their rows use Flight.
//
// A lease is a DoExchange whose path is the worker's name and the id of the task's output. Down go
// the attachments, the task, and then cut-offs and a stop. Up come cut-offs and the report. The
// task and its output last as long as the call.
//
// An output is read by a DoGet whose ticket is a ReadRequest. A batch of no rows ends it, so that
// a stream that is cut short, in whatever way, cannot look complete.

#include <optional>
#include <string>
#include <string_view>

#include "net/transport.h"
#include "stages/messages.h"

namespace riffle {

/// The most that the tables in memory may add to one task.
constexpr size_t most_attached_bytes = size_t{256} << 20;

/// The first byte of a lease's message.
enum class Tag : char {
  Types = 'Y',  ///< Of the attachment that follows.
  Rows = 'A',   ///< An attachment, as an Arrow IPC message.
  Task = 'T',
  CutOff = 'C',
  Stop = 'S',
  Report = 'R',
};

std::string tagged(Tag tag, std::string_view body = {});
std::string cut_off_message(CutOffId id, const Key& key);

struct LeaseMessage {
  /// Throws if `bytes` is empty. It must outlive this.
  explicit LeaseMessage(const arrow::Buffer& bytes);

  /// The error for a message that has no place where it came.
  Error unexpected() const;

  Tag tag;
  std::string_view body;
};

/// Throws before it sends anything if the task is too large.
void send_task(const PackedTask& task, net::Duplex& worker);
/// Nothing, if the coordinator leaves first. Leaves `output` empty.
std::optional<PackedTask> receive_task(net::Duplex& coordinator);

/// An error as a worker's answer to a call, and back. An IOError is never such an answer.
arrow::Status to_status(const Error& error);
Error from_status(const arrow::Status& status);

/// The same error, with the worker where it arose.
Error on_worker(const Error& error, std::string_view worker);

}  // namespace riffle

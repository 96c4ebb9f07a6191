#include "stages/wire/archive.h"

#include <algorithm>
#include <bit>

namespace riffle::wire {
namespace {

// Every version must begin its messages alike: with this, and then its number as a string.
constexpr std::string_view magic = "Riffle";

bool is_version(std::string_view name) {
  return !name.empty() && name.size() <= 64 &&
         std::ranges::all_of(name, [](char c) { return c > ' ' && c <= '~'; });
}

}  // namespace

void throw_malformed(std::string_view flaw) {
  throw user_error("a message between the stages of a query is malformed: {}", flaw);
}

Writer::Writer(Message message) : bytes_(magic) {
  leaf(std::string(RIFFLE_VERSION));
  number(static_cast<uint64_t>(message));
}

Reader::Reader(std::string_view bytes, Message message) : rest_(bytes) {
  expect(take(magic.size()) == magic, "it does not come from Riffle");
  const std::string_view version = take(count());
  expect(is_version(version), "it names no version");
  if (version != RIFFLE_VERSION) {
    throw user_error(
        "Riffle {} cannot read a message from Riffle {}; run the same version on the coordinator "
        "and on every worker",
        RIFFLE_VERSION, version);
  }
  expect(number() == static_cast<uint64_t>(message), "it is another kind of message");
}

std::string_view Reader::take(size_t size) {
  expect(size <= rest_.size(), "it ends too soon");
  return std::exchange(rest_, rest_.substr(size)).substr(0, size);
}

void Writer::number(uint64_t number) {
  for (; number >= 0x80; number >>= 7) bytes_ += static_cast<char>(number | 0x80);
  bytes_ += static_cast<char>(number);
}

uint64_t Reader::number(uint64_t most) {
  uint64_t number = 0;
  for (int shift = 0;; shift += 7) {
    const uint64_t byte = static_cast<uint8_t>(take(1)[0]);
    expect(shift < 63 || byte <= 1, "a number has over 64 bits");
    number |= (byte & 0x7F) << shift;
    if (byte < 0x80) break;
  }
  expect(number <= most, "a number is out of range");
  return number;
}

size_t Reader::count() {
  const uint64_t count = number();
  expect(count <= rest_.size(), "it ends too soon");
  return count;
}

void Writer::leaf(Int128 number) {
  this->number(static_cast<uint64_t>(number));
  this->number(static_cast<uint64_t>(number >> 64));
}

void Reader::leaf(Int128& number) {
  const uint64_t low = this->number();
  number = (Int128{static_cast<int64_t>(this->number())} << 64) | low;
}

void Writer::leaf(double number) { this->number(std::bit_cast<uint64_t>(number)); }

void Reader::leaf(double& number) { number = std::bit_cast<double>(this->number()); }

void Writer::leaf(const std::string& bytes) {
  number(bytes.size());
  bytes_ += bytes;
}

void Reader::leaf(std::string& bytes) { bytes = take(count()); }

void Writer::leaf(const std::optional<Error>& error) {
  number(error ? 1 : 0);
  if (!error) return;
  number(static_cast<uint64_t>(error->kind()));
  leaf(std::string(error->what()));
}

void Reader::leaf(std::optional<Error>& error) {
  if (number(1) == 0) return;
  const auto kind = static_cast<ErrorKind>(number(static_cast<uint64_t>(ErrorKind::Internal)));
  error.emplace(kind, std::string(take(count())));
}

}  // namespace riffle::wire

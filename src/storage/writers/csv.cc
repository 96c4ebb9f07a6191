#include "storage/writers/csv.h"

#include "expr/cast.h"

namespace riffle {
namespace {

bool needs_quotes(std::string_view field, char delimiter) {
  // No early exit, so that the loop has no branch.
  unsigned found = 0;
  for (const char byte : field) {
    found |= static_cast<unsigned>(byte == delimiter) | static_cast<unsigned>(byte == '"') |
             static_cast<unsigned>(byte == '\n') | static_cast<unsigned>(byte == '\r');
  }
  return found != 0 || field.empty();
}

/// With quotes around the field, each of its bytes doubled, and a separator.
size_t most_bytes(size_t field_size) { return 2 * field_size + 3; }

char* put_field(std::string_view field, char delimiter, char* out) {
  if (!needs_quotes(field, delimiter)) return std::copy(field.begin(), field.end(), out);
  *out++ = '"';
  for (const char byte : field) {
    if (byte == '"') *out++ = '"';
    *out++ = byte;
  }
  *out++ = '"';
  return out;
}

}  // namespace

std::string csv_header(const Schema& schema, char delimiter) {
  Batch names{.rows = 1};
  for (const Field& field : schema) {
    names.columns.push_back(Column::constant(Value::varchar(field.name), 1));
  }
  return csv_rows(names, {}, delimiter);
}

std::string csv_rows(const Batch& batch, const ExprContext& context, char delimiter) {
  std::vector<Column> texts;
  size_t capacity = 0;
  for (const Column& column : batch.columns) {
    const Column& text = texts.emplace_back(cast(column, TypeId::Varchar, context).flattened());
    for (size_t row = 0; row < batch.rows; ++row) {
      capacity += most_bytes(text.is_null(row) ? 0 : text.cells<StringRef>()[row].size());
    }
  }
  if (texts.empty()) return {};

  const Buffer buffer = Buffer::allocate(capacity);
  char* out = buffer.data<char>();
  for (size_t row = 0; row < batch.rows; ++row) {
    for (const Column& text : texts) {
      if (!text.is_null(row)) out = put_field(text.cells<StringRef>()[row].view(), delimiter, out);
      *out++ = delimiter;
    }
    out[-1] = '\n';
  }
  return {buffer.data<char>(), out};
}

}  // namespace riffle

#include "cluster/row_codec.h"

#include <arrow/array/data.h>
#include <arrow/buffer.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>

#include <cstring>
#include <limits>
#include <numeric>
#include <utility>

#include "base/arrow_status.h"
#include "columns/gather.h"

namespace riffle {
namespace {

using ArrowType = std::shared_ptr<arrow::DataType>;

constexpr size_t most_offset = std::numeric_limits<int32_t>::max();
/// Multiplying by this gathers the low bits of 8 bytes in the top byte.
constexpr uint64_t gathers_bits = 0x0102'0408'1020'4080;
constexpr uint64_t low_bits = 0x0101'0101'0101'0101;

ArrowType carrier_of(const Type& type) {
  if (type.id() == TypeId::Null) return arrow::null();
  if (type.is_string()) return arrow::binary();
  if (type.is_list()) return arrow::list(carrier_of(type.element()));
  if (!type.is_nested()) return arrow::fixed_size_binary(static_cast<int32_t>(type.width()));
  arrow::FieldVector fields;
  for (const Field& field : type.fields())
    fields.push_back(arrow::field("", carrier_of(field.type)));
  return arrow::struct_(fields);
}

class SharedBuffer final : public arrow::Buffer {
 public:
  SharedBuffer(riffle::Buffer bytes, size_t size)
      : arrow::Buffer(bytes.data(), static_cast<int64_t>(size)), bytes_(std::move(bytes)) {}

 private:
  riffle::Buffer bytes_;
};

std::shared_ptr<arrow::Buffer> share(const Buffer& bytes) {
  return std::make_shared<SharedBuffer>(bytes, bytes.size());
}

std::shared_ptr<arrow::Buffer> validity_bits(const Column& flat) {
  if (flat.validity() == nullptr) return nullptr;
  const Buffer bits = Buffer::allocate((flat.size() + 7) / 8);
  for (size_t i = 0; i < bits.size(); ++i) {
    uint64_t bytes = 0;
    std::memcpy(&bytes, flat.validity() + (i * 8), sizeof bytes);
    bits.data()[i] = static_cast<uint8_t>((bytes & low_bits) * gathers_bits >> 56);
  }
  return share(bits);
}

/// Where each of `rows` parts starts, and where the last ends.
Buffer offsets_of(size_t rows, const auto& size_of) {
  Buffer offsets = Buffer::of<uint32_t>(rows + 1);
  auto* out = offsets.data<uint32_t>();
  size_t total = out[0] = 0;
  for (size_t i = 0; i < rows; ++i) out[i + 1] = static_cast<uint32_t>(total += size_of(i));
  if (total > most_offset) throw resource_error("a value is too large to send to another process");
  return offsets;
}

std::shared_ptr<arrow::ArrayData> encode_column(const Column& column, const ArrowType& carrier) {
  const Type& type = column.type();
  const size_t rows = column.size();
  const auto length = static_cast<int64_t>(rows);
  if (type.id() == TypeId::Null) return arrow::ArrayData::Make(carrier, length, {nullptr}, length);

  const Column flat = column.flattened();
  arrow::BufferVector buffers{validity_bits(flat)};
  arrow::ArrayDataVector children;
  if (type.is_string()) {
    const std::span strings(flat.cells<StringRef>(), rows);
    const Buffer offsets = offsets_of(rows, [&](size_t i) { return strings[i].size(); });
    const Buffer bytes = Buffer::allocate(offsets.data<uint32_t>()[rows]);
    copy_bytes(strings, bytes.data<char>());
    buffers.insert(buffers.end(), {share(offsets), share(bytes)});
  } else if (type.is_list()) {
    const auto* lists = flat.cells<ListRef>();
    const Buffer offsets =
        offsets_of(rows, [&](size_t i) { return flat.is_null(i) ? 0 : lists[i].size; });
    const auto* starts = offsets.data<uint32_t>();
    const RowList elements(starts[rows]);
    for (size_t i = 0; i < rows; ++i) {
      std::iota(&elements[starts[i]], &elements[starts[i + 1]], lists[i].offset);
    }
    buffers.push_back(share(offsets));
    children.push_back(
        encode_column(take(flat.children()[0], elements), carrier->field(0)->type()));
  } else if (type.is_nested()) {
    for (int i = 0; const Column& field : flat.children()) {
      children.push_back(encode_column(field, carrier->field(i++)->type()));
    }
  } else {
    buffers.push_back(share(flat.cell_buffer().slice(0, rows * type.width())));
  }
  return arrow::ArrayData::Make(carrier, length, std::move(buffers), std::move(children));
}

void expect(bool holds, std::string_view flaw) {
  if (!holds) throw user_error("rows from another process are malformed: {}", flaw);
}

Buffer copy_of(const std::shared_ptr<arrow::Buffer>& source, size_t bytes) {
  const size_t present = source ? static_cast<size_t>(source->size()) : 0;
  // Arrow lets an array without rows omit its one offset.
  if (present < bytes) return Buffer::filled(bytes, 0);
  Buffer copy = Buffer::allocate(bytes);
  if (bytes > 0) std::memcpy(copy.data(), source->data(), bytes);
  return copy;
}

Buffer validity_bytes(const arrow::ArrayData& array, size_t rows) {
  if (array.GetNullCount() == 0) return {};
  Buffer valid = Buffer::allocate(rows);
  const uint8_t* bits = array.buffers[0]->data();
  for (size_t i = 0; i * 8 < rows; ++i) {
    const uint64_t alone = bits[i] * low_bits & 0x8040'2010'0804'0201;
    const uint64_t bytes = (alone + (0x7F * low_bits)) >> 7 & low_bits;
    std::memcpy(valid.data() + (i * 8), &bytes, sizeof bytes);
  }
  return valid;
}

Column decode_strings(const arrow::ArrayData& array, const Type& type, size_t rows, Buffer valid) {
  const Buffer offsets = copy_of(array.buffers[1], (rows + 1) * sizeof(uint32_t));
  const auto* starts = offsets.data<uint32_t>();
  const Buffer bytes = copy_of(array.buffers[2], starts[rows]);
  const Buffer cells = Buffer::of<StringRef>(rows);
  auto* strings = cells.data<StringRef>();
  const char* data = bytes.data<char>();
  for (size_t i = 0; i < rows; ++i) {
    strings[i] = StringRef::from_padded(data + starts[i], starts[i + 1] - starts[i]);
  }
  Column column = Column::flat(type, rows, cells, std::move(valid),
                               std::make_shared<const std::vector<Buffer>>(1, bytes));
  for (size_t i = 0; type.id() == TypeId::Uuid && i < rows; ++i) {
    expect(strings[i].size() == 16 || column.is_null(i), "a UUID does not have 16 bytes");
  }
  return column;
}

/// The first `rows` of an array that Arrow has validated.
Column decode_column(const arrow::ArrayData& array, const Type& type, size_t rows) {
  expect(array.offset == 0 && rows <= most_offset, "an array is a slice, or too long");
  if (type.id() == TypeId::Null) {
    return Column::flat(type, rows, Buffer::filled(rows, 0), Buffer::filled(rows, 0));
  }
  Buffer valid = validity_bytes(array, rows);
  if (type.is_string()) return decode_strings(array, type, rows, std::move(valid));
  if (!type.is_nested()) {
    const Buffer cells = copy_of(array.buffers[1], rows * type.width());
    if (type.id() == TypeId::Boolean) {
      for (uint8_t& cell : cells.span()) cell &= 1;
    }
    return Column::flat(type, rows, cells, std::move(valid));
  }
  Buffer cells;
  size_t child_rows = rows;
  if (type.is_list()) {
    const Buffer offsets = copy_of(array.buffers[1], (rows + 1) * sizeof(uint32_t));
    const auto* starts = offsets.data<uint32_t>();
    cells = Buffer::of<ListRef>(rows);
    for (size_t i = 0; i < rows; ++i) {
      cells.data<ListRef>()[i] = {.offset = starts[i], .size = starts[i + 1] - starts[i]};
    }
    child_rows = rows > 0 ? starts[rows] : 0;
  }
  std::vector<Column> children;
  for (size_t i = 0; const Field& field : type.fields()) {
    children.push_back(decode_column(*array.child_data[i++], field.type, child_rows));
  }
  return Column::nested(type, rows, cells, std::move(valid), std::move(children));
}

}  // namespace

RowCodec::RowCodec(std::vector<Type> types) : types_(std::move(types)) {
  arrow::FieldVector fields;
  fields.reserve(types_.size());
  for (const Type& type : types_) fields.push_back(arrow::field("", carrier_of(type)));
  schema_ = arrow::schema(std::move(fields));
}

std::shared_ptr<arrow::RecordBatch> RowCodec::encode(const Batch& batch) const {
  arrow::ArrayDataVector arrays;
  arrays.reserve(batch.columns.size());
  for (int i = 0; const Column& column : batch.columns) {
    arrays.push_back(encode_column(column, schema_->field(i++)->type()));
  }
  return arrow::RecordBatch::Make(schema_, static_cast<int64_t>(batch.rows), std::move(arrays));
}

std::shared_ptr<arrow::RecordBatch> RowCodec::empty() const {
  return check(arrow::RecordBatch::MakeEmpty(schema_));
}

Batch RowCodec::decode(const arrow::RecordBatch& batch) const {
  expect(batch.schema()->Equals(*schema_), "they have other types");
  const arrow::Status status = batch.ValidateFull();
  expect(status.ok(), status.message());
  Batch rows{.rows = static_cast<size_t>(batch.num_rows())};
  expect(rows.rows <= most_offset, "there are too many");
  rows.columns.reserve(types_.size());
  for (int i = 0; const Type& type : types_) {
    rows.columns.push_back(decode_column(*batch.column_data(i++), type, rows.rows));
  }
  return rows;
}

}  // namespace riffle

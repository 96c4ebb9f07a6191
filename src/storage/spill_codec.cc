#include "storage/spill_codec.h"

#include <lz4.h>

#include <cstring>
#include <utility>
#include <vector>

#include "base/error.h"
#include "columns/gather.h"

namespace riffle {
namespace {

// A batch is a series of sections, each a header and then its bytes. A column has a section for its
// validity, and then: its cells; or its strings' sizes and their bytes; or its children's sections.
struct SectionHeader {
  uint64_t bytes = 0;
  /// Equal to `bytes` if the section is not compressed.
  uint64_t stored_bytes = 0;
};

class Encoder {
 public:
  void add(const Column& column) {
    const Type& type = column.type();
    const Column flat = type.is_list() ? compact(column).flattened() : column.flattened();
    add(flat.validity_buffer(), flat.validity() != nullptr ? flat.size() : 0);
    if (type.is_string()) return add_strings({flat.cells<StringRef>(), flat.size()});
    add(flat.cell_buffer(), flat.size() * type.width());
    for (const Column& child : flat.children()) {
      const Buffer size = Buffer::of<uint64_t>(1);
      *size.data<uint64_t>() = child.size();
      add(size, size.size());
      add(child);
    }
  }

  Buffer finish() const {
    size_t room = 0;
    for (const Buffer& section : sections_) room += sizeof(SectionHeader) + section.size();
    const Buffer out = Buffer::allocate(room);
    char* next = out.data<char>();
    for (const Buffer& section : sections_) next = write(section, next);
    return out.slice(0, static_cast<size_t>(next - out.data<char>()));
  }

 private:
  void add(const Buffer& buffer, size_t bytes) { sections_.push_back(buffer.slice(0, bytes)); }

  void add_strings(std::span<const StringRef> strings) {
    const Buffer sizes = Buffer::of<uint32_t>(strings.size());
    size_t total = 0;
    for (size_t i = 0; i < strings.size(); ++i)
      total += sizes.data<uint32_t>()[i] = strings[i].size();
    const Buffer bytes = Buffer::allocate(total);
    copy_bytes(strings, bytes.data<char>());
    add(sizes, sizes.size());
    add(bytes, total);
  }

  static char* write(const Buffer& section, char* out) {
    // Trades some of the ratio for speed: the disk is often the page cache.
    constexpr int acceleration = 8;
    char* body = out + sizeof(SectionHeader);
    SectionHeader header{.bytes = section.size()};
    if (header.bytes > 1 && header.bytes <= LZ4_MAX_INPUT_SIZE) {
      const int size = static_cast<int>(header.bytes);
      header.stored_bytes = static_cast<uint64_t>(
          LZ4_compress_fast(section.data<char>(), body, size, size - 1, acceleration));
    }
    if (header.stored_bytes == 0) {
      header.stored_bytes = header.bytes;
      std::copy_n(section.data<char>(), header.bytes, body);
    }
    std::memcpy(out, &header, sizeof header);
    return body + header.stored_bytes;
  }

  std::vector<Buffer> sections_;
};

class Decoder {
 public:
  explicit Decoder(const Buffer& bytes) : next_(bytes.data<char>()) {}

  Column column(const Type& type, size_t size) {
    Buffer validity = section();
    if (validity.size() == 0) validity = {};
    const Buffer cells = section();
    if (type.is_string()) return strings(type, cells.span<uint32_t>(), validity);
    if (!type.is_nested()) return Column::flat(type, size, cells, validity);
    std::vector<Column> children;
    for (const Field& field : type.fields()) {
      const uint64_t child_size = *section().data<uint64_t>();
      children.push_back(column(field.type, child_size));
    }
    return Column::nested(type, size, cells, validity, std::move(children));
  }

 private:
  Column strings(const Type& type, std::span<const uint32_t> sizes, const Buffer& validity) {
    const Buffer bytes = section();
    const Buffer cells = Buffer::of<StringRef>(sizes.size());
    const char* data = bytes.data<char>();
    for (size_t i = 0; i < sizes.size(); data += sizes[i++]) {
      cells.data<StringRef>()[i] = StringRef::from_padded(data, sizes[i]);
    }
    return Column::flat(type, sizes.size(), cells, validity,
                        std::make_shared<const std::vector<Buffer>>(1, bytes));
  }

  Buffer section() {
    SectionHeader header;
    std::memcpy(&header, next_, sizeof header);
    const char* body = next_ + sizeof header;
    next_ = body + header.stored_bytes;
    Buffer out = Buffer::allocate(header.bytes);
    if (header.stored_bytes == header.bytes) {
      std::memcpy(out.data(), body, header.bytes);
    } else if (const int size = static_cast<int>(header.bytes);
               LZ4_decompress_safe(body, out.data<char>(), static_cast<int>(header.stored_bytes),
                                   size) != size) {
      throw Error(ErrorKind::Transient, "spilled rows came back damaged from temp_directory");
    }
    return out;
  }

  const char* next_;
};

}  // namespace

Buffer encode_spilled(const Batch& batch) {
  Encoder encoder;
  for (const Column& column : batch.columns) encoder.add(column);
  return encoder.finish();
}

Batch decode_spilled(const Buffer& bytes, size_t rows, std::span<const Type> types) {
  Decoder decoder(bytes);
  Batch batch{.rows = rows};
  for (const Type& type : types) batch.columns.push_back(decoder.column(type, rows));
  return batch;
}

}  // namespace riffle

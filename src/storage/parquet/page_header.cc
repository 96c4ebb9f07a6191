#include "storage/parquet/page_header.h"

#include <algorithm>
#include <limits>
#include <string_view>

#include "storage/parquet/malformed.h"

namespace riffle {
namespace {

constexpr const char* bad_header = "a page header is invalid";

/// The types of Thrift's compact protocol.
enum class Wire : uint8_t {
  Stop,
  True,
  False,
  Byte,
  Int16,
  Int32,
  Int64,
  Double,
  Binary,
  List,
  Set,
  Map,
  Struct,
};

/// Once its bytes run out it reads zeros, which end every struct, and says is_cut_short().
class CompactReader {
 public:
  explicit CompactReader(Bytes bytes) : bytes_(bytes) {}

  size_t position() const { return position_; }
  bool is_cut_short() const { return is_cut_short_; }

  /// Calls `field(id, wire)` for each field of a struct. It must read or skip the value.
  template <class Visit>
  void read_struct(Wire wire, const Visit& field) {
    expect(wire == Wire::Struct, bad_header);
    enter();
    int id = 0;
    for (uint8_t tag = next_byte(); tag != 0; tag = next_byte()) {
      id = static_cast<int16_t>(tag >> 4 == 0 ? zigzag() : id + (tag >> 4));
      field(id, static_cast<Wire>(tag & 0xF));
    }
    --depth_;
  }

  int64_t integer(Wire wire) {
    expect(wire == Wire::Int32 || wire == Wire::Int64, bad_header);
    return zigzag();
  }

  uint32_t count(Wire wire) {
    const int64_t number = integer(wire);
    expect(number >= 0 && number <= std::numeric_limits<int32_t>::max(), bad_header);
    return static_cast<uint32_t>(number);
  }

  PageEncoding encoding(Wire wire) {
    return static_cast<PageEncoding>(std::min<uint32_t>(count(wire), 255));
  }

  std::string_view binary(Wire wire) {
    expect(wire == Wire::Binary, bad_header);
    const Bytes bytes = next_bytes(varint());
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
  }

  void skip(Wire wire) {
    switch (wire) {
      case Wire::True:
      case Wire::False:
        break;
      case Wire::Byte:
        next_byte();
        break;
      case Wire::Int16:
      case Wire::Int32:
      case Wire::Int64:
        varint();
        break;
      case Wire::Double:
        next_bytes(sizeof(double));
        break;
      case Wire::Binary:
        binary(wire);
        break;
      case Wire::List:
      case Wire::Set: {
        const uint8_t tag = next_byte();
        skip_elements(tag >> 4 == 0xF ? varint() : tag >> 4, {tag & 0xF});
        break;
      }
      case Wire::Map: {
        const uint64_t size = varint();
        const uint8_t tag = size == 0 ? 0 : next_byte();
        skip_elements(size, {tag >> 4, tag & 0xF});
        break;
      }
      default:
        read_struct(wire, [this](int /*id*/, Wire inner) { skip(inner); });
    }
  }

 private:
  static constexpr int max_depth = 16;

  void enter() { expect(++depth_ <= max_depth, bad_header); }

  void skip_elements(uint64_t count, std::initializer_list<int> types) {
    enter();
    for (; count > 0 && !is_cut_short_; --count) {
      for (const int type : types) {
        // A boolean field lives in its tag, but a boolean element takes a byte.
        const auto wire = static_cast<Wire>(type);
        skip(wire == Wire::True || wire == Wire::False ? Wire::Byte : wire);
      }
    }
    --depth_;
  }

  Bytes next_bytes(uint64_t count) {
    if (count > bytes_.size() - position_) {
      is_cut_short_ = true;
      position_ = bytes_.size();
      return {};
    }
    position_ += count;
    return bytes_.subspan(position_ - count, count);
  }

  uint8_t next_byte() {
    const Bytes byte = next_bytes(1);
    return byte.empty() ? 0 : byte.front();
  }

  uint64_t varint() {
    if (const auto number = read_varint(bytes_, position_)) return *number;
    expect(position_ == bytes_.size(), bad_header);
    is_cut_short_ = true;
    return 0;
  }

  int64_t zigzag() {
    const uint64_t number = varint();
    return static_cast<int64_t>((number >> 1) ^ (0 - (number & 1)));
  }

  Bytes bytes_;
  size_t position_ = 0;
  int depth_ = 0;
  bool is_cut_short_ = false;
};

// The cases below are the field numbers of parquet.thrift.

void read_statistics(CompactReader& in, Wire outer, RawStatistics& statistics) {
  RawStatistics legacy;
  in.read_struct(outer, [&](int id, Wire wire) {
    switch (id) {
      case 1:
        legacy.max = in.binary(wire);
        break;
      case 2:
        legacy.min = in.binary(wire);
        break;
      case 3:
        statistics.null_count = in.integer(wire);
        break;
      case 5:
        statistics.max = in.binary(wire);
        break;
      case 6:
        statistics.min = in.binary(wire);
        break;
      case 7:
      case 8:
        statistics.is_truncated |= wire == Wire::False;
        break;
      default:
        in.skip(wire);
    }
  });
  if (!statistics.min && !statistics.max) {
    statistics.min = legacy.min;
    statistics.max = legacy.max;
    statistics.is_legacy = true;
  }
}

void read_data_header(CompactReader& in, Wire outer, PageHeader& header) {
  in.read_struct(outer, [&](int id, Wire wire) {
    switch (id) {
      case 1:
        header.values = in.count(wire);
        break;
      case 2:
        header.encoding = in.encoding(wire);
        break;
      case 3:
        header.level_encoding = in.encoding(wire);
        break;
      case 5:
        read_statistics(in, wire, header.statistics);
        break;
      default:
        in.skip(wire);
    }
  });
}

void read_dictionary_header(CompactReader& in, Wire outer, PageHeader& header) {
  in.read_struct(outer, [&](int id, Wire wire) {
    switch (id) {
      case 1:
        header.values = in.count(wire);
        break;
      case 2:
        header.encoding = in.encoding(wire);
        break;
      default:
        in.skip(wire);
    }
  });
}

void read_data_header_v2(CompactReader& in, Wire outer, PageHeader& header) {
  in.read_struct(outer, [&](int id, Wire wire) {
    switch (id) {
      case 1:
        header.values = in.count(wire);
        break;
      case 4:
        header.encoding = in.encoding(wire);
        break;
      case 5:
        header.definition_bytes = in.count(wire);
        break;
      case 6:
        header.repetition_bytes = in.count(wire);
        break;
      case 7:
        header.is_compressed = wire == Wire::True;
        break;
      case 8:
        read_statistics(in, wire, header.statistics);
        break;
      default:
        in.skip(wire);
    }
  });
}

PageKind page_kind(uint32_t number) {
  return number <= static_cast<uint32_t>(PageKind::DataV2) ? static_cast<PageKind>(number)
                                                           : PageKind::Other;
}

}  // namespace

std::optional<PageHeader> parse_page_header(Bytes bytes) {
  CompactReader in(bytes);
  PageHeader header;
  int required_fields = 0;
  in.read_struct(Wire::Struct, [&](int id, Wire wire) {
    if (id >= 1 && id <= 3) ++required_fields;
    switch (id) {
      case 1:
        header.kind = page_kind(in.count(wire));
        break;
      case 2:
        header.uncompressed_bytes = in.count(wire);
        break;
      case 3:
        header.compressed_bytes = in.count(wire);
        break;
      case 4:
        header.crc = static_cast<uint32_t>(in.integer(wire));
        break;
      case 5:
        read_data_header(in, wire, header);
        break;
      case 7:
        read_dictionary_header(in, wire, header);
        break;
      case 8:
        read_data_header_v2(in, wire, header);
        break;
      default:
        in.skip(wire);
    }
  });
  if (in.is_cut_short()) return std::nullopt;
  expect(required_fields == 3, bad_header);
  header.header_bytes = static_cast<uint32_t>(in.position());
  return header;
}

}  // namespace riffle

#include "storage/writers/copy_spec.h"

#include <climits>

#include "base/error.h"
#include "base/names.h"

namespace riffle {
namespace {

/// Percent-encodes all but the bytes that URLs leave alone, and on request the first byte too.
std::string escaped(std::string_view bytes, bool escapes_first) {
  std::string out;
  for (const char byte : bytes) {
    const bool is_safe = (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') ||
                         (byte >= '0' && byte <= '9') ||
                         std::string_view("-_.~").find(byte) != std::string_view::npos;
    if (is_safe && !(escapes_first && out.empty())) {
      out += byte;
    } else {
      out += text("%{:02X}", static_cast<uint8_t>(byte));
    }
  }
  return out;
}

}  // namespace

std::optional<FileKind> kind_of_file(std::string_view path) {
  std::string name = fold_case(path);
  const auto strip = [&](std::string_view extension) {
    if (!name.ends_with(extension)) return false;
    name.resize(name.size() - extension.size());
    return true;
  };
  if (strip(".parquet") || strip(".parq") || strip(".pq")) return FileKind{FileFormat::Parquet};
  if (strip(".arrow") || strip(".feather") || strip(".ipc")) return FileKind{FileFormat::Arrow};
  Compression compression = Compression::None;
  if (strip(".gz")) {
    compression = Compression::Gzip;
  } else if (strip(".zst")) {
    compression = Compression::Zstd;
  }
  if (strip(".csv")) return FileKind{FileFormat::Csv, compression};
  if (strip(".tsv")) return FileKind{FileFormat::Csv, compression, '\t'};
  if (strip(".json") || strip(".jsonl") || strip(".ndjson")) {
    return FileKind{FileFormat::Json, compression};
  }
  return std::nullopt;
}

std::string CopySpec::extension() const {
  if (format == FileFormat::Parquet) return ".parquet";
  if (format == FileFormat::Arrow) return ".arrow";
  std::string plain = format == FileFormat::Csv ? ".csv" : ".jsonl";
  if (compression == Compression::None) return plain;
  return plain + (compression == Compression::Gzip ? ".gz" : ".zst");
}

std::string partition_folder(std::string_view column, std::optional<std::string_view> value) {
  constexpr std::string_view null_marker = "__HIVE_DEFAULT_PARTITION__";
  std::string name = escaped(column, column.starts_with('.') || column.starts_with('_')) + '=';
  // DuckDB takes the word NULL for a NULL too.
  name += value ? escaped(*value, *value == null_marker || same_name(*value, "NULL"))
                : std::string(null_marker);
  if (name.size() > NAME_MAX) {
    throw user_error(
        "the folder {}... would have a name of {} bytes, and {} is the most; partition by a "
        "shorter value, such as left(\"{}\", 20)",
        name.substr(0, 40), name.size(), NAME_MAX, column);
  }
  return name;
}

}  // namespace riffle

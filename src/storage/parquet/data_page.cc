#include "storage/parquet/data_page.h"

#include "columns/kernels.h"
#include "storage/parquet/malformed.h"
#include "storage/parquet/transcode.h"

namespace riffle {
namespace {

Page& checked(Page& page, uint64_t rows) {
  expect(page.header().is_data() && page.header().values == rows,
         "a page is not what the page index says");
  return page;
}

/// Codes need the whole dictionary, which is too much to decode for a few rows.
bool is_worth_keeping_codes(const Positions& rows, const DictionaryPage& dictionary) {
  constexpr uint32_t scan_rows = 1024;
  if (rows.is_dense() && (rows.count >= scan_rows || dictionary.is_whole())) return true;
  return rows.count >= dictionary.size();
}

}  // namespace

DataPage::DataPage(const Leaf& leaf, FileHandle& file, Extent extent, Codec codec, uint64_t rows,
                   double share)
    : leaf_(leaf),
      page_(file, extent, codec, share),
      presence_(checked(page_, rows), leaf.present_level, leaf.present_level) {
  if (presence_.value_count() > 0) open_values();
}

void DataPage::open_values() {
  const size_t start = presence_.values_start();
  const Bytes values = page_.body().span<const uint8_t>().subspan(start);
  const PageEncoding encoding = page_.header().encoding;
  if (page_.header().is_coded()) {
    page_.require(start + 1);
    runs_.emplace(values.subspan(1), values.front(), &page_);
  } else if (encoding == PageEncoding::Rle && leaf_.conversion == Conversion::Bit) {
    page_.require(start + sizeof(uint32_t));
    runs_.emplace(values.subspan(sizeof(uint32_t)), 1, &page_);
  } else if (encoding == PageEncoding::Plain) {
    plain_.emplace(leaf_, page_, start);
  } else {
    page_.require_share(1);
    page_.replace_body(transcode_to_plain(leaf_, encoding, values, presence_.value_count()));
    plain_.emplace(leaf_, page_, 0);
  }
}

PresentRows DataPage::locate(const Positions& rows) {
  PresentRows present = presence_.find(rows);
  if (present.values.count > 0) {
    page_.require_share(static_cast<double>(present.values.end()) / presence_.value_count());
  }
  return present;
}

Buffer DataPage::read_runs(const Positions& values, size_t capacity) {
  Buffer numbers = Buffer::of<uint32_t>(capacity);
  if (runs_ && values.count > 0) runs_->read(values, numbers.data<uint32_t>());
  return numbers;
}

Column DataPage::finish(Buffer cells, uint32_t rows, PresentRows present, StringHeap heap) const {
  if (present.validity) {
    spread(cells.data(), leaf_.type.width(), present.values.count, present.validity, 0);
  }
  return Column::flat(leaf_.type, rows, std::move(cells), std::move(present.validity),
                      std::move(heap));
}

Column DataPage::read(const Positions& rows) {
  PresentRows present = locate(rows);
  const Positions values = present.values;
  if (plain_ && rows.is_dense() && !present.validity) {
    if (Buffer view = plain_->view(values.first, values.count)) {
      return Column::flat(leaf_.type, rows.count, std::move(view));
    }
  }
  Buffer cells = Buffer::allocate(rows.count * leaf_.type.width());
  if (runs_) {
    const Buffer bits = read_runs(values, values.count);
    compare_to_constant(bits.data<uint32_t>(), values.count, Comparison::Equal, 1U, cells.data());
  } else if (plain_ && values.count > 0) {
    plain_->read(values, cells.data());
  }
  return finish(std::move(cells), rows.count, std::move(present),
                leaf_.type.is_string() ? page_.heap() : nullptr);
}

Column DataPage::read_coded(const Positions& rows, DictionaryPage& dictionary) {
  PresentRows present = locate(rows);
  Buffer buffer = read_runs(present.values, rows.count);
  const Rows codes(buffer.data<uint32_t>(), present.values.count);
  const bool is_string = leaf_.type.is_string();
  if (is_string && is_worth_keeping_codes(rows, dictionary) &&
      (!present.validity || dictionary.has_null())) {
    dictionary.check(codes);
    if (present.validity) {
      spread(buffer.data(), sizeof(uint32_t), codes.size(), present.validity, dictionary.size());
    }
    return Column::coded(dictionary.whole(), rows.count, std::move(buffer));
  }
  Buffer cells = Buffer::allocate(rows.count * leaf_.type.width());
  dictionary.look_up(codes, cells.data());
  return finish(std::move(cells), rows.count, std::move(present), dictionary.heap());
}

}  // namespace riffle

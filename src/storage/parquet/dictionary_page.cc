#include "storage/parquet/dictionary_page.h"

#include <algorithm>

#include "base/wanted_work.h"
#include "columns/kernels.h"
#include "storage/parquet/malformed.h"

namespace riffle {

void check_dictionary(const Leaf& leaf, const Page& page) {
  const PageHeader& header = page.header();
  expect(header.kind == PageKind::Dictionary && (header.encoding == PageEncoding::Plain ||
                                                 header.encoding == PageEncoding::PlainDictionary),
         "the dictionary page is invalid");
  const size_t least_bits = leaf.has_lengths() ? 32 : std::max<size_t>(leaf.stored_width * 8UL, 1);
  expect(header.values <= page.body().size() * 8 / least_bits, "the dictionary has too few values");
}

DictionaryPage::DictionaryPage(const Leaf& leaf, const FileHandle& file, Extent extent, Codec codec,
                               bool has_null)
    : leaf_(leaf),
      file_(file),
      page_(file_, extent, codec, 0),
      decoder_(leaf, page_, 0),
      size_(page_.header().values),
      has_null_(has_null),
      heap_(leaf.type.is_string() ? page_.heap() : nullptr) {
  check_dictionary(leaf, page_);
  file_.close();
}

template <class Step>
void DictionaryPage::exclusively(const Step& step) {
  // Another scan may share the page, so a download must go on even if this one has had enough.
  const std::atomic<bool> never = false;
  const WantedWork shared(never);
  mutex_.run([&] {
    step();
    file_.close();
    held_bytes_ = page_.held_bytes() + cells_.held_bytes();
  });
}

uint32_t DictionaryPage::check(Rows codes) const {
  if (codes.empty()) return 0;
  const uint32_t code = largest(codes.data(), codes.size());
  expect(code < size(), "a code is not in the dictionary");
  return code + 1;
}

void DictionaryPage::decode_until(uint32_t count) {
  const size_t width = leaf_.type.width();
  if (!cells_) cells_ = Buffer::allocate((size_t{size()} + 1) * width);
  if (count <= decoded_) return;
  page_.require_share(static_cast<double>(count) / size());
  decoder_.read({.first = decoded_, .count = count - decoded_}, cells_.data() + (decoded_ * width));
  decoded_ = count;
}

void DictionaryPage::look_up(Rows codes, uint8_t* cells) {
  const uint32_t needed = check(codes);
  Buffer values;
  exclusively([&] {
    values = decoder_.view(0, needed);
    if (values) return;
    decode_until(needed);
    values = cells_;
  });
  gather_cells(values.data(), leaf_.type.width(), codes.data(), codes.size(), cells);
}

const std::shared_ptr<const Column>& DictionaryPage::whole() {
  if (!is_whole_) exclusively([this] { decode_whole(); });
  return whole_;
}

void DictionaryPage::decode_whole() {
  if (whole_) return;
  decode_until(size());
  const size_t width = leaf_.type.width();
  const size_t rows = size_t{size()} + (has_null_ ? 1 : 0);
  Buffer validity;
  if (has_null_) {
    validity = Buffer::filled(rows, 1);
    validity.data()[size()] = 0;
    std::fill_n(cells_.data() + (size() * width), width, 0);
  }
  whole_ = std::make_shared<const Column>(
      Column::flat(leaf_.type, rows, cells_.slice(0, rows * width), std::move(validity), heap_));
  is_whole_ = true;
}

}  // namespace riffle

#include "rankfold/table/formats/parquet/pages/pages.h"

#include <libdeflate.h>

#include <string>

#include "rankfold/generated/metadata_types.h"
#include "rankfold/table/formats/parquet/thrift_io.h"

namespace rankfold::parquet::reading {
namespace {

constexpr const char* kBadHeader = "a page's header cannot be read";

std::size_t as_size(std::int32_t number) {
  expect(number >= 0, kBadHeader);
  return static_cast<std::size_t>(number);
}

PageFacts facts_of(const PageHeader& header, std::uint64_t offset) {
  PageFacts page{
      .offset = offset, .stored_size = as_size(header.stored_size), .plain_size = as_size(header.plain_size)};
  if (header.__isset.crc) page.checksum = static_cast<std::uint32_t>(header.crc);
  const auto take = [&](PageFacts::Kind kind, bool is_set, const auto& own) {
    expect(is_set, kBadHeader);
    page.kind = kind;
    page.entries = as_size(own.values);
    page.encoding = code_of(own.encoding);
  };
  const std::int32_t kind = code_of(header.kind);
  if (kind == PageKind::DICTIONARY) {
    take(PageFacts::Kind::kDictionary, header.__isset.dictionary, header.dictionary);
  } else if (kind == PageKind::DATA) {
    take(PageFacts::Kind::kData, header.__isset.data, header.data);
    page.repetition_encoding = code_of(header.data.repetition_encoding);
    page.definition_encoding = code_of(header.data.definition_encoding);
  } else if (kind == PageKind::DATA_V2) {
    take(PageFacts::Kind::kDataV2, header.__isset.data_v2, header.data_v2);
    page.repetition_bytes = as_size(header.data_v2.repetition_bytes);
    page.definition_bytes = as_size(header.data_v2.definition_bytes);
    page.is_compressed = header.data_v2.is_compressed;
    expect(page.repetition_bytes + page.definition_bytes <= std::min(page.stored_size, page.plain_size),
           kBadHeader);
  }
  return page;
}

// Only parsing shows how long a header is, and it may quote whole values.
PageFacts read_header(const Workspace& space, std::uint64_t offset) {
  constexpr std::size_t kLongestHeader = 16 * kMiB;
  expect(offset < space.pages_end, "its pages end too soon");
  const std::size_t most = std::min<std::uint64_t>(space.pages_end - offset, kLongestHeader);
  for (std::size_t size = 256;; size *= 16) {
    std::string bytes(std::min(size, most), '\0');
    space.file.read_exactly(bytes.data(), bytes.size(), offset);
    try {
      PageHeader header;
      const std::size_t length = ThriftReader(bytes).read(header, bytes.size());
      return facts_of(header, offset + length);
    } catch (const apache::thrift::TException&) {
      expect(size < most, kBadHeader);
    }
  }
}

}  // namespace

PageFacts PageReader::next() {
  const PageFacts page = read_header(*space_, chunk_.offset);
  // Some writers state a chunk's sizes a little too low, so those only tell damage from a page that is large.
  expect(
      page.stored_size <= space_->pages_end - page.offset && page.plain_size / 2 <= chunk_.plain_size + kMiB,
      "a page is larger than its column");
  chunk_.offset = page.offset + page.stored_size;
  if (page.kind != PageFacts::Kind::kDictionary) {
    expect(page.entries <= chunk_.entries, "a page has more values than its column");
    chunk_.entries -= page.entries;
  }
  return page;
}

std::string_view PageReader::load(const PageFacts& page, Buffer& buffer) const {
  const bool is_compressed = page.is_compressed && chunk_.codec != Codec::NONE;
  Buffer& stored = is_compressed ? space_->stored : buffer;
  space_->fit(stored, page.stored_size);
  space_->file.read_exactly(stored.data(), page.stored_size, page.offset);
  expect(!page.checksum || *page.checksum == libdeflate_crc32(0, stored.data(), page.stored_size),
         "a page does not match its checksum");
  if (!is_compressed) return {buffer.data(), page.stored_size};

  space_->fit(buffer, page.plain_size);
  const std::size_t levels = page.repetition_bytes + page.definition_bytes;
  std::memcpy(buffer.data(), stored.data(), levels);
  expect(page.plain_size == levels ||
             space_->codecs.decompress(chunk_.codec, {stored.data() + levels, page.stored_size - levels},
                                       {buffer.data() + levels, page.plain_size - levels}),
         "a page cannot be decompressed");
  return {buffer.data(), page.plain_size};
}

}  // namespace rankfold::parquet::reading

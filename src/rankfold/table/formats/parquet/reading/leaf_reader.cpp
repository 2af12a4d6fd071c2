#include "rankfold/table/formats/parquet/reading/leaf_reader.h"

#include <bit>

#include "rankfold/generated/metadata_types.h"

namespace rankfold::parquet::reading {
namespace {

unsigned level_width(std::uint32_t highest) { return static_cast<unsigned>(std::bit_width(highest)); }

// From a page of version 1.
RunDecoder take_levels(std::string_view& bytes, std::uint32_t highest, std::int32_t encoding,
                       std::size_t count) {
  if (highest == 0) return {};
  if (encoding == Encoding::RLE) return {take_counted(bytes), level_width(highest)};
  const std::size_t size = divide_up(count * level_width(highest), 8);
  expect(encoding == Encoding::BIT_PACKED && size <= bytes.size(), "a page's levels cannot be read");
  bytes.remove_prefix(size);
  return RunDecoder::of_packed_from_top({bytes.data() - size, size}, level_width(highest));
}

// Without an early exit, so that it is vectorised.
bool all_below(const std::uint32_t* numbers, std::size_t count, std::size_t bound) {
  const auto limit = static_cast<std::uint32_t>(bound);
  std::uint32_t beyond = 0;
  for (std::size_t i = 0; i < count; ++i) beyond |= numbers[i] >= limit ? ~0U : 0U;
  return beyond == 0;
}

}  // namespace

LeafReader::LeafReader(const Leaf& leaf, Forms forms, Workspace& space)
    : leaf_(leaf), space_(space), pages_(space, {}), page_(space.memory), values_(leaf, space) {
  if (forms.text) dictionaries_[0].emplace(leaf, CellsAs::kText, space);
  if (forms.typed) dictionaries_[1].emplace(leaf, CellsAs::kTyped, space);
}

void LeafReader::open(const ChunkPlace& chunk) {
  pages_ = PageReader(space_, chunk);
  dictionary_size_.reset();
  left_ = 0;
}

// Passes over whole pages of up to `to_pass` entries, starts the next, and returns how many it passed.
std::uint64_t LeafReader::next_page(std::uint64_t to_pass) {
  std::uint64_t passed = 0;
  while (pages_.has_more()) {
    const PageFacts page = pages_.next();
    if (page.kind == PageFacts::Kind::kDictionary) {
      expect(!dictionary_size_, "a column has two dictionaries");
      expect(page.encoding == Encoding::PLAIN || page.encoding == Encoding::PLAIN_DICTIONARY,
             "a dictionary has an unknown encoding");
      load_dictionary(pages_.load(page, page_), page.entries);
    } else if (page.entries <= to_pass - passed) {
      passed += page.entries;
    } else {
      start_page(page);
      break;
    }
  }
  return passed;
}

void LeafReader::load_dictionary(std::string_view bytes, std::size_t count) {
  const std::size_t least_bits =
      leaf_.physical == Physical::BOOLEAN ? 1 : 8 * (leaf_.width > 0 ? leaf_.width : 4);
  expect(count <= 8 * bytes.size() / least_bits, "a dictionary has too few values");
  for (std::optional<Dictionary>& dictionary : dictionaries_) {
    if (!dictionary) continue;
    values_.start(Encoding::PLAIN, bytes, count);
    dictionary->load(values_, count, space_.scratch);
  }
  dictionary_size_ = count;
}

void LeafReader::start_page(const PageFacts& page) {
  std::string_view bytes = pages_.load(page, page_);
  if (page.kind == PageFacts::Kind::kDataV2) {
    repetitions_ = {bytes.substr(0, page.repetition_bytes), level_width(leaf_.repetition)};
    definitions_ = {bytes.substr(page.repetition_bytes, page.definition_bytes),
                    level_width(leaf_.definition)};
    bytes.remove_prefix(page.repetition_bytes + page.definition_bytes);
  } else {
    repetitions_ = take_levels(bytes, leaf_.repetition, page.repetition_encoding, page.entries);
    definitions_ = take_levels(bytes, leaf_.definition, page.definition_encoding, page.entries);
  }
  const bool has_indices =
      page.encoding == Encoding::PLAIN_DICTIONARY || page.encoding == Encoding::RLE_DICTIONARY;
  if (has_indices && !dictionary_size_) load_dictionary({}, 0);
  values_.start(page.encoding, bytes, page.entries);
  left_ = page.entries;
  longest_ = has_indices ? 0 : largest_cell(leaf_, values_.largest_size());
  for (const std::optional<Dictionary>& dictionary : dictionaries_) {
    if (has_indices && dictionary) longest_ = std::max(longest_, dictionary->longest());
  }
  most_ = space_.count_within_share(has_indices ? longest_ : values_.usual_size());
}

Entries LeafReader::read(std::size_t count, Scratch& scratch) {
  constexpr const char* kBadLevel = "a page has a level that its column cannot have";
  left_ -= count;
  Entries entries{.count = count};
  if (leaf_.repetition > 0) {
    repetitions_.read(scratch.repetitions.data(), count);
    entries.repetitions = scratch.repetitions.data();
  }
  auto present = static_cast<std::uint32_t>(count);
  if (const std::uint32_t highest = leaf_.definition;
      highest > 0 && !definitions_.pass_run_of(highest, count)) {
    std::uint32_t* const levels = scratch.definitions.data();
    definitions_.read(levels, count);
    expect(all_below(levels, count, highest + 1), kBadLevel);
    for (std::size_t i = 0; i < count; ++i) present -= levels[i] != highest ? 1U : 0U;
    if (present < count) entries.definitions = levels;
  }
  entries.values = values_.read(present, scratch);
  expect(entries.values.indices == nullptr || all_below(entries.values.indices, present, *dictionary_size_),
         "a page refers to a value that its dictionary lacks");
  return entries;
}

void LeafReader::skip(std::uint64_t count) {
  if (count >= left_) {
    count -= std::exchange(left_, 0);
    if (count > 0) count -= next_page(count);
  }
  while (count > 0) {
    const std::size_t some = std::min<std::uint64_t>(count, ready());
    expect(some > 0, kTooFewValues);
    read(some, space_.scratch);
    count -= some;
  }
}

const Dictionary* LeafReader::make(const Values& values, CellsAs form, CellColumn out, RowBatch& room,
                                   std::vector<std::size_t>& bad) const {
  if (values.indices == nullptr) {
    make_cells(leaf_, values, form, out, room, bad);
    return nullptr;
  }
  const Dictionary& dictionary = *dictionaries_[form == CellsAs::kTyped ? 1 : 0];
  dictionary.look_up(values, out, bad);
  return &dictionary;
}

std::size_t LeafReader::bytes_for(const Leaf& leaf, Forms forms, PageReader pages,
                                  std::size_t& largest_stored) {
  std::size_t largest_page = 0;
  std::size_t decoded = 0;
  std::size_t dictionary = 0;
  while (pages.has_more()) {
    const PageFacts page = pages.next();
    largest_stored = std::max(largest_stored, page.stored_size);
    largest_page = std::max(largest_page, page.plain_size);
    if (page.encoding == Encoding::DELTA_BYTE_ARRAY) decoded = std::max(decoded, 2 * page.plain_size);
    if (page.kind == PageFacts::Kind::kDictionary)
      dictionary = Dictionary::bytes_for(leaf, page.entries, page.plain_size);
  }
  return largest_page + decoded + (dictionary * (forms.text && forms.typed ? 2 : 1));
}

}  // namespace rankfold::parquet::reading

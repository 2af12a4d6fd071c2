#include "rankfold/runtime/checkpoint/journal_file.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "rankfold/runtime/checkpoint/checkpoint.h"

namespace rankfold {
namespace {

using Word = std::uint64_t;
constexpr std::size_t kWordsPerWrite = 128 * kKiB;

// Collective. The sum of the earlier ranks' values, and of all.
std::pair<std::uint64_t, std::uint64_t> place_among_ranks(World& world, std::uint64_t value) {
  return {world.sum_before(value), world.sum(value)};
}

// The first page from `page` on that does not continue a segment.
std::uint64_t next_free_page(const Hdf5File& file, std::uint64_t page) {
  if (Checkpoint::version_of(file) == 1) return page;
  const Hdf5Dataset continuations = file.dataset("page_continues");
  for (std::uint8_t continues = 0; page < continuations.size(); ++page) {
    continuations.read(page, std::span(&continues, 1));
    if (continues == 0) break;
  }
  return page;
}

}  // namespace

void save_journals(World& world, std::map<std::uint64_t, Journal>& journals, CheckpointWriter& file) {
  std::vector<std::uint64_t> inputs;
  std::vector<std::uint64_t> starts;
  std::vector<std::uint64_t> sizes;
  std::vector<std::uint8_t> continuations;
  std::uint64_t words = 0;
  for (auto& [input, journal] : journals) {
    const Spool& pages = journal.pages();
    std::ranges::copy(journal.take_continuations(), std::back_inserter(continuations));
    for (std::size_t page = 0; page < pages.page_count(); ++page) {
      inputs.push_back(input);
      starts.push_back(words);
      words += divide_up(sizes.emplace_back(pages.size_of(page)), sizeof(Word));
    }
  }
  const auto [first_page, all_pages] = place_among_ranks(world, sizes.size());
  const auto [first_word, all_words] = place_among_ranks(world, words);
  for (std::uint64_t& start : starts) start += first_word;
  file.array<std::uint64_t>("page_input", all_pages).write(first_page, std::span(inputs));
  file.array<std::uint64_t>("page_start", all_pages).write(first_page, std::span(starts));
  file.array<std::uint64_t>("page_size", all_pages).write(first_page, std::span(sizes));
  file.array<std::uint8_t>("page_continues", all_pages).write(first_page, std::span(continuations));

  CheckpointWriter::Array& records = file.array<Word>("records", all_words);
  std::vector<Word> buffer;
  std::uint64_t written = first_word;
  const auto flush = [&] {
    records.write(written, std::span(buffer));
    written += buffer.size();
    buffer.clear();
  };
  for (auto& [input, journal] : journals) {
    for (Spool& pages = journal.pages(); !pages.empty();) {
      const Page page = pages.pop();
      const std::size_t at = buffer.size();
      buffer.resize(at + divide_up(page.size(), sizeof(Word)));
      std::memcpy(&buffer[at], page.data(), page.size());
      if (buffer.size() >= kWordsPerWrite) flush();
      world.poll();
    }
  }
  flush();
}

void load_journal(World& world, PagePool& pool, const Hdf5File& file, std::uint64_t input,
                  const std::function<void(std::string_view)>& take) {
  constexpr std::uint64_t kPagesAtOnce = 16 * kKiB;
  const Hdf5Dataset records = file.dataset("records");
  const std::uint64_t pages = file.dataset("page_input").size();
  const std::uint64_t share = divide_up(pages, world.ranks());
  const auto start_of = [&](int rank) {
    return next_free_page(file, std::min(pages, share * static_cast<std::uint64_t>(rank)));
  };
  const std::uint64_t end = start_of(world.rank() + 1);
  for (std::uint64_t first = start_of(world.rank()); first < end; first += kPagesAtOnce) {
    const auto column = [&](const char* name) {
      std::vector<std::uint64_t> values(std::min(kPagesAtOnce, end - first));
      file.dataset(name).read(first, std::span(values));
      return values;
    };
    const std::vector<std::uint64_t> inputs = column("page_input");
    const std::vector<std::uint64_t> starts = column("page_start");
    const std::vector<std::uint64_t> sizes = column("page_size");
    for (std::size_t index = 0; index < inputs.size(); ++index) {
      if (inputs[index] != input) continue;
      const Page page = pool.allocate(sizes[index]);
      records.read(starts[index], divide_up(sizes[index], sizeof(Word)), Hdf5Type::of<Word>(), page.data());
      take({page.data(), sizes[index]});
      world.poll();
    }
  }
}

}  // namespace rankfold

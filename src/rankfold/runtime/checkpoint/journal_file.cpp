#include "rankfold/runtime/checkpoint/journal_file.h"

#include <algorithm>
#include <numeric>
#include <vector>

namespace rankfold {
namespace {

using Word = std::uint64_t;
constexpr std::size_t kWordsPerWrite = 128 * kKiB;

// Collective. The sum of the earlier ranks' values, and of all.
std::pair<std::uint64_t, std::uint64_t> place_among_ranks(World& world, std::uint64_t value) {
  return {world.sum_before(value), world.sum(value)};
}

}  // namespace

void save_journals(World& world, std::map<std::uint64_t, Journal>& journals, CheckpointWriter& file) {
  std::vector<std::uint64_t> inputs;
  std::vector<std::uint64_t> starts;
  std::vector<std::uint64_t> sizes;
  std::uint64_t words = 0;
  for (auto& [input, journal] : journals) {
    const Spool& pages = journal.pages();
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
  const std::uint64_t end = std::min(pages, share * (static_cast<std::uint64_t>(world.rank()) + 1));
  for (std::uint64_t first = share * static_cast<std::uint64_t>(world.rank()); first < end;
       first += kPagesAtOnce) {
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

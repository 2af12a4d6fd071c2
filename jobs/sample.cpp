// Each row has a random ticket, which follows from the seed and the row's number. A sample is the rows whose
// tickets lie below a bound, so no row need be held or compared with another. A shuffle sorts by a second
// ticket.
#include "rankfold/jobs/sample.h"

#include <cmath>
#include <memory>
#include <vector>

#include "rankfold/api/chains.h"
#include "rankfold/api/numbered.h"
#include "rankfold/cli/table_command.h"
#include "rankfold/rankfold.h"

namespace rankfold {
namespace {

// The numbers of a SplitMix64 stream, in any order. No two rows have the same ticket.
class Tickets {
 public:
  enum class Purpose : std::uint8_t { kChoice, kPlace };

  Tickets(std::uint64_t seed, Purpose purpose)
      : start_(scramble(scramble(seed) + static_cast<std::uint64_t>(purpose))) {}

  std::uint64_t of(std::uint64_t row) const { return scramble(start_ + (row * 0x9E3779B97F4A7C15)); }

 private:
  std::uint64_t start_;
};

// Collective. A bound below which exactly `wanted` of the tickets of `rows` rows lie; `wanted` is less than
// `rows`. Each pass over the tickets settles one digit of it, and reads no input.
std::uint64_t bound_of_least(Job& job, Tickets tickets, std::uint64_t rows, std::uint64_t wanted) {
  constexpr unsigned kDigitBits = 16;
  std::uint64_t bound = 0;
  for (unsigned shift = 64 - kDigitBits; wanted != 0; shift -= kDigitBits) {
    std::vector<std::uint64_t> counts(std::size_t{1} << kDigitBits);
    job.range(rows).for_each(
        [&counts, tickets, bound, shift](std::uint64_t row) {
          const std::uint64_t digit = (tickets.of(row) - bound) >> shift;
          if (digit >> kDigitBits == 0) ++counts[digit];
        },
        "draw");
    job.context().world.all_reduce(counts, World::Op::kSum);
    for (auto count = counts.begin(); wanted != 0 && *count <= wanted; ++count) {
      wanted -= *count;
      bound += std::uint64_t{1} << shift;
    }
  }
  return bound;
}

Choice choose_sample(Job& job, NumberedTable& rows, const SampleOptions& options) {
  const Tickets tickets(options.seed, Tickets::Purpose::kChoice);
  const auto below = [&](std::uint64_t bound) {
    return only_if([tickets, bound](std::uint64_t row) { return tickets.of(row) < bound; });
  };
  if (options.fraction && *options.fraction < 1)
    return below(static_cast<std::uint64_t>(*options.fraction * 0x1p64));
  if (options.rows && *options.rows < rows.count())
    return below(bound_of_least(job, tickets, rows.count(), *options.rows));
  return {};
}

RowFeed shuffled_sample(const Table& table, const SampleOptions& options, Fidelity fidelity) {
  const auto rows = std::make_shared<NumberedTable>(table, LookedAt(), fidelity);
  // Nothing is read until the rows are needed.
  return {
      rows->whole().schema, [rows, options, &job = table.job()](RowWriter* writer) {
        const Tickets places(options.seed, Tickets::Purpose::kPlace);
        return rows->rows(choose_sample(job, *rows, options))
            .map([places](std::uint64_t row, const Cells& cells) { return std::pair(places.of(row), cells); })
            .values_by_key()
            .edge_to_writer(writer, rows->whole().writer());
      }};
}

void check_sample(const SampleOptions& options) {
  if (!options.fraction && !options.rows && !options.shuffle)
    throw UsageError(
        "say which rows to keep: --fraction F, --rows N, or --shuffle for all in a random order.");
  if (options.fraction && options.rows) throw UsageError("give only one of --fraction and --rows.");
  if (const double fraction = options.fraction.value_or(1);
      std::isnan(fraction) || fraction < 0 || fraction > 1)
    throw UsageError("--fraction is a number from 0 to 1, such as 0.05 for 5%.");
}

}  // namespace

void SampleOptions::declare(Arguments& add) {
  add.option("--fraction", fraction, "Keep each row with this chance, from 0 to 1");
  add.option("--rows", rows, "Keep exactly N rows, or all if there are fewer");
  add.option("--seed", seed, "The same seed gives the same rows");
  add.flag("--shuffle", shuffle, "Put the rows in a random order; by itself, all of them");
}

Table sample(const Table& table, const SampleOptions& options) {
  check_sample(options);
  Job& job = table.job();
  if (options.shuffle)
    return spelled_like(table, to_table(job, [table, options](Fidelity fidelity) {
                          return shuffled_sample(table, options, fidelity);
                        }));
  return choose_rows(table, {},
                     [&job, options](NumberedTable& rows) { return choose_sample(job, rows, options); });
}

const Registered<OnTable<SampleOptions, sample>> kSample(
    "sample", "Take a uniform sample of a table's rows, or shuffle them",
    "corpus.jsonl --rows 1000 --seed 7 -o sample.jsonl");

}  // namespace rankfold

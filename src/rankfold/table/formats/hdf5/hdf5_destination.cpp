// Writes a table as HDF5. The rows wait in a spool until the columns' types and lengths are known.

#include "rankfold/io/output/dealer.h"
#include "rankfold/io/output/destination.h"
#include "rankfold/io/output/pending_shards.h"
#include "rankfold/table/formats/hdf5/hdf5_columns.h"
#include "rankfold/table/formats/hdf5/hdf5_format.h"
#include "rankfold/table/writing/table_output.h"

namespace rankfold {
namespace {

// Every rank writes its own rows into the one file.
class Hdf5Destination final : public Destination {
 public:
  Hdf5Destination(World& world, PagePool& pool, const TableOutput& output)
      : world_(world), pool_(pool), columns_(output), pending_(world, output.path), pages_(pool) {}

  void append(Page page) override {
    if (page.empty()) return;
    columns_.examine(page, own_);
    pages_.push(std::move(page));
    ++open_pages_;
    world_.poll();
  }

  void end_segments(SegmentRange range) override {
    stretches_.push_back({range, std::exchange(open_pages_, 0), {own_.back() - ended_rows_}});
    ended_rows_ = own_.back();
  }

  bool waits_for_earlier_segments() const override { return false; }

  void commit() override {
    if (columns_.choose_types(world_)) measure_again();
    const Hdf5Columns::Counts totals = columns_.choose_widths(world_, own_);
    std::vector<std::size_t> counted = columns_.packed();
    const Lease lease(pool_.memory(), stretches_.size() * counted.size() * sizeof(std::uint64_t));
    if (!counted.empty()) measure_stretches(counted);
    counted.insert(counted.begin(), totals.size() - 1);
    for (std::size_t i = 0; i < counted.size(); ++i) count_before(i);

    ArrayFile file(world_, pool_, pending_.file(), pending_.hidden_path(), ArrayFile::Scope::kAllRanks);
    columns_.add_to(file, totals);
    Hdf5Columns::Counts before = columns_.no_rows();
    for (const Stretch& stretch : stretches_) {
      for (std::size_t i = 0; i < counted.size(); ++i) before[counted[i]] = stretch.counts[i];
      for (std::size_t page = 0; page < stretch.pages; ++page, world_.poll())
        columns_.write(file, pages_.pop(), before);
    }
    file.close();
    pending_.commit();
  }

 private:
  struct Stretch {
    SegmentRange range;
    std::size_t pages = 0;
    // Its rows, and later the bytes of each packed column. A count for every column would outgrow the budget.
    std::vector<std::uint64_t> counts;
  };

  void measure_again() {
    own_ = columns_.no_rows();
    for (std::size_t page = 0; page < pages_.page_count(); ++page, world_.poll())
      columns_.measure(pages_.read(page), own_);
  }

  void measure_stretches(const std::vector<std::size_t>& packed) {
    for (std::size_t page = 0; Stretch & stretch : stretches_) {
      Hdf5Columns::Counts counts = columns_.no_rows();
      for (const std::size_t end = page + stretch.pages; page < end; ++page, world_.poll())
        columns_.measure(pages_.read(page), counts);
      for (const std::size_t column : packed) stretch.counts.push_back(counts[column]);
    }
  }

  // Turns one of each stretch's counts into that of all earlier stretches.
  void count_before(std::size_t count) {
    Sequencer<std::uint64_t, std::uint64_t> sums(world_, pool_, 0, 0, add_counts);
    for (const Stretch& stretch : stretches_) sums.submit(stretch.range, stretch.counts[count]);
    for (Stretch& stretch : stretches_) stretch.counts[count] = sums.take(stretch.range);
    sums.close();
  }

  World& world_;
  PagePool& pool_;
  Hdf5Columns columns_;
  PendingFile pending_;
  Spool pages_;
  Hdf5Columns::Counts own_ = columns_.no_rows();
  std::uint64_t ended_rows_ = 0;  // Those of the stretches.
  std::size_t open_pages_ = 0;
  std::vector<Stretch> stretches_;
};

// The shards are dealt to the ranks in turn, and each is written by its rank alone. All have the same types.
class Hdf5Shards final : public FileDestination {
 public:
  Hdf5Shards(World& world, PagePool& pool, const TableOutput& output)
      : world_(world), pool_(pool), columns_(output), pending_(world, output.path), dealer_(world, pool) {}

  void append(Page page) override {
    Hdf5Columns::Counts unused = columns_.no_rows();
    columns_.examine(page, unused);
    dealer_.append(std::move(page));
  }

  void begin_file() override { dealer_.begin_file(); }
  void end_segments(SegmentRange range) override { dealer_.end_segments(range); }

  void commit() override {
    const std::uint64_t count = dealer_.finish();
    Dealer::Groups& shards = dealer_.groups();
    columns_.choose_types(world_);
    Hdf5Columns::Counts own = columns_.no_rows();
    std::vector<std::uint64_t> rows;
    for (auto& [number, shard] : shards) {
      const std::uint64_t before = own.back();
      measure(shard, own);
      rows.push_back(own.back() - before);
    }
    columns_.choose_widths(world_, own);
    for (const std::uint64_t rows_of_shard : rows) {
      write(shards.begin()->second, rows_of_shard);
      shards.erase(shards.begin());
    }
    pending_.commit(count);
  }

 private:
  void measure(Dealer::Group& shard, Hdf5Columns::Counts& counts) {
    shard.rows.for_each([&](const Page& page) {
      columns_.measure(page, counts);
      world_.poll();
    });
  }

  void write(Dealer::Group& shard, std::uint64_t rows) {
    const std::uint64_t number = shard.place.file;
    ArrayFile file(world_, pool_, pending_.file(number), pending_.hidden_path(number),
                   ArrayFile::Scope::kThisRank);
    Hdf5Columns::Counts totals = columns_.no_rows();
    if (!columns_.packed().empty()) measure(shard, totals);
    totals.back() = rows;
    columns_.add_to(file, totals);
    Hdf5Columns::Counts before = columns_.no_rows();
    shard.rows.for_each([&](const Page& page) {
      columns_.write(file, page, before);
      world_.poll();
    });
    file.close();
  }

  World& world_;
  PagePool& pool_;
  Hdf5Columns columns_;
  PendingShards pending_;
  Dealer dealer_;
};

}  // namespace

RowFormat hdf5_rows(const TableOutput& output) {
  output.check_typed_file("HDF5");
  return RowFormat::kTagged;
}

std::unique_ptr<Destination> open_hdf5_output(World& world, PagePool& pool, const TableOutput& output,
                                              RowFormat rows) {
  output.require_plain_file("HDF5", "h5");
  if (!names_shards(output.path)) return std::make_unique<Hdf5Destination>(world, pool, output);
  return std::make_unique<ShardCutter>(world, pool, rows, output.shard_size,
                                       std::make_unique<Hdf5Shards>(world, pool, output));
}

}  // namespace rankfold

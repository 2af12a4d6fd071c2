// Writes a table as Parquet. The rows are cut into groups by their bytes alone, and the groups are dealt to
// the ranks, where they wait until the columns' types are known. Each rank then encodes its own.
#include <algorithm>
#include <utility>

#include "rankfold/io/output/dealer.h"
#include "rankfold/io/output/pending_shards.h"
#include "rankfold/table/formats/parquet/parquet.h"
#include "rankfold/table/formats/parquet/writing/chunk_encoder.h"
#include "rankfold/table/formats/parquet/writing/footers.h"
#include "rankfold/table/formats/parquet/writing/table_columns.h"

namespace rankfold::parquet::writing {
namespace {

// What Thrift's structs take for a leaf in the schema and in one row group.
constexpr std::size_t kBytesOfLeaf = 2 * kKiB;

// About 130,000 rows of short cells, for tables of 10 to 170 columns.
ShardSize group_size(std::size_t columns) {
  return {ShardSize::Unit::kBytes, std::clamp(columns * 3 * kMiB / 2, 16 * kMiB, 256 * kMiB)};
}

// Each group is two segments of the output: its chunks, and then the footer if it is its file's last.
class ParquetFiles final : public FileDestination {
 public:
  ParquetFiles(World& world, PagePool& pool, const TableOutput& output)
      : world_(world),
        pool_(pool),
        columns_(world, pool.memory(), output),
        files_(file_destination(world, pool, output.path, std::string(kFileMark), Compression::kNone)),
        dealer_(world, pool),
        footers_(world, pool) {}

  void append(Page page) override {
    for (std::string_view rows = page.bytes(); !rows.empty();) {
      const std::string_view block = columns_.take_block(rows);
      if (blocks_.room() < block.size()) {
        deal_blocks();
        blocks_ = pool_.allocate(block.size());
      }
      blocks_.append(block);
    }
  }
  void begin_file() override { deal_blocks().begin_file(); }
  void begin_group() override { deal_blocks().begin_group(); }
  void end_segments(SegmentRange range) override { deal_blocks().end_segments(range); }

  void commit() override {
    dealer_.finish();
    const Layout layout = columns_.lay_out([this](const TableColumns::UseBlocks& use) {
      for (auto& entry : dealer_.groups())
        entry.second.rows.for_each([&](const Page& blocks) { use(entry.first, blocks.bytes()); });
    });
    const Lease metadata(pool_.memory(), layout.leaves.size() * kBytesOfLeaf);
    const auto emit = [this](Page page) { put(std::move(page)); };
    write_groups(layout, emit);
    footers_.finish(layout, emit, [this](std::uint64_t group) {
      flushed().end_segments({segment_after(group), chunks_segment(group + 1)});
    });
    files_->commit();
  }

 private:
  static Segment chunks_segment(std::uint64_t group) { return {2 * group}; }
  static Segment segment_after(std::uint64_t group) { return {(2 * group) + 1}; }

  Dealer& deal_blocks() {
    dealer_.append(std::move(blocks_));
    return dealer_;
  }

  // A wide table has thousands of short pieces, each of which would hold a whole page.
  void put(Page page) {
    if (page.size() <= encoded_.room()) return encoded_.append(page.bytes());
    files_->append(std::exchange(encoded_, std::move(page)));
  }

  FileDestination& flushed() {
    files_->append(std::exchange(encoded_, {}));
    return *files_;
  }

  void write_groups(const Layout& layout, const std::function<void(Page)>& emit) {
    LeafStore store(pool_, layout.leaves.size());
    LeafWriter leaves(layout.leaves, store);
    ChunkEncoder encoder(world_, pool_, store, emit);
    for (Dealer::Groups& groups = dealer_.groups(); !groups.empty(); store.clear()) {
      const Dealer::Place place = groups.begin()->second.place;
      RowGroup group;
      groups.begin()->second.rows.for_each([&](const Page& blocks) {
        group.rows += static_cast<std::int64_t>(columns_.write(blocks.bytes(), leaves));
        world_.poll();
      });
      groups.erase(groups.begin());

      const bool follows_group = place.group_in_file > 0;
      if (!follows_group && place.file > 0) files_->begin_file();
      group.chunks.resize(group.rows > 0 ? layout.leaves.size() : 0);
      for (std::size_t leaf = 0; leaf < group.chunks.size(); ++leaf)
        group.chunks[leaf].__set_facts(encoder.encode(layout.leaves[leaf]));
      // If no footer comes before the group, that empty segment is ended with it.
      flushed().end_segments({follows_group ? segment_after(place.group - 1) : chunks_segment(place.group),
                              segment_after(place.group)});
      footers_.add(place, group);
    }
  }

  World& world_;
  PagePool& pool_;
  TableColumns columns_;
  std::unique_ptr<FileDestination> files_;
  Page blocks_;   // Not yet dealt.
  Page encoded_;  // Not yet in `files_`.
  Dealer dealer_;
  Footers footers_;
};

}  // namespace
}  // namespace rankfold::parquet::writing

namespace rankfold {

RowFormat parquet_rows(const TableOutput& output) {
  output.check_typed_file("Parquet");
  return RowFormat::kTagged;
}

std::unique_ptr<Destination> open_parquet_output(World& world, PagePool& pool, const TableOutput& output,
                                                 RowFormat rows) {
  using namespace parquet::writing;
  output.require_plain_file("Parquet", "parquet");
  auto groups = std::make_unique<ShardCutter>(world, pool, rows, group_size(output.columns.size()),
                                              std::make_unique<ParquetFiles>(world, pool, output),
                                              ShardCutter::Makes::kGroups);
  if (!names_shards(output.path)) return groups;
  return std::make_unique<ShardCutter>(world, pool, rows, output.shard_size, std::move(groups));
}

}  // namespace rankfold

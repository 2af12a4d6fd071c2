#include "rankfold/table/arrow/arrow.h"

#include <algorithm>

#include "rankfold/base/hash.h"
#include "rankfold/io/output/tagged_cells.h"
#include "rankfold/table/arrow/common_columns.h"
#include "rankfold/table/arrow/survey_step.h"

namespace rankfold::arrow {
namespace {

// Arrow's offsets reach 2 GiB, and a batch ends only after a whole block.
constexpr std::size_t kBytesInCollectedBatch = kGiB;
constexpr std::size_t kBytesInGather = 4 * kMiB;
constexpr std::size_t kRowsInMappedBatch = 65'536;
// A batch, a function's copies of it, and its result.
constexpr std::size_t kCopiesOfMappedBatch = 4;
constexpr std::uint64_t kRowsInSegment = 16'384;

template <class Survey>
std::shared_ptr<Survey> surveyed(const Table& table, std::string label) {
  const RowFeed feed = table.feed(Fidelity::kTypes);
  auto step = std::make_shared<Survey>(table.context(), std::move(label), feed.schema);
  if (feed.schema.empty()) return step;
  step->add_input(feed.edge_to(&step->rows()));
  table.plan().run_now(step);
  return step;
}

// Calls use(piece, fraction) for the pieces of all ranks in order, with how much of the whole they then are.
void gather_pieces(World& world, SegmentStore& store,
                   const std::function<void(std::string_view, double)>& use) {
  struct Listed {
    Segment segment;
    std::uint64_t size;
    std::size_t rank;
  };
  const auto rank = static_cast<std::size_t>(world.rank());
  std::vector<Listed> own;
  for (const SegmentStore::Piece& piece : store.pieces()) own.push_back({piece.segment, piece.size, rank});
  std::vector<Listed> all;
  for (const std::string& bytes : world.all_gather(pack(own)))
    std::ranges::copy(unpack<std::vector<Listed>>(bytes), std::back_inserter(all));
  std::ranges::stable_sort(all, {}, &Listed::segment);
  std::uint64_t total = 0;
  for (const Listed& piece : all) total += piece.size;

  std::uint64_t done = 0;
  auto next_own = store.pieces().begin();
  for (auto first = all.begin(), end = first; first != all.end();) {
    std::string sent;
    for (std::size_t bytes = 0; end != all.end() && bytes < kBytesInGather; bytes += end++->size) {
      if (end->rank == rank) sent += store.read(*next_own++);
    }
    const std::vector<std::string> received = world.all_gather(sent.append(kPadding, '\0'));
    for (std::vector<std::string_view> rest(received.begin(), received.end()); first != end; ++first) {
      if (first->size == 0) continue;
      done += first->size;
      use(rest[first->rank].substr(0, first->size), static_cast<double>(done) / static_cast<double>(total));
      rest[first->rank].remove_prefix(first->size);
    }
  }
}

// Runs a function on the rows that it has taken in, and gives out the results as runs of tagged rows.
class MappingStep final : public SurveyStep {
 public:
  MappingStep(Context& context, std::string label, const Schema& schema)
      : SurveyStep(context, std::move(label), schema),
        results_(context.pool),
        columns_("map_batches", "batch") {}

  // Collective. Returns the number of rows that this rank gave to `f`.
  std::uint64_t apply(const BatchFunction& f) {
    World& world = context().world;
    const std::unique_ptr<BatchBuilder> builder = settle_types();
    const bool is_empty = !world.any(array_bytes() > 0);
    const std::size_t most_bytes = std::clamp(context().memory.limit() / 32, 256 * kKiB, 32 * kMiB);
    const Lease lease(context().memory, kCopiesOfMappedBatch * most_bytes);
    std::uint64_t rows = 0;
    std::optional<Segment> segment;
    const auto end_batch = [&] {
      rows += builder->rows();
      if (builder->rows() > 0) keep(*segment, call(f, *builder));
    };
    // A batch may span segments that follow each other. Its result then belongs to the last of them.
    const std::vector<SegmentStore::Piece>& pieces = blocks().pieces();
    for (const SegmentStore::Piece& piece : pieces) {
      if (segment != piece.segment) {
        if (segment && !piece.segment.starts_at(segment->next())) end_batch();
        results_.begin_segment(*(segment = piece.segment));
        segments_ = piece.segment.index + 1;
        context().progress.set_fraction(static_cast<double>(&piece - pieces.data()) /
                                        static_cast<double>(pieces.size()));
      }
      for_each_block(blocks().read(piece), [&](std::string_view block) {
        builder->add(block);
        if (builder->rows() >= kRowsInMappedBatch || builder->bytes() >= most_bytes) end_batch();
        world.poll();
      });
    }
    end_batch();
    if (is_empty && world.is_root()) columns_.add({}, call(f, *builder));
    blocks().clear();
    results_.finish();
    segments_ = world.max(segments_);
    return rows;
  }

  // Collective, after apply().
  Schema result_schema() { return columns_.settle(context().world); }

  void produce(Outlet& outlet) override {
    const std::vector<SegmentStore::Piece>& pieces = results_.pieces();
    for (auto piece = pieces.begin(); piece != pieces.end();) {
      const Segment segment = piece->segment;
      outlet.begin_segment(segment, static_cast<double>(segment.index) / static_cast<double>(segments_));
      for (; piece != pieces.end() && piece->segment == segment; ++piece) {
        const std::string_view rows = results_.read(*piece);
        outlet.emit(std::span(&rows, 1));
      }
      outlet.end_segment();
    }
  }

 private:
  static Imported call(const BatchFunction& f, BatchBuilder& builder) {
    auto batch = std::make_shared<Batches>(Batches{builder.schema()});
    batch->batches.push_back(builder.take());
    return f(std::move(batch));
  }

  void keep(Segment segment, const Imported& result) {
    columns_.add(segment, result);
    const std::size_t width = result.columns().size();
    if (width == 0) return;
    RowWriter writer(context().pool, RowFormat::kTagged, std::vector<std::string>(width),
                     [this](const Page& rows) {
                       copy_bytes(results_.add(rows.size()), rows.bytes());
                       context().world.poll();
                     });
    result.write(0, result.rows(), context().memory, writer);
    writer.flush();
  }

  SegmentStore results_;
  CommonColumns columns_;
  std::uint64_t segments_ = 0;
};

// Calls write(item, writer) for each item of a step.
template <class Item, class Write>
class WritingFeeder final : public Feeder {
 public:
  WritingFeeder(RowWriter* rows, Write write) : rows_(rows), write_(std::move(write)) {}

  void consume(const void* items, std::size_t count) override {
    for (const Item& item : std::span(static_cast<const Item*>(items), count)) write_(item, *rows_);
  }
  void end_segment() override {}

 private:
  RowWriter* rows_;
  Write write_;
};

template <class Item, class Write>
Table table_of(Job& job, Schema schema, std::shared_ptr<Step> step, const Write& write) {
  return rankfold::to_table(job, RowFeed{std::move(schema), [step = std::move(step), write](RowWriter* rows) {
                                           return step->edge_to(
                                               step,
                                               std::make_unique<WritingFeeder<Item, Write>>(rows, write), "");
                                         }});
}

// Gives out the first row of each of this rank's segments.
class ImportStep final : public Step {
 public:
  // Collective.
  ImportStep(Context& context, std::uint64_t rows, Share share) : Step(context, "from_arrow") {
    // The next run of the script may have other data.
    mark_irreproducible();
    World& world = context.world;
    total_ = end_ = divide_up(rows, kRowsInSegment);
    if (share == Share::kWhole) {
      first_ = static_cast<std::uint64_t>(world.rank());
      stride_ = world.ranks();
    } else {
      before_ = world.sum_before(end_);
      total_ = world.sum(end_);
    }
  }

  void produce(Outlet& outlet) override {
    for (std::uint64_t own = first_; own < end_; own += stride_) {
      outlet.begin_segment({before_ + own}, static_cast<double>(before_ + own) / static_cast<double>(total_));
      const std::uint64_t row = own * kRowsInSegment;
      outlet.emit(std::span(&row, 1));
      outlet.end_segment();
    }
  }

 private:
  // Among the segments of this rank's data.
  std::uint64_t first_ = 0;
  std::uint64_t end_ = 0;
  std::uint64_t stride_ = 1;
  std::uint64_t before_ = 0;  // The segments of the lower ranks' data.
  std::uint64_t total_ = 0;
};

void require_same_everywhere(World& world, const Imported& data) {
  std::uint64_t digest = hash_bytes(pack(data.columns(), data.rows()));
  for (std::uint64_t row = 0; row < data.rows(); row += kRowsInSegment) {
    digest += data.digest(row, std::min(row + kRowsInSegment, data.rows()));
    world.poll();
  }
  const bool is_least = digest == world.min(digest);
  if (world.any(!is_least))
    throw Error(
        "from_arrow: the ranks have different data. Give every rank the same rows in the same order, or pass "
        "per_rank=True if each has a part of the table.");
}

}  // namespace

std::shared_ptr<const Batches> collect(const Table& table) {
  constexpr std::string_view kWhat = "a table that every rank collects";
  Context& context = table.context();
  const std::shared_ptr<SurveyStep> step = surveyed<SurveyStep>(table, "collect arrays");
  const std::uint64_t expected = context.world.sum(step->array_bytes());
  context.memory.require(expected, kWhat);
  const std::unique_ptr<BatchBuilder> builder = step->settle_types();
  auto result = std::make_shared<Batches>(Batches{builder->schema()});
  Lease lease(context.memory);
  std::size_t earlier_bytes = 0;
  gather_pieces(context.world, step->blocks(), [&](std::string_view piece, double fraction) {
    SurveyStep::for_each_block(piece, [&](std::string_view block) {
      if (builder->bytes() >= kBytesInCollectedBatch)
        earlier_bytes += result->batches.emplace_back(builder->take()).bytes();
      builder->add(block);
      // A null takes the room of a value, so structs of rare keys are larger than was expected.
      const std::size_t bytes = earlier_bytes + builder->bytes();
      if (bytes > context.memory.largest_whole())
        context.memory.require(static_cast<std::size_t>(static_cast<double>(bytes) / fraction), kWhat);
      lease.resize(bytes);
      context.world.poll();
    });
  });
  result->batches.push_back(builder->take());
  return result;
}

Table to_table(Job& job, std::shared_ptr<const Imported> data, Share share) {
  Context& context = job.context();
  if (share == Share::kWhole && context.world.ranks() > 1) require_same_everywhere(context.world, *data);
  CommonColumns columns("from_arrow", "rank");
  columns.add({}, *data);
  Schema schema = columns.settle(context.world);
  auto step = std::make_shared<ImportStep>(context, data->rows(), share);
  return table_of<std::uint64_t>(job, std::move(schema), std::move(step),
                                 [data = std::move(data), &context](std::uint64_t first, RowWriter& rows) {
                                   data->write(first, std::min(first + kRowsInSegment, data->rows()),
                                               context.memory, rows);
                                 });
}

Table map_batches(const Table& table, const BatchFunction& f) {
  const std::shared_ptr<MappingStep> step = surveyed<MappingStep>(table, "batches");
  table.plan().run_stage("map_batches", [&] { return step->apply(f); });
  Schema schema = step->result_schema();
  const auto write = [schema](std::string_view tagged, RowWriter& rows) {
    for_each_tagged(tagged, schema.size(), [&](std::size_t column, const TaggedCell& cell) {
      if (cell.type == CellType::kInteger && schema[column].type == CellType::kDouble) {
        rows.real(static_cast<double>(unpack_integer(cell.bytes)));
      } else {
        cell.type ? write_cell(rows, *cell.type, cell.bytes) : rows.null();
      }
      if (column + 1 == schema.size()) rows.end_row();
    });
  };
  return table_of<std::string_view>(table.job(), std::move(schema), step, write);
}

}  // namespace rankfold::arrow

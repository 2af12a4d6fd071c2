#include "rankfold/graph/edge_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <memory>
#include <optional>

#include "rankfold/base/units.h"
#include "rankfold/graph/edge_parser.h"
#include "rankfold/io/input/block_reader.h"
#include "rankfold/table/formats/csv/csv_quoting.h"
#include "rankfold/table/formats/hdf5/hdf5_table.h"

namespace rankfold {
namespace {

class EdgeReader final : public BlockHandler {
 public:
  EdgeReader(World& world, const Inputs& inputs, const EdgeOptions& options, LinkCollector& collector,
             const std::function<void(double)>& progress)
      : world_(world),
        inputs_(inputs),
        options_(options),
        collector_(collector),
        progress_(progress),
        rows_(inputs.files().size()),
        triangles_(rows_.size()) {}

  FileLayout layout_of(std::size_t file) {
    const Detected& detected = detect(file);
    return {.quoting = detected.quoting.get(), .data_start = detected.layout.data_start};
  }

  void begin_segment(Segment /*segment*/, double fraction) override { progress_(fraction); }
  void end_segment() override { world_.poll(); }

  void handle(const Block& block) override {
    if (!parser_ || block.file != file_) {
      file_ = block.file;
      parser_.emplace(inputs_.files()[file_].name(), detect(file_).layout, collector_,
                      [this](const char* row, const BadRecord& cause) { block_->reject(row, cause); });
    }
    block_ = &block;
    parser_->parse(block.text, block.last_separator);
    rows_[file_] += parser_->take_row_count();
    triangles_[file_] |= parser_->triangles();
  }

  // Collective. A matrix has pages that no entry mentions, and shows when it has been cut short.
  void complete_matrices(const Memory& memory) {
    world_.all_reduce(rows_, World::Op::kSum);
    world_.all_reduce(triangles_, World::Op::kOr);
    std::uint64_t largest = 0;
    for (auto file = static_cast<std::size_t>(world_.rank()); file < rows_.size(); file += world_.ranks()) {
      const std::optional<EdgeLayout::Matrix> matrix = detect(file).layout.matrix;
      if (!matrix) continue;
      if (rows_[file] != matrix->entries) {
        throw Error(fmt::format(
            "{}: its size line promises {}, and it has {}. Fetch the file again, or fix that line.",
            inputs_.files()[file].name(), format_count(matrix->entries, "link"), rows_[file]));
      }
      if (matrix->is_symmetric && triangles_[file] == 3) {
        throw Error(
            inputs_.files()[file].name() +
            ": a symmetric matrix lists one triangle, and this has entries in both, which would count "
            "twice. If it lists every link both ways, change its first line to say general.");
      }
      largest = std::max(largest, matrix->size);
    }
    largest = world_.max(largest);
    if (largest > world_.sum(memory.limit()) / kLeastBytesForEachPage) {
      throw Error(fmt::format(
          "the matrix has {}, far more than fit in --memory. Check its size line, or run on more ranks.",
          format_count(largest, "page")));
    }
    const PageRange part = even_part(largest, static_cast<std::uint64_t>(world_.rank()), world_.ranks());
    for (std::uint64_t page = part.first; page < part.end; ++page)
      collector_.add_page(std::to_string(page + 1));
  }

 private:
  static constexpr std::uint64_t kLeastBytesForEachPage = 8;

  struct Detected {
    EdgeLayout layout;
    std::unique_ptr<CsvQuoting> quoting;
  };

  const Detected& detect(std::size_t file) {
    if (const auto known = detected_.find(file); known != detected_.end()) return known->second;
    const std::string name = inputs_.files()[file].name();
    std::optional<EdgeLayout> layout;
    for (std::size_t size = 16 * kKiB; !layout; size *= 4) {
      if (size > 4 * std::max<std::uint64_t>(inputs_.options().max_record, kMiB)) {
        throw Error(fmt::format("{}: no row ends in its first {}. Check the file, or raise --max-record.",
                                name, format_bytes(size / 4)));
      }
      const std::string head = inputs_.head(file, size);
      refuse_binary(name, head);
      layout = detect_edge_layout({.path = name, .text = head, .whole = head.size() < size}, options_);
    }
    const bool quoted = layout->kind == EdgeLayout::Kind::kTable && layout->table.dialect.quoted;
    auto quoting = quoted ? std::make_unique<CsvQuoting>(layout->table.dialect) : nullptr;
    return detected_.emplace(file, Detected{*std::move(layout), std::move(quoting)}).first->second;
  }

  World& world_;
  const Inputs& inputs_;
  const EdgeOptions& options_;
  LinkCollector& collector_;
  const std::function<void(double)>& progress_;
  std::map<std::size_t, Detected> detected_;
  // By file.
  std::vector<std::uint64_t> rows_;
  std::vector<std::uint64_t> triangles_;
  std::size_t file_ = 0;
  const Block* block_ = nullptr;
  std::optional<EdgeParser> parser_;
};

void read_hdf5(World& world, const Inputs& inputs, std::size_t file, const EdgeOptions& options,
               BadRecords& bad_records, LinkCollector& collector) {
  const std::string& path = inputs.files()[file].path;
  Hdf5Table table(path);
  EdgeParser parser(path, edge_layout_of(path, table.layout(), options), collector,
                    [&](const char* row, const BadRecord& cause) {
                      const Block block{
                          .text = {row, row}, .file = file, .segment = {file}, .line = table.row_of(row) + 1};
                      bad_records.reject(block, row, cause);
                    });
  const std::uint64_t step = std::max<std::uint64_t>(
      inputs.options().split_size / std::max<std::uint64_t>(table.bytes_per_row(), 1), 1);
  const PageRange rows = even_part(table.rows(), static_cast<std::uint64_t>(world.rank()), world.ranks());
  for (std::uint64_t first = rows.first; first < rows.end; first += step) {
    table.scan(first, std::min(step, rows.end - first), false, parser.scanner());
    world.poll();
  }
}

}  // namespace

void read_edge_lists(World& world, PagePool& pool, const Inputs& inputs, const EdgeOptions& options,
                     BadRecords& bad_records, LinkCollector& collector,
                     const std::function<void(double)>& progress) {
  const auto is_hdf5 = [&](const InputFile& file) { return is_hdf5_edge_list(file.path, options); };
  if (std::ranges::any_of(inputs.files(), is_hdf5)) {
    if (!std::ranges::all_of(inputs.files(), is_hdf5)) {
      throw Error(std::ranges::find_if(inputs.files(), is_hdf5)->path +
                  ": HDF5 and text cannot be read as one graph. Pass files of one kind.");
    }
    for (std::size_t file = 0; file < inputs.files().size(); ++file)
      read_hdf5(world, inputs, file, options, bad_records, collector);
    return;
  }
  EdgeReader reader(world, inputs, options, collector, progress);
  Framing framing;
  framing.layout = [&](std::size_t file) { return reader.layout_of(file); };
  read_blocks(world, {pool, inputs, framing, bad_records}, reader);
  reader.complete_matrices(pool.memory());
}

}  // namespace rankfold

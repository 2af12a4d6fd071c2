#include "rankfold/graph/pagerank/saved_graph.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <optional>
#include <vector>

namespace rankfold {
namespace {

// How many elements are moved at a time.
std::size_t piece_size(const Memory& memory) {
  return std::clamp<std::size_t>(memory.limit() / 1024, 16, 1 << 16);
}

// Writes a run of an array from one element at a time.
template <class T>
class Appender {
 public:
  Appender(CheckpointWriter::Array& array, std::uint64_t first, std::size_t piece)
      : array_(array), next_(first), piece_(piece) {}

  void add(T value) {
    values_.push_back(value);
    if (values_.size() >= piece_) flush();
  }
  void add(std::span<const T> values) {
    values_.insert(values_.end(), values.begin(), values.end());
    if (values_.size() >= piece_) flush();
  }
  void flush() {
    array_.write(next_, std::span(values_));
    next_ += values_.size();
    values_.clear();
  }

 private:
  CheckpointWriter::Array& array_;
  std::uint64_t next_;
  std::size_t piece_;
  std::vector<T> values_;
};

template <class Number>
void save_links(CheckpointWriter& writer, LinkMatrix& matrix) {
  World& world = matrix.world();
  const std::uint64_t first = world.sum_before(matrix.own_link_count());
  const std::uint64_t total = world.sum(matrix.own_link_count());
  const std::size_t piece = piece_size(matrix.pool().memory());
  Appender<Number> sources(writer.array<Number>("source", total), first, piece);
  Appender<Number> targets(writer.array<Number>("target", total), first, piece);
  std::optional<Appender<double>> fractions;
  if (matrix.is_weighted()) fractions.emplace(writer.array<double>("fraction", total), first, piece);
  matrix.for_each_link([&](std::span<const Link> links, std::span<const double> weights) {
    for (const Link& link : links) {
      sources.add(static_cast<Number>(link.source));
      targets.add(static_cast<Number>(link.target));
    }
    if (fractions) fractions->add(weights);
    world.poll();
  });
  sources.flush();
  targets.flush();
  if (fractions) fractions->flush();
}

void save_names(CheckpointWriter& writer, VertexNames& names, std::size_t piece) {
  auto& all_bytes = writer.array<char>("id_bytes", names.bytes());
  auto& all_ends = writer.array<std::uint64_t>("id_end", names.vertices());
  for (VertexNames::Run& run : names.runs()) {
    Appender<char> bytes(all_bytes, run.first_byte, 8 * piece);
    Appender<std::uint64_t> ends(all_ends, run.first, piece);
    std::uint64_t end = run.first_byte;
    for (std::size_t index = 0; index < run.names.page_count(); ++index) {
      for_each_text(run.names.read(index), [&](std::string_view name) {
        bytes.add(std::span(name));
        ends.add(end += name.size());
      });
    }
    bytes.flush();
    ends.flush();
  }
}

void load_names(World& world, const Hdf5File& file, std::size_t piece, VertexNames& names) {
  const Hdf5Dataset all_bytes = file.dataset("id_bytes");
  const Hdf5Dataset all_ends = file.dataset("id_end");
  const VertexRange part =
      even_part(all_ends.size(), static_cast<std::uint64_t>(world.rank()), world.ranks());
  VertexNames::Run& run = names.begin_run(static_cast<std::size_t>(world.rank()));
  std::uint64_t start = 0;
  if (part.first > 0) all_ends.read(part.first - 1, std::span(&start, 1));
  std::vector<std::uint64_t> ends;
  std::string bytes;
  for (std::uint64_t first = part.first; first < part.end; first += piece) {
    ends.resize(std::min<std::uint64_t>(piece, part.end - first));
    all_ends.read(first, std::span(ends));
    bytes.resize(ends.back() - start);
    all_bytes.read(start, std::span(bytes));
    std::string_view rest = bytes;
    for (const std::uint64_t end : ends) {
      run.add(rest.substr(0, end - start));
      rest = rest.substr(end - std::exchange(start, end));
    }
    world.poll();
  }
  names.finish();
}

// Reads the first `length` of every `step` of this rank's links.
void load_links(World& world, const Hdf5File& file, std::uint64_t length, std::uint64_t step,
                const LinkSink& sink) {
  const Hdf5Dataset sources = file.dataset("source");
  const Hdf5Dataset targets = file.dataset("target");
  const auto fractions = file.has("fraction") ? std::optional(file.dataset("fraction")) : std::nullopt;
  const VertexRange part = even_part(sources.size(), static_cast<std::uint64_t>(world.rank()), world.ranks());
  std::vector<Link> links;
  std::vector<double> weights;
  const auto read_ends = [&]<class Number>(std::uint64_t first, std::vector<Number>& numbers) {
    numbers.resize(links.size());
    sources.read(first, std::span(numbers));
    for (std::size_t i = 0; i < links.size(); ++i) links[i].source = numbers[i];
    targets.read(first, std::span(numbers));
    for (std::size_t i = 0; i < links.size(); ++i) links[i].target = numbers[i];
  };
  std::vector<std::uint32_t> narrow;
  std::vector<std::uint64_t> wide;
  for (std::uint64_t first = part.first; first < part.end; first += step) {
    links.resize(std::min(length, part.end - first));
    if (sources.type().bytes == sizeof(std::uint32_t)) {
      read_ends(first, narrow);
    } else {
      read_ends(first, wide);
    }
    if (fractions) {
      weights.resize(links.size());
      fractions->read(first, std::span(weights));
    }
    sink(links, weights);
    world.poll();
  }
}

}  // namespace

void save_graph(CheckpointWriter& writer, LinkMatrix& matrix, VertexNames& names) {
  if (names.vertices() <= std::numeric_limits<std::uint32_t>::max()) {
    save_links<std::uint32_t>(writer, matrix);
  } else {
    save_links<std::uint64_t>(writer, matrix);
  }
  save_names(writer, names, piece_size(matrix.pool().memory()));
}

LinkSupply load_graph(World& world, const Memory& memory, const Hdf5File& file, VertexNames& names) {
  const std::size_t piece = piece_size(memory);
  load_names(world, file, piece, names);
  const std::uint64_t links = file.dataset("source").size();
  const std::uint64_t sample = std::min<std::uint64_t>(piece, 1024);
  const std::uint64_t gap = std::max(sample, links / world.ranks() / 1024);
  return {
      .vertices = names.vertices(),
      .links = links,
      .weights = file.has("fraction") ? LinkSupply::Weights::kFractions : LinkSupply::Weights::kNone,
      .sample = [&world, file, sample,
                 gap](const LinkSink& sink) { load_links(world, file, sample, gap, sink); },
      .all = [&world, file, piece](const LinkSink& sink) { load_links(world, file, piece, piece, sink); }};
}

}  // namespace rankfold

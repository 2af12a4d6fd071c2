#include "rankfold/graph/build/vertex_names.h"

#include <algorithm>

#include "rankfold/comm/post.h"

namespace rankfold {

VertexNames::Run& VertexNames::begin_run(std::size_t index) {
  if (!runs_.empty()) runs_.back().writer.finish();
  return runs_.emplace_back(pool_, index);
}

void VertexNames::finish() {
  if (!runs_.empty()) runs_.back().writer.finish();
  const std::size_t count = world_.max(runs_.empty() ? 0 : runs_.back().index + 1);
  std::vector<std::uint64_t> table(3 * count);
  const auto column = [&](std::size_t index) { return std::span(table).subspan(index * count, count); };
  const auto [vertices, bytes, holders] = std::tuple(column(0), column(1), column(2));
  for (const Run& run : runs_) {
    vertices[run.index] = run.count;
    bytes[run.index] = run.bytes;
    holders[run.index] = static_cast<std::uint64_t>(world_.rank());
  }
  world_.all_reduce(table, World::Op::kSum);
  auto own = runs_.begin();
  for (std::size_t index = 0; index < count; ++index) {
    if (own != runs_.end() && own->index == index) {
      own->first = firsts_.back();
      (own++)->first_byte = bytes_;
    }
    firsts_.push_back(firsts_.back() + vertices[index]);
    holders_.push_back(static_cast<int>(holders[index]));
    bytes_ += bytes[index];
  }
}

void VertexNames::for_each(const std::function<void(std::uint64_t, std::span<const std::string_view>)>& f) {
  std::vector<std::string_view> names;
  for (Run& run : runs_) {
    std::uint64_t first = run.first;
    for (std::size_t index = 0; index < run.names.page_count(); ++index, first += names.size()) {
      const Page page = run.names.read(index);
      names.clear();
      for_each_text(page, [&](std::string_view name) { names.push_back(name); });
      f(first, names);
      world_.poll();
    }
  }
}

Buffer VertexNames::fetch(std::uint64_t first, std::span<const double> values) const {
  struct Value {
    std::uint64_t place;  // Among the holder's vertices.
    double value;
  };
  std::uint64_t count = 0;
  for (const Run& run : runs_) count += run.count;
  Buffer fetched(pool_.memory(), count * sizeof(double));
  Post<Value> post(world_, pool_,
                   [all = fetched.as<double>()](int /*sender*/, std::span<const Value> arrived) {
                     for (const auto [place, value] : arrived) all[place] = value;
                   });
  std::vector<std::uint64_t> held(world_.ranks());
  for (std::size_t run = 0; run < holders_.size(); ++run) {
    std::uint64_t& before = held[static_cast<std::size_t>(holders_[run])];
    const std::uint64_t end = std::min(firsts_[run + 1], first + values.size());
    for (std::uint64_t vertex = std::max(firsts_[run], first); vertex < end; ++vertex) {
      post.send(holders_[run], {before + vertex - firsts_[run], values[vertex - first]});
    }
    before += firsts_[run + 1] - firsts_[run];
  }
  post.deliver();
  return fetched;
}

}  // namespace rankfold

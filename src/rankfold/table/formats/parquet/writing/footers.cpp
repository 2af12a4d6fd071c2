#include "rankfold/table/formats/parquet/writing/footers.h"

#include <limits>

#include "rankfold/table/formats/parquet/thrift_io.h"
#include "rankfold/table/formats/parquet/writing/packing.h"

namespace rankfold::parquet::writing {
namespace {

// How Thrift's compact protocol begins a list of structs.
std::string list_header(std::size_t size) {
  constexpr std::size_t kStruct = 12;
  constexpr std::size_t kLong = 15;
  std::string header(1, static_cast<char>(std::min(size, kLong) << 4 | kStruct));
  if (size >= kLong) put_varint(header, size);
  return header;
}

// The footer's bytes before and after its list of groups, which may be too long to hold.
std::pair<std::string, std::string> around_groups(const Layout& layout, std::int64_t rows) {
  Footer footer;
  footer.version = 1;
  footer.schema = layout.nodes;
  footer.rows = rows;
  footer.__set_writer("rankfold version " RANKFOLD_VERSION);
  ColumnOrder order;
  order.__set_by_type({});
  footer.__set_orders(std::vector(layout.leaves.size(), order));
  const std::string bytes = to_thrift(footer);
  footer.groups.emplace_back();
  const std::size_t list = common_prefix(bytes, to_thrift(footer));
  return {bytes.substr(0, list), bytes.substr(list + list_header(0).size())};
}

// Moves `offset` past the group.
void place_at(RowGroup& group, std::int64_t& offset) {
  group.__set_offset(offset);
  for (Chunk& chunk : group.chunks) {
    chunk.facts.data_offset += offset;
    chunk.facts.dictionary_offset += offset;
    offset += chunk.facts.stored_size;
    group.plain_size += chunk.facts.plain_size;
  }
  group.__set_stored_size(offset - group.offset);
}

}  // namespace

Footers::Footers(World& world, PagePool& pool)
    : world_(world),
      pool_(pool),
      channel_(world, pool, [this](int /*sender*/, Page page) { collect(std::move(page)); }) {}

void Footers::add(const Dealer::Place& place, const RowGroup& group) {
  Page page = pool_.copy_of(to_thrift(group));
  push_trailer(page, Label{place.file, place.group, group.rows});
  channel_.send(static_cast<int>(place.file % world_.ranks()), std::move(page));
}

void Footers::collect(Page page) {
  const auto label = pop_trailer<Label>(page);
  File& file = files_.try_emplace(label.file, pool_).first->second;
  file.last_group = std::max(file.last_group, label.group);
  file.rows += label.rows;
  if (label.rows > 0) file.groups.add(label.group, std::move(page));
}

void Footers::finish(const Layout& layout, const std::function<void(Page)>& emit,
                     const std::function<void(std::uint64_t group)>& end) {
  channel_.close();
  for (; !files_.empty(); files_.erase(files_.begin())) {
    write(files_.begin()->second, layout, emit);
    end(files_.begin()->second.last_group);
  }
}

void Footers::write(File& file, const Layout& layout, const std::function<void(Page)>& emit) {
  std::uint64_t size = 0;
  const auto put = [&](std::string_view bytes) {
    size += bytes.size();
    emit(pool_.copy_of(bytes));
  };
  const auto [before, after] = around_groups(layout, file.rows);
  put(before + list_header(file.groups.size()));
  auto offset = static_cast<std::int64_t>(kFileMark.size());
  file.groups.for_each([&](const Page& bytes) {
    RowGroup group;
    ThriftReader(bytes.bytes()).read(group, bytes.size());
    place_at(group, offset);
    put(to_thrift(group));
  });
  put(after);
  if (size > std::numeric_limits<std::int32_t>::max())
    throw Error(
        "the table is too large for the footer of one Parquet file. Write shards, as in -o "
        "'part-{}.parquet'.");
  std::string end(sizeof(std::uint32_t), '\0');
  store(end.data(), static_cast<std::uint32_t>(size));
  put(end.append(kFileMark));
}

}  // namespace rankfold::parquet::writing

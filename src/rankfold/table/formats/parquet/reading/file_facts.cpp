#include "rankfold/table/formats/parquet/reading/file_facts.h"

#include <unistd.h>

#include <algorithm>
#include <string>

#include "rankfold/base/error.h"
#include "rankfold/generated/metadata_types.h"
#include "rankfold/table/formats/parquet/pages/damage.h"
#include "rankfold/table/formats/parquet/thrift_io.h"

namespace rankfold::parquet::reading {
namespace {

namespace wire = apache::thrift::protocol;

constexpr std::string_view kMagic = "PAR1";
constexpr std::string_view kMagicOfEncrypted = "PARE";
constexpr const char* kBadFooter = "its footer cannot be read";
// Beyond any real file, and low enough that no product of sizes overflows.
constexpr std::uint64_t kMostFileRows = std::uint64_t{1} << 40;
constexpr std::uint64_t kMostPlainSize = std::uint64_t{1} << 50;
// For the lists whose length does not follow from the schema.
constexpr std::size_t kLongestMinorList = 1024;

FileFacts::Place find_footer(const File& file) {
  const off_t end = lseek(file.descriptor(), 0, SEEK_END);
  if (end < 0) throw_system_error(file.name(), "read", "Check the file and its disk.");
  const auto size = static_cast<std::uint64_t>(end);
  std::string tail(sizeof(std::uint32_t) + kMagic.size(), '\0');
  if (size >= kMagic.size() + tail.size()) file.read_exactly(tail.data(), tail.size(), size - tail.size());
  if (tail.ends_with(kMagicOfEncrypted)) {
    throw Error(file.name() +
                ": the file is encrypted, and rankfold does not read encrypted Parquet. Write it without "
                "encryption.");
  }
  if (!tail.ends_with(kMagic)) {
    std::string head(kMagic.size(), '\0');
    head.resize(file.read_at(head.data(), head.size(), 0));
    throw Error(file.name() +
                (kMagic.starts_with(head) || head == kMagicOfEncrypted
                     ? ": the Parquet file is cut short. Fetch or copy it again, or wait until it is written."
                     : ": this is not Parquet. Correct its ending, or name its format with --format."));
  }
  const std::size_t length = load<std::uint32_t>(tail.data());
  expect(length < 2 * kGiB && length <= size - tail.size() - kMagic.size(),
         "its footer is longer than the file");
  return {size - tail.size() - length, length};
}

// Reads the fields of metadata.thrift's Footer one by one, so that each list is checked before it is
// allocated.
class FooterReader {
 public:
  FooterReader(std::string_view bytes, const std::string& path, Memory& memory, FileFacts& facts)
      : size_(bytes.size()), reader_(bytes), path_(path), memory_(memory), facts_(facts) {}

  void read() {
    enum : std::int16_t { kSchema = 2, kGroups = 4, kOrders = 7 };
    wire::TProtocol& in = reader_.protocol();
    std::string name;
    wire::TType type{};
    std::int16_t id = 0;
    int required = 0;
    in.readStructBegin(name);
    for (in.readFieldBegin(name, type, id); type != wire::T_STOP; in.readFieldBegin(name, type, id)) {
      if (type != wire::T_LIST || (id != kSchema && id != kGroups && id != kOrders)) {
        in.skip(type);
        continue;
      }
      std::uint32_t count = 0;
      in.readListBegin(type, count);
      expect((type == wire::T_STRUCT || count == 0) && count <= size_ - reader_.position(), kBadFooter);
      required += id == kOrders ? 0 : 1;
      if (id == kSchema) read_schema(count);
      if (id == kGroups) read_groups(count);
      if (id == kOrders) read_orders(count);
    }
    expect(required == 2, kBadFooter);
    if (facts_.is_ordered_by_type.size() != facts_.fields.leaves.size()) facts_.is_ordered_by_type.clear();
  }

 private:
  void read_schema(std::size_t count) {
    const std::size_t kept = count * (sizeof(Leaf) + (2 * sizeof(Shape)));
    memory_.require(size_ + kept + (count * sizeof(SchemaNode)), path_ + ": its schema");
    facts_.lease.resize(facts_.lease.size() + kept);
    const Lease lease(memory_, count * sizeof(SchemaNode));
    std::vector<SchemaNode> nodes(count);
    for (SchemaNode& node : nodes) reader_.read(node, kLongestMinorList);
    facts_.fields = fields_of(nodes, path_, memory_);
  }

  void read_groups(std::size_t count) {
    std::uint64_t rows = 0;
    for (std::size_t i = 0; i < count; ++i) {
      GroupSize group;
      const std::uint64_t offset = facts_.pages_end + reader_.position();
      const std::size_t size = reader_.read(group, size_);
      expect(group.rows >= 0 && static_cast<std::uint64_t>(group.rows) <= kMostFileRows - rows,
             "a row group has an impossible number of rows");
      if (group.rows == 0) continue;
      facts_.group_ends.push_back(rows += static_cast<std::uint64_t>(group.rows));
      facts_.group_places.push_back({offset, size});
      const auto plain_size = static_cast<std::uint64_t>(std::max<std::int64_t>(group.plain_size, 0));
      facts_.plain_size = std::min(facts_.plain_size + plain_size, kMostPlainSize);
    }
    facts_.lease.resize(facts_.lease.size() + (count * (sizeof(std::uint64_t) + sizeof(FileFacts::Place))));
  }

  void read_orders(std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) {
      ColumnOrder order;
      reader_.read(order, kLongestMinorList);
      facts_.is_ordered_by_type.push_back(order.__isset.by_type);
    }
  }

  std::size_t size_;
  ThriftReader reader_;
  const std::string& path_;
  Memory& memory_;
  FileFacts& facts_;
};

}  // namespace

FileFacts::FileFacts(const File& file, Memory& memory) : lease(memory) {
  const Place footer = find_footer(file);
  pages_end = footer.offset;
  memory.require(footer.size, file.name() + ": its footer");
  const Buffer bytes(memory, footer.size + 1);
  file.read_exactly(bytes.data(), footer.size, footer.offset);
  try {
    FooterReader({bytes.data(), footer.size}, file.name(), memory, *this).read();
  } catch (const apache::thrift::TException&) {
    throw Damage(kBadFooter);
  }
}

void FileFacts::read_group(const File& file, std::size_t number, RowGroup& group) const {
  std::string bytes(group_places[number].size, '\0');
  file.read_exactly(bytes.data(), bytes.size(), group_places[number].offset);
  try {
    ThriftReader(bytes).read(group, std::max(fields.leaves.size(), kLongestMinorList));
  } catch (const apache::thrift::TException&) {
    throw Damage(kBadFooter);
  }
  expect(group.chunks.size() == fields.leaves.size(), "a row group has other columns than the schema");
  for (std::size_t i = 0; i < group.chunks.size(); ++i) {
    const Chunk& chunk = group.chunks[i];
    if (!chunk.__isset.facts) continue;
    expect(code_of(chunk.facts.physical) == fields.leaves[i].physical, "a column has two types");
    expect(
        fields.leaves[i].repetition > 0 ? chunk.facts.values >= group.rows : chunk.facts.values == group.rows,
        "the columns of a row group differ in length");
  }
}

}  // namespace rankfold::parquet::reading

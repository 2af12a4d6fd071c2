// Collects what the ranks say of their row groups, and makes each file's footer of it. The files go to the
// ranks in turn.
#pragma once

#include <cstdint>
#include <functional>
#include <map>

#include "rankfold/io/output/dealer.h"
#include "rankfold/table/formats/parquet/writing/leaf_type.h"

namespace rankfold::parquet::writing {

// A file begins and ends with it.
inline constexpr std::string_view kFileMark = "PAR1";

class Footers {
 public:
  // Collective.
  Footers(World& world, PagePool& pool);

  // The offsets of each chunk count from its own start. A group without rows is left out.
  void add(const Dealer::Place& place, const RowGroup& group);
  // Collective. For each of this rank's files, passes the footer to `emit`, and then calls `end` with the
  // number of the file's last group.
  void finish(const Layout& layout, const std::function<void(Page)>& emit,
              const std::function<void(std::uint64_t group)>& end);

 private:
  struct Label {
    std::uint64_t file;
    std::uint64_t group;
    std::int64_t rows;
  };
  struct File {
    NumberedPages groups;
    std::uint64_t last_group = 0;
    std::int64_t rows = 0;

    explicit File(PagePool& pool) : groups(pool) {}
  };

  void collect(Page page);
  void write(File& file, const Layout& layout, const std::function<void(Page)>& emit);

  World& world_;
  PagePool& pool_;
  std::map<std::uint64_t, File> files_;
  Channel channel_;
};

}  // namespace rankfold::parquet::writing

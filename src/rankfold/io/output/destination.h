// Where the ranks' segments of output meet, in order.
#pragma once

#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "rankfold/base/pages.h"
#include "rankfold/comm/sequencer.h"
#include "rankfold/comm/world.h"
#include "rankfold/io/compression.h"

namespace rankfold {

// Nothing shows under the path before commit().
class Destination {
 public:
  virtual ~Destination() = default;

  // Adds whole rows to the segments that the next end_segments() names.
  virtual void append(Page page) = 0;
  // Every segment is ended on exactly one rank, even if it is empty.
  virtual void end_segments(SegmentRange range) = 0;

  // Whether rows are held only until the sizes of earlier segments are known, and not until commit().
  virtual bool waits_for_earlier_segments() const { return true; }

  // The rest are collective, and come after the last segment.
  virtual void commit() = 0;
  // Instead of commit(): hands this rank's rows, a page at a time through `change`, and its segments to
  // `next`.
  // Only text is ever written again.
  virtual void replay(Destination& /*next*/, const std::function<Page(Page)>& /*change*/) {
    throw std::logic_error("this output cannot be written again");
  }
};

class FileDestination : public Destination {
 public:
  // For shards: the rows that follow go into the next file.
  virtual void begin_file() = 0;
  // For a format that stores rows in groups: those that follow go into the file's next one.
  virtual void begin_group() {}
};

// All are collective. Each file starts with `header`.
// All ranks write, each stretch as soon as the sizes of those before it are known. `path` may name shards.
std::unique_ptr<FileDestination> file_destination(World& world, PagePool& pool, const std::string& path,
                                                  const std::string& header, Compression compression);
// Segments are held until commit(), when the root writes them to standard output, a device or a pipe.
std::unique_ptr<Destination> direct_destination(World& world, PagePool& pool, const std::string& path,
                                                const std::string& header, Compression compression);

// Collective. Writes the root's `text` to a file or a device.
void write_whole(World& world, PagePool& pool, const std::string& path, const std::string& text);

}  // namespace rankfold

// Where the ranks' segments of output meet, in order.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "rankfold/base/pages.h"
#include "rankfold/base/segment.h"
#include "rankfold/comm/world.h"

namespace rankfold {

// Nothing shows under the path before commit().
class Destination {
 public:
  virtual ~Destination() = default;

  // Adds to the segment that the next end_segment() names.
  virtual void append(Page page) = 0;
  // Every segment is ended on exactly one rank, even if it is empty.
  virtual void end_segment(Segment segment) = 0;

  // The rest are collective, and come after the last segment.
  virtual void commit() = 0;
  // Instead of commit(): hands this rank's pages, each through `change`, and its segments to `next`.
  virtual void replay(Destination& next, const std::function<Page(Page)>& change) = 0;
};

class FileDestination : public Destination {
 public:
  // Instead of commit(): reads the whole in pieces of fixed size, and hands them to `next` as
  // segments, each through `change`.
  virtual void recut(Destination& next, const std::function<std::string(std::string_view)>& change) = 0;
};

// Both are collective, and start the output with `header`.
// All ranks write one file, each segment as soon as the sizes of those before it are known.
std::unique_ptr<FileDestination> file_destination(World& world, PagePool& pool, const std::string& path,
                                                  const std::string& header);
// Segments are held until commit(), when the root writes them to standard output, a device or a pipe.
std::unique_ptr<Destination> direct_destination(World& world, PagePool& pool, const std::string& path,
                                                const std::string& header);
// Takes rows in RowFormat::kTagged, and writes them at commit() as the columns of an HDF5 file.
std::unique_ptr<Destination> hdf5_destination(World& world, PagePool& pool, const std::string& path,
                                              const std::vector<std::string>& columns);

// Whichever of the two suits `path`.
std::unique_ptr<Destination> open_destination(World& world, PagePool& pool, const std::string& path,
                                              const std::string& header);

}  // namespace rankfold

// The one schema of a table whose parts come as Arrow arrays, on any ranks.
#pragma once

#include <optional>
#include <string>

#include "rankfold/base/segment.h"
#include "rankfold/table/arrow/imported.h"
#include "rankfold/table/schema.h"

namespace rankfold {
class World;
}

namespace rankfold::arrow {

// All parts that have rows must have the same names and types, but Arrow's type null suits any, and integers
// beside doubles become doubles. Parts without rows count only if there are no others, since libraries guess
// at the types of empty lists.
class CommonColumns {
 public:
  // For messages, such as "map_batches" and "batch".
  CommonColumns(std::string subject, std::string part)
      : subject_(std::move(subject)), part_(std::move(part)) {}

  // The parts come in order. Throws Error if this one differs.
  void add(Segment place, const Imported& part);
  // Collective.
  Schema settle(World& world);

 private:
  struct Found {
    bool is_empty;
    Segment place;
    Imported::Columns columns;
  };

  void add(Found later);
  [[noreturn]] void refuse(const std::string& difference) const;

  std::string subject_;
  std::string part_;
  std::optional<Found> found_;
};

}  // namespace rankfold::arrow

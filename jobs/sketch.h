// Shows, merges and queries saved sketches.
#pragma once

#include <string>
#include <vector>

#include "rankfold/api/table.h"

namespace rankfold {

class Arguments;

struct SketchShowOptions {
  std::string file{};

  void declare(Arguments& add);
};

Table sketch_show(Job& job, const SketchShowOptions& options);

struct SketchMergeOptions {
  static constexpr const char* kInputs =
      "Files of sketches that were made with the same options, folders of them, or quoted globs";

  std::string save{};

  void declare(Arguments& add);
};

Table sketch_merge(Job& job, const std::vector<std::string>& inputs, const SketchMergeOptions& options);

struct SketchQueryOptions {
  std::string file{};
  std::vector<std::string> key{};
  std::string keys{};  // A file of them, instead.

  void declare(Arguments& add);
};

Table sketch_query(Job& job, const SketchQueryOptions& options);

}  // namespace rankfold

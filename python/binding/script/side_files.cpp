#include "binding/script/side_files.h"

#include <fmt/core.h>

#include <unordered_set>

#include "binding/script/digests.h"
#include "rankfold/base/error.h"
#include "rankfold/base/file.h"
#include "rankfold/io/output/pending_shards.h"

namespace rankfold::python {
namespace {

// A call that several others read counts once, since it writes the same each time.
std::vector<SideFile> side_files_of(const Description& action) {
  std::vector<SideFile> files;
  std::unordered_set<const Description*> seen;
  for (std::vector<const Description*> waiting{&action}; !waiting.empty();) {
    const Description& call = *waiting.back();
    waiting.pop_back();
    if (is_cache(call) || !seen.insert(&call).second) continue;
    files.insert(files.end(), call.side_files.begin(), call.side_files.end());
    for (const auto& input : call.inputs) waiting.push_back(input.get());
  }
  return files;
}

}  // namespace

void refuse_shared_side_files(const Description& action) {
  const std::vector<SideFile> files = side_files_of(action);
  for (const SideFile& a : files) {
    for (const SideFile& b : files) {
      if (&a == &b || !(is_same_path(a.path, b.path) || is_shard_of(a.path, b.path))) continue;
      throw UsageError(fmt::format("{} and {} name the same file, {}. Give each a name of its own.", b.option,
                                   a.option, b.path));
    }
  }
}

}  // namespace rankfold::python

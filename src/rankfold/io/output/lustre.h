// How new files are spread over Lustre's storage targets.
#pragma once

#include <filesystem>

namespace rankfold {

// Creates an empty file at `path`, which is to replace `target`, unless it would get the right layout by
// itself. It gets that of the older `target`, if there is one. Where a new file would lie on one target only
// because that is the site's default, its start does, and the rest is striped. Returns whether it created the
// file, which it never does on another file system.
bool create_with_lustre_layout(const std::filesystem::path& path, const std::filesystem::path& target);

}  // namespace rankfold

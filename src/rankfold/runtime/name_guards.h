// Keeps a job from writing over a file that it reads, and from giving two of its own files one name.
#pragma once

#include <string>
#include <vector>

#include "rankfold/runtime/context.h"

namespace rankfold {

// Collective. Throws if writing `path` would replace a file that the job reads.
void refuse_if_read(Context& context, const std::string& path);
// Throws if `path` is one of the checkpoint's files.
void refuse_checkpoint_name(const Settings& settings, const std::string& path);
// Collective. Both of these, for a file that is about to be written.
void refuse_to_replace_input(Context& context, const std::string& path);

// Throws if the next run would find the checkpoint's files in one of these folders, and read them as input.
void refuse_checkpoint_within(const Settings& settings, const std::vector<std::string>& names);
// Throws if `path`, which `option` names, is also the job's output, report or checkpoint.
void refuse_shared_name(const Settings& settings, const std::string& option, const std::string& path);

}  // namespace rankfold

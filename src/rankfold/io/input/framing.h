// What the block reader needs to know of the files that it reads.
#pragma once

#include <cstddef>
#include <functional>

#include "rankfold/base/pages.h"
#include "rankfold/io/input/block.h"
#include "rankfold/io/input/record_cutter.h"

namespace rankfold {

// How a format's records are told apart.
struct Framing {
  // Empty for lines.
  SeparatorLength separator_length;
  // Empty where no file has a header or quoting. Called on each rank that touches the file, maybe often.
  std::function<FileLayout(std::size_t file)> layout;
  // Empty where no file needs a filter. A file that has one is read as a stream.
  std::function<TextFilter(std::size_t file)> filter;
  const char* record_noun = "line";
  bool is_valid_text = false;  // An earlier pass has found all of it to be UTF-8.

  FileLayout layout_of(std::size_t file) const { return layout ? layout(file) : FileLayout{}; }
  TextFilter filter_of(std::size_t file) const { return filter ? filter(file) : nullptr; }
  // For the text of a file that has this filter, or null.
  const SeparatorLength& separators_after(TextFilter text_filter) const;
};

struct LoaderContext {
  PagePool& pool;
  const Inputs& inputs;
  const Framing& framing;
  BadRecords& bad_records;
};

}  // namespace rankfold

// Any bytes, as a sketch of Apache DataSketches, give an Error or a sketch that reads back once it is
// written.
#include <cstdlib>

#include "rankfold/base/error.h"
#include "rankfold/sketch/datasketches.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace rankfold;
  std::string written;
  try {
    written = to_datasketches(from_datasketches({data, size}));
  } catch (const Error&) {
    return 0;
  }
  if (to_datasketches(from_datasketches(written)) != written) std::abort();
  return 0;
}

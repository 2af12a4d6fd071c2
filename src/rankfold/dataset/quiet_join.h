// A join that is only a means to something else.
#pragma once

#include "rankfold/dataset/join.h"

namespace rankfold {

// Like join(), but the job's summary says nothing of it, since the user has not asked for one.
template <class Left, class Right>
auto quiet_join(const Left& left, const Right& right) {
  auto joined = join(left, right);
  dynamic_cast<JoinStep&>(joined.step()).keep_out_of_summary();
  return joined;
}

}  // namespace rankfold

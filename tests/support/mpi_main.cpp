// Runs GoogleTest on every rank. The root reports, and the other ranks print only their failures.
#include <gtest/gtest.h>
#include <mpi.h>

#include <iostream>

#include "rankfold/cli/mpi_session.h"

namespace {

class FailurePrinter final : public testing::EmptyTestEventListener {
  void OnTestPartResult(const testing::TestPartResult& result) override {
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (result.failed()) std::cerr << "On rank " << rank << ": " << result;
  }
};

}  // namespace

int main(int argc, char** argv) {
  constexpr int kAllSkipped = 77;
  const rankfold::MpiSession session;
  session.check_connected();
  testing::InitGoogleTest(&argc, argv);
  testing::UnitTest& tests = *testing::UnitTest::GetInstance();
  if (!session.is_root()) {
    delete tests.listeners().Release(tests.listeners().default_result_printer());
    tests.listeners().Append(new FailurePrinter);
  }
  int failed = RUN_ALL_TESTS();
  MPI_Allreduce(MPI_IN_PLACE, &failed, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  return failed == 0 && tests.successful_test_count() == 0 && tests.skipped_test_count() > 0 ? kAllSkipped
                                                                                             : failed;
}

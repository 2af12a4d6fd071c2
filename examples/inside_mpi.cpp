// An MPI program in which the even ranks use rankfold to drop the outliers from what they have measured.
#include <mpi.h>
#include <rankfold/rankfold.h>

#include <cmath>
#include <cstdio>

// Drops the values that are over three deviations from the mean, until none is, and returns the mean.
double clipped_mean(rankfold::Dataset<double> values) {
  for (;;) {
    const std::uint64_t count = values.count();
    const double mean = values.sum([](double x) { return x; }) / static_cast<double>(count);
    const double squares = values.sum([&](double x) { return (x - mean) * (x - mean); });
    const double limit = 3 * std::sqrt(squares / static_cast<double>(count));
    values = values.filter([&](double x) { return std::abs(x - mean) <= limit; });
    if (values.count() == count) return mean;
  }
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);

  if (rank % 2 == 0) {
    std::vector<double> measured(100, rank);
    measured.insert(measured.end(), {1e3, 1e6});
    rankfold::Settings settings;
    settings.quiet = true;
    rankfold::run_job(half, settings, [&](rankfold::Job& job) {
      const double mean = clipped_mean(job.from_ranks<double>([&](auto& emit) {
        for (const double value : measured) emit(value);
      }));
      if (rank == 0) std::printf("mean %g\n", mean);
    });
  }
  MPI_Comm_free(&half);
  MPI_Finalize();
}

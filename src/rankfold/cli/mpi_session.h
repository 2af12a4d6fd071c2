// Starts and ends MPI for a program that is all rankfold's.
#pragma once

#include <memory>
#include <string>

namespace boost::mpi {
class environment;  // NOLINT(readability-identifier-naming)
}

namespace rankfold {

// Whether mpirun or srun started this process.
bool is_launched();
// Whether it also offers MPI a way to the other ranks, as plain srun does not.
bool has_process_manager();

class MpiSession {
 public:
  MpiSession();
  MpiSession(const MpiSession&) = delete;
  MpiSession& operator=(const MpiSession&) = delete;
  ~MpiSession();

  bool is_root() const { return rank_ == 0; }
  // Throws if a launcher started several tasks that MPI has not connected, each of which would do the whole
  // job.
  void check_connected() const;

 private:
  struct Folder {
    ~Folder();
    std::string path;
  };

  void shorten_open_mpi_start();

  Folder session_folder_;
  std::unique_ptr<boost::mpi::environment> environment_;
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace rankfold

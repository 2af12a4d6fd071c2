// The meter: a library that is preloaded into each rank, and counts what the rank does between MPI_Init and
// MPI_Finalize. tests/support/meter.py starts it and reads its counts.
//
//   METER_FOLDER  The folder in which rank N leaves N.json.
//   METER_HOSTS   The number of each rank's pretend host, such as "1 1 2 2". Optional.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace meter {

struct FileCounts {
  std::uint64_t opens = 0;
  std::uint64_t bytes_read = 0;
  std::vector<std::pair<std::int64_t, std::int64_t>> writes;  // The start and the end of each call's bytes.
};

// What the process has used since it started.
struct Usage {
  static Usage now();

  double cpu_seconds = 0;
  double system_seconds = 0;
  std::int64_t page_faults = 0;
  std::int64_t switches = 0;
};

struct Counts {
  // Replaces the file in one step.
  void save(const std::string& path) const;

  std::uint64_t messages_sent = 0;
  std::uint64_t messages_received = 0;
  std::uint64_t bytes_sent = 0;
  std::uint64_t bytes_received = 0;
  std::uint64_t collectives = 0;
  std::uint64_t stats = 0;
  std::uint64_t bytes_from_bzip2 = 0;
  std::set<int> peers;
  std::map<std::string, FileCounts> files;
  std::map<int, FileCounts*> open_files;
  std::vector<std::pair<std::string, std::string>> renames;
  Usage at_start;
  Usage at_end;
};

// Null before MPI_Init and after MPI_Finalize, and always in the threads that MPI starts for itself.
inline thread_local constinit Counts* counts = nullptr;

// Empty unless hosts are pretended. MPI itself starts under the real name.
inline thread_local constinit const char* pretend_host = "";

}  // namespace meter

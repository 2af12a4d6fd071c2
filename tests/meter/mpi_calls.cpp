// Counts messages and collectives through MPI's profiling interface, and groups ranks into pretend hosts.
#include <mpi.h>

#include <cstdlib>
#include <sstream>
#include <string>

#include "counts.h"

using meter::counts;

namespace {

int world_rank = 0;
int host_number = 0;  // 0 unless hosts are pretended.

int start_counting(int result) {
  PMPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
  if (const char* const hosts = std::getenv("METER_HOSTS")) {
    std::istringstream numbers(hosts);
    for (int rank = 0; rank <= world_rank; ++rank) numbers >> host_number;
    static const std::string kName = "host" + std::to_string(host_number);
    meter::pretend_host = kName.c_str();
  }
  static meter::Counts own;
  own.at_start = meter::Usage::now();
  counts = &own;
  return result;
}

void save(const meter::Counts& own) {
  if (const char* const folder = std::getenv("METER_FOLDER"))
    own.save(std::string(folder) + "/" + std::to_string(world_rank) + ".json");
}

std::uint64_t bytes_of(int count, MPI_Datatype type) {
  int size = 0;
  PMPI_Type_size(type, &size);
  return static_cast<std::uint64_t>(count) * static_cast<std::uint64_t>(size);
}

void count_send(int count, MPI_Datatype type, int rank) {
  if (counts == nullptr) return;
  ++counts->messages_sent;
  counts->bytes_sent += bytes_of(count, type);
  counts->peers.insert(rank);
}

// rankfold probes before it receives, so the size of the buffer is that of the message.
void count_receive(int count, MPI_Datatype type) {
  if (counts == nullptr) return;
  ++counts->messages_received;
  counts->bytes_received += bytes_of(count, type);
}

void count_collective() {
  if (counts != nullptr) ++counts->collectives;
}

}  // namespace

// The names are MPI's, and each implementation names the parameters in its own way.
// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
extern "C" {

int MPI_Init(int* argc, char*** argv) { return start_counting(PMPI_Init(argc, argv)); }

int MPI_Init_thread(int* argc, char*** argv, int required, int* provided) {
  return start_counting(PMPI_Init_thread(argc, argv, required, provided));
}

// The counts are saved twice, since the launcher kills the other ranks once one has left with an error.
int MPI_Finalize() {
  meter::Counts& own = *std::exchange(counts, nullptr);
  meter::pretend_host = "";
  own.at_end = meter::Usage::now();
  save(own);
  const int result = PMPI_Finalize();
  save(own);
  return result;
}

int MPI_Comm_split_type(MPI_Comm ranks, int type, int key, MPI_Info info, MPI_Comm* part) {
  count_collective();
  if (host_number != 0 && type == MPI_COMM_TYPE_SHARED) return PMPI_Comm_split(ranks, host_number, key, part);
  return PMPI_Comm_split_type(ranks, type, key, info, part);
}

int MPI_Isend(const void* data, int count, MPI_Datatype type, int rank, int tag, MPI_Comm ranks,
              MPI_Request* request) {
  count_send(count, type, rank);
  return PMPI_Isend(data, count, type, rank, tag, ranks, request);
}

int MPI_Issend(const void* data, int count, MPI_Datatype type, int rank, int tag, MPI_Comm ranks,
               MPI_Request* request) {
  count_send(count, type, rank);
  return PMPI_Issend(data, count, type, rank, tag, ranks, request);
}

int MPI_Irecv(void* data, int count, MPI_Datatype type, int rank, int tag, MPI_Comm ranks,
              MPI_Request* request) {
  count_receive(count, type);
  return PMPI_Irecv(data, count, type, rank, tag, ranks, request);
}

int MPI_Imrecv(void* data, int count, MPI_Datatype type, MPI_Message* message, MPI_Request* request) {
  count_receive(count, type);
  return PMPI_Imrecv(data, count, type, message, request);
}

// Defines a collective and its non-blocking twin.
#define LIST(...) __VA_ARGS__
#define COLLECTIVE(blocking, twin, parameters, arguments) \
  int MPI_##blocking(LIST parameters) {                   \
    count_collective();                                   \
    return PMPI_##blocking(LIST arguments);               \
  }                                                       \
  int MPI_##twin(LIST parameters, MPI_Request* request) { \
    count_collective();                                   \
    return PMPI_##twin(LIST arguments, request);          \
  }

COLLECTIVE(Barrier, Ibarrier, (MPI_Comm ranks), (ranks))
COLLECTIVE(Bcast, Ibcast, (void* data, int count, MPI_Datatype type, int root, MPI_Comm ranks),
           (data, count, type, root, ranks))
COLLECTIVE(Allreduce, Iallreduce,
           (const void* in, void* out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm ranks),
           (in, out, count, type, op, ranks))
COLLECTIVE(Scan, Iscan, (const void* in, void* out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm ranks),
           (in, out, count, type, op, ranks))
COLLECTIVE(Gather, Igather,
           (const void* in, int count, MPI_Datatype type, void* out, int each, MPI_Datatype out_type,
            int root, MPI_Comm ranks),
           (in, count, type, out, each, out_type, root, ranks))
COLLECTIVE(Gatherv, Igatherv,
           (const void* in, int count, MPI_Datatype type, void* out, const int* sizes, const int* offsets,
            MPI_Datatype out_type, int root, MPI_Comm ranks),
           (in, count, type, out, sizes, offsets, out_type, root, ranks))
COLLECTIVE(Allgather, Iallgather,
           (const void* in, int count, MPI_Datatype type, void* out, int each, MPI_Datatype out_type,
            MPI_Comm ranks),
           (in, count, type, out, each, out_type, ranks))
COLLECTIVE(Allgatherv, Iallgatherv,
           (const void* in, int count, MPI_Datatype type, void* out, const int* sizes, const int* offsets,
            MPI_Datatype out_type, MPI_Comm ranks),
           (in, count, type, out, sizes, offsets, out_type, ranks))
COLLECTIVE(Alltoall, Ialltoall,
           (const void* in, int count, MPI_Datatype type, void* out, int each, MPI_Datatype out_type,
            MPI_Comm ranks),
           (in, count, type, out, each, out_type, ranks))

}  // extern "C"
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

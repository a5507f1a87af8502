#include <mpi.h>
#include <sched.h>

#include <chrono>
#include <cstdlib>
#include <exception>
#include <stdexcept>
#include <thread>
#include <vector>

#include "sweep/ranks.hpp"

// MPI's default error handler ends the job with a message, so no call here can return a failure.

namespace carom::sweep {
namespace {

int count_core_sharers(MPI_Comm machine) {
  int size = 0;
  MPI_Comm_size(machine, &size);
  cpu_set_t own{};
  sched_getaffinity(0, sizeof own, &own);
  std::vector<cpu_set_t> masks(size);
  MPI_Allgather(&own, sizeof own, MPI_BYTE, masks.data(), sizeof own, MPI_BYTE, machine);
  int sharers = 0;
  for (cpu_set_t& mask : masks) {
    CPU_AND(&mask, &mask, &own);
    if (CPU_COUNT(&mask) > 0) ++sharers;
  }
  return std::max(sharers, 1);
}

class MpiRanks final : public Ranks {
 public:
  MpiRanks() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
    if (provided < MPI_THREAD_SERIALIZED)
      throw std::runtime_error("this MPI library does not support threads");
    MPI_Comm_rank(MPI_COMM_WORLD, &placement_.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &placement_.size);
    MPI_Comm machine = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &placement_.local_rank);
    MPI_Comm_size(machine, &placement_.local_size);
    placement_.core_sharers = count_core_sharers(machine);
    MPI_Comm_free(&machine);
  }

  ~MpiRanks() override {
    // Finalizing waits for every rank. A rank that leaves without it makes the launcher end the others.
    if (std::uncaught_exceptions() == 0) MPI_Finalize();
  }

  [[nodiscard]] Placement placement() const override { return placement_; }

  void send(int to, const std::string& text) override {
    MPI_Send(text.data(), static_cast<int>(text.size()), MPI_CHAR, to, 0, MPI_COMM_WORLD);
  }

  Message receive() override {
    MPI_Status status;
    for (int arrived = 0;; std::this_thread::sleep_for(std::chrono::microseconds(500))) {
      MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &arrived, &status);
      if (arrived != 0) break;
    }
    int length = 0;
    MPI_Get_count(&status, MPI_CHAR, &length);
    Message message{status.MPI_SOURCE, std::string(length, '\0')};
    MPI_Recv(message.text.data(), length, MPI_CHAR, message.from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return message;
  }

 private:
  Placement placement_;
};

}  // namespace
}  // namespace carom::sweep

carom::sweep::Ranks* carom_join_mpi() {
  // Under another launcher, starting MPI would either abort or leave each process alone.
#ifdef OPEN_MPI
  const char* const own_launcher = "OMPI_COMM_WORLD_SIZE";
#else
  const char* const own_launcher = "PMI_SIZE";
  if (std::getenv("OMPI_COMM_WORLD_SIZE") != nullptr) return nullptr;
#endif
  if (std::getenv(own_launcher) == nullptr && std::getenv("PMIX_RANK") == nullptr) return nullptr;
  return new carom::sweep::MpiRanks;
}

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

/// Set once a sweep has thrown, after which the other ranks may be waiting for this one.
bool has_broken_off = false;

/// MPI starts only once in a process, and a Python script may run several sweeps, or have started it itself.
void start_mpi() {
  int is_started = 0;
  int provided = 0;
  MPI_Initialized(&is_started);
  if (is_started == 0) {
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
    // Finalizing waits for every rank. A rank that leaves without it makes the launcher end the others.
    const auto finish = [](int status, void* /*argument*/) {
      int is_finished = 0;
      MPI_Finalized(&is_finished);
      if (status == 0 && !has_broken_off && is_finished == 0) MPI_Finalize();
    };
    on_exit(finish, nullptr);
  }
  MPI_Query_thread(&provided);
  if (provided < MPI_THREAD_SERIALIZED) throw std::runtime_error("this MPI library does not support threads");
}

/// MPI's own waits keep a core busy.
template <class Test>
void wait_until(const Test& test) {
  for (int is_done = 0; test(&is_done), is_done == 0;)
    std::this_thread::sleep_for(std::chrono::microseconds(500));
}

class MpiRanks final : public Ranks {
 public:
  MpiRanks() {
    start_mpi();
    // A communicator of its own keeps the sweep's messages apart from a script's.
    MPI_Comm_dup(MPI_COMM_WORLD, &all_);
    MPI_Comm_rank(all_, &placement_.rank);
    MPI_Comm_size(all_, &placement_.size);
    MPI_Comm machine = MPI_COMM_NULL;
    MPI_Comm_split_type(all_, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &placement_.local_rank);
    MPI_Comm_size(machine, &placement_.local_size);
    placement_.core_sharers = count_core_sharers(machine);
    MPI_Comm_free(&machine);
  }

  ~MpiRanks() override {
    has_broken_off = std::uncaught_exceptions() > 0;
    if (has_broken_off) return;
    MPI_Request meeting = MPI_REQUEST_NULL;
    MPI_Ibarrier(all_, &meeting);
    wait_until([&](int* is_done) { MPI_Test(&meeting, is_done, MPI_STATUS_IGNORE); });
    MPI_Comm_free(&all_);
  }

  [[nodiscard]] Placement placement() const override { return placement_; }

  void send(int to, const std::string& text) override {
    MPI_Send(text.data(), static_cast<int>(text.size()), MPI_CHAR, to, 0, all_);
  }

  Message receive() override {
    MPI_Status status;
    wait_until([&](int* arrived) { MPI_Iprobe(MPI_ANY_SOURCE, 0, all_, arrived, &status); });
    int length = 0;
    MPI_Get_count(&status, MPI_CHAR, &length);
    Message message{status.MPI_SOURCE, std::string(length, '\0')};
    MPI_Recv(message.text.data(), length, MPI_CHAR, message.from, 0, all_, MPI_STATUS_IGNORE);
    return message;
  }

 private:
  MPI_Comm all_ = MPI_COMM_NULL;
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

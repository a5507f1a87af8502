#pragma once

#include <memory>
#include <string>

namespace carom::sweep {

/// Where a process stands among those of a sweep.
struct Placement {
  int rank = 0;
  int size = 1;
  /// Its rank among those on the same machine.
  int local_rank = 0;
  /// How many ranks, this one included, may run on the cores that it may.
  int core_sharers = 1;
  /// How many ranks, this one included, are on the same machine.
  int local_size = 1;
};

/// The processes that an MPI launcher started. One thread at a time may use this.
class Ranks {
 public:
  struct Message {
    int from = 0;
    std::string text;
  };

  /// Waits for the other ranks, unless an exception is on its way.
  virtual ~Ranks() = default;

  [[nodiscard]] virtual Placement placement() const = 0;
  virtual void send(int to, const std::string& text) = 0;
  /// Waits for a message from any rank, without keeping a core busy.
  virtual Message receive() = 0;
};

/// How a process was started.
struct Launch {
  /// Null unless MPI joins several processes.
  std::unique_ptr<Ranks> ranks;
  Placement placement;
  /// Processes that MPI cannot join are tasks, as in a job array: each does a fixed share.
  int task = 0;
  int tasks = 1;
  /// Why MPI cannot join them.
  std::string mismatch;
  /// Set if task 0 does the whole sweep, and this is another.
  bool is_spare = false;
};

/// MPI is in a module that is loaded only if a launcher started several processes, so the program starts as
/// fast without it, and runs where it is not installed.
Launch join_launch();

}  // namespace carom::sweep

/// The module's entry point. The caller owns the result, which is null under a launcher that its MPI cannot
/// use.
extern "C" carom::sweep::Ranks* carom_join_mpi();

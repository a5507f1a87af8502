#pragma once

#include <memory>
#include <optional>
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

  virtual ~Ranks() = default;

  [[nodiscard]] virtual Placement placement() const = 0;
  virtual void send(int to, const std::string& text) = 0;
  /// Waits for a message from any rank, without keeping a core busy.
  virtual Message receive() = 0;
};

/// Null unless a launcher started several processes. MPI is in a module that is loaded only then, so the
/// program starts as fast without it, and runs where it is not installed.
std::unique_ptr<Ranks> join_ranks();

}  // namespace carom::sweep

/// The module's entry point. The caller owns the result.
extern "C" carom::sweep::Ranks* carom_join_mpi();

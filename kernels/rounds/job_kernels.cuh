#pragma once

// The three kernels that do a whole job. Models differ in no member, so each model's takes a `Job<>`.

#include <optional>

#include "runners.cuh"
#include "team_barrier.cuh"

namespace carom::cuda {

/// What one block copies, in order. The host's ends lie one after another in a parcel.
struct alignas(16) Copies {
  static constexpr int room = 12;
  std::array<Copy, room> each{};
  int count = 0;

  /// Where one begins in the parcel.
  [[nodiscard]] std::size_t offset_of(int index) const {
    std::size_t offset = 0;
    for (const Copy& copy : std::span(each).first(index)) offset += (copy.bytes + 15) / 16 * 16;
    return offset;
  }
  [[nodiscard]] std::size_t parcel_bytes() const { return offset_of(count); }
};

/// Where a job and its result pass between the host and a team.
struct Mailbox {
  Job<> job;
  JobCounters report;
  int done = 0;
  /// For the kernel that copies.
  Copies copies;
};
using MailboxNumbers = std::array<std::uint16_t, most_merged_jobs>;

/// No GPU has the shared memory for more.
inline constexpr int most_particles_in_a_block = 2047;
/// Block k does the job in the mailbox that `numbers[k]` names.
using MergedKernel = void (*)(Mailbox* mailboxes, MailboxNumbers numbers);
struct BlockKernel {
  MergedKernel function;
  /// Of all its blocks on one multiprocessor.
  int threads;
  /// The shared memory that a block needs, counting the driver's; what serves a fluid well; and what serves a
  /// jammed packing.
  int least_bytes;
  int usual_bytes;
  int most_bytes;
};
BlockKernel block_kernel_for(const Job<>& job);

/// Each block of a cluster keeps this many particles in its shared memory.
inline constexpr int cluster_tile = 1024;
/// One cluster does the job in the mailbox that is its argument.
struct ClusterKernel {
  const void* function;
  int threads;
  int bytes;
  int blocks;
};
/// Nothing if the run is too large, or no such kernel has its features.
std::optional<ClusterKernel> cluster_kernel_for(const Job<>& job);

/// All blocks do one job. The arguments are the job, a `Scope`, the word at which a grid meets, the report,
/// and a flag to set when that is whole.
struct ResidentKernel {
  const void* function;
  int threads;
};
/// For blocks of so many particles.
template <Model M>
ResidentKernel resident_kernel(int tile);

}  // namespace carom::cuda

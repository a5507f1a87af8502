#pragma once

// The two kernels that do a whole job. Models differ in no member, so each model's takes a `Job<>`.

#include "runners.cuh"
#include "team_barrier.cuh"

namespace carom::cuda {

/// Where a job and its result pass between the host and a team.
struct Mailbox {
  Job<> job;
  JobCounters report;
  int done = 0;
};
using MailboxNumbers = std::array<std::uint16_t, most_merged_jobs>;

/// The threads of its blocks on one multiprocessor. With more, registers spill.
inline constexpr int merged_threads = 384;
/// Block k does the job in the mailbox that `numbers[k]` names.
using MergedKernel = void (*)(Mailbox* mailboxes, MailboxNumbers numbers);
MergedKernel merged_kernel_for(const Job<>& job);
/// The shared memory that such a block takes.
int shared_bytes_for(int particles);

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

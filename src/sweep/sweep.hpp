#pragma once

#include "sweep/tables.hpp"

namespace carom::sweep {

/// How the members of a share ended.
struct MemberCounts {
  std::size_t members = 0;
  std::size_t finished = 0;
  std::size_t failed = 0;
};

struct SweepResult {
  std::filesystem::path folder;
  MemberCounts counts;
  Effort effort;
  Tables tables;
};

/// The options' output, or else the config's without its extension.
std::filesystem::path sweep_folder(const Config& config, const RunOptions& options);

/// Runs a share of the config's sweep; `options.output` names its folder. Under an MPI launcher every rank
/// calls this, and only rank 0 gets the result. With no share given, processes that MPI cannot join take one
/// each. Throws `InputError` before anything is written, and `SetupStopped` if it is stopped before any
/// member starts.
std::optional<SweepResult> run_sweep(const Config& config, const std::optional<Share>& given,
                                     const RunOptions& options);

/// If OMP_PROC_BIND or OMP_PLACES has OpenMP bind threads, starts this program again with binding off, on all
/// the cores that the places cover; otherwise returns. Call it before reading any input.
///
/// OpenMP would bind the first thread of every member to the first place, and its next to the second. It
/// reads those variables before `main`, and has no call that undoes them.
void restart_without_thread_binding();

}  // namespace carom::sweep

#pragma once

namespace carom::sweep {

/// If OMP_PROC_BIND or OMP_PLACES has OpenMP bind threads, starts this program again with binding off, on all
/// the cores that the places cover; otherwise returns. Call it before reading any input.
///
/// OpenMP would bind the first thread of every member to the first place, and its next to the second. It
/// reads those variables before `main`, and has no call that undoes them.
void restart_without_thread_binding();

}  // namespace carom::sweep

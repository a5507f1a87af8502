#include "sweep/ranks.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <vector>

#include "carom/errors.hpp"

namespace carom::sweep {
namespace {

/// The environment variables in which a launcher tells a process its place.
struct Launcher {
  const char* name;
  const char* size;
  const char* rank;
  const char* local_size;
  const char* local_rank;
};

/// Its local size reads like "4(x2),3", with the fullest machine first.
constexpr Launcher slurm{"srun", "SLURM_STEP_NUM_TASKS", "SLURM_PROCID", "SLURM_STEP_TASKS_PER_NODE",
                         "SLURM_LOCALID"};

/// Slurm is last, because the others start their own helpers through it.
constexpr std::array<Launcher, 3> launchers{{
    {"Open MPI's mpirun", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE",
     "OMPI_COMM_WORLD_LOCAL_RANK"},
    {"a PMI launcher (MPICH, Intel MPI or srun)", "PMI_SIZE", "PMI_RANK", "MPI_LOCALNRANKS",
     "MPI_LOCALRANKID"},
    slurm,
}};

int number_in(const char* variable, int otherwise) {
  const char* value = std::getenv(variable);
  return value != nullptr ? std::atoi(value) : otherwise;
}

/// Without MPI the others' cores are unknown, so this takes the processes to be spread evenly.
Placement place_alone(const Launcher& launcher) {
  Placement placement;
  placement.local_rank = std::max(number_in(launcher.local_rank, number_in(slurm.local_rank, 0)), 0);
  placement.local_size =
      std::max(number_in(launcher.local_size, number_in(slurm.local_size, 1)), placement.local_rank + 1);
  cpu_set_t own{};
  sched_getaffinity(0, sizeof own, &own);
  const int all_cores = number_in("SLURM_CPUS_ON_NODE", static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN)));
  placement.core_sharers =
      std::clamp(placement.local_size * CPU_COUNT(&own) / std::max(all_cores, 1), 1, placement.local_size);
  return placement;
}

/// Whether this process was started from the shell of `srun --pty`. Only task 0 has that terminal; the other
/// tasks' shells have ended at once, so nobody would do their shares. A launcher that is run from there hands
/// the terminal's variable on, but then sets a local size or, if it is srun, makes this process a task.
bool is_under_terminal(const Launcher& launcher) {
  const bool is_slurms =
      std::string_view(launcher.size) == slurm.size || std::getenv(launcher.local_size) == nullptr;
  return is_slurms && std::getenv("SLURM_PTY_PORT") != nullptr && number_in("SLURM_TASK_PID", 0) != getpid();
}

/// In the Python package, if its module holds this code. Else beside the program, or where that installs it.
std::vector<std::filesystem::path> module_folders() {
  const std::filesystem::path program = std::filesystem::canonical("/proc/self/exe").parent_path();
  Dl_info own{};
  dladdr(&launchers, &own);
  const std::filesystem::path holder = own.dli_fname;
  if (holder.extension() == ".so") return {holder.parent_path() / "bin"};
  return {program, program / CAROM_MODULE_FOLDER};
}

/// Sets `launch.ranks`, or else `launch.mismatch`.
void join_mpi(Launch& launch) {
  launch.mismatch = "this carom was built without MPI";
  for (const auto& folder : module_folders()) {
    const std::filesystem::path file = folder / "libcarom_mpi.so";
    if (!std::filesystem::exists(file)) continue;
    // Open MPI's own plug-ins look up its symbols globally.
    void* module = dlopen(file.c_str(), RTLD_NOW | RTLD_GLOBAL);
    void* entry = module != nullptr ? dlsym(module, "carom_join_mpi") : nullptr;
    if (entry == nullptr) {
      launch.mismatch = fmt::format("MPI cannot be loaded ({})", dlerror());
      return;
    }
    launch.ranks.reset(reinterpret_cast<decltype(&carom_join_mpi)>(entry)());
    if (launch.ranks && launch.ranks->placement().size == 1) launch.ranks.reset();
    launch.mismatch = launch.ranks ? "" : "the MPI that this carom was built with cannot join them";
    return;
  }
}

}  // namespace

Launch join_launch() {
  const auto* launcher =
      std::ranges::find_if(launchers, [](const Launcher& each) { return std::getenv(each.size) != nullptr; });
  Launch launch;
  if (launcher == launchers.end() || number_in(launcher->size, 1) <= 1) return launch;
  if (is_under_terminal(*launcher)) {
    launch.is_spare = number_in(launcher->rank, 0) > 0;
    return launch;
  }
  join_mpi(launch);
  if (launch.ranks) {
    launch.placement = launch.ranks->placement();
    return launch;
  }
  launch.placement = place_alone(*launcher);
  launch.task = number_in(launcher->rank, -1);
  launch.tasks = number_in(launcher->size, 1);
  launch.mismatch =
      fmt::format("{} started {} processes, and {}", launcher->name, launch.tasks, launch.mismatch);
  if (launch.task < 0 || launch.task >= launch.tasks) {
    throw InputError(fmt::format("{}; nor does {} say which one this is", launch.mismatch, launcher->rank));
  }
  return launch;
}

}  // namespace carom::sweep

#include "sweep/ranks.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <cstdlib>
#include <filesystem>

#include "carom/errors.hpp"

namespace carom::sweep {
namespace {

bool launched_with_others() {
  for (const char* variable : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) {
    if (const char* size = std::getenv(variable)) return std::atoi(size) > 1;
  }
  const char* tasks = std::getenv("SLURM_STEP_NUM_TASKS");
  return std::getenv("PMIX_RANK") != nullptr && tasks != nullptr && std::atoi(tasks) > 1;
}

}  // namespace

std::unique_ptr<Ranks> join_ranks() {
  if (!launched_with_others()) return nullptr;
  const std::filesystem::path program_folder = std::filesystem::canonical("/proc/self/exe").parent_path();
  for (const auto& folder : {program_folder, program_folder / CAROM_MODULE_FOLDER}) {
    const std::filesystem::path file = folder / "libcarom_mpi.so";
    if (!std::filesystem::exists(file)) continue;
    // Open MPI's own plug-ins look up its symbols globally.
    void* module = dlopen(file.c_str(), RTLD_NOW | RTLD_GLOBAL);
    void* entry = module != nullptr ? dlsym(module, "carom_join_mpi") : nullptr;
    if (entry == nullptr) throw InputError(fmt::format("cannot load MPI: {}", dlerror()));
    return std::unique_ptr<Ranks>(reinterpret_cast<decltype(&carom_join_mpi)>(entry)());
  }
  throw InputError("this carom was built without MPI; build it with MPI installed, or use --task I/COUNT");
}

}  // namespace carom::sweep

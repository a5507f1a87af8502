#include "sweep/sweep.hpp"

#include <omp.h>
#include <sched.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <system_error>
#include <vector>

namespace carom::sweep {
namespace {

void allow_every_place() {
  cpu_set_t cores{};
  for (int place = 0; place < omp_get_num_places(); ++place) {
    std::vector<int> ids(omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, ids.data());
    for (const int id : ids) CPU_SET(id, &cores);
  }
  if (CPU_COUNT(&cores) > 0) sched_setaffinity(0, sizeof cores, &cores);
}

}  // namespace

void restart_without_thread_binding() {
  const char* setting = std::getenv("OMP_PROC_BIND");
  const bool restarted = setting != nullptr && std::string(setting) == "false";
  if (restarted || omp_get_proc_bind() == omp_proc_bind_false) return;
  allow_every_place();
  for (const char* variable : {"OMP_PLACES", "GOMP_CPU_AFFINITY", "KMP_AFFINITY"}) unsetenv(variable);
  setenv("OMP_PROC_BIND", "false", 1);

  std::vector<std::string> words;
  std::ifstream command_line("/proc/self/cmdline");
  for (std::string word; std::getline(command_line, word, '\0');) words.push_back(word);
  std::vector<char*> arguments(words.size() + 1);
  for (std::size_t k = 0; k < words.size(); ++k) arguments[k] = words[k].data();
  execv(std::filesystem::canonical("/proc/self/exe").c_str(), arguments.data());
  throw std::system_error(errno, std::generic_category(),
                          "cannot restart without OMP_PROC_BIND and OMP_PLACES");
}

}  // namespace carom::sweep

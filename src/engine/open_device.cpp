#include <fmt/format.h>

#include <charconv>
#include <string_view>

#include "carom/errors.hpp"
#include "engine/backend.hpp"

namespace carom {

#if !CAROM_HAS_CUDA
int gpu_count() { return 0; }
int gpu_shared_slots(int /*gpu*/) { return 0; }
std::string gpu_problem(int /*gpu*/) { return "this build has no CUDA back end"; }
#endif

namespace {

/// Below this many particles a round's latency leaves a GPU slower than one CPU core.
constexpr std::size_t fewest_particles_for_gpu = 128;

int gpu_index(std::string_view name) {
  if (name == "cuda") return 0;
  constexpr std::string_view prefix = "cuda:";
  if (name.starts_with(prefix)) {
    int index = -1;
    const char* last = name.data() + name.size();
    if (std::from_chars(name.data() + prefix.size(), last, index).ptr == last && index >= 0) return index;
  }
  throw InputError(fmt::format("unknown device \"{}\": use auto, cpu, cuda or cuda:N", name));
}

}  // namespace

std::shared_ptr<Device> open_device(const DeviceRequest& request, std::size_t particles) {
  const bool automatic = request.name == "auto";
  const bool gpu_pays = request.shared || particles >= fewest_particles_for_gpu;
  if (request.name == "cpu" || (automatic && !(gpu_pays && gpu_count() > 0)))
    return open_cpu(request.threads);

  [[maybe_unused]] const int index = automatic ? 0 : gpu_index(request.name);
#if CAROM_HAS_CUDA
  if (index < gpu_count()) {
    const std::string problem = gpu_problem(index);
    if (problem.empty()) return open_gpu(index, request);
    if (automatic) return open_cpu(request.threads, problem);
    throw InputError(fmt::format("device {} was asked for, but {}", request.name, problem));
  }
  if (gpu_count() > 0)
    throw InputError(
        fmt::format("there is no GPU {}: this machine has {}, numbered from 0", index, gpu_count()));
  throw InputError(fmt::format("device {} was asked for, but no GPU works: {}", request.name, why_no_gpu()));
#else
  throw InputError(fmt::format(
      "device {} was asked for, but this build has no CUDA back end, so no GPU works", request.name));
#endif
}

}  // namespace carom

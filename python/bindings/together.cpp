// Many simulations at once, placed as a sweep places its members.

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "stepping.hpp"
#include "sweep/lane.hpp"
#include "workers.hpp"

namespace carom::python {
namespace {

/// Simulations that asked for the same device, and are all small or all large.
struct Group {
  sweep::Workload workload;
  std::vector<std::size_t> members;
  sweep::Lane lane;
  std::atomic<std::size_t> taken = 0;
};

sweep::Lane lane_of(const sweep::Workload& workload, const std::string& device) {
  sweep::Resources resources;
  resources.cores = static_cast<std::size_t>(open_device({.name = "cpu"}, 0)->threads());
  resources.cpu_allowed = device == "auto";
  resources.members_in_memory = workload.members;
  if (const auto opened = open_device({device, 1, true}, workload.most_particles); opened->is_gpu()) {
    resources.gpu = opened->name();
    resources.gpu_slots = gpu_shared_slots(std::stoi(resources.gpu.substr(std::size("cuda"))));
  }
  return sweep::choose_lane(workload, resources);
}

void throw_first(const std::vector<std::exception_ptr>& failures) {
  const auto has_failed = [](const std::exception_ptr& failure) { return failure != nullptr; };
  const auto first = std::ranges::find_if(failures, has_failed);
  if (first == failures.end()) return;
  const auto message = [&](const std::exception& error) {
    return fmt::format("{} of {} simulations failed, first number {}: {}",
                       std::ranges::count_if(failures, has_failed), failures.size(), first - failures.begin(),
                       error.what());
  };
  try {
    std::rethrow_exception(*first);
  } catch (const InputError& error) {
    throw InputError(message(error));
  } catch (const RunError& error) {
    throw RunError(message(error));
  }
}

}  // namespace

void run_stage(Held& held, const std::optional<std::string>& keys, const RunOptions& options) {
  Simulation& simulation = *held.simulation;
  simulation.set_options(options);
  StageResult result = keys ? simulation.run(*keys) : simulation.run();
  Summary only;
  only.stages.push_back(std::move(result.summary));
  held.last_stage = std::make_shared<EndedStage>(EndedStage{to_json(only), std::move(result.tables)});
}

void run_together(std::span<Held* const> all, const std::optional<std::string>& keys, const Watch& watch) {
  std::map<std::tuple<bool, std::string, EngineKind>, Group> groups;
  for (std::size_t index = 0; index < all.size(); ++index) {
    const Simulation& simulation = *all[index]->simulation;
    if (!keys && !simulation.has_next_stage() && all[index]->last_stage) continue;
    const auto particles = static_cast<std::size_t>(simulation.summary().particles);
    const EngineKind engine = simulation.options().engine.kind;
    Group& group = groups[{particles <= sweep::largest_shared_member, all[index]->device.name, engine}];
    group.members.push_back(index);
    group.workload = {group.members.size(), std::max(group.workload.most_particles, particles), engine};
  }

  std::vector<std::exception_ptr> failures(all.size());
  const auto work_through = [&](Group& group) {
    for (std::size_t next = group.taken++; next < group.members.size(); next = group.taken++) {
      const std::size_t index = group.members[next];
      try {
        RunOptions options = watch.hook(all[index]->simulation->options(), index);
        options.device = group.lane.device;
        run_stage(*all[index], keys, options);
      } catch (const std::exception&) {
        failures[index] = std::current_exception();
      }
    }
  };
  for (auto& [kind, group] : groups) group.lane = lane_of(group.workload, std::get<std::string>(kind));
  std::vector<std::function<void()>> tasks;
  for (auto& entry : groups)
    tasks.insert(tasks.end(), entry.second.lane.width, [&, group = &entry.second] { work_through(*group); });
  run_at_once(tasks);
  throw_first(failures);
}

}  // namespace carom::python

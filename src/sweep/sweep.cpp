#include "sweep/sweep.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <future>

#include "base/interruption.hpp"
#include "simulation/stage_plan.hpp"
#include "sweep/crew.hpp"

namespace carom::sweep {
namespace {

/// Members that need a whole GPU, then those that can share one. Large ones go first, so that the sweep does
/// not end with one worker busy.
std::vector<Batch> make_batches(const Plan& plan, const Share& share) {
  const auto particles = [&](std::size_t member) {
    return plan.points[plan.members[member].point].outline.particles;
  };
  Batch all = share.members(plan);
  std::stable_sort(all.begin(), all.end(), [&](auto a, auto b) { return particles(a) > particles(b); });
  const auto small = std::find_if(all.begin(), all.end(),
                                  [&](auto member) { return particles(member) <= largest_shared_member; });
  std::vector<Batch> batches{{all.begin(), small}, {small, all.end()}};
  std::erase_if(batches, [](const Batch& batch) { return batch.empty(); });
  return batches;
}

Share share_of(const Launch& launch, const RunOptions& options) {
  if (launch.task == 0 && launch.tasks > 1) {
    log_to(options, LogLevel::warning,
           fmt::format("{}, so each takes a fixed share of the members, as with --task I/{}; "
                       "if each has a sweep of its own, give --task 0/1",
                       launch.mismatch, launch.tasks));
  }
  return {static_cast<std::size_t>(launch.task), static_cast<std::size_t>(launch.tasks)};
}

}  // namespace

std::filesystem::path sweep_folder(const Config& config, const RunOptions& options) {
  if (!options.output.empty()) return options.output;
  if (config.output.file.empty()) return config.source.path.stem();
  return std::filesystem::path(config.output.file).replace_extension();
}

std::optional<SweepResult> run_sweep(const Config& config, const std::optional<Share>& given,
                                     const RunOptions& options) {
  const Launch launch = join_launch();
  if (launch.is_spare && !given) {
    log_to(
        options, LogLevel::warning,
        "SLURM_PTY_PORT is set, as by srun --pty, so task 0 runs every member; unset it to share them out");
    return std::nullopt;
  }
  const std::unique_ptr<Ranks>& ranks = launch.ranks;
  const Placement& placement = launch.placement;
  const Share share = given ? *given : share_of(launch, options);
  RunOptions resolved = options;
  resolved.output = sweep_folder(config, options);

  const std::function<void()> check_stop = setup_hooks(options).check_stop;
  auto setting_up = std::make_unique<Interruptible>(check_stop);
  const Plan plan(config);
  const std::vector<Batch> batches = make_batches(plan, share);
  Crew crew(plan, batches, resolved, placement);
  if (placement.rank != 0) {
    RemoteQueue queue(*ranks);
    crew.work(queue);
    queue.leave();
    return std::nullopt;
  }

  Folder folder(plan, share, resolved.output, resolved.if_exists);
  const Effort effort{crew.device().name(), crew.device().hardware(), placement.size};
  folder.write_tables(effort);
  setting_up.reset();
  Dispatcher dispatcher(batches, folder, resolved, effort);
  std::future<void> server;
  if (ranks) server = std::async(std::launch::async, [&] { serve(dispatcher, *ranks); });
  crew.work(dispatcher);
  if (ranks) server.get();
  return dispatcher.close();
}

}  // namespace carom::sweep

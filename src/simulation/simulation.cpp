#include "carom/simulation.hpp"

#include <fmt/format.h>

#include "simulation/continuation.hpp"
#include "simulation/needs.hpp"
#include "simulation/output_path.hpp"
#include "simulation/stage_run.hpp"

namespace carom {
namespace {

namespace fs = std::filesystem;

/// Every refusal comes in `start` or `resume` before the first write.
class Simulation {
 public:
  Simulation(const Config& config, const RunOptions& options)
      : config_(config), options_(options), path_(output_path(config, options)), checkpoints_(path_) {}

  Summary simulate() {
    check_output(path_, config_, options_.if_exists);
    if (fs::exists(path_)) file_.emplace(path_, JournaledFile::Access::write);
    if (options_.if_exists != IfExists::resume) return start();
    if (!file_ || file_->blank()) {
      if (fs::exists(checkpoints_.latest)) {
        log(LogLevel::warning,
            path_.string() + " is missing, so its checkpoint is of no use: starting again");
      }
      return start();
    }
    Continuation continuation = examine_result(config_, *file_, options_);
    if (continuation.finished) {
      log(LogLevel::info, path_.string() + " is already finished");
      return *continuation.finished;
    }
    if (!continuation.checkpoint) return start();
    if (continuation.adds_stages) check_new_stages();
    return resume(std::move(*continuation.checkpoint), continuation.latest_is_unusable);
  }

 private:
  void log(LogLevel level, const std::string& message) const {
    if (options_.log) options_.log(level, message);
  }

  /// Opens the device, and returns the summary of no stages.
  Summary choose_device(std::size_t particles, const Box& box) {
    device_ = open_device(options_.device, particles);
    require_memory(config_, particles, *device_, options_.engine);
    Summary summary;
    summary.particles = static_cast<std::int64_t>(particles);
    summary.dimensions = box.dimensions;
    summary.seed = config_.seed;
    summary.engine = options_.engine.kind == EngineKind::rounds ? "rounds" : "argmin";
    summary.device = device_->name();
    summary.finished = false;
    log(LogLevel::info,
        fmt::format("{} particles on {} ({}{}), engine {}", particles, summary.device, device_->hardware(),
                    device_->is_gpu() ? "" : fmt::format(", threads: {}", device_->threads()),
                    summary.engine));
    return summary;
  }

  void check_new_stages() const {
    // Set-up checks the stages against the system. It needs the input files, which a run that has moved to
    // another machine may have left behind.
    const auto is_missing = [&](const std::string& file) {
      return !file.empty() && !fs::exists(config_.path_of(file));
    };
    if (is_missing(config_.system.file)) return;
    for (const SpeciesConfig& species : config_.species) {
      if (is_missing(species.sizes.file)) return;
    }
    const SystemPlan checked(config_, setup_hooks({}));
  }

  [[nodiscard]] ResultHeader header(const System& system) const {
    return {system.size(), system.box, system.species_names, resolved_text(config_),
            input_checksums(config_)};
  }

  Summary start() {
    SystemPlan plan(config_, setup_hooks(options_));
    check_measurements(config_, plan.outline());
    Summary summary = choose_device(plan.outline().particles, plan.outline().box);
    if (const std::string shortage = disk_shortage(disk_needs(config_, plan.outline()), path_);
        !shortage.empty()) {
      log(LogLevel::warning, shortage);
    }
    System system;
    try {
      // The start is the same whichever engine makes it, so take the fast one.
      system = plan.build(device_);
    } catch (const SetupStopped&) {
      return summary;
    }

    if (!file_) file_.emplace(path_, JournaledFile::Access::create);
    checkpoints_.remove();
    file_->clear();
    OutputQueue output(*file_, header(system), !options_.device.shared);
    output.post([summary](ResultWriter& writer) { writer.write_summary(summary); });
    Run run{config_, options_, device_, output, checkpoints_, summary};
    std::optional<System> next = std::move(system);
    return run_rest(run, next);
  }

  Summary resume(Checkpoint checkpoint, bool latest_is_unusable) {
    System system = starting_system_of(checkpoint);
    Summary summary = choose_device(system.size(), system.box);
    summary.stages = checkpoint.summary.stages;
    check_measurements(config_, outline_of(system));
    const std::size_t stage = summary.stages.size();
    log(LogLevel::info, fmt::format("continuing {} from time {:.9g} of stage {}", path_.string(),
                                    checkpoint.state.progress.time, config_.stages[stage].name));

    // Or the next checkpoint would put it in the place of the good one.
    if (latest_is_unusable) fs::remove(checkpoints_.latest);
    OutputQueue output(*file_, header(system), !options_.device.shared);
    Run run{config_, options_, device_, output, checkpoints_, summary, checkpoint.ledger.stored_frames};
    std::optional<System> next = StageRun(run, std::move(system), std::move(checkpoint)).complete();
    if (next) log_warnings(run.summary.stages.back());
    return run_rest(run, next);
  }

  Summary run_rest(Run& run, std::optional<System>& system) const {
    while (system && run.summary.stages.size() < config_.stages.size()) {
      system = StageRun(run, std::move(*system)).complete();
      if (system) log_warnings(run.summary.stages.back());
    }
    return run.summary;
  }

  void log_warnings(const StageSummary& stage) const {
    for (const std::string& warning : stage.warnings) {
      log(LogLevel::warning, fmt::format("stage {}: {}", stage.name, warning));
    }
  }

  const Config& config_;
  const RunOptions& options_;
  const fs::path path_;
  const CheckpointFiles checkpoints_;
  std::optional<JournaledFile> file_;
  std::shared_ptr<Device> device_;
};

}  // namespace

Summary simulate(const Config& config, const RunOptions& options) {
  return Simulation(config, options).simulate();
}

}  // namespace carom

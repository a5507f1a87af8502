#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "base/interruption.hpp"
#include "carom/errors.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/export_target.hpp"
#include "formats/frame_reader.hpp"
#include "io/frame_choice.hpp"
#include "io/layout.hpp"
#include "io/table_csv.hpp"
#include "setup/bond_graph.hpp"
#include "simulation/stage_run.hpp"

namespace carom::cli {
namespace {

namespace fs = std::filesystem;

class ExportCommand final : public Command {
 public:
  [[nodiscard]] std::string name() const override { return "export"; }
  [[nodiscard]] std::string description() const override {
    return "Write frames, a measurement or the collision log as text";
  }

  std::vector<Option> options() override {
    return {
        {"FILE", "A result, finished or not, or a start file", &file_, "", true},
        {"OUT", "Ends in .xyz, .dump, .sph, .csv, .data or .vtk", &out_, "", true},
        {"--frames", "last (the default), all, an index, or a Python slice A:B:STEP", &frames_, "WHICH"},
        {"--measurement", "Instead of frames: rdf, msd, thermodynamics, observables, collision_log, ...",
         &measurement_, "NAME"},
        {"--stage", "Only this stage; by default, for a measurement, the last that has it", &stage_, "NAME"},
        {"--unwrapped", "Do not wrap positions into the box", &style_.unwrapped},
        {"--time", "State each frame's time in a .dump too, in two more header lines", &style_.dump_time},
        {"--force", "Replace OUT if it exists", &force_}};
  }

  int run() override {
    const ExportTarget target(out_, file_, force_, style_);
    if (!measurement_.empty() &&
        (target.format() != ExportFormat::csv || !frames_.empty() || style_.unwrapped)) {
      throw InputError("--measurement writes a .csv file, and takes no --frames or --unwrapped");
    }
    if (frames_.empty()) frames_ = "last";

    // Dying of a signal would leave a partial file behind.
    const std::function<void()> check = [this, &stop = stop_on_signals()] {
      if (stop) throw RunError("stopped by a signal before " + out_ + " was written");
    };
    const Interruptible interruptible(check);
    if (!looks_like_result(file_)) {
      convert(target);
    } else if (measurement_.empty()) {
      export_frames(ResultReader(file_), target);
    } else {
      export_measurement(ResultReader(file_), target);
    }
    return exit_done;
  }

 private:
  /// The indices of the stages to look in: the chosen one, or all.
  [[nodiscard]] std::vector<std::size_t> chosen_stages(const Config& config) const {
    std::vector<std::size_t> chosen;
    std::vector<std::string> names;
    for (const StageConfig& stage : config.stages) {
      if (stage_.empty() || stage_ == stage.name) chosen.push_back(names.size());
      names.push_back(stage.name);
    }
    if (chosen.empty()) {
      throw InputError(fmt::format("{} has no stage {}; it has {}", file_, stage_, fmt::join(names, ", ")));
    }
    return chosen;
  }

  void export_frames(const ResultReader& result, const ExportTarget& target) const {
    std::int64_t first = 0;
    auto count = static_cast<std::int64_t>(result.frame_count());
    if (const fs::path checkpoint = CheckpointFiles(file_).latest;
        count == 0 && stage_.empty() && fs::exists(checkpoint)) {
      log(LogLevel::info, file_ + " has no frame yet: taking the particles of its checkpoint");
      return target.write_frames({0}, [&](std::int64_t) {
        StoredFrame frame = frame_of(read_checkpoint(checkpoint));
        return TimedSystem{std::move(frame.system), frame.time};
      });
    }
    if (!stage_.empty()) {
      const auto stage = static_cast<double>(chosen_stages(parse_config({result.config(), file_, {}}))[0]);
      const Table observables = result.observables();
      const auto& stages = std::ranges::find(observables.columns, "stage", &Column::name)->values;
      first = std::ranges::lower_bound(stages, stage) - stages.begin();
      count = std::ranges::count(stages, stage);
    }
    std::vector<std::int64_t> chosen = choose_frames(frames_, count);
    for (std::int64_t& index : chosen) index += first;
    target.write_frames(chosen, [&](std::int64_t index) {
      StoredFrame frame = result.frame(index);
      return TimedSystem{std::move(frame.system), frame.time};
    });
  }

  void export_measurement(const ResultReader& result, const ExportTarget& target) const {
    if (measurement_ == "observables") {
      if (!stage_.empty()) throw InputError("observables cover every stage, and take no --stage");
      return target.write([&](std::ostream& out) { write_csv(out, result.observables()); });
    }
    const Config config = parse_config({result.config(), file_, {}});
    std::string found;
    std::string stored = "observables";
    for (const std::size_t index : chosen_stages(config)) {
      const std::string& stage = config.stages[index].name;
      std::vector<std::string> names = result.measurement_names(stage);
      if (result.event_count(stage)) names.emplace_back(layout::collision_log);
      if (std::ranges::count(names, measurement_) > 0) found = stage;
      if (!names.empty()) stored += fmt::format("; {} in stage {}", fmt::join(names, ", "), stage);
    }
    if (found.empty()) throw InputError(fmt::format("{} has no {}; it has {}", file_, measurement_, stored));
    log(LogLevel::info, fmt::format("{} of stage {}", measurement_, found));
    target.write([&](std::ostream& out) {
      if (measurement_ == layout::collision_log) return write_events_csv(out, result, found);
      write_csv(out, result.measurement(found, measurement_));
    });
  }

  /// Says what was not read, or was read by a rule that the user may not expect.
  void explain(const Frame& frame) const {
    for (const std::string& note : frame.account.notes) log(LogLevel::info, file_ + ": " + note);
    for (const std::string& warning : frame.account.warnings) log(LogLevel::warning, file_ + ": " + warning);
    if (std::ranges::adjacent_find(frame.bond_types, std::not_equal_to{}) != frame.bond_types.end())
      log(LogLevel::warning, file_ + ": its bond types have no limits, so the export cannot tell them apart");
    if (frame.dropped_depth) log(LogLevel::info, file_ + ": " + thin_box_note);
    if (!frame.velocity_doubt.empty()) {
      log(LogLevel::warning, file_ + ": " + frame.velocity_doubt + ", so the export has no velocities");
    }
  }

  void convert(const ExportTarget& target) const {
    if (!measurement_.empty() || !stage_.empty()) {
      throw InputError(file_ + " is not a result, so it has no stages or measurements");
    }
    std::optional<FrameReader> reader;
    std::int64_t next = 0;
    bool explained = false;
    target.write_frames(choose_frames(frames_, count_frames(file_)), [&](std::int64_t index) {
      if (!reader || next > index) {
        reader.emplace(file_);
        next = 0;
      }
      for (; next < index; ++next) reader->skip();
      ++next;
      Frame frame = reader->next().value();
      if (!std::exchange(explained, true)) explain(frame);
      const double time = frame.time.value_or(0);
      System system = to_system(std::move(frame), file_);
      make_molecules_whole(system);
      return TimedSystem{std::move(system), time};
    });
  }

  std::string file_;
  std::string out_;
  std::string frames_;
  std::string measurement_;
  std::string stage_;
  ExportStyle style_;
  bool force_ = false;
};

}  // namespace

std::unique_ptr<Command> export_command() { return std::make_unique<ExportCommand>(); }

}  // namespace carom::cli

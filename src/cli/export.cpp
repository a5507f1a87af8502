#include <fmt/format.h>

#include <algorithm>

#include "base/interruption.hpp"
#include "carom/errors.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/export_target.hpp"
#include "cli/frame_source.hpp"
#include "formats/text.hpp"
#include "io/layout.hpp"
#include "io/table_csv.hpp"
#include "simulation/checkpoint_particles.hpp"

namespace carom::cli {
namespace {

namespace fs = std::filesystem;

class ExportCommand {
 public:
  int run(const Parse& parse) {
    parse(
        {{"FILE", "A result, finished or not, or a start file", &file_, "", true},
         {"OUT", "Ends in .xyz, .dump, .sph, .csv, .data or .vtk", &out_, "", true},
         {"--frames", "last (the default), all, an index, or a Python slice A:B:STEP", &frames_, "WHICH"},
         {"--measurement", "Instead of frames: rdf, msd, thermodynamics, observables, collision_log, ...",
          &measurement_, "NAME"},
         {"--stage", "Only this stage; by default, for a measurement, the last that has it", &stage_, "NAME"},
         {"--unwrapped", "Do not wrap positions into the box", &style_.unwrapped},
         {"--time", "State each frame's time in a .dump too, in two more header lines", &style_.dump_time},
         file_flags_.column_option(),
         file_flags_.atom_style_option(),
         {"--force", "Replace OUT if it exists", &force_}});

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
    FrameSource source(file_, stage_, file_flags_);
    if (measurement_.empty()) {
      export_frames(source, target);
    } else if (source.result() != nullptr) {
      export_measurement(*source.result(), target);
    } else {
      throw InputError(file_ + " is not a result, so it has no stages or measurements");
    }
    return exit_done;
  }

 private:
  void export_frames(FrameSource& source, const ExportTarget& target) const {
    if (const fs::path checkpoint = CheckpointFiles(file_).latest; source.result() != nullptr &&
                                                                   source.result()->frame_count() == 0 &&
                                                                   stage_.empty() && fs::exists(checkpoint)) {
      log(LogLevel::info, file_ + " has no frame yet: taking the particles of its checkpoint");
      return target.write_frames(source, {0},
                                 [&](std::int64_t) { return frame_of(read_checkpoint(checkpoint)); });
    }
    target.write_frames(source, source.choose(frames_),
                        [&](std::int64_t index) { return source.load(index); });
  }

  void export_measurement(const ResultReader& result, const ExportTarget& target) const {
    if (measurement_ == "observables") {
      if (!stage_.empty()) throw InputError("observables cover every stage, and take no --stage");
      return target.write([&](std::ostream& out) { write_csv(out, result.observables()); });
    }
    const Config config = parse_config({result.config(), file_, {}});
    std::string found;
    std::string stored = "observables";
    for (const std::size_t index : chosen_stages(config, stage_, file_)) {
      const std::string& stage = config.stages[index].name;
      std::vector<std::string> names = result.measurement_names(stage);
      if (result.event_count(stage)) names.emplace_back(layout::collision_log);
      if (std::ranges::count(names, measurement_) > 0) found = stage;
      if (!names.empty()) stored += fmt::format("; {} in stage {}", joined(names, ", "), stage);
    }
    if (found.empty()) throw InputError(fmt::format("{} has no {}; it has {}", file_, measurement_, stored));
    log(LogLevel::info, fmt::format("{} of stage {}", measurement_, found));
    target.write([&](std::ostream& out) {
      if (measurement_ == layout::collision_log) return write_events_csv(out, result, found);
      write_csv(out, result.measurement(found, measurement_));
    });
  }

  std::string file_;
  std::string out_;
  std::string frames_;
  std::string measurement_;
  std::string stage_;
  FileFlags file_flags_;
  ExportStyle style_;
  bool force_ = false;
};

}  // namespace

int export_command(const Parse& parse) { return ExportCommand().run(parse); }

}  // namespace carom::cli

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "carom/errors.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "formats/frame_reader.hpp"
#include "formats/frame_writer.hpp"
#include "io/frame_choice.hpp"
#include "io/layout.hpp"
#include "io/table_csv.hpp"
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
        {"OUT", "Ends in .xyz, .dump, .sph or .csv", &out_, "", true},
        {"--frames", "last (the default), all, an index, or a Python slice A:B:STEP", &frames_, "WHICH"},
        {"--measurement", "Instead of frames: rdf, msd, thermodynamics, observables, collision_log, ...",
         &measurement_, "NAME"},
        {"--stage", "Only this stage; by default, for a measurement, the last that has it", &stage_, "NAME"},
        {"--force", "Replace OUT if it exists", &force_}};
  }

  int run() override {
    const std::optional<ExportFormat> format = export_format(out_);
    if (!format) throw InputError(out_ + ": the name must end in .xyz, .dump, .sph or .csv");
    if (!measurement_.empty() && (format != ExportFormat::csv || !frames_.empty())) {
      throw InputError("--measurement writes a .csv file, and takes no --frames");
    }
    if (frames_.empty()) frames_ = "last";
    if (fs::exists(out_) && !force_) throw InputError("will not overwrite " + out_ + ": add --force");
    if (std::error_code missing; fs::equivalent(file_, out_, missing)) {
      throw InputError("will not overwrite " + out_ + ", which is being read");
    }

    if (!looks_like_result(file_)) {
      convert(*format);
      return exit_done;
    }
    const ResultReader result(file_);
    if (measurement_.empty()) {
      export_frames(result, *format);
    } else {
      export_measurement(result);
    }
    return exit_done;
  }

 private:
  /// OUT appears whole or not at all.
  void write(const std::function<void(std::ostream&)>& contents) const {
    const fs::path partial = fmt::format("{}.{}.partial", out_, getpid());
    const auto cause = [&] { return "cannot write " + out_ + ": " + std::generic_category().message(errno); };
    std::ofstream out(partial, std::ios::binary);
    if (!out) throw InputError(cause());
    try {
      contents(out);
      out.close();
      if (!out) throw RunError(cause());
      fs::rename(partial, out_);
    } catch (...) {
      fs::remove(partial);
      throw;
    }
  }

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

  void export_frames(const ResultReader& result, ExportFormat format) const {
    std::int64_t first = 0;
    auto count = static_cast<std::int64_t>(result.frame_count());
    if (const fs::path checkpoint = CheckpointFiles(file_).latest;
        count == 0 && stage_.empty() && fs::exists(checkpoint)) {
      log(LogLevel::info, file_ + " has no frame yet: taking the particles of its checkpoint");
      const StoredFrame frame = frame_of(read_checkpoint(checkpoint));
      return write([&](std::ostream& out) { write_frame(out, format, frame.system, {0, 0, frame.time}); });
    }
    if (!stage_.empty()) {
      const auto stage = static_cast<double>(chosen_stages(parse_config({result.config(), file_, {}}))[0]);
      const Table observables = result.observables();
      const auto& stages = std::ranges::find(observables.columns, "stage", &Column::name)->values;
      first = std::ranges::lower_bound(stages, stage) - stages.begin();
      count = std::ranges::count(stages, stage);
    }
    const std::vector<std::int64_t> chosen = choose_frames(frames_, count);
    write([&](std::ostream& out) {
      for (std::int64_t place = 0; place < std::ssize(chosen) && out; ++place) {
        const std::int64_t index = first + chosen[place];
        const StoredFrame frame = result.frame(index);
        write_frame(out, format, frame.system, {place, index, frame.time});
      }
    });
  }

  void export_measurement(const ResultReader& result) const {
    if (measurement_ == "observables") {
      if (!stage_.empty()) throw InputError("observables cover every stage, and take no --stage");
      return write([&](std::ostream& out) { write_csv(out, result.observables()); });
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
    write([&](std::ostream& out) {
      if (measurement_ == layout::collision_log) return write_events_csv(out, result, found);
      write_csv(out, result.measurement(found, measurement_));
    });
  }

  void convert(ExportFormat format) const {
    if (!measurement_.empty() || !stage_.empty()) {
      throw InputError(file_ + " is not a result, so it has no stages or measurements");
    }
    const std::vector<std::int64_t> chosen = choose_frames(frames_, count_frames(file_));
    write([&](std::ostream& out) {
      std::optional<FrameReader> reader;
      std::int64_t next = 0;
      for (std::int64_t place = 0; place < std::ssize(chosen) && out; ++place, ++next) {
        if (!reader || next > chosen[place]) {
          reader.emplace(file_);
          next = 0;
        }
        for (; next < chosen[place]; ++next) reader->skip();
        Frame frame = reader->next().value();
        const double time = frame.time.value_or(0);
        write_frame(out, format, to_system(std::move(frame), file_), {place, next, time});
      }
    });
  }

  std::string file_;
  std::string out_;
  std::string frames_;
  std::string measurement_;
  std::string stage_;
  bool force_ = false;
};

}  // namespace

std::unique_ptr<Command> export_command() { return std::make_unique<ExportCommand>(); }

}  // namespace carom::cli

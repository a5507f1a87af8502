#include <fmt/format.h>

#include <algorithm>
#include <iostream>

#include "base/interruption.hpp"
#include "carom/errors.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/export_target.hpp"
#include "cli/frame_source.hpp"
#include "cli/summary_text.hpp"
#include "engine/swings.hpp"
#include "io/journaled_file.hpp"
#include "io/table_csv.hpp"
#include "setup/stage_physics.hpp"
#include "simulation/analysis.hpp"
#include "simulation/output_path.hpp"

namespace carom::cli {
namespace {

namespace fs = std::filesystem;

class AnalyseCommand {
 public:
  int run(const Parse& parse) {
    parse({{"FILE", "A result, finished or not, or a start file", &file_, "", true},
           {"--measure", "rdf, crystal, relaxation, ...: the names of a stage's measurements", &names_,
            "NAME", true, true},
           {"--frames", "all (the default), last, an index, or a Python slice A:B:STEP", &frames_, "WHICH"},
           {"--stage", "Only the frames of this stage", &stage_, "NAME"},
           {"--set", "An option of a measurement, such as rdf.range=3", &overrides_, "KEY=VALUE"},
           file_flags_.column_option(),
           file_flags_.atom_style_option(),
           {"--unwrapped", "The file's positions are not wrapped into the box, though it does not say so",
            &unwrapped_},
           {"-o,--output",
            "A .csv for one table, or a .h5md result with all tables and the frames; by default tables are "
            "printed",
            &output_, "FILE"},
           {"--force", "Replace the output if it exists", &force_},
           {"--json", "Print the single numbers as JSON, in place of the tables", &json_},
           {"--device", "auto, cpu, cuda or cuda:N", &device_.name, "DEVICE"},
           {"--threads", "CPU threads", &device_.threads, "N"}});

    check_output();
    const std::function<void()> check = [&stop = stop_on_signals()] {
      if (stop) throw RunError("stopped by a signal; nothing was written");
    };
    const Interruptible interruptible(check);
    FrameSource source(file_, stage_, file_flags_);
    const Config stored =
        source.result() != nullptr ? parse_config({source.result()->config(), file_, {}}) : Config{};
    stages_ = stored.stages;
    std::vector<std::int64_t> indices = source.choose(frames_);
    std::ranges::sort(indices);
    const std::vector<double> times = keep_distinct_times(source, indices);
    const System first = load(source, indices.front());
    Analysis analysis(names_, overrides_, first, times, stored.system, stages_of(source, indices),
                      open_device(device_, first.size()));
    const auto add_frames = [&](ResultWriter* writer) {
      for (std::size_t k = 0; k < analysis.frame_count(); ++k) {
        check();
        analysis.add(load(source, indices[k]), writer);
      }
    };
    if (fs::path(output_).extension() == ".h5md") {
      store(analysis, first, add_frames);
    } else {
      add_frames(nullptr);
    }
    show(analysis);
    return exit_done;
  }

 private:
  void check_output() const {
    if (output_.empty()) return;
    const fs::path kind = fs::path(output_).extension();
    if (kind != ".h5md" && (kind != ".csv" || names_.size() > 1))
      throw InputError(output_ + ": the name must end in .h5md, or for one measurement in .csv");
    if (std::error_code missing; fs::equivalent(file_, output_, missing))
      throw InputError("will not overwrite " + output_ + ", which is being read");
    if (fs::exists(output_) && !force_) throw InputError("will not overwrite " + output_ + ": add --force");
    check_writable(output_);
  }

  System load(FrameSource& source, std::int64_t index) const {
    StoredFrame frame = source.load(index);
    System system = std::move(frame.system);
    // A stage's last frame shows its vibrating walls where they stand, and the others show them at rest.
    if (frame.stage < stages_.size()) settle_faces(system, stage_physics(stages_[frame.stage]));
    const bool flows = frame.stage < stages_.size() && kind_of(stages_[frame.stage]).deforms;
    for (const std::string& name : names_) {
      const measure::Needs needs = measure::needs_of(name);
      if (needs.paths && !source.tells_images() && !unwrapped_)
        throw InputError(
            fmt::format("{} has neither image flags nor unwrapped columns, so it cannot tell the "
                        "displacements that {} needs; "
                        "if its positions were never wrapped into the box, add --unwrapped",
                        file_, name));
      if (needs.paths && flows)
        throw InputError(fmt::format(
            "the frames of stage {} move with a flow, which {} must leave out: ask for it in that stage",
            stages_[frame.stage].name, name));
      if (system.velocity.empty() && needs.velocities)
        throw InputError(fmt::format("{} has no velocities, which {} needs", file_, name));
    }
    system.velocity.resize(system.size());
    return system;
  }

  [[nodiscard]] std::vector<StageConfig> stages_of(FrameSource& source,
                                                   const std::vector<std::int64_t>& indices) const {
    std::vector<StageConfig> stages;
    const Table stored = source.result() != nullptr ? source.result()->observables() : Table{};
    for (std::size_t k = 0; k < indices.size() && stored.rows() > 0; ++k) {
      const auto stage = static_cast<std::size_t>(stored.columns[1].values[indices[k]]);
      if (stage < stages_.size() && (stages.empty() || stages.back().name != stages_[stage].name))
        stages.push_back(stages_[stage]);
    }
    return stages;
  }

  /// A stage's first frame repeats the last of the stage before. A file with no times gets 0, 1, 2 and so on,
  /// unless it is a dump whose steps are not evenly spaced.
  std::vector<double> keep_distinct_times(FrameSource& source, std::vector<std::int64_t>& indices) const {
    const Table stored = source.result() != nullptr ? source.result()->observables() : Table{};
    std::vector<double> times;
    std::vector<std::int64_t> kept;
    std::vector<double> steps;
    for (const std::int64_t index : indices) {
      const double time = stored.rows() > 0 ? stored.columns[0].values[index] : source.load(index).time;
      steps.push_back(source.step());
      if (!times.empty() && time <= times.back()) continue;
      times.push_back(time);
      kept.push_back(index);
    }
    if (source.result() != nullptr || kept == indices) {
      indices = kept;
      return times;
    }
    bool are_even = true;
    for (std::size_t k = 2; k < steps.size(); ++k) {
      are_even = are_even && (steps[k] - steps[0]) * static_cast<double>(indices[1] - indices[0]) ==
                                 (steps[1] - steps[0]) * static_cast<double>(indices[k] - indices[0]);
    }
    const bool by_steps = !are_even && std::ranges::adjacent_find(steps, std::greater_equal{}) == steps.end();
    log(LogLevel::info,
        file_ + " has no rising times, so time counts its " + (by_steps ? "steps" : "frames"));
    return by_steps ? steps : std::vector<double>(indices.begin(), indices.end());
  }

  /// The output appears whole or not at all.
  void store(const Analysis& analysis, const System& first,
             const std::function<void(ResultWriter*)>& add_frames) const {
    const fs::path partial = output_ + ".partial";
    {
      JournaledFile file(partial, JournaledFile::Access::create);
      file.clear();
      ResultWriter writer(file, analysis.header(first));
      add_frames(&writer);
      for (const Table& table : analysis.tables()) writer.write_table(Analysis::stage_name, table);
      writer.write_summary(analysis.summary());
      writer.commit(true);
    }
    fs::rename(partial, output_);
  }

  void show(const Analysis& analysis) const {
    const Summary summary = analysis.summary();
    for (const std::string& warning : summary.stages[0].warnings) log(LogLevel::warning, warning);
    const std::vector<Table> tables = analysis.tables();
    if (fs::path(output_).extension() == ".csv") {
      if (tables.empty()) throw InputError("these frames give no table to write");
      ExportTarget(output_, file_, force_, {}).write([&](std::ostream& out) {
        write_csv(out, tables.front());
      });
    }
    if (json_) return fmt::print("{}\n", to_json(summary));
    const std::string numbers = fmt::format("{1} particles, frames: {0}\n{2}", analysis.frame_count(),
                                            summary.particles, measured_text(summary.stages[0]));
    fmt::print(output_.empty() ? stderr : stdout, "{}", numbers);
    for (std::size_t k = 0; output_.empty() && k < tables.size(); ++k) {
      if (tables.size() > 1) std::cout << (k > 0 ? "\n# " : "# ") << tables[k].name << '\n';
      write_csv(std::cout, tables[k]);
    }
  }

  std::string file_;
  std::vector<std::string> names_;
  std::string frames_ = "all";
  std::string stage_;
  std::vector<std::string> overrides_;
  std::string output_;
  FileFlags file_flags_;
  bool unwrapped_ = false;
  bool force_ = false;
  bool json_ = false;
  DeviceRequest device_;
  /// Of a result.
  std::vector<StageConfig> stages_;
};

}  // namespace

int analyse_command(const Parse& parse) { return AnalyseCommand().run(parse); }

}  // namespace carom::cli

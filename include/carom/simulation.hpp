#pragma once

#include <atomic>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "carom/config.hpp"
#include "carom/device.hpp"
#include "carom/engine_options.hpp"
#include "carom/errors.hpp"
#include "carom/measure/table.hpp"
#include "carom/summary.hpp"
#include "carom/system.hpp"

namespace carom {

/// What to do if the output exists.
enum class IfExists { refuse, overwrite, resume };

enum class LogLevel { info, warning };

/// Where a run stands, for a progress display.
struct RunProgress {
  std::string stage;
  /// Of the stage, from 0 to 1.
  double fraction = 0;
  double time = 0;
  std::int64_t collisions = 0;
  /// Wall-clock time spent in the stage.
  double seconds = 0;
};

/// How to run. None of it changes the trajectory or the averages.
struct RunOptions {
  /// The result file; empty takes the config's. If that is empty too, a `Simulation` writes none.
  std::filesystem::path output;
  IfExists if_exists = IfExists::refuse;
  EngineOptions engine;
  /// With `shared` set the run also writes its result without a thread of its own.
  DeviceRequest device;
  /// Set the flag, from any thread or a signal handler, and the run writes a checkpoint and returns.
  /// Carom never clears it.
  const std::atomic<bool>* stop = nullptr;
  /// Both are called on the thread that runs. Without them the run is silent.
  std::function<void(LogLevel, const std::string&)> log;
  std::function<void(const RunProgress&)> progress;
};

/// What a stage gave.
struct StageResult {
  StageSummary summary;
  /// Those of its measurements, then "thermodynamics".
  std::vector<Table> tables;

  /// Throws `InputError`, naming the tables that there are, if none has this name.
  [[nodiscard]] const Table& table(std::string_view name) const;
};

/// The particles at one moment, in id order, in a device's memory. The arrays are copies, ready for any
/// stream or thread, and may outlive their `Simulation`.
struct DeviceSnapshot {
  std::shared_ptr<Device> device;
  Box box;
  /// Unwrapped.
  Buffer<Vec3> position;
  Buffer<Vec3> velocity;
  Buffer<double> radius;
  Buffer<double> mass;
  Buffer<std::int32_t> species;
};

/// Thrown by a `Simulation`'s constructor if the stop flag is set before the particles are ready.
struct SetupStopped : RunError {
  SetupStopped() : RunError("stopped during set-up") {}
  /// What was known by then. It has no stages.
  Summary summary;
};

/// Particles that go through stages, one call at a time. Between calls they may be read, replaced or copied.
/// Stages give the bits of a config that lists them.
///
/// One thread uses a simulation at a time, even to read it; any number of simulations may run at once. What
/// is refused throws `InputError`, and changes nothing.
class Simulation {
 public:
  /// Sets up the config's system, or with `IfExists::resume` takes up its result. The config needs no stages
  /// (see `ConfigSource::needs_stages`); those that it has wait for `run()`.
  explicit Simulation(Config config, RunOptions options = {});
  /// Starts from given particles, which are checked like a start file. Of the config's [system] only
  /// `temperature` and `overlap_tolerance` count. Left empty, velocities are drawn, masses are 1, and there
  /// is one species.
  explicit Simulation(System system, Config config = {}, RunOptions options = {});
  Simulation(Simulation&&) noexcept;
  Simulation& operator=(Simulation&&) noexcept;
  /// Flushes, and ignores a failure to.
  ~Simulation();

  /// Runs a further stage, which takes the place of any in the config that have not begun. An empty name
  /// takes the default. Throws `RunError` if the stage falls short, and leaves the particles where it ended.
  ///
  /// After a stop, `summary.finished` is false and the stage stays open. `run()` goes on with it; another
  /// stage or `set_system` ends it where it stands, and the config then gives it that time.
  StageResult run(const StageConfig& stage);
  /// The same for the keys of a [[stage]], as TOML: "time = 20\nmeasure.rdf = {}".
  StageResult run(std::string_view keys);
  /// Goes on with an open stage, or else runs the config's next one.
  StageResult run();
  /// Whether there is such a stage.
  [[nodiscard]] bool has_next_stage() const;

  /// The present particles. Valid until the next call that is not const.
  [[nodiscard]] const System& system() const;
  /// Replaces them, after the checks of a start file. Positions may lie outside a periodic box. With a result
  /// file, the count, the species' names and the kinds of boundary are fixed once a stage has begun.
  /// Left empty, velocities are drawn.
  void set_system(System system);
  [[nodiscard]] DeviceSnapshot snapshot() const;
  /// 16 hexadecimal digits that cover every flight. After a stage, the digest of a config that ends with it.
  [[nodiscard]] std::string digest() const;

  /// Of every stage that has begun.
  [[nodiscard]] const Summary& summary() const;
  /// With the stages that have begun, then those that wait.
  [[nodiscard]] const Config& config() const;

  [[nodiscard]] const RunOptions& options() const;
  /// Takes all but `output` and `if_exists`. Another device request moves the simulation to that device.
  void set_options(RunOptions options);

  /// An independent simulation with the same past and the same future, and no result file.
  [[nodiscard]] Simulation copy() const;
  /// Gives the stages that follow random numbers of their own, which depend on the config's seed and this
  /// number. It ends an open stage, as `set_system` does.
  void reseed(std::uint64_t number);
  /// Brings the result file and its checkpoint up to date. Otherwise the file may lag by a second or so.
  void flush();
  /// The same, for a call after each of many short stages. A checkpoint holds the summary of every stage, so
  /// from the 32nd on this writes one only as often as costs a tenth of the time.
  void flush_result();

 private:
  class Parts;
  explicit Simulation(std::unique_ptr<Parts> parts);
  std::unique_ptr<Parts> parts_;
};

/// Runs every stage, and writes the result and its checkpoints. Any number of threads may call this at once,
/// each with its own output; a run keeps one file open.
///
/// Throws `InputError` before anything is written, or `RunError` with what was stored left readable.
Summary simulate(const Config& config, const RunOptions& options = {});

}  // namespace carom

#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "carom/measure/table.hpp"
#include "carom/summary.hpp"
#include "carom/system.hpp"
#include "dynamics/event_record.hpp"

namespace carom {

class JournaledFile;

struct StoredFrame {
  /// Since the start of the run.
  double time = 0;
  std::int64_t collisions = 0;
  std::size_t stage = 0;
  System system;
  std::vector<Property> properties{};
};

/// Whether the file is HDF5, or a result that holds nothing yet.
bool looks_like_result(const std::filesystem::path& path);

/// Reads a result, finished or not. Every failure is an `InputError`. Threads may each have their own reader.
class ResultReader {
 public:
  explicit ResultReader(const std::filesystem::path& path);
  /// Reads a file that the caller keeps open.
  explicit ResultReader(JournaledFile& file);
  ~ResultReader();

  /// Of the program that wrote the file.
  [[nodiscard]] std::string version() const;
  /// The resolved config, as TOML.
  [[nodiscard]] std::string config() const;
  /// "CHECKSUM NAME" of each text file that the config names.
  [[nodiscard]] std::vector<std::string> input_files() const;
  /// Of an unfinished result, as far as its last checkpoint.
  [[nodiscard]] Summary summary() const;
  /// Whether the run has written a checkpoint. Empty for a run begun in format 1, which did not say.
  [[nodiscard]] std::optional<bool> checkpointed() const;

  [[nodiscard]] std::size_t frame_count() const;
  [[nodiscard]] StoredFrame frame(std::size_t index) const;
  /// One row a frame: "time", "temperature", "packing_fraction", "kinetic_energy", ...
  [[nodiscard]] Table observables() const;

  /// The tables stored for a stage: its measurements, and "thermodynamics", which is always there and has
  /// "time" (the middle of each block, since the stage's start), "duration", "temperature", "pressure", "Z".
  /// The collision log is not among them.
  [[nodiscard]] std::vector<std::string> measurement_names(const std::string& stage) const;
  [[nodiscard]] Table measurement(const std::string& stage, const std::string& name) const;

  /// Empty if the stage has no collision log.
  [[nodiscard]] std::optional<std::size_t> event_count(const std::string& stage) const;
  /// Whether the log tells collisions from events at steps, as it does unless the particles are plain
  /// spheres.
  [[nodiscard]] bool has_passages(const std::string& stage) const;
  [[nodiscard]] std::vector<EventRecord> events(const std::string& stage, std::size_t first,
                                                std::size_t count) const;

 private:
  struct Contents;
  std::unique_ptr<Contents> contents_;
};

}  // namespace carom

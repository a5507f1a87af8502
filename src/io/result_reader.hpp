#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "carom/measure/table.hpp"
#include "carom/summary.hpp"
#include "carom/system.hpp"

namespace carom {

struct StoredFrame {
  /// Since the start of the run.
  double time = 0;
  std::int64_t collisions = 0;
  std::size_t stage = 0;
  System system;
};

/// Reads a result, finished or not. Every failure is an `InputError`. Threads may each have their own reader.
class ResultReader {
 public:
  explicit ResultReader(const std::filesystem::path& path);
  ~ResultReader();

  /// Of the program that wrote the file.
  [[nodiscard]] std::string version() const;
  /// The resolved config, as TOML.
  [[nodiscard]] std::string config() const;
  /// Of an unfinished result, as far as its last checkpoint.
  [[nodiscard]] Summary summary() const;

  [[nodiscard]] std::size_t frame_count() const;
  [[nodiscard]] StoredFrame frame(std::size_t index) const;
  /// One row a frame: "time", "temperature", "packing_fraction", "kinetic_energy", ...
  [[nodiscard]] Table observables() const;

  /// The tables stored for a stage: its measurements, and "thermodynamics", which is always there and has
  /// "time" (the middle of each block, since the stage's start), "duration", "temperature", "pressure", "Z".
  /// The collision log is not among them.
  [[nodiscard]] std::vector<std::string> measurement_names(const std::string& stage) const;
  [[nodiscard]] Table measurement(const std::string& stage, const std::string& name) const;

 private:
  struct Contents;
  std::unique_ptr<Contents> contents_;
};

}  // namespace carom

#pragma once

#include "carom/summary.hpp"
#include "engine/stage_kind.hpp"
#include "io/result_writer.hpp"
#include "measure/descriptor.hpp"

namespace carom {

/// Measures stored frames with the code that measures a run.
class Analysis {
 public:
  /// `overrides` are KEY=VALUE, with keys such as "rdf.range". `times` rise, one for each frame that will be
  /// added. `origin` and `stages` are those of the frames' run, if they are a result's. Throws `InputError`.
  Analysis(const std::vector<std::string>& names, const std::vector<std::string>& overrides,
           const System& first, std::vector<double> times, const SystemConfig& origin,
           std::span<const StageConfig> stages, const std::shared_ptr<Device>& device);

  /// Fewer than were offered, if the last one would break the rhythm that time origins need.
  [[nodiscard]] std::size_t frame_count() const { return times_.size(); }
  /// With a writer, it stores the frame and its particles' properties. Throws `InputError` if the frame is
  /// unlike the first.
  void add(const System& system, ResultWriter* writer);

  [[nodiscard]] ResultHeader header(const System& first) const;
  [[nodiscard]] Summary summary() const;
  [[nodiscard]] std::vector<Table> tables() const { return measurements_.tables(); }

  static constexpr const char* stage_name = "analysis";

 private:
  [[nodiscard]] std::vector<std::uint32_t> origins_of(const System& system) const;
  /// Refuses any measurement that does not allow this change, which `what` puts in words.
  void require_allowed(measure::Change change, const char* what) const;

  std::vector<std::string> names_;
  std::vector<double> times_;
  Schedule schedule_;
  /// The mobile particles of the first frame, and how many there are in all.
  System first_;
  std::size_t particles_;
  double packing_fraction_ = 0;
  double open_packing_fraction_ = 0;
  double temperature_ = 0;
  Config config_;
  StageKind kind_;
  /// One of the frames' stages that is out of equilibrium, if any is.
  std::string driven_stage_;
  std::string device_name_;
  Measurements measurements_;
  std::int64_t added_ = 0;
};

}  // namespace carom

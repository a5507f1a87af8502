#pragma once

#include "measure/crystal.hpp"
#include "measure/flow_profile.hpp"
#include "measure/measurements.hpp"

namespace carom {

/// The observables that a stage asks for, each with its schedule.
class Measurements::Set {
 public:
  struct Scheduled {
    measure::ObservablePointer observable;
    Schedule schedule;
    /// One that no option sets, so that stored frames cannot serve it.
    bool has_own_schedule = false;
    std::int64_t taken = 0;
  };

  Set(const StageConfig& stage, const StageKind& kind, const System& system, std::shared_ptr<Device> device,
      double start_time);

  [[nodiscard]] double next_time(const Scheduled& one) const {
    return subject_->start_time + schedule_time(one.schedule, one.taken);
  }
  /// Whether one that is due at this time needs a part of the moment.
  [[nodiscard]] bool needs(bool measure::Parts::*part, double time) const;
  [[nodiscard]] bool can_settle() const { return !subject_ || subject_->kind.has_steady_state; }

  std::vector<Scheduled>& all() { return all_; }
  [[nodiscard]] Device& device() const { return *device_; }
  /// Each is null if it is not asked for.
  [[nodiscard]] measure::FlowProfile* stress_profile() const { return stress_profile_; }
  [[nodiscard]] measure::CrystalFinder* crystal() const { return crystal_.get(); }

  /// Samples those that are due. The moment needs a time, and the totals and snapshot that they ask for.
  void sample(measure::Moment moment, const Box& box, double scale);
  void transfer(measure::Archive& archive);
  [[nodiscard]] std::vector<std::string> caveats() const;

 private:
  /// A default schedule, of so many units between samples.
  [[nodiscard]] Schedule spaced(double units) const;
  void add(measure::ObservablePointer observable, const std::optional<Schedule>& given,
           const Schedule& otherwise);
  void add_transport(const MeasureOptions& options, decltype(measure::make_viscosity) make);
  [[nodiscard]] Bins bins_of(const ProfileOptions& options, double per_diameter) const;
  measure::FlowProfile* add_flow_profile(measure::FlowProfile::Kind kind, const ProfileOptions& options);
  void build();
  void add_flow_measurements();
  void add_study_measurements();

  std::shared_ptr<Device> device_;
  StageConfig stage_;
  std::size_t species_;
  bool is_mixture_ = false;
  bool has_steps_ = false;
  double unit_ = 0;
  /// Of all the particles, at the stage's start, and of the obstacles.
  double solid_volume_ = 0;
  double closed_volume_ = 0;
  std::unique_ptr<measure::Subject> subject_;
  /// Kept only for the measurements that need more than a `Subject`: the mobile particles, and all of them.
  System system_, with_fixed_;
  std::unique_ptr<measure::CrystalFinder> crystal_;
  std::optional<measure::ThermalMotion> thermal_motion_;
  measure::FlowProfile* stress_profile_ = nullptr;
  std::vector<Scheduled> all_;
  /// After swaps: see `Moment::snapshot`.
  Buffer<Vec3> positions_, velocities_;
  Buffer<Body> bodies_;
};

}  // namespace carom

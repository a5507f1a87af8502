// The table `time_series`: energies at each time of the user's schedule, and pressures since the time before.

#include "measure/time_series.hpp"
#include "setup/stage_physics.hpp"

namespace carom::measure {
namespace {

class StateSeries final : public Observable {
 public:
  StateSeries(const Subject& subject, const StageConfig& stage, bool has_steps)
      : subject_(&subject),
        physics_(stage_physics(stage)),
        has_steps_(has_steps),
        changes_density_(stage.compress || changes_volume(stage)),
        exchanges_energy_(dissipates(stage) || is_driven(physics_)),
        series_(names(), {}) {}

  [[nodiscard]] Parts parts() const override { return {.totals = true, .snapshot = false}; }

  void sample(const Moment& moment) override {
    std::vector<std::vector<double>> row;
    for_each_value(moment, [&](const std::string& /*name*/, double value) { row.push_back({value}); });
    series_.add(moment.time, row);
    last_ = {moment.time, moment.volume, moment.totals.integrals.kinetic, moment.totals.integrals.virial};
  }

  [[nodiscard]] Table table() const override {
    return series_.table("time_series", "Pressure and energy against time");
  }

  void transfer(Archive& archive) override {
    series_.transfer(archive);
    archive.value(last_);
  }

 private:
  struct Mark {
    double time = 0, volume = 0;
    Tensor kinetic{}, virial{};
  };

  [[nodiscard]] Tensor pressure_until(const Moment& moment) const {
    const Integrals& now = moment.totals.integrals;
    const double duration = moment.time - last_.time;
    const Vec3 drift = subject_->conserves_momentum() ? moment.totals.momentum : Vec3{};
    const Tensor carried{drift.x * drift.x, drift.y * drift.y, drift.z * drift.z,
                         drift.x * drift.y, drift.x * drift.z, drift.y * drift.z};
    const double restoring =
        subject_->box.dimensions * static_cast<double>(subject_->size) / subject_->freedom;
    Tensor pressure{};
    for (std::size_t k = 0; k < pressure.size(); ++k) {
      const double kinetic = now.kinetic[k] - last_.kinetic[k] - duration * carried[k] / subject_->total_mass;
      pressure[k] = quotient(restoring * kinetic + now.virial[k] - last_.virial[k],
                             duration * (last_.volume + moment.volume) / 2);
    }
    return pressure;
  }

  template <class Visit>
  void for_each_value(const Moment& moment, const Visit& visit) const {
    const Totals& totals = moment.totals;
    const int dimensions = subject_->box.dimensions;
    const Tensor pressure = pressure_until(moment);
    visit("pressure", trace(pressure) / dimensions);
    visit("temperature", subject_->temperature(totals));
    visit("kinetic_energy", totals.kinetic_energy);
    if (physics_.is_rough()) visit("rotational_energy", totals.rotational_energy);
    if (physics_.gravity != Vec3{}) visit("potential_energy", totals.potential_energy);
    if (has_steps_) visit("pair_energy", totals.pair_energy);
    if (exchanges_energy_) {
      visit("energy_put_in", totals.integrals.energy_put_in);
      visit("energy_dissipated", totals.integrals.energy_dissipated);
    }
    if (changes_density_) visit("packing_fraction", moment.packing_fraction);
    const std::array<std::string, 6> components{"xx", "yy", "zz", "xy", "xz", "yz"};
    for (std::size_t k = 0; k < components.size(); ++k) {
      if (dimensions == 3 || components[k][1] != 'z') visit("pressure_" + components[k], pressure[k]);
    }
  }

  [[nodiscard]] std::vector<std::string> names() const {
    std::vector<std::string> all;
    for_each_value({}, [&](const std::string& name, double /*value*/) { all.push_back(name); });
    return all;
  }

  const Subject* subject_;
  Physics physics_;
  bool has_steps_, changes_density_, exchanges_energy_;
  Mark last_;
  TimeSeries series_;
};

}  // namespace

ObservablePointer make_time_series(const Subject& subject, const StageConfig& stage, bool has_steps) {
  return std::make_unique<StateSeries>(subject, stage, has_steps);
}

}  // namespace carom::measure

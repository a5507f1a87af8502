// The table `time_series`: energies at each time of the user's schedule, and pressures since the time before.

#include "measure/descriptor.hpp"
#include "measure/time_series.hpp"
#include "measure/work/sums.hpp"
#include "setup/stage_physics.hpp"

namespace carom::measure {
namespace {

class StateSeries final : public Observable {
 public:
  explicit StateSeries(const Subject& subject)
      : Observable(subject),
        physics_(stage_physics(subject.stage)),
        is_sampled_(needs_heat_samples(subject.kind, subject.box.dimensions)),
        last_{subject.start_time},
        series_(names(), {}) {}

  [[nodiscard]] Parts parts() const override {
    return {.totals = true, .snapshot = is_sampled_, .heat = is_sampled_};
  }

  void sample(const Moment& moment) override {
    std::vector<std::vector<double>> row;
    for_each_value(moment, [&](const std::string& /*name*/, double value) { row.push_back({value}); });
    series_.add(moment.time, row);
    last_ = {moment.time, moment.volume, moment.totals.integrals.kinetic, moment.totals.integrals.virial};
    last_heat_ = moment.heat.tensor;
  }

  [[nodiscard]] Table table() const override {
    return series_.table("time_series", "Pressure and energy against time");
  }

  void transfer(Archive& archive) override {
    series_.transfer(archive);
    archive.value(last_);
    if (is_sampled_) archive.value(last_heat_);
  }

 private:
  struct Mark {
    double time = 0, volume = 0;
    Tensor kinetic{}, virial{};
  };

  [[nodiscard]] Tensor pressure_until(const Moment& moment) const {
    const Integrals& now = moment.totals.integrals;
    const double duration = moment.time - last_.time;
    const StageKind& kind = subject_->kind;
    const Tensor carried = carried_by_drift(kind, subject_->total_mass,
                                            drift_in(moment) - duration * kind.drift_of(kind.fall), duration);
    const double restoring = subject_->box.dimensions * static_cast<double>(subject_->size) / kind.freedom;
    Tensor pressure{};
    for (std::size_t k = 0; k < pressure.size(); ++k) {
      const double kinetic = kind.is_sampled(tensor_axes[k][0], tensor_axes[k][1])
                                 ? duration * (last_heat_[k] + moment.heat.tensor[k]) / 2
                                 : now.kinetic[k] - last_.kinetic[k] - carried[k];
      pressure[k] = quotient(restoring * kinetic + now.virial[k] - last_.virial[k],
                             kind.flow == Flow::general ? 0 : duration * (last_.volume + moment.volume) / 2);
    }
    return pressure;
  }

  [[nodiscard]] Vec3 drift_in(const Moment& moment) const {
    return subject_->kind.drift_of(1 / subject_->total_mass * moment.totals.momentum);
  }

  [[nodiscard]] double temperature_at(const Moment& moment) const {
    const double twice_heat =
        2 * moment.totals.kinetic_energy - subject_->total_mass * square(drift_in(moment));
    return temperature_of(subject_->kind,
                          is_sampled_ ? moment.heat.tensor : Tensor{std::max(twice_heat, 0.0)});
  }

  template <class Visit>
  void for_each_value(const Moment& moment, const Visit& visit) const {
    const Totals& totals = moment.totals;
    const int dimensions = subject_->box.dimensions;
    const Tensor pressure = pressure_until(moment);
    visit("pressure", trace(pressure) / dimensions);
    const bool has_inertia = !subject_->kind.is_brownian;
    if (has_inertia) {
      visit("temperature", temperature_at(moment));
      visit("kinetic_energy", totals.kinetic_energy);
    }
    if (physics_.is_rough()) visit("rotational_energy", totals.rotational_energy);
    if (has_inertia && physics_.gravity != Vec3{}) visit("potential_energy", totals.potential_energy);
    if (subject_->has_steps) visit("pair_energy", totals.pair_energy);
    if (has_inertia && subject_->kind.exchanges_energy()) {
      visit("energy_put_in", totals.integrals.energy_put_in);
      visit("energy_dissipated", totals.integrals.energy_dissipated);
    }
    if (subject_->kind.changes_density) visit("packing_fraction", moment.packing_fraction);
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

  Physics physics_;
  bool is_sampled_;
  Mark last_;
  Tensor last_heat_{};
  TimeSeries series_;
};

}  // namespace

Descriptor describe_time_series(const MeasureOptions& /*options*/) {
  return {.needs = {.events = true, .heat = true, .stresses = true},
          .schedule = spaced(1),
          .make = maker<StateSeries>()};
}

}  // namespace carom::measure

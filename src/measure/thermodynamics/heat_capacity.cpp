#include <algorithm>

#include "measure/block_average.hpp"
#include "measure/descriptor.hpp"

namespace carom::measure {
namespace {

/// From the fluctuations of the potential energy U. Each sample is the fall x = U(0) - U and a second-order
/// term in it, so that nothing cancels however many particles there are.
class HeatCapacity final : public Observable {
 public:
  explicit HeatCapacity(const Subject& subject) : Observable(subject), bath_(hottest_bath(subject.stage)) {}

  [[nodiscard]] Parts parts() const override { return {.totals = true, .snapshot = false}; }

  void sample(const Moment& moment) override {
    const double potential = moment.totals.potential_energy + moment.totals.pair_energy;
    if (average_.samples() == 0) {
      first_potential_ = potential;
      first_kinetic_ =
          moment.totals.kinetic_energy - subject_->total_mass * dot(subject_->drift, subject_->drift) / 2;
    }
    const double fall = first_potential_ - potential;
    const double kinetic = first_kinetic_ + fall;
    // At constant energy it is K(0) / K - 1 + x / K(0).
    const double second = bath_ > 0 ? fall * fall : fall * fall / (first_kinetic_ * kinetic);
    average_.add(std::array{fall, second});
  }

  /// One row, which sets the result beside the temperature that it belongs to.
  [[nodiscard]] Table table() const override {
    Table result = empty_table("heat_capacity", "Heat capacity of a particle", average_.samples());
    const std::optional<Estimate> capacity = scalar();
    if (!capacity) return result;
    const double kinetic = first_kinetic_ + average_.mean(0).mean;
    result.columns.push_back({"temperature", {}, {bath_ > 0 ? bath_ : 2 * kinetic / subject_->kind.freedom}});
    add_estimates(result, "heat_capacity", {}, {*capacity});
    return result;
  }

  [[nodiscard]] std::optional<Estimate> scalar() const override {
    if (average_.samples() < 2) return std::nullopt;
    const Estimate whole = bath_ > 0 ? canonical() : microcanonical();
    if (!std::isfinite(whole.mean)) return std::nullopt;
    return divided(whole, static_cast<double>(subject_->size));
  }

  [[nodiscard]] std::optional<std::string> warning() const override {
    if (average_.samples() < 2 || scalar()) return std::nullopt;
    return "heat_capacity: at constant energy it needs particles that move, with over two degrees of freedom";
  }

  void transfer(Archive& archive) override {
    archive.value(first_potential_);
    archive.value(first_kinetic_);
    average_.transfer(archive);
  }

 private:
  [[nodiscard]] double coordinates() const {
    return subject_->box.dimensions * static_cast<double>(subject_->size);
  }

  [[nodiscard]] Estimate canonical() const {
    const double fall = average_.mean(0).mean;
    const Estimate variance{average_.mean(1).mean - fall * fall, average_.error(1, 2 * fall, 0)};
    Estimate capacity = divided(variance, bath_ * bath_);
    capacity.mean += coordinates() / 2;
    return capacity;
  }

  /// 1 / C = 1 - (1 - 2 / f) <K> <1 / K>, for f degrees of freedom (Pearson, Halicioglu and Tiller, 1985).
  [[nodiscard]] Estimate microcanonical() const {
    const double freedom = subject_->kind.freedom;
    if (freedom <= 2) return {std::nan(""), std::nullopt};
    const double shift = average_.mean(0).mean / first_kinetic_;
    const double second = average_.mean(1).mean;
    const double excess = second * (1 + shift) - shift * shift;
    const double capacity = 1 / (2 / freedom - (1 - 2 / freedom) * excess);
    std::optional<double> error = average_.error(1, (2 * shift - second) / ((1 + shift) * first_kinetic_), 0);
    if (error) *error *= capacity * capacity * (1 - 2 / freedom) * (1 + shift);
    // The centre of mass has its share too, as it has under a thermostat.
    return {capacity + (coordinates() - freedom) / 2, error};
  }

  /// The temperature of the thermostat or walls; 0 at constant energy.
  double bath_;
  double first_potential_ = 0;
  double first_kinetic_ = 0;
  BlockAverage average_{2};
};

void check_equilibrium(const Checker& checker) {
  const StageConfig& stage = checker.stage;
  checker.fixed_volume();
  if (checker.is_out_of_equilibrium())
    checker.refuse("needs equilibrium, so elastic collisions and nothing that drives a flow");
  checker.smooth_particles();
  for (int axis = 0; axis < 3; ++axis) {
    if (stage.gravity[axis] != 0 && !checker.system.box.walled[axis])
      checker.refuse("needs equilibrium, so walls for gravity to press on");
  }
  if (stage.brownian && stage.gravity != Vec3{})
    checker.refuse("cannot be taken of Brownian particles under gravity; langevin has the same equilibrium");
  if (stage.thermostat && stage.thermostat->final_temperature)
    checker.refuse(
        "needs a steady temperature; along a ramp it is the slope of the energy in the table `ramp`");
  if (stage.langevin && hottest_bath(stage) == 0) checker.refuse("needs a temperature above 0");
  if (has_unequal_baths(stage))
    checker.refuse("needs equilibrium, so one temperature for all baths and thermal walls");
}

}  // namespace

Descriptor describe_heat_capacity(const MeasureOptions& /*options*/) {
  return {.scalars = {"heat_capacity"},
          .needs = {.events = true},
          .check = check_equilibrium,
          .schedule = spaced(1),
          .make = maker<HeatCapacity>()};
}

}  // namespace carom::measure

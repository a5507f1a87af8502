#include <algorithm>

#include "base/bond_graph.hpp"
#include "measure/descriptor.hpp"
#include "measure/motion/conduction.hpp"
#include "measure/motion/windows.hpp"

namespace carom::measure {
namespace {

/// A transport coefficient is half the rate at which the squared increment of its moment grows, divided by
/// the volume and a power of kT.
struct Transport {
  const char* name;
  const char* title;
  Vec3 (*moment)(const Integrals&);
  /// In two dimensions; there are three in three.
  int planar_components;
  /// Otherwise it is of momentum.
  bool is_of_energy;
};

Vec3 shear_moment(const Integrals& integrals) {
  Vec3 moment;
  for (int k = 0; k < 3; ++k) moment[k] = integrals.virial[3 + k] + integrals.kinetic[3 + k];
  return moment;
}

Vec3 energy_moment(const Integrals& integrals) { return integrals.energy_current; }

/// What the integrals would be for an observer who moves with the centre of mass.
Integrals comoving(Integrals sums, const Subject& subject, double time) {
  const Vec3 v = subject.drift;
  const Tensor outer{v.x * v.x, v.y * v.y, v.z * v.z, v.x * v.y, v.x * v.z, v.y * v.z};
  Tensor stress{};
  for (std::size_t k = 0; k < stress.size(); ++k) {
    sums.kinetic[k] -= subject.total_mass * time * outer[k];
    stress[k] = sums.kinetic[k] + sums.virial[k];
  }
  // The flow carries the kinetic and pair energy along, and the stress does work on it.
  const double energy =
      (trace(sums.kinetic) + subject.total_mass * time * trace(outer)) / 2 + sums.pair_energy;
  const Vec3 work{dot({stress[0], stress[3], stress[4]}, v), dot({stress[3], stress[1], stress[5]}, v),
                  dot({stress[4], stress[5], stress[2]}, v)};
  sums.energy_current = sums.energy_current - energy * v - work;
  return sums;
}

class Helfand final : public Observable {
 public:
  Helfand(const Subject& subject, const Transport& transport, double interval)
      : Observable(subject), transport_(transport), windows_(interval, 2, 1) {}

  [[nodiscard]] Parts parts() const override { return {.totals = true, .snapshot = false}; }

  void sample(const Moment& moment) override {
    time_ = moment.time;
    latest_ = comoving(moment.totals.integrals, *subject_, time_);
    const Vec3 now = transport_.moment(latest_);
    windows_.advance(
        [&](std::size_t level) {
          if (level == origins_.size()) origins_.emplace_back();
          const Vec3 increment = now - origins_[level];
          return std::vector{dot(increment, increment)};
        },
        [&](std::size_t level) { origins_[level] = now; });
  }

  [[nodiscard]] Table table() const override {
    Column lag{"lag", {}, {}};
    std::vector<Estimate> coefficient;
    for (const Windows::Slope& level : coefficients()) {
      lag.values.push_back(level.lag);
      coefficient.push_back(level.slope);
    }
    Table result = empty_table(transport_.name, transport_.title, windows_.samples());
    result.log_x = true;
    result.columns.push_back(std::move(lag));
    add_estimates(result, transport_.name, {}, coefficient);
    return result;
  }

  [[nodiscard]] std::optional<Estimate> scalar() const override {
    // Shorter lags are ballistic.
    return plateau(coefficients(), subject_->unit);
  }

  void transfer(Archive& archive) override {
    archive.value(time_);
    // Member by member, so that the saved layout outlives additions to `Integrals`.
    archive.value(latest_.virial);
    archive.value(latest_.kinetic);
    archive.value(latest_.energy_current);
    archive.value(latest_.wall_impulse);
    archive.growing(origins_);
    windows_.transfer(archive);
  }

 private:
  [[nodiscard]] std::vector<Windows::Slope> coefficients() const {
    std::vector<Windows::Slope> levels = windows_.slopes(0);
    if (levels.empty() || trace(latest_.kinetic) == 0) return {};
    const double temperature = trace(latest_.kinetic) / (time_ * subject_->kind.freedom);
    const int components = subject_->box.dimensions == 3 ? 3 : transport_.planar_components;
    const double divisor =
        2 * components * subject_->box.volume() * temperature * (transport_.is_of_energy ? temperature : 1);
    // A steady flux, as in a sheared crystal, is no fluctuation. Estimating it from the
    // same data takes a share of the fluctuations too, so levels with few windows are left out.
    const Vec3 flux = (1 / time_) * transport_.moment(latest_);
    std::erase_if(levels, [](const Windows::Slope& level) { return level.windows < 4; });
    for (Windows::Slope& level : levels) {
      level.slope.mean -= 1.5 * level.lag * dot(flux, flux);
      level.slope = divided(level.slope, divisor * (1 - 1.5 * level.lag / time_));
    }
    return levels;
  }

  Transport transport_;
  Windows windows_;
  std::vector<Vec3> origins_;
  double time_ = 0;
  Integrals latest_;
};

/// Whether the particles or molecules are not all alike.
bool is_mixture(const System& system) {
  const auto varies = [](const auto& values) {
    return !values.empty() && std::ranges::min(values) != std::ranges::max(values);
  };
  if (varies(system.radius) || varies(system.mass)) return true;
  if (system.interactions.plain()) return false;
  const auto molecules = BondGraph(system).molecules();
  return varies(system.species) || std::ranges::any_of(molecules, [&](const auto& beads) {
           return beads.size() * molecules.size() != system.size();
         });
}

const char* conductivity_caveat(const Subject& subject, const System& mobile) {
  if (has_thermal_wall(subject.stage)) return conduction_caveat(subject, mobile);
  if (!is_mixture(mobile)) return nullptr;
  return "thermal_conductivity: in a mixture it includes the energy that interdiffusion carries";
}

void check_bulk(const Transport& transport, const Checker& checker) {
  if (transport.is_of_energy) checker.smooth_particles();
  if (checker.system.box.has_walls() || checker.system.is_obstructed() || checker.stage.tether ||
      checker.is_out_of_equilibrium() || checker.stage.gravity != Vec3{})
    checker.refuse(std::string("needs a bulk in equilibrium: periodic boundaries, elastic collisions, and no "
                               "gravity, obstacles, fixed particles or tethers") +
                   (transport.is_of_energy ? "; or else a slit between a hot and a cold wall" : ""));
}

// Under shear the stage's own stress gives the viscosity, so there is nothing to sample.
Descriptor describe_transport(const Transport& transport, const MeasureOptions& options) {
  const auto check = [=](const Checker& checker) {
    if (checker.stage.shear_rate != 0 && !transport.is_of_energy) return;
    checker.fixed_volume();
    if (checker.stage.swap) checker.refuse("cannot be taken while swaps move momentum and energy about");
    if (checker.stage.brownian || checker.stage.langevin)
      checker.refuse("cannot be taken while a solvent takes up momentum and energy");
    if (transport.is_of_energy && has_thermal_wall(checker.stage)) {
      check_conduction(checker);
    } else {
      check_bulk(transport, checker);
    }
    if (options.schedule && options.schedule->every == 0)
      checker.refuse("needs evenly spaced samples; give it `every`, or no schedule");
  };
  const auto make = [=](const Subject& subject, const Schedule& schedule) -> ObservablePointer {
    if (transport.is_of_energy && has_thermal_wall(subject.stage)) return make_conduction(subject);
    return subject.stage.shear_rate == 0 ? std::make_unique<Helfand>(subject, transport, schedule.every)
                                         : nullptr;
  };
  return {.scalars = {transport.name},
          .is_transport = true,
          .needs = {.events = true},
          .check = check,
          .caveat = transport.is_of_energy ? conductivity_caveat : nullptr,
          .schedule = each_unit,
          .make = make};
}

}  // namespace

Descriptor describe_viscosity(const MeasureOptions& options) {
  return describe_transport({"viscosity", "Shear viscosity against lag", shear_moment, 1, false}, options);
}

Descriptor describe_thermal_conductivity(const MeasureOptions& options) {
  Descriptor own = describe_transport(
      {"thermal_conductivity", "Thermal conductivity against lag", energy_moment, 2, true}, options);
  own.scalars.insert(own.scalars.end(), {"middle_density", "middle_temperature"});
  return own;
}

}  // namespace carom::measure

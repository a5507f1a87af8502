#include <algorithm>

#include "measure/profiles/binned.hpp"
#include "measure/work/slabs.hpp"

namespace carom::measure {
namespace {

enum class Quantity : std::uint8_t { density, temperature };

class Profile final : public Binned {
 public:
  Profile(const Subject& subject, const Layout& layout, Quantity quantity)
      : Binned(subject, layout,
               subject.species_labels().size() * layout.cells.count() *
                   (quantity == Quantity::temperature ? 2 : 1)),
        thermal_(quantity == Quantity::temperature),
        reduce_(*subject.device, 2 * subject.counts.size() * cells_.count()) {}

  [[nodiscard]] Parts parts() const override { return {.heat = thermal_}; }

  void sample(const Moment& moment) override {
    // No slab holds more than the whole energy, so this scale cannot overflow, however cold the system.
    const double energy = thermal_ ? trace(moment.heat.tensor) / 2 : 0;
    const double scale = energy > 0 ? 0x1p60 / energy : 0;
    const Snapshot& now = moment.snapshot;
    const auto sums =
        reduce_(now.size, SumSlabs{now.box, cells_, subject_->species_count(), scale,
                                   subject_->species.data(), now.position, moment.heat.velocity, now.bodies});
    std::vector<double> values;
    const auto append = [&](std::size_t which, double unit) {
      for (std::size_t slot = which; slot < sums.size(); slot += 2)
        values.push_back(unit * static_cast<double>(sums[slot]));
    };
    append(0, thermal_ ? 1 : subject_->box.volume() / now.box.volume());
    if (thermal_) append(1, energy * 0x1p-60 / now.box.dimensions);
    add(moment, with_totals(values, subject_->counts.size()));
  }

  [[nodiscard]] Table table() const override { return thermal_ ? temperatures() : densities(); }

 private:
  [[nodiscard]] Table densities() const {
    Table result = begin_table("density_profile", "Number density profile");
    add_column(result, "density", labels_, [&](const BlockAverage& average, int cell, std::size_t label) {
      return divided(average.mean(cell * labels_.size() + label), volumes_[cell]);
    });
    return result;
  }

  [[nodiscard]] Table temperatures() const {
    const auto temperature = [&](const BlockAverage& average, int cell, std::size_t label) {
      const std::size_t count = cell * labels_.size() + label;
      return average.ratio(labels_.size() * cells_.count() + count, count);
    };
    Table result = begin_table("temperature_profile", "Temperature profile");
    if (subject_->kind.flow != Flow::general) {
      add_column(result, "temperature", labels_, temperature);
      return result;
    }
    // What was summed has the flow in it.
    add_column(result, "temperature", labels_, [](const auto&... /*row*/) {
      return Estimate{std::nan(""), {}};
    });
    add_column(result, "kinetic_energy", labels_, [&](const auto&... row) {
      return divided(temperature(row...), 2.0 / subject_->box.dimensions);
    });
    return result;
  }

  bool thermal_;
  Reduction reduce_;
};

class PorosityProfile final : public Binned {
 public:
  PorosityProfile(const Subject& subject, const Layout& layout)
      : Binned(subject, layout, layout.cells.count()),
        reduce_(*subject.device, cells_.count()),
        of_fixed_(cells_.count()) {
    const System& system = subject.with_fixed;
    std::vector<Vec3> position;
    std::vector<Body> bodies;
    for (std::size_t id = 0; id < system.size(); ++id) {
      if (!system.is_fixed(id)) continue;
      position.push_back(system.position[id]);
      bodies.push_back({system.radius[id], system.mass[id]});
    }
    if (!bodies.empty())
      of_fixed_ = solid(system.box, bodies.size(), Buffer<Vec3>(*subject.device, position).data(),
                        Buffer<Body>(*subject.device, bodies).data());
  }

  void sample(const Moment& moment) override {
    const Snapshot& now = moment.snapshot;
    std::vector<double> shares = solid(now.box, now.size, now.position, now.bodies);
    for (int cell = 0; cell < cells_.count(); ++cell) shares[cell] += of_fixed_[cell];
    add(moment, shares);
  }

  [[nodiscard]] Table table() const override {
    Table result = begin_table("porosity_profile", "Porosity profile");
    add_column(result, "porosity", {}, [&](const BlockAverage& average, int cell, std::size_t /*label*/) {
      const Estimate filled = divided(average.mean(cell), volumes_[cell] / subject_->box.volume());
      return Estimate{1 - filled.mean, filled.error};
    });
    return result;
  }

 private:
  /// The particles' volume in each bin, over that of the box.
  std::vector<double> solid(const Box& box, std::size_t count, const Vec3* position, const Body* bodies) {
    const auto points = static_cast<std::uint32_t>(std::clamp<std::size_t>(20'000'000 / count, 32, 4096));
    std::vector<double> shares;
    for (const std::int64_t sum :
         reduce_(count, SumSolid{box, cells_, points, 0x1p56 / box.volume(), position, bodies}))
      shares.push_back(0x1p-56 * static_cast<double>(sum));
    return shares;
  }

  Reduction reduce_;
  std::vector<double> of_fixed_;
};

}  // namespace

Descriptor describe_density_profile(const ProfileOptions& options) {
  return describe_profile<Profile>({.allows = Change::box, .caveat = volume_caveat, .schedule = spaced(1)},
                                   {options, Binning::densities}, Quantity::density);
}

Descriptor describe_temperature_profile(const ProfileOptions& options) {
  return describe_profile<Profile>(
      {.needs = {.velocities = true, .heat = true}, .allows = Change::box, .schedule = spaced(1)},
      {options, Binning::velocities}, Quantity::temperature);
}

Descriptor describe_porosity_profile(const ProfileOptions& options) {
  return describe_profile<PorosityProfile>({.needs = {.fixed_particles = true},
                                            .allows = Change::box,
                                            .caveat = volume_caveat,
                                            .schedule = spaced(8)},
                                           {options, Binning::densities});
}

}  // namespace carom::measure

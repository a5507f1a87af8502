#include <algorithm>

#include "measure/block_average.hpp"
#include "measure/launch.hpp"
#include "measure/profiles/profile_bins.hpp"
#include "measure/work/slabs.hpp"

namespace carom::measure {
namespace {

enum class Quantity : std::uint8_t { density, temperature };

class Profile final : public Observable {
 public:
  Profile(const Subject& subject, const Bins& bins, Quantity quantity)
      : Observable(subject),
        thermal_(quantity == Quantity::temperature),
        bins_(bins),
        volumes_(bin_volumes(bins, subject)),
        labels_(subject.species_labels()),
        reduce_(*subject.device, 2 * subject.counts.size() * bins.count),
        average_((thermal_ ? 2 : 1) * labels_.size() * bins.count, subject.kind.shaker_period > 0) {}

  [[nodiscard]] Parts parts() const override { return {.heat = thermal_}; }

  void sample(const Moment& moment) override {
    // No slab holds more than the whole energy, so this scale cannot overflow, however cold the system.
    const double energy = thermal_ ? trace(moment.heat.tensor) / 2 : 0;
    const double scale = energy > 0 ? 0x1p60 / energy : 0;
    const Snapshot& now = moment.snapshot;
    const auto sums =
        reduce_(now.size, SumSlabs{now.box, bins_, subject_->species_count(), scale, subject_->species.data(),
                                   now.position, moment.heat.velocity, now.bodies});
    std::vector<double> values;
    const auto append = [&](std::size_t which, double unit) {
      for (std::size_t slot = which; slot < sums.size(); slot += 2)
        values.push_back(unit * static_cast<double>(sums[slot]));
    };
    append(0, thermal_ ? 1 : subject_->box.volume() / now.box.volume());
    if (thermal_) append(1, energy * 0x1p-60 / now.box.dimensions);
    average_.add(with_totals(values, subject_->counts.size()));
  }

  [[nodiscard]] Table table() const override {
    std::vector<Estimate> estimates;
    for (int bin = 0; bin < bins_.count; ++bin) {
      for (std::size_t label = 0; label < labels_.size(); ++label) {
        const std::size_t count = estimates.size();
        estimates.push_back(thermal_ ? average_.ratio(labels_.size() * bins_.count + count, count)
                                     : divided(average_.mean(count), volumes_[bin]));
      }
    }
    Table result = thermal_ ? empty_table("temperature_profile", "Temperature profile", average_.samples())
                            : empty_table("density_profile", "Number density profile", average_.samples());
    result.columns.push_back(bin_column(bins_));
    if (thermal_ && subject_->kind.flow == Flow::general) {
      // What was summed has the flow in it.
      add_estimates(result, "temperature", labels_,
                    std::vector(estimates.size(), Estimate{std::nan(""), {}}));
      for (Estimate& estimate : estimates) estimate = divided(estimate, 2.0 / subject_->box.dimensions);
      add_estimates(result, "kinetic_energy", labels_, estimates);
    } else {
      add_estimates(result, thermal_ ? "temperature" : "density", labels_, estimates);
    }
    return result;
  }

  void transfer(Archive& archive) override { average_.transfer(archive); }

 private:
  bool thermal_;
  Bins bins_;
  std::vector<double> volumes_;
  std::vector<std::string> labels_;
  Reduction reduce_;
  BlockAverage average_;
};

class PorosityProfile final : public Observable {
 public:
  PorosityProfile(const Subject& subject, const Bins& bins)
      : Observable(subject),
        bins_(bins),
        volumes_(bin_volumes(bins, subject)),
        reduce_(*subject.device, bins.count),
        of_fixed_(bins.count),
        average_(bins.count, subject.kind.shaker_period > 0) {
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
    for (int bin = 0; bin < bins_.count; ++bin) shares[bin] += of_fixed_[bin];
    average_.add(shares);
  }

  [[nodiscard]] Table table() const override {
    std::vector<Estimate> porosity;
    for (int bin = 0; bin < bins_.count; ++bin) {
      const Estimate filled = divided(average_.mean(bin), volumes_[bin] / subject_->box.volume());
      porosity.push_back({1 - filled.mean, filled.error});
    }
    Table result = empty_table("porosity_profile", "Porosity profile", average_.samples());
    result.columns.push_back(bin_column(bins_));
    add_estimates(result, "porosity", {}, porosity);
    return result;
  }

  void transfer(Archive& archive) override { average_.transfer(archive); }

 private:
  /// The particles' volume in each bin, over that of the box.
  std::vector<double> solid(const Box& box, std::size_t count, const Vec3* position, const Body* bodies) {
    const auto points = static_cast<std::uint32_t>(std::clamp<std::size_t>(20'000'000 / count, 32, 4096));
    std::vector<double> shares;
    for (const std::int64_t sum :
         reduce_(count, SumSolid{box, bins_, points, 0x1p56 / box.volume(), position, bodies}))
      shares.push_back(0x1p-56 * static_cast<double>(sum));
    return shares;
  }

  Bins bins_;
  std::vector<double> volumes_;
  Reduction reduce_;
  std::vector<double> of_fixed_;
  BlockAverage average_;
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

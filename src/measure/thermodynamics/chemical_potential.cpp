// Widom's insertion: the excess chemical potential is minus the logarithm of the chance that one more
// particle fits.

#include <fmt/format.h>

#include <algorithm>

#include "measure/block_average.hpp"
#include "measure/descriptor.hpp"
#include "measure/launch.hpp"
#include "measure/structure/cell_list.hpp"
#include "measure/time_series.hpp"
#include "measure/work/insertions.hpp"

namespace carom::measure {
namespace {

class ChemicalPotential final : public Observable {
 public:
  ChemicalPotential(const Subject& subject, const InsertionOptions& options)
      : Observable(subject),
        insertions_(options.insertions.value_or(std::max<std::size_t>(subject.size, 20'000))),
        largest_radius_(std::ranges::max(subject.system.radius)),
        cells_(subject),
        reduce_(*subject.device, 2),
        average_(2 * subject.counts.size()),
        series_({"acceptance"}, subject.names) {
    std::vector<std::vector<double>> radii(subject.counts.size());
    for (std::size_t id = 0; id < subject.system.size(); ++id)
      radii[radii.size() > 1 ? subject.system.species[id] : 0].push_back(subject.system.radius[id]);
    for (const std::vector<double>& of_species : radii) radii_.emplace_back(*subject.device, of_species);
  }

  void sample(const Moment& moment) override {
    const Snapshot& now = moment.snapshot;
    const SortedSites sorted = cells_.sort(now, largest_radius_, largest_radius_);
    std::vector<double> counts;
    std::vector<double> acceptance;
    for (std::uint32_t kind = 0; kind < radii_.size(); ++kind) {
      const auto sums =
          reduce_(radii_[kind].size() > 0 ? insertions_ : 0,
                  TryInsertions{sorted, now.bodies, largest_radius_, radii_[kind].data(),
                                static_cast<std::uint32_t>(radii_[kind].size()), series_.rows(), kind});
      // At constant pressure each sample counts with its volume.
      for (const std::int64_t sum : sums) counts.push_back(static_cast<double>(sum) * now.box.volume());
      acceptance.push_back(quotient(static_cast<double>(sums[1]), static_cast<double>(sums[0])));
    }
    average_.add(counts);
    series_.add(moment.time, {acceptance});
  }

  [[nodiscard]] Table table() const override {
    if (has_unequal_baths(subject_->stage)) return {};
    return series_.table("chemical_potential", "Share of the trial insertions that fit");
  }

  [[nodiscard]] std::vector<Scalar> scalars() const override {
    if (has_unequal_baths(subject_->stage)) return {};
    std::vector<Scalar> all;
    for (std::size_t kind = 0; kind < radii_.size(); ++kind) {
      const Estimate chance = average_.ratio(2 * kind + 1, 2 * kind);
      if (!(chance.mean > 0)) continue;
      all.push_back({"chemical_potential",
                     {-portable_log(chance.mean), divided(chance, chance.mean).error},
                     subject_->names.empty() ? "" : subject_->names[kind]});
    }
    return all;
  }

  [[nodiscard]] std::optional<std::string> warning() const override {
    if (has_unequal_baths(subject_->stage))
      return "chemical_potential: it has no value, since equilibrium needs one temperature for all baths and "
             "thermal walls";
    for (std::size_t kind = 0; kind < radii_.size() && average_.samples() > 0; ++kind) {
      if (average_.ratio(2 * kind + 1, 2 * kind).mean != 0) continue;
      return fmt::format(
          "chemical_potential: no trial particle{} has fitted; it needs more insertions, or a lower density",
          subject_->names.empty() ? "" : " of species " + subject_->names[kind]);
    }
    return std::nullopt;
  }

  void transfer(Archive& archive) override {
    average_.transfer(archive);
    series_.transfer(archive);
  }

 private:
  std::size_t insertions_;
  double largest_radius_;
  /// By species.
  std::vector<Buffer<double>> radii_;
  CellList cells_;
  Reduction reduce_;
  BlockAverage average_;
  TimeSeries series_;
};

}  // namespace

Descriptor describe_chemical_potential(const InsertionOptions& options) {
  const auto check = [](const Checker& checker) {
    checker.fixed_sizes();
    if (!checker.system.interactions.plain() || checker.system.is_obstructed() || checker.stage.tether)
      checker.refuse("needs plain hard particles: no [[pair]], bonds, tethers, obstacles or fixed particles");
    if (checker.is_out_of_equilibrium() || checker.stage.gravity != Vec3{})
      checker.refuse(
          "needs equilibrium: elastic collisions, and no gravity, shear, moving wall or other driving");
  };
  return {.scalars = {"chemical_potential"},
          .needs = {.equilibrium = true, .system = true},
          .allows = Change::box,
          .check = check,
          .schedule = spaced(2),
          .make = maker<ChemicalPotential>(options),
          .bytes_per_particle = CellList::bytes_per_particle};
}

}  // namespace carom::measure

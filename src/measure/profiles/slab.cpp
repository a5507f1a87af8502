
#include <algorithm>

#include "measure/block_average.hpp"
#include "measure/launch.hpp"
#include "measure/profiles/profile_bins.hpp"
#include "measure/work/circle.hpp"
#include "measure/work/slabs.hpp"

namespace carom::measure {
namespace {

/// The density profile of a liquid slab in its vapour. The slab wanders, so each sample is turned round the
/// period until the slab is in the middle.
class SlabProfile final : public Observable {
 public:
  SlabProfile(const Subject& subject, const ProfileOptions& options)
      : Observable(subject),
        axis_(slab_axis(options, subject.box)),
        length_(subject.box.length[axis_]),
        bins_(2 * static_cast<int>(std::max(2.0, std::round(length_ / 2 /
                                                            options.bin_width.value_or(std::max(
                                                                subject.diameter / 4, length_ / 2000)))))),
        labels_(subject.species_labels()),
        reduce_(*subject.device, 2 * subject.counts.size() * bins_),
        average_(labels_.size() * bins_) {}

  void sample(const Moment& moment) override {
    const Snapshot& now = moment.snapshot;
    const auto sums = reduce_(
        now.size, SumSlabs{now.box,
                           {.first = {axis_, bins_, length_ / bins_, length_}, .sides = subject_->box.length},
                           subject_->species_count(),
                           0,
                           subject_->species.data(),
                           now.position,
                           now.velocity,
                           now.bodies});
    std::vector<double> densities;
    for (std::size_t slot = 0; slot < sums.size(); slot += 2)
      densities.push_back(static_cast<double>(sums[slot]) * bins_ / now.box.volume());
    densities = with_totals(densities, subject_->counts.size());
    const int first_bin = (central_edge(densities) + bins_ / 2) % bins_;
    std::rotate(densities.begin(), densities.begin() + first_bin * std::ssize(labels_), densities.end());
    average_.add(densities);
  }

  [[nodiscard]] Table table() const override {
    Column position{std::string(1, "xyz"[axis_]), {}, {}};
    std::vector<Estimate> densities;
    for (int bin = 0; bin < bins_; ++bin) {
      position.values.push_back(offset(bin) * length_ / bins_);
      for (std::size_t label = 0; label < labels_.size(); ++label)
        densities.push_back(average_.mean(densities.size()));
    }
    Table result = empty_table("slab", "Number density about the middle of the slab", average_.samples());
    result.columns.push_back(std::move(position));
    add_estimates(result, "density", labels_, densities);
    return result;
  }

  [[nodiscard]] std::vector<Scalar> scalars() const override {
    const Phases found = phases();
    return {{"liquid_density", found.liquid}, {"vapour_density", found.vapour}};
  }

  [[nodiscard]] std::optional<std::string> warning() const override {
    if (average_.samples() == 0) return std::nullopt;
    const Phases found = phases();
    const double contrast = found.liquid.mean - found.vapour.mean;
    // For a tanh profile, the integral of f (1 - f) over an interface is its 10-90 width over 2 ln 9.
    double integral = 0;
    for (int bin = 0; bin < bins_; ++bin) {
      const double share = (average_.mean(bin * labels_.size()).mean - found.vapour.mean) / contrast;
      integral += share * (1 - share) / 2;
    }
    const double width = 4.39 * integral;
    const double thinner = std::min(found.thickness, bins_ - found.thickness);
    if (contrast > 0 && width > -1 && 3.5 * width < thinner) return std::nullopt;
    return "slab: the profile shows no two bulk phases, so the densities are not those of coexistence; take "
           "a "
           "longer box, a thicker slab or a lower temperature";
  }

  void transfer(Archive& archive) override { average_.transfer(archive); }

 private:
  struct Phases {
    Estimate liquid, vapour;
    /// Of the liquid, in bins.
    double thickness;
  };

  /// From the middle of the period to that of a bin, in bins.
  [[nodiscard]] double offset(int bin) const { return bin + 0.5 - bins_ / 2.0; }

  /// The edge between bins at which the density's longest wave peaks.
  [[nodiscard]] int central_edge(const std::vector<double>& densities) const {
    double cosine = 0;
    double sine = 0;
    for (int bin = 0; bin < bins_; ++bin) {
      const Phasor at = phasor(angle_of((bin + 0.5) / bins_));
      cosine += densities[bin * labels_.size()] * at.cosine;
      sine += densities[bin * labels_.size()] * at.sine;
    }
    std::vector<double> wave;
    for (int edge = 0; edge < bins_; ++edge) {
      const Phasor at = phasor(angle_of(static_cast<double>(edge) / bins_));
      wave.push_back(cosine * at.cosine + sine * at.sine);
    }
    return static_cast<int>(std::ranges::max_element(wave) - wave.begin());
  }

  /// The mean density between two distances from the middle, in bins.
  [[nodiscard]] Estimate density_between(double near, double far) const {
    std::vector<std::size_t> quantities;
    for (int bin = 0; bin < bins_; ++bin) {
      if (std::abs(offset(bin)) >= near && std::abs(offset(bin)) <= far)
        quantities.push_back(bin * labels_.size());
    }
    return average_.pooled(quantities);
  }

  /// Each phase is measured over its middle half. The lever rule gives their thicknesses, and a few passes
  /// settle them.
  [[nodiscard]] Phases phases() const {
    const double overall = static_cast<double>(subject_->size) / subject_->box.volume();
    const double half = bins_ / 2.0;
    Phases found{density_between(0, std::max(half / 16, 1.0)),
                 density_between(half - std::max(half / 16, 1.0), half), half};
    for (int pass = 0; pass < 4 && found.liquid.mean > found.vapour.mean; ++pass) {
      const double share = (overall - found.vapour.mean) / (found.liquid.mean - found.vapour.mean);
      const double thickness = std::clamp(share * bins_, 2.0, bins_ - 2.0);
      found = {density_between(0, thickness / 4), density_between(half - (bins_ - thickness) / 4, half),
               thickness};
    }
    return found;
  }

  int axis_;
  double length_;
  int bins_;
  std::vector<std::string> labels_;
  Reduction reduce_;
  BlockAverage average_;
};

}  // namespace

Descriptor describe_slab(const ProfileOptions& options) {
  const auto check = [=](const Checker& checker) {
    const Box& box = checker.system.box;
    checker.fixed_volume();
    if (box.has_walls() || checker.stage.gravity != Vec3{})
      checker.refuse(
          "needs periodic boundaries and no gravity; density_profile is its counterpart between walls");
    if (checker.stage.tether) checker.refuse("cannot go with tethers, whose pull would pass for a tension");
    refuse_cuts(options, checker);
    const int axis = slab_axis(options, box);
    if (axis >= box.dimensions) checker.refuse("cannot run along z in two dimensions");
    checker.bins(box.length[axis], options.bin_width);
  };
  // The stage's own pressures give the surface tension.
  return {.scalars = {"liquid_density", "vapour_density", "surface_tension"},
          .check = check,
          .schedule = spaced(4),
          .make = maker<SlabProfile>(options),
          .sums = std::bind_front(&Binning::sums, Binning{options, Binning::densities})};
}

}  // namespace carom::measure

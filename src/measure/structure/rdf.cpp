#include <fmt/format.h>

#include <algorithm>

#include "dynamics/widths.hpp"
#include "measure/block_average.hpp"
#include "measure/descriptor.hpp"
#include "measure/interacting.hpp"
#include "measure/launch.hpp"
#include "measure/structure/cell_list.hpp"
#include "measure/work/circle.hpp"
#include "measure/work/pairs.hpp"
#include "setup/open_space.hpp"

namespace carom::measure {
namespace {

/// An ideal gas that fills the space open to the centres: what g(r) is relative to.
class IdealGas {
 public:
  explicit IdealGas(const Subject& subject) : dimensions_(subject.box.dimensions) {
    for (int axis = 0; axis < dimensions_; ++axis) {
      double length = subject.box.length[axis];
      if (subject.box.container.encloses(axis)) continue;
      if (subject.box.walled[axis])
        gaps_[axis] = length = std::max(length - subject.diameter, 1e-3 * subject.diameter);
      volume_ *= length;
    }
    std::ranges::sort(gaps_);
    const Container& container = subject.box.container;
    if (!container.exists()) return;
    shape_ = container.shape;
    across_ = std::max(container.diameter - subject.diameter, 1e-3 * subject.diameter);
    volume_ *=
        pi / 4 * across_ * across_ * (shape_ == Shape::sphere && dimensions_ == 3 ? 2 * across_ / 3 : 1);
  }

  /// The chance that two given particles are between `inner` and `outer` apart.
  [[nodiscard]] double chance(double inner, double outer) const {
    const double shell = dimensions_ == 2 ? pi * (outer * outer - inner * inner)
                                          : 4 * pi / 3 * (outer * outer * outer - inner * inner * inner);
    if (shape_ != Shape::none) return shell / volume_ * share_in_container((inner + outer) / 2);
    return shell / volume_ * (gaps_[0] == never ? 1 : share_inside((inner + outer) / 2));
  }

 private:
  /// The share of a disk that a copy of it covers, so many diameters away.
  static double disk_overlap(double apart) {
    constexpr int points = 256;
    if (apart >= 1) return 0;
    double sum = 0;
    for (int k = 0; k < points; ++k) {
      const double u = apart + (1 - apart) * (k + 0.5) / points;
      sum += std::sqrt(1 - u * u);
    }
    return 4 / pi * (1 - apart) * sum / points;
  }

  [[nodiscard]] double share_in_container(double radius) const {
    const double apart = radius / across_;
    if (dimensions_ == 2) return disk_overlap(apart);
    if (shape_ == Shape::sphere) return apart < 1 ? 1 - 1.5 * apart + 0.5 * apart * apart * apart : 0;
    constexpr int points = 256;
    const double lowest = apart > 1 ? std::sqrt(1 - 1 / (apart * apart)) : 0;
    double sum = 0;
    for (int k = 0; k < points; ++k) {
      const double cosine = lowest + (1 - lowest) * (k + 0.5) / points;
      sum += disk_overlap(apart * std::sqrt(1 - cosine * cosine)) *
             std::max(0.0, 1 - radius * cosine / gaps_[0]);
    }
    return (1 - lowest) * sum / points;
  }

  /// The mean share of a shell that lies between the walls, by the midpoint rule over one octant.
  [[nodiscard]] double share_inside(double radius) const {
    const auto inside = [&](int axis, double cosine) {
      return std::max(0.0, 1 - radius * cosine / gaps_[axis]);
    };
    const auto ring = [&](int first_axis, double sine, int points) {
      double sum = 0;
      for (int k = 0; k < points; ++k) {
        const Phasor around = phasor(angle_of((k + 0.5) / (4 * points)));
        sum += inside(first_axis, sine * around.cosine) * inside(first_axis + 1, sine * around.sine);
      }
      return sum / points;
    };
    if (dimensions_ == 2) return ring(0, 1, 2048);
    constexpr int points = 64;
    const double highest = std::min(1.0, gaps_[0] / radius);
    double sum = 0;
    for (int k = 0; k < points; ++k) {
      const double cosine = highest * (k + 0.5) / points;
      sum += inside(0, cosine) * ring(1, std::sqrt(1 - cosine * cosine), gaps_[1] == never ? 1 : points);
    }
    return highest * sum / points;
  }

  int dimensions_;
  double volume_ = 1;
  /// Of the container, and the width that it leaves the centres.
  Shape shape_ = Shape::none;
  double across_ = 0;
  /// Between facing walls, narrowest first.
  std::array<double, 3> gaps_{never, never, never};
};

double rdf_range(const RdfOptions& options, const Box& box, double diameter, double outermost_distance) {
  const double usual = std::max(4.0, outermost_distance + 1) * diameter;
  double range =
      std::min(options.range.value_or(usual), std::max({box.length.x, box.length.y, box.length.z}));
  for (int axis = 0; axis < 3; ++axis)
    if (box.periodic(axis)) range = std::min(range, width_of(box, axis) / 2);
  return range;
}

class Rdf final : public Observable {
 public:
  Rdf(const Subject& subject, const RdfOptions& options)
      : Observable(subject),
        asked_range_(options.range),
        range_(rdf_range(options, subject.box, subject.diameter, subject.outermost_distance)),
        width_(std::min(range_, options.bin_width.value_or(std::max(subject.diameter / 50, range_ / 2000)))),
        bins_(static_cast<int>(range_ / width_ * (1 + 1e-12))),
        pairs_(static_cast<std::size_t>(subject.species_count() * (subject.species_count() + 1) / 2)),
        openness_(
            OpenSpace(subject.box, subject.obstacles, subject.diameter / 2).pair_factors(bins_, width_)),
        cells_(subject),
        reduce_(*subject.device, bins_ * pairs_),
        average_(bins_ * subject.pair_labels().size()) {}

  void sample(const Moment& moment) override {
    const SortedSites sorted = cells_.sort(moment.snapshot, range_ / 2, range_ / 2);
    const auto counts = reduce_(subject_->size, CountPairs{sorted, subject_->species_count(), bins_, width_});
    std::vector<double> values = with_totals(std::vector<double>(counts.begin(), counts.end()), pairs_);
    // The ideal gas has the volume of the start.
    for (double& value : values) value *= moment.snapshot.box.volume() / subject_->box.volume();
    average_.add(values);
  }

  [[nodiscard]] Table table() const override {
    const std::vector<double>& counts = subject_->counts;
    std::vector<double> pairs;
    for (std::size_t a = 0; a < counts.size(); ++a)
      for (std::size_t b = a; b < counts.size(); ++b)
        pairs.push_back(counts[a] * counts[b] / (a == b ? 2 : 1));
    pairs = with_total(pairs);

    const IdealGas ideal(*subject_);
    Column distance{"r", {}, {}};
    std::vector<Estimate> g;
    for (int bin = 0; bin < bins_; ++bin) {
      distance.values.push_back((bin + 0.5) * width_);
      const double chance = openness_[bin] * ideal.chance(bin * width_, (bin + 1) * width_);
      for (const double number : pairs) g.push_back(divided(average_.mean(g.size()), number * chance));
    }
    Table result = empty_table("rdf", "Radial distribution function", average_.samples());
    result.columns.push_back(std::move(distance));
    add_estimates(result, "g", subject_->pair_labels(), g);
    return result;
  }

  [[nodiscard]] std::optional<std::string> warning() const override {
    if (!asked_range_ || *asked_range_ <= range_) return std::nullopt;
    return fmt::format(
        "rdf: the box limits the range to {:.6g}, short of the {:.6g} asked for; take a larger box, or that "
        "range",
        range_, *asked_range_);
  }

  void transfer(Archive& archive) override { average_.transfer(archive); }

 private:
  std::optional<double> asked_range_;
  double range_;
  double width_;
  int bins_;
  std::size_t pairs_;
  /// The factor by which obstacles change each bin of the ideal gas.
  std::vector<double> openness_;
  CellList cells_;
  Reduction reduce_;
  BlockAverage average_;
};

}  // namespace

Descriptor describe_rdf(const RdfOptions& options) {
  const auto check = [=](const Checker& checker) {
    const Box& box = checker.system.box;
    const double outermost = outermost_distance(checker.system.interactions.pairs);
    box.has_walls() ? checker.fixed_volume() : checker.fixed_sizes();
    checker.bins(rdf_range(options, box, mean_diameter(checker.system), outermost), options.bin_width);
  };
  const auto sums = [=](const Sizing& sizing) {
    const double range = rdf_range(options, sizing.box, sizing.diameter, sizing.outermost_distance);
    return sizing.pair_sums(range, options.bin_width);
  };
  return {.allows = Change::periodic_box,
          .check = check,
          .schedule = spaced(4),
          .make = maker<Rdf>(options),
          .bytes_per_particle = CellList::bytes_per_particle,
          .sums = sums};
}

}  // namespace carom::measure

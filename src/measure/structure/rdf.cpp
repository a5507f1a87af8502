#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "dynamics/widths.hpp"
#include "measure/block_average.hpp"
#include "measure/descriptor.hpp"
#include "measure/interacting.hpp"
#include "measure/launch.hpp"
#include "measure/structure/cell_list.hpp"
#include "measure/structure/ideal_gas.hpp"
#include "measure/work/pairs.hpp"

namespace carom::measure {
namespace {

double rdf_range(const RdfOptions& options, const Box& box, double diameter, double outermost_distance) {
  const double usual = std::max(4.0, outermost_distance + 1) * diameter;
  double range =
      std::min(options.range.value_or(usual), std::max({box.length.x, box.length.y, box.length.z}));
  for (int axis = 0; axis < 3; ++axis)
    if (box.periodic(axis)) range = std::min(range, width_of(box, axis) / 2);
  return range;
}

/// What an ideal gas has of each count, as [bin, pair label].
std::vector<double> ideal_pairs(const Subject& subject, int bins, double width) {
  const std::vector<double>& counts = subject.counts;
  const std::size_t kinds = counts.size() * (counts.size() + 1) / 2;
  std::vector<double> pairs(bins * kinds);
  std::map<std::pair<double, double>, std::vector<double>> by_diameters;
  for (std::size_t a = 0, kind = 0; a < counts.size(); ++a) {
    for (std::size_t b = a; b < counts.size(); ++b, ++kind) {
      const std::pair<double, double> sizes = std::minmax(subject.diameters[a], subject.diameters[b]);
      std::vector<double>& chances = by_diameters[sizes];
      if (chances.empty())
        chances = ideal_chances(subject.box, subject.obstacles, sizes.first, sizes.second, bins, width);
      for (int bin = 0; bin < bins; ++bin)
        pairs[bin * kinds + kind] = counts[a] * counts[b] / (a == b ? 2 : 1) * chances[bin];
    }
  }
  return with_totals(pairs, kinds);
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
        ideal_pairs_(ideal_pairs(subject, bins_, width_)),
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
    Column distance{"r", {}, {}};
    for (int bin = 0; bin < bins_; ++bin) distance.values.push_back((bin + 0.5) * width_);
    std::vector<Estimate> g;
    g.reserve(ideal_pairs_.size());
    for (const double pairs : ideal_pairs_) g.push_back(divided(average_.mean(g.size()), pairs));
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
  std::vector<double> ideal_pairs_;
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

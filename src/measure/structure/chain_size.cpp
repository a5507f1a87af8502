#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/bond_graph.hpp"
#include "measure/descriptor.hpp"
#include "measure/time_series.hpp"
#include "measure/work/sums.hpp"
#include "setup/geometry.hpp"

namespace carom::measure {
namespace {

/// The number of beads, and whether the molecule has no two ends.
using MoleculeKind = std::pair<std::size_t, bool>;

struct Molecule {
  std::vector<BondGraph::Bead> beads;
  bool is_linear;

  [[nodiscard]] MoleculeKind kind() const { return {beads.size(), !is_linear}; }
};

std::vector<Molecule> molecules_of(const System& system) {
  const BondGraph graph(system);
  std::vector<Molecule> molecules;
  // Only a linear chain is listed from a bead that has one bond.
  for (const auto& beads : graph.molecules())
    molecules.push_back({beads, graph.links(beads[0].id).size() == 1});
  return molecules;
}

/// Numbers the kinds; empty if there is only one, or too many to tell apart.
std::map<MoleculeKind, std::size_t> kinds_of(const std::vector<Molecule>& molecules) {
  std::map<MoleculeKind, std::size_t> kinds;
  for (const Molecule& molecule : molecules) kinds.try_emplace(molecule.kind());
  if (kinds.size() < 2 || kinds.size() > most_species) return {};
  std::size_t next = 0;
  for (auto& [kind, index] : kinds) index = next++;
  return kinds;
}

std::vector<std::string> labels_of(const std::map<MoleculeKind, std::size_t>& kinds) {
  std::vector<std::string> labels{"all"};
  for (const auto& [kind, index] : kinds)
    labels.push_back(fmt::format("{}_{}", kind.second ? "nonlinear" : "linear", kind.first));
  return labels;
}

/// Sums of a square for each kind of molecule.
struct KindSquares {
  explicit KindSquares(std::size_t kinds) : sums(kinds), counts(kinds) {}

  void add(std::size_t kind, double squared) {
    sums[kind] += squared;
    ++counts[kind];
  }
  [[nodiscard]] std::vector<double> root_means() const {
    std::vector<double> roots = with_total(sums);
    const std::vector<double> divisors = with_total(counts);
    for (std::size_t k = 0; k < roots.size(); ++k)
      roots[k] = divisors[k] > 0 ? std::sqrt(roots[k] / divisors[k]) : std::nan("");
    return roots;
  }

  std::vector<double> sums, counts;
};

Estimate root_mean_square(std::vector<double> values) {
  for (double& value : values) value *= value;
  const Estimate squared = mean_with_error(values);
  const double root = std::sqrt(squared.mean);
  return {root, divided(squared, 2 * root).error};
}

class ChainSize final : public Observable {
 public:
  explicit ChainSize(const Subject& subject)
      : Observable(subject),
        molecules_(molecules_of(subject.system)),
        kinds_(kinds_of(molecules_)),
        has_ends_(std::ranges::any_of(molecules_, &Molecule::is_linear)),
        series_({names.begin(), names.begin() + (has_ends_ ? 2 : 1)}, labels_of(kinds_)) {}

  void sample(const Moment& moment) override {
    box_ = moment.snapshot.box;
    std::vector<Vec3> position = download(moment.snapshot, moment.snapshot.position);
    KindSquares gyration(std::max<std::size_t>(kinds_.size(), 1));
    KindSquares ends = gyration;
    for (const Molecule& molecule : molecules_) {
      const auto& beads = molecule.beads;
      const std::size_t kind = kinds_.empty() ? 0 : kinds_.at(molecule.kind());
      make_whole(beads, position);
      gyration.add(kind, squared_gyration(beads, position));
      if (molecule.is_linear) ends.add(kind, square(position[beads.back().id] - position[beads.front().id]));
    }
    for (const Bond& bond : subject_->system.interactions.bonds) {
      if (image_shift(position[bond.first] - position[bond.second]) != Vec3{}) winds_ = 1;
    }
    std::vector<std::vector<double>> row{gyration.root_means()};
    if (has_ends_) row.push_back(ends.root_means());
    series_.add(moment.time, row);
  }

  [[nodiscard]] Table table() const override { return series_.table("chain_size", "Size of the molecules"); }

  [[nodiscard]] std::vector<Scalar> scalars() const override {
    std::vector<Scalar> all{{names[0], root_mean_square(series_.of_all(0))}};
    if (has_ends_) all.push_back({names[1], root_mean_square(series_.of_all(1))});
    return all;
  }

  [[nodiscard]] std::optional<std::string> warning() const override {
    if (winds_ == 0) return std::nullopt;
    return "chain_size: a molecule is bonded to its own periodic image, so it has no size; one cut through "
           "it is measured; take a box that is longer than the molecule";
  }

  void transfer(Archive& archive) override {
    archive.value(winds_);
    series_.transfer(archive);
  }

 private:
  static constexpr std::array names{"radius_of_gyration", "end_to_end_distance"};

  /// The whole periods in a separation.
  [[nodiscard]] Vec3 image_shift(Vec3 apart) const { return apart - shortest_way(box_, apart); }

  /// A start file need not have unwrapped its molecules, but a bond is shorter than half a period.
  void make_whole(std::span<const BondGraph::Bead> beads, std::vector<Vec3>& position) const {
    for (const BondGraph::Bead& bead : beads) {
      Vec3& own = position[bead.id];
      own = own - image_shift(own - position[beads[bead.parent].id]);
    }
  }

  [[nodiscard]] double squared_gyration(std::span<const BondGraph::Bead> beads,
                                        const std::vector<Vec3>& position) const {
    const Vec3 origin = position[beads.front().id];
    double mass = 0;
    Vec3 first_moment;
    double second_moment = 0;
    for (const BondGraph::Bead& bead : beads) {
      const Vec3 offset = position[bead.id] - origin;
      const double own = subject_->system.mass[bead.id];
      mass += own;
      first_moment = first_moment + own * offset;
      second_moment += own * square(offset);
    }
    return std::max(second_moment / mass - square((1 / mass) * first_moment), 0.0);
  }

  /// Of the latest sample.
  Box box_;
  std::vector<Molecule> molecules_;
  std::map<MoleculeKind, std::size_t> kinds_;
  bool has_ends_;
  std::int64_t winds_ = 0;
  TimeSeries series_;
};

}  // namespace

Descriptor describe_chain_size(const MeasureOptions& /*options*/) {
  const auto check = [](const Checker& checker) {
    checker.fixed_sizes();
    if (checker.system.interactions.bonds.empty())
      checker.refuse("needs bonds, such as those of a [[chain]]");
  };
  return {.scalars = {"radius_of_gyration", "end_to_end_distance"},
          .needs = {.system = true},
          .allows = Change::box,
          .check = check,
          .schedule = spaced(8),
          .make = maker<ChainSize>()};
}

}  // namespace carom::measure

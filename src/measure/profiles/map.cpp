#include "measure/profiles/binned.hpp"
#include "measure/work/slabs.hpp"

namespace carom::measure {
namespace {

/// The first, and one past the last.
using Components = std::pair<int, int>;

/// The sum of m v^2 about the flow in some cells, its degrees of freedom, and how each changes with the sums.
struct CellHeat {
  double twice_energy = 0;
  double freedom = 0;
  bool is_sparse = true;
  std::vector<BlockAverage::Term> of_energy;
  std::vector<BlockAverage::Term> of_freedom;

  void add(const CellHeat& other) {
    twice_energy += other.twice_energy;
    freedom += other.freedom;
    is_sparse = is_sparse && other.is_sparse;
    of_energy.insert(of_energy.end(), other.of_energy.begin(), other.of_energy.end());
    of_freedom.insert(of_freedom.end(), other.of_freedom.begin(), other.of_freedom.end());
  }

  [[nodiscard]] Estimate temperature(const BlockAverage& average) const {
    Estimate result{quotient(std::max(twice_energy, 0.0), freedom), std::nullopt};
    if (is_sparse) return result;
    std::vector<BlockAverage::Term> terms = of_energy;
    for (const auto& [quantity, weight] : of_freedom) terms.push_back({quantity, -weight * result.mean});
    if (const auto error = average.error(terms))
      result.error = *error * static_cast<double>(average.samples()) / freedom;
    return result;
  }
};

/// The density, velocity and temperature in cells along two axes.
class Map final : public Binned {
 public:
  Map(const Subject& subject, const Layout& layout)
      : Binned(subject, layout, subject.species_labels().size() * slots * layout.cells.count()),
        reduce_(*subject.device, SumFlow::slots * subject.counts.size() * cells_.count()) {
    // A mean over time would leave the swing of a convecting bed in its heat.
    const std::optional<int> shaker = shaker_of(subject.stage);
    if (subject.kind.flow != Flow::general || !shaker) return;
    FittedFlow swing{Flow::layered, {}, *shaker / 2};
    swing.components[swing.coordinate] = true;
    swing_.emplace(subject, swing);
  }

  [[nodiscard]] Parts parts() const override { return {.totals = true, .heat = !subject_->kind.is_brownian}; }

  void sample(const Moment& moment) override {
    const Snapshot& now = moment.snapshot;
    const std::vector<double> whole = flow_sums(reduce_, now, now.velocity, 2 * moment.totals.kinetic_energy);
    const Heat motion = swing_ ? swing_->of(now) : moment.heat;
    const std::vector<double> thermal =
        parts().heat ? flow_sums(reduce_, now, motion.velocity, trace(motion.tensor)) : whole;
    std::vector<double> values;
    for (std::size_t first = 0; first < whole.size(); first += SumFlow::slots) {
      const auto own = std::span(whole).subspan(first);
      const auto heat = std::span(thermal).subspan(first + SumFlow::momentum);
      values.insert(values.end(),
                    {own[0] * (subject_->box.volume() / now.box.volume()), own[0], own[1], own[2], own[3],
                     own[4], heat[0], heat[1], heat[2], heat[3], heat[4], heat[5]});
    }
    add(moment, values);
    moving_samples_ += moment.totals.kinetic_energy > 0 ? 1 : 0;
  }

  [[nodiscard]] Table table() const override {
    Table result = begin_table("map", "Map");
    add_column(result, "density", labels_, [&](const BlockAverage& average, int cell, std::size_t label) {
      return divided(average.mean(place(cell, label) + squeezed_count), volumes_[cell]);
    });
    if (!has_velocities()) return result;
    add_velocities(result, [&](int cell, std::size_t label) { return place(cell, label) + mass; });
    for (const auto& [name, axes] : temperatures()) {
      const Components components = axes;
      add_column(result, name, labels_, [&](const BlockAverage& average, int cell, std::size_t label) {
        return heat_in(average, cell, label, components).temperature(average);
      });
    }
    return result;
  }

  /// The means over the particles in the map.
  [[nodiscard]] std::vector<Scalar> scalars() const override {
    std::vector<Scalar> means;
    if (!has_velocities()) return means;
    for (const auto& [name, components] : temperatures()) {
      // Phases that follow each other are correlated, so their errors are simply added.
      Estimate sum{0, 0};
      double freedom = 0;
      for (const BlockAverage& average : averages()) {
        CellHeat all;
        for (int cell = 0; cell < cells_.count(); ++cell) all.add(heat_in(average, cell, 0, components));
        if (all.freedom == 0) continue;
        const Estimate own = all.temperature(average);
        sum.mean += all.freedom * own.mean;
        sum.error =
            sum.error && own.error ? std::optional(*sum.error + all.freedom * *own.error) : std::nullopt;
        freedom += all.freedom;
      }
      if (freedom > 0) means.push_back({"map_" + name, divided(sum, freedom)});
      if (cells_.round.exists()) break;
    }
    return means;
  }

  void transfer(Archive& archive) override {
    Binned::transfer(archive);
    archive.value(moving_samples_);
  }

 private:
  /// A sample's sums for each cell and label. The first is scaled to the box at the start, and the momentum
  /// follows the mass. The last six are m v and m v^2, by component, about the flow that `ThermalMotion`
  /// takes off.
  static constexpr std::size_t squeezed_count = 0, count = 1, mass = 2, rest = 6, twice_energy = 9,
                               slots = 12;

  [[nodiscard]] std::size_t place(int cell, std::size_t label) const {
    return (cell * labels_.size() + label) * slots;
  }

  /// Frames that lack velocities show the particles at rest, as only a stage's start can find them.
  [[nodiscard]] bool has_velocities() const {
    return !subject_->kind.is_brownian && moving_samples_ >= std::max<std::int64_t>(samples() - 1, 1);
  }

  [[nodiscard]] std::vector<std::pair<std::string, Components>> temperatures() const {
    const int dimensions = subject_->box.dimensions;
    std::vector<std::pair<std::string, Components>> all{{"temperature", {0, dimensions}}};
    for (int axis = 0; axis < dimensions; ++axis)
      all.push_back({"temperature_" + component_names()[axis], {axis, axis + 1}});
    return all;
  }

  /// About the mean over time of what flow is left in the cell. Species that may drift apart each have their
  /// own.
  [[nodiscard]] CellHeat heat_in(const BlockAverage& average, int cell, std::size_t label,
                                 Components components) const {
    const StageKind& kind = subject_->kind;
    const bool goes_by_species = kind.sorts != Axes{} || (kind.is_obstructed && kind.streams != Axes{});
    if (!goes_by_species || labels_.size() == 1)
      return heat_about(average, place(cell, label), place(cell, 0), components);
    CellHeat heat;
    for (std::size_t species = 1; species < labels_.size(); ++species) {
      if (label == 0 || label == species)
        heat.add(heat_about(average, place(cell, species), place(cell, species), components));
    }
    return heat;
  }

  /// Of the sums that begin at `own`, about the flow of those at `all`.
  [[nodiscard]] static CellHeat heat_about(const BlockAverage& average, std::size_t own, std::size_t all,
                                           Components components) {
    const double own_mass = average.sum(own + mass);
    const double all_mass = average.sum(all + mass);
    if (own_mass == 0 || average.sum(all + count) < 2) return {};

    CellHeat heat;
    heat.is_sparse = average.is_sparse(own + count);
    for (int axis = components.first; axis < components.second; ++axis) {
      const double flow = average.sum(all + rest + axis) / all_mass;
      const double momentum = average.sum(own + rest + axis);
      const double by_flow = 2 * (flow * own_mass - momentum) / all_mass;
      heat.twice_energy += average.sum(own + twice_energy + axis) + flow * (flow * own_mass - 2 * momentum);
      heat.of_energy.insert(heat.of_energy.end(), {{own + twice_energy + axis, 1},
                                                   {own + rest + axis, -2 * flow},
                                                   {own + mass, flow * flow},
                                                   {all + rest + axis, by_flow},
                                                   {all + mass, -flow * by_flow}});
      // The mean has taken up the heat of one visit, which the species share by their masses.
      heat.freedom += average.sum(own + count) - own_mass / all_mass;
      heat.of_freedom.push_back({own + count, 1});
    }
    return heat;
  }

  Reduction reduce_;
  std::optional<ThermalMotion> swing_;
  std::int64_t moving_samples_ = 0;
};

}  // namespace

Descriptor describe_map(const MapOptions& options) {
  return describe_profile<Map>(
      {.scalars = {"map_temperature", "map_temperature_x", "map_temperature_y", "map_temperature_z"},
       .needs = {.heat = true},
       .caveat = volume_caveat,
       .schedule = spaced(1)},
      {{{}, {}, options.bin_width, options.centre, options.region, options.phases},
       Binning::map,
       options.axes});
}

}  // namespace carom::measure

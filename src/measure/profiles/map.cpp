#include "measure/profiles/binned.hpp"
#include "measure/work/slabs.hpp"

namespace carom::measure {
namespace {

/// The density, velocity and temperature in cells along two axes.
class Map final : public Binned {
 public:
  Map(const Subject& subject, const Layout& layout)
      : Binned(subject, layout, subject.species_labels().size() * slots * layout.cells.count()),
        reduce_(*subject.device, SumFlow::slots * subject.counts.size() * cells_.count()) {}

  [[nodiscard]] Parts parts() const override { return {.totals = true, .heat = !subject_->kind.is_brownian}; }

  void sample(const Moment& moment) override {
    const Snapshot& now = moment.snapshot;
    const std::vector<double> whole = flow_sums(reduce_, now, now.velocity, 2 * moment.totals.kinetic_energy);
    const std::vector<double> thermal =
        parts().heat ? flow_sums(reduce_, now, moment.heat.velocity, trace(moment.heat.tensor)) : whole;
    std::vector<double> values;
    for (std::size_t first = 0; first < whole.size(); first += SumFlow::slots) {
      const auto own = std::span(whole).subspan(first);
      const auto heat = std::span(thermal).subspan(first + SumFlow::momentum);
      values.insert(values.end(),
                    {own[0] * (subject_->box.volume() / now.box.volume()), own[0], own[1], own[2], own[3],
                     own[4], heat[0], heat[1], heat[2], heat[3] + heat[4] + heat[5]});
    }
    add(moment, values);
    moving_samples_ += moment.totals.kinetic_energy > 0 ? 1 : 0;
  }

  [[nodiscard]] Table table() const override {
    Table result = begin_table("map", "Map");
    add_column(result, "density", labels_, [&](const BlockAverage& average, int cell, std::size_t label) {
      return divided(average.mean(place(cell, label) + squeezed_count), volumes_[cell]);
    });
    // Frames that lack velocities show the particles at rest, as only a stage's start can find them.
    if (subject_->kind.is_brownian || moving_samples_ < std::max<std::int64_t>(samples() - 1, 1))
      return result;
    add_velocities(result, [&](int cell, std::size_t label) { return place(cell, label) + mass; });
    add_column(result, "temperature", labels_, [&](const BlockAverage& average, int cell, std::size_t label) {
      return temperature(average, place(cell, label), place(cell, 0));
    });
    return result;
  }

  void transfer(Archive& archive) override {
    Binned::transfer(archive);
    archive.value(moving_samples_);
  }

 private:
  /// A sample's sums for each cell and label. The first is scaled to the box at the start, and the momentum
  /// follows the mass. The last two are m v and m v^2 about the flow that `ThermalMotion` takes off.
  static constexpr std::size_t squeezed_count = 0, count = 1, mass = 2, rest = 6, twice_energy = 9,
                               slots = 10;

  [[nodiscard]] std::size_t place(int cell, std::size_t label) const {
    return (cell * labels_.size() + label) * slots;
  }

  /// Of the sums from `own` on, about the mean over time of what flow is left in those from `all` on.
  [[nodiscard]] Estimate temperature(const BlockAverage& average, std::size_t own, std::size_t all) const {
    const double own_mass = average.sum(own + mass);
    const double all_mass = average.sum(all + mass);
    if (own_mass == 0 || average.sum(all + count) < 2) return {std::nan(""), std::nullopt};

    // The heat, and how it changes with each sum.
    double heat = average.sum(own + twice_energy);
    std::vector<BlockAverage::Term> terms{{own + twice_energy, 1}};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const double flow = average.sum(all + rest + axis) / all_mass;
      const double momentum = average.sum(own + rest + axis);
      const double by_flow = 2 * (flow * own_mass - momentum) / all_mass;
      heat += flow * (flow * own_mass - 2 * momentum);
      terms.insert(terms.end(), {{own + rest + axis, -2 * flow},
                                 {own + mass, flow * flow},
                                 {all + rest + axis, by_flow},
                                 {all + mass, -flow * by_flow}});
    }
    // The mean has taken up the heat of one visit, which the species share by their masses.
    const int dimensions = subject_->box.dimensions;
    const double freedom = dimensions * (average.sum(own + count) - own_mass / all_mass);
    Estimate result{std::max(heat, 0.0) / freedom, std::nullopt};
    if (average.is_sparse(own + count)) return result;
    terms.push_back({own + count, -dimensions * result.mean});
    if (const auto error = average.error(terms))
      result.error = *error * static_cast<double>(average.samples()) / freedom;
    return result;
  }

  Reduction reduce_;
  std::int64_t moving_samples_ = 0;
};

}  // namespace

Descriptor describe_map(const MapOptions& options) {
  return describe_profile<Map>({.needs = {.heat = true}, .caveat = volume_caveat, .schedule = spaced(1)},
                               {{{}, {}, options.bin_width, options.centre, options.region, options.phases},
                                Binning::map,
                                options.axes});
}

}  // namespace carom::measure

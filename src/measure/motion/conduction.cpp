#include "measure/motion/conduction.hpp"

#include <algorithm>
#include <numbers>

#include "measure/block_average.hpp"
#include "measure/launch.hpp"
#include "measure/profiles/profile_bins.hpp"
#include "measure/work/slabs.hpp"
#include "setup/enskog.hpp"
#include "setup/geometry.hpp"
#include "setup/stage_physics.hpp"

namespace carom::measure {
namespace {

/// The share of the slit that is left out at each wall, where the temperature jumps and particles form
/// layers.
constexpr double wall_margin = 0.2;
constexpr int middle_layers = 32;

/// The first that has a thermal wall.
int conduction_axis(const StageConfig& stage) {
  const auto wall = std::ranges::find_if(stage.wall_temperature, [](double kT) { return kT > 0; });
  return static_cast<int>(wall - stage.wall_temperature.begin()) / 2;
}

Partition middle_of_slit(const Subject& subject, int axis) {
  const double width = subject.box.length[axis];
  ProfileOptions middle{{}, axis, (1 - 2 * wall_margin) * width / middle_layers};
  middle.region[axis] = {wall_margin * width, (1 - wall_margin) * width};
  return Binning{middle, Binning::velocities}.layout(subject.box, subject.stage, subject.diameter).cells;
}

class Conduction final : public Observable {
 public:
  explicit Conduction(const Subject& subject)
      : Observable(subject),
        axis_(conduction_axis(subject.stage)),
        area_(subject.box.volume() / subject.box.length[axis_]),
        cells_(middle_of_slit(subject, axis_)),
        reduce_(*subject.device, 2 * static_cast<std::size_t>(middle_layers)),
        average_(flux + 1) {}

  [[nodiscard]] Parts parts() const override { return {.totals = true}; }

  void sample(const Moment& moment) override {
    // Both walls count alike, so that heat which the fluid only stores cancels.
    const auto given = std::span(moment.totals.integrals.surface_energy).subspan(low_wall());
    const double passed = (given[0] - given[1]) / 2;
    if (moment.time > last_time_) {
      std::vector<double> values = layer_sums(moment);
      values.push_back((passed - last_passed_) / (area_ * (moment.time - last_time_)));
      average_.add(values);
    }
    last_time_ = moment.time;
    last_passed_ = passed;
  }

  [[nodiscard]] Table table() const override {
    Table result =
        empty_table("thermal_conductivity", "Temperature in the middle of the slit", average_.samples());
    if (average_.samples() == 0) return result;
    Column place{{"xyz"[axis_]}, {}, {}};
    std::vector<Estimate> temperatures;
    for (std::size_t layer = 0; layer < middle_layers; ++layer) {
      place.values.push_back(cells_.low[axis_] + height(layer));
      temperatures.push_back(average_.ratio(2 * layer + 1, 2 * layer));
    }
    result.columns.push_back(std::move(place));
    add_estimates(result, "temperature", {}, temperatures);
    return result;
  }

  [[nodiscard]] std::vector<Scalar> scalars() const override {
    const std::optional<Line> line = fitted_line();
    if (!line || !is_resolved(*line)) return {};
    const double conductivity = -average_.mean(flux).mean / line->slope;
    // The flux and the slope swing together, so the error is that of what Fourier's law leaves over.
    std::vector<BlockAverage::Term> left_over{{flux, 1 / line->slope}};
    for (const auto [quantity, weight] : line->terms)
      left_over.push_back({quantity, weight * conductivity / line->slope});
    std::vector<Scalar> values{{"thermal_conductivity", {conductivity, average_.error_of_current(left_over)}},
                               {"middle_density", divided(average_.mean(count), area_ * cells_.first.length)},
                               {"middle_temperature", average_.ratio(heat, count)}};
    if (is_drifting(average_.series(line->terms))) {
      for (Scalar& value : values) value.estimate.error.reset();
    }
    return values;
  }

  [[nodiscard]] std::optional<std::string> warning() const override {
    if (average_.samples() == 0) return std::nullopt;
    const std::optional<Line> line = fitted_line();
    if (line && is_drifting(average_.series(line->terms)))
      return "thermal_conductivity: the temperature gradient is still drifting; let an earlier stage with "
             "the same walls build it up";
    if (!line || !is_resolved(*line))
      return "thermal_conductivity: the temperature gradient is lost in the noise; run the stage for longer, "
             "or set the walls' temperatures further apart";
    if (scalars().front().estimate.error) return std::nullopt;
    return "too short for an error bar on thermal_conductivity: run it for longer";
  }

  /// `warning` speaks of the one that matters.
  [[nodiscard]] bool has_error_bars() const override { return false; }

  void transfer(Archive& archive) override {
    archive.value(last_time_);
    archive.value(last_passed_);
    average_.transfer(archive);
  }

 private:
  /// A sample has the number of particles and their sum of kT for each layer, then the same for all the
  /// layers together, and last the heat flux since the sample before.
  static constexpr std::size_t count = 2 * static_cast<std::size_t>(middle_layers), heat = count + 1,
                               flux = count + 2;

  /// The slope of kT, and how it changes with each of the means.
  struct Line {
    double slope = 0;
    std::vector<BlockAverage::Term> terms;
  };

  [[nodiscard]] std::size_t low_wall() const { return 2 * static_cast<std::size_t>(axis_); }
  [[nodiscard]] double height(std::size_t layer) const {
    return (static_cast<double>(layer) + 0.5) * cells_.first.width;
  }

  /// The walls stop any flow, so all motion is heat.
  std::vector<double> layer_sums(const Moment& moment) {
    const Snapshot& now = moment.snapshot;
    const double energy = moment.totals.kinetic_energy;
    const auto sums = reduce_(now.size, SumSlabs{now.box, cells_, 1, energy > 0 ? 0x1p60 / energy : 0,
                                                 nullptr, now.position, now.velocity, now.bodies});
    std::vector<double> values(flux);
    for (std::size_t slot = 0; slot < count; ++slot) {
      values[slot] =
          static_cast<double>(sums[slot]) * (slot % 2 == 0 ? 1 : energy * 0x1p-60 / now.box.dimensions);
      values[count + slot % 2] += values[slot];
    }
    return values;
  }

  /// By least squares, with each layer weighted by its particles. Absent unless two layers have had some.
  [[nodiscard]] std::optional<Line> fitted_line() const {
    double centre = 0;
    int filled = 0;
    for (std::size_t layer = 0; layer < middle_layers; ++layer) {
      centre += height(layer) * average_.sum(2 * layer);
      filled += average_.sum(2 * layer) > 0 ? 1 : 0;
    }
    if (filled < 2) return std::nullopt;
    centre /= average_.sum(count);
    double spread = 0;
    double moment = 0;
    for (std::size_t layer = 0; layer < middle_layers; ++layer) {
      const double offset = height(layer) - centre;
      spread += offset * offset * average_.sum(2 * layer);
      moment += offset * average_.sum(2 * layer + 1);
    }
    Line line{moment / spread, {}};
    const double temperature = average_.sum(heat) / average_.sum(count);
    for (std::size_t layer = 0; layer < middle_layers; ++layer) {
      const double offset = height(layer) - centre;
      const double weight = offset * static_cast<double>(average_.samples()) / spread;
      line.terms.insert(line.terms.end(), {{2 * layer + 1, weight},
                                           {2 * layer, -weight * (temperature + line.slope * offset)}});
    }
    return line;
  }

  /// A ratio means nothing if its divisor may be 0.
  [[nodiscard]] bool is_resolved(const Line& line) const {
    const auto walls = std::span(subject_->stage.wall_temperature).subspan(low_wall());
    const double downhill = walls[0] > walls[1] ? 1 : -1;
    // Blocks that are too short for an error bar still scatter enough to show that a slope is noise.
    const std::vector<double> blocks = average_.series(line.terms);
    double squares = 0;
    for (const double block : blocks) squares += block * block;
    const double error =
        average_.error(line.terms).value_or(std::sqrt(squares) / static_cast<double>(blocks.size()));
    return blocks.size() >= fewest_blocks && downhill * average_.sum(flux) > 0 &&
           -downhill * line.slope > 3 * error;
  }

  int axis_;
  double area_;
  Partition cells_;
  Reduction reduce_;
  BlockAverage average_;
  double last_time_ = never;
  /// The heat that had gone from the low wall to the high one by then.
  double last_passed_ = 0;
};

}  // namespace

bool has_thermal_wall(const StageConfig& stage) { return std::ranges::max(stage.wall_temperature) > 0; }

void check_conduction(const Checker& checker) {
  const StageConfig& stage = checker.stage;
  const System& system = checker.system;
  const auto walls =
      std::span(stage.wall_temperature).subspan(2 * static_cast<std::size_t>(conduction_axis(stage)));
  if (std::ranges::count_if(walls, [](double kT) { return kT > 0; }) != 2 || walls[0] == 0 || walls[1] == 0)
    checker.refuse("needs two thermal walls that face each other, and no other");
  if (walls[0] == walls[1]) checker.refuse("needs the two thermal walls to differ in temperature");

  const StageKind kind = kind_of(stage);
  const std::initializer_list<std::pair<bool, const char*>> hindrances{
      {kind.dissipates || system.interactions.is_wet(),
       "contacts that lose energy, since the heat flux then changes from layer to layer"},
      {stage.thermostat.has_value(), "a thermostat, which gives and takes heat on the way"},
      {kind.is_stirred, "shear or a moving wall, whose work heats the fluid"},
      {kind.is_forced, "white noise, a force, swimming or a delta, whose work heats the fluid"},
      {stage.gravity != Vec3{}, "gravity, which can drive a flow that carries heat"},
      {system.is_obstructed() || stage.tether.has_value(),
       "obstacles, fixed particles or tethers, since the value would not be the fluid's own"},
      {system.box.container.exists() || system.box.tilt.any(),
       "a container or a box that leans; it needs a rectangular slit"}};
  for (const auto& [is_there, what] : hindrances) {
    if (is_there) checker.refuse(std::string("cannot be taken between thermal walls with ") + what);
  }
}

const char* conduction_caveat(const Subject& subject, const System& mobile) {
  const int dimensions = subject.box.dimensions;
  // The mean speed over the collision rate, in diameters. From a packing fraction of 0.3 it is far below 1.
  const double speed = std::sqrt(dimensions == 3 ? 8 / std::numbers::pi : std::numbers::pi / 2);
  const double free_path = speed / enskog_collision_rate(dimensions, std::min(packing_fraction(mobile), 0.3));
  const double margin = wall_margin * subject.box.length[conduction_axis(subject.stage)];
  if (margin >= 2 * std::max(free_path, 1.0) * subject.diameter) return nullptr;
  return "thermal_conductivity: the walls are under ten mean free paths or ten diameters apart, so it is not "
         "that of the bulk; widen the slit";
}

ObservablePointer make_conduction(const Subject& subject) { return std::make_unique<Conduction>(subject); }

}  // namespace carom::measure

#include <fmt/format.h>

#include <algorithm>

#include "measure/structure/crystal.hpp"
#include "setup/stage_physics.hpp"

namespace carom::measure {

void Checker::refuse(std::string_view cause) const {
  throw InputError(
      fmt::format("{}: {} {}", config.where(fmt::format("stage.{}.{}", index, key)), key, cause));
}

void Checker::fixed_sizes() const {
  if (stage.compress)
    refuse("cannot be taken while the density changes; move it to a stage after the compression");
}

void Checker::fixed_volume() const {
  fixed_sizes();
  if (const StageKind kind = kind_of(stage); kind.changes_volume)
    refuse(fmt::format("cannot be taken here while {} changes the volume", kind.volume_changer));
}

void Checker::fixed_box() const {
  fixed_volume();
  if (stage.shear_rate != 0) refuse("cannot be taken like this under shear");
}

void Checker::smooth_particles() const {
  if (stage_physics(stage).is_rough()) refuse("leaves out the energy of spin, so it needs smooth particles");
}

void Checker::bins(double extent, std::optional<double> width) const {
  constexpr double most_bins = 20'000;
  if (width && extent / *width > most_bins * (1 + 1e-9))
    refuse(fmt::format("would have {:.6g} bins, and the limit is {}; raise bin_width to {:.3g} or more",
                       extent / *width, most_bins, 1.01 * extent / most_bins));
}

void Checker::within_box(std::string_view thing, int axis, double coordinate) const {
  const double side = system.box.length[axis];
  if (knows_box() && (coordinate < 0 || coordinate > side))
    refuse(fmt::format("has its {} at {} = {}, outside the box, which spans 0 to {}", thing, "xyz"[axis],
                       coordinate, side));
}

bool Checker::knows_box() const {
  return std::ranges::none_of(std::span(config.stages).first(index),
                              [](const StageConfig& earlier) { return kind_of(earlier).changes_density; });
}

bool Checker::is_out_of_equilibrium() const { return measure::is_out_of_equilibrium(stage, system); }

bool is_out_of_equilibrium(const StageConfig& stage, const System& system) {
  const StageKind kind = kind_of(stage);
  return kind.dissipates || kind.is_stirred || kind.is_forced || system.interactions.is_wet();
}

}  // namespace carom::measure

void carom::check_measurements(const Config& config, std::size_t stage, const System& system) {
  for (const measure::Descriptor& one : measure::descriptors_of(config.stages[stage].measure)) {
    const measure::Checker checker{config, stage, fmt::format("measure.{}", one.name), system};
    if (one.needs.velocities && checker.stage.brownian)
      checker.refuse("needs velocities, which Brownian particles do not have");
    if (one.check) one.check(checker);
  }
  if (const auto& stop = config.stages[stage].stop; stop && !stop->at_rest)
    measure::check_criterion({config, stage, "stop", system}, stop->criterion);
}

#include "simulation/thermodynamics.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "io/leading.hpp"
#include "measure/interacting.hpp"
#include "measure/profiles/profile_bins.hpp"
#include "measure/scales.hpp"
#include "setup/geometry.hpp"
#include "setup/open_space.hpp"
#include "setup/stage_physics.hpp"

namespace carom {
namespace {

constexpr std::array<const char*, 6> component_names{"xx", "yy", "zz", "xy", "xz", "yz"};
constexpr std::array<const char*, wall_count> wall_names{"x_low",  "x_high", "y_low",
                                                         "y_high", "z_low",  "z_high"};

std::string surface_key(int index) {
  if (index < wall_count) return wall_names[index];
  if (index >= surface::first_obstacle) return fmt::format("obstacle{}", index - surface::first_obstacle);
  return index == surface::container ? "container" : "fixed_particles";
}

/// Whether a surface is there, and is thermal, lossy or moving. Fixed particles collide as the others do.
bool exchanges_energy(const Thermodynamics::Stage& stage, int index) {
  if (index == surface::fixed_particles) return stage.start.has_fixed_species() && stage.kind.dissipates;
  const Box& box = stage.start.box;
  const bool exists = index < wall_count ? box.has_flat_walls(index / 2)
                      : index == surface::container
                          ? box.container.exists()
                          : index - surface::first_obstacle < std::ssize(stage.start.obstacles);
  const WallPhysics& wall = stage.physics.walls[std::min(index, obstacle_wall)];
  return exists && ((index < wall_count && stage.physics.wall_temperature[index] > 0) ||
                    wall.restitution < 1 || wall.roughness.rubs() || wall.top_speed() > 0);
}

/// The mean area of a box's cross-section across an axis. `middle` has the mean of the sides at two marks,
/// and `volume` is the true mean between them.
double mean_area(const Box& middle, int axis, const BlockMark& from, const BlockMark& to, double volume) {
  double changing = 0;
  double across = 0;
  for (int other = 0; other < 3; ++other) {
    if (from.length[other] == to.length[other]) continue;
    ++changing;
    across += other != axis ? 1 : 0;
  }
  return middle.volume() / middle.length[axis] *
         (1 + (across > 0 ? across / changing * (volume / middle.volume() - 1) : 0));
}

/// A piston slides along the obstacles, so what they leave open is taken midway between two marks.
OpenShares open_between(const Thermodynamics::Stage& stage, const BlockMark& from, const BlockMark& to) {
  if (!stage.kind.changes_volume || stage.start.obstacles.empty()) return stage.open;
  Box box = stage.start.box;
  box.length = 0.5 * (from.length + to.length);
  return {box, seen_from_low_walls(stage.start.obstacles, stage.physics, (from.time + to.time) / 2)};
}

}  // namespace

OpenShares::OpenShares(const Box& box, const std::vector<Obstacle>& obstacles) {
  const OpenSpace space(box, obstacles);
  volume = space.share();
  for (int wall = 0; wall <= wall_count; ++wall) {
    if (wall < wall_count ? box.has_flat_walls(wall / 2) : box.container.exists())
      walls[wall] = space.share_of_wall(wall);
  }
}

Thermodynamics::Thermodynamics(const StageLedger& ledger, const BlockMark& now, const Stage& stage)
    : stage_(stage),
      whole_blocks_(ledger.marks.size() - 1),
      particles_(static_cast<double>(mobile_count(stage.start))),
      has_wall_heat_(ledger.has_wall_heat != 0 && !stage.kind.is_brownian) {
  if (stage.kind.changes_volume) filled_ = packing_fraction(stage.start) * stage.start.box.volume();
  for (std::size_t block = 0; block <= whole_blocks_; ++block)
    add_block(ledger.marks[block], block < whole_blocks_ ? ledger.marks[block + 1] : now, now);
  whole_blocks_ = std::min(whole_blocks_, duration_.size());
  if (stage.kind.has_steady_state) unsettled_ = why_unsettled();
}

void Thermodynamics::add_block(const BlockMark& from, const BlockMark& to, const BlockMark& now) {
  const auto& [config, physics, kind, start, open] = stage_;
  const double duration = to.time - from.time;
  if (!(duration > 0)) return;
  const int dimensions = start.box.dimensions;
  const auto rate_of = [&](double Integrals::*integral) {
    return (to.integrals.*integral - from.integrals.*integral) / duration;
  };
  middle_.push_back(from.time + duration / 2);
  duration_.push_back(duration);
  if (physics.is_rough())
    rotational_temperature_.push_back(2 * rate_of(&Integrals::rotational_energy) / spin_freedom(start));
  const double pair_energy = rate_of(&Integrals::pair_energy) / particles_;
  if (measure::has_steps(start.interactions.pairs)) pair_energy_.push_back(pair_energy);

  // Means of 1 / V, since a pressure and its volume fluctuate together.
  const double whole = kind.changes_volume
                           ? duration / (to.by_volume.inverse_volume - from.by_volume.inverse_volume)
                           : start.box.volume();
  if (kind.changes_volume) packing_fraction_.push_back(filled_ / whole);
  const OpenShares shares = open_between(stage_, from, to);
  add_surfaces(from, to, now, whole, shares);
  const double shrinkage = (from.shrinkage + to.shrinkage) / 2;
  const double volume = whole * shares.volume / (shrinkage * shrinkage * (dimensions == 3 ? shrinkage : 1));

  if (has_wall_heat_) add_wall_heat(from, to);
  add_travel(from, to, volume);

  const double twice_energy = (trace(to.integrals.kinetic) - trace(from.integrals.kinetic)) / duration;
  if (kind.flow == Flow::general) return kinetic_energy_.push_back(twice_energy / 2 / particles_);
  const double coordinates = dimensions * particles_;
  double pressure = 0;
  for (std::size_t k = 0; k < component_names.size(); ++k) {
    if (tensor_axes[k][1] >= dimensions) continue;
    // Where the centre of mass has no share in the temperature, the factor restores its share of the
    // pressure.
    const double kinetic = (to.integrals.kinetic[k] - from.integrals.kinetic[k]) * coordinates / kind.freedom;
    const double virial = kind.changes_volume ? whole * (to.by_volume.virial[k] - from.by_volume.virial[k])
                                              : to.integrals.virial[k] - from.integrals.virial[k];
    tensor_[component_names[k]].push_back((kinetic + virial) / duration / volume);
    if (!kind.is_brownian) temperatures_[component_names[k]].push_back(kinetic / duration / particles_);
    if (k < 3) pressure += tensor_[component_names[k]].back() / dimensions;
  }
  pressure_.push_back(pressure);
  temperature_.push_back(twice_energy / kind.freedom);
  excess_.push_back((trace(to.integrals.virial) - trace(from.integrals.virial)) / duration / coordinates);
  if (physics.shear_rate != 0) viscosity_.push_back(-tensor_["xy"].back() / physics.shear_rate);
  if (const auto& slab = config.measure.slab) {
    // Kirkwood and Buff: the normal pressure less the tangential one, over two interfaces.
    const int axis = measure::slab_axis(*slab, start.box);
    const double normal = tensor_[component_names[axis]].back();
    surface_tension_.push_back(start.box.length[axis] / 2 * (normal - pressure) * dimensions /
                               (dimensions - 1));
  }
}

void Thermodynamics::add_surfaces(const BlockMark& from, const BlockMark& to, const BlockMark& now,
                                  double volume, const OpenShares& shares) {
  const double duration = to.time - from.time;
  const double shrinkage = (from.shrinkage + to.shrinkage) / 2;
  Box box = stage_.start.box;
  if (stage_.kind.changes_volume) box.length = 0.5 * (from.length + to.length);
  const double per_time = shrinkage * shrinkage * (box.dimensions == 3 ? shrinkage : 1) / duration;
  const auto& open = shares.walls;
  int enclosed = 0;
  for (int wall = 0; wall < 2 * box.dimensions; ++wall) {
    enclosed += box.container.encloses(wall / 2) ? 1 : 0;
    if (open[wall] == 0 && !walls_.contains(wall_names[wall])) continue;
    const double impulse = to.integrals.wall_impulse[wall] - from.integrals.wall_impulse[wall];
    // A piston bears no pressure while it is hidden in an obstacle.
    Series& series = walls_[wall_names[wall]];
    series.resize(duration_.size());
    if (open[wall] > 0)
      series.back() = impulse * per_time / (open[wall] * mean_area(box, wall / 2, from, to, volume));
  }
  if (open[container_wall] > 0) {
    // The container's area is its volume times the number of flat walls that it replaces, over its diameter.
    const double impulse = to.integrals.container_impulse - from.integrals.container_impulse;
    walls_["container"].push_back(impulse * per_time * box.container.diameter /
                                  (open[container_wall] * enclosed * volume));
  }
  for (int index = 0; index < surface::count; ++index) {
    if (now.integrals.surface_impulse[index] == Vec3{}) continue;
    const Vec3 impulse = to.integrals.surface_impulse[index] - from.integrals.surface_impulse[index];
    for (int axis = 0; axis < box.dimensions; ++axis)
      forces_[surface_key(index) + '_' + "xyz"[axis]].push_back(impulse[axis] / duration * shrinkage);
  }
}

void Thermodynamics::add_wall_heat(const BlockMark& from, const BlockMark& to) {
  for (int index = 0; index < surface::count; ++index) {
    if (!exchanges_energy(stage_, index)) continue;
    const double given = to.integrals.surface_energy[index] - from.integrals.surface_energy[index];
    heats_[surface_key(index)].push_back(given / (to.time - from.time));
  }
}

void Thermodynamics::add_travel(const BlockMark& from, const BlockMark& to, double volume) {
  const double duration = to.time - from.time;
  const int dimensions = stage_.start.box.dimensions;
  const std::vector<std::string>& names = stage_.start.species_names;
  for (std::size_t species = 0; species < std::min({from.centres.size(), to.centres.size(), names.size()});
       ++species) {
    if (to.centres[species].x == never) continue;
    const Vec3 moved = 2 / (from.shrinkage + to.shrinkage) * (to.centres[species] - from.centres[species]);
    for (int axis = 0; axis < dimensions; ++axis)
      drifts_[names[species] + '_' + "xyz"[axis]].push_back(moved[axis] / duration);
  }
  if (!from.swim_work || !to.swim_work) return;
  // A direction fades at the rate (d - 1) D_r, so the swim force's virial is its power over that.
  const double fading = (dimensions - 1) * stage_.physics.renewal.rotational_diffusion;
  swim_pressure_.push_back((*to.swim_work - *from.swim_work) / (duration * fading * dimensions * volume));
}

double Thermodynamics::total_time() const { return std::accumulate(duration_.begin(), duration_.end(), 0.0); }

double Thermodynamics::mean(const Series& series) const {
  return std::inner_product(series.begin(), series.end(), duration_.begin(), 0.0) / total_time();
}

std::optional<double> Thermodynamics::error(const Series& series) const {
  const std::optional<double> of_whole_blocks = blocking_error(std::span(series).first(whole_blocks_));
  if (!of_whole_blocks) return std::nullopt;
  // The whole blocks say nothing of a last, partial one that drags the mean away from theirs.
  const auto count = static_cast<std::ptrdiff_t>(whole_blocks_);
  const double their_mean =
      std::accumulate(series.begin(), series.begin() + count, 0.0) / static_cast<double>(count);
  if (std::abs(mean(series) - their_mean) > 5 * *of_whole_blocks + 1e-9 * std::abs(their_mean))
    return std::nullopt;
  const double whole = static_cast<double>(whole_blocks_) * duration_.front();
  return *of_whole_blocks * std::sqrt(whole / total_time());
}

std::optional<Estimate> Thermodynamics::estimate(const Series& series) const {
  if (series.empty()) return std::nullopt;
  return Estimate{mean(series), is_settled() ? error(series) : std::nullopt};
}

Estimate Thermodynamics::balance(const Series& series) const {
  Estimate value = estimate(series).value();
  if (value.error && is_overstated(*value.error, std::span(series).first(whole_blocks_))) value.error.reset();
  return value;
}

Estimate Thermodynamics::current(const Series& series) const {
  Estimate value = estimate(series).value();
  if (value.error) value.error = current_error(std::span(series).first(whole_blocks_));
  return value;
}

std::optional<Estimate> Thermodynamics::compressibility() const {
  const double temperature = mean(temperature_);
  if (!(temperature > 0)) return std::nullopt;
  // Z is a ratio of two means, whose fluctuations largely cancel: linearise it before blocking.
  const double ratio = mean(excess_) / temperature;
  Series linear(excess_.size());
  for (std::size_t i = 0; i < linear.size(); ++i) {
    linear[i] = 1 + ratio + (excess_[i] - ratio * temperature_[i]) / temperature;
  }
  return Estimate{1 + ratio, is_settled() ? error(linear) : std::nullopt};
}

void Thermodynamics::summarize(StageSummary& summary) const {
  if (duration_.empty()) return;
  if (!is_settled()) {
    for (auto* measured : {&summary.measured, &summary.chemical_potentials}) {
      for (auto& [name, value] : *measured) value.error.reset();
    }
  }
  summary.pressure = estimate(pressure_);
  summary.temperature =
      stage_.kind.holds_temperature && !temperature_.empty() ? balance(temperature_) : estimate(temperature_);
  summary.kinetic_energy = estimate(kinetic_energy_);
  summary.compressibility = compressibility();
  summary.pair_energy = estimate(pair_energy_);
  summary.rotational_temperature = estimate(rotational_temperature_);
  summary.mean_packing_fraction = estimate(packing_fraction_);
  for (const auto& [name, series] : tensor_)
    summary.pressure_tensor[name] = stage_.kind.has_surfaces ? balance(series) : estimate(series).value();
  for (const auto& [name, series] : walls_) summary.wall_pressure[name] = balance(series);
  for (const auto& [name, series] : forces_) summary.force[name] = balance(series);
  for (const auto& [name, series] : drifts_) summary.drift_velocity[name] = balance(series);
  for (const auto& [name, series] : heats_) summary.wall_heat[name] = current(series);
  for (const auto& [name, series] : temperatures_) summary.temperature_tensor[name] = balance(series);
  summary.swim_pressure = estimate(swim_pressure_);
  if (const auto tension = estimate(surface_tension_)) summary.measured["surface_tension"] = *tension;
  if (const auto viscosity = estimate(viscosity_)) summary.measured["viscosity"] = *viscosity;
}

std::vector<std::pair<const char*, const Thermodynamics::Series*>> Thermodynamics::slow_series() const {
  std::vector<std::pair<const char*, const Series*>> all{{"pressure", &pressure_},
                                                         {"pair energy", &pair_energy_},
                                                         {"packing fraction", &packing_fraction_},
                                                         {"temperature", &temperature_},
                                                         {"kinetic energy", &kinetic_energy_}};
  std::erase_if(all, [&](const auto& named) {
    return named.second->empty() ||
           (named.second == &temperature_ && (stage_.kind.holds_temperature || stage_.kind.is_brownian));
  });
  return all;
}

std::optional<Unsettled> Thermodynamics::why_unsettled() const {
  for (const auto& [name, series] : slow_series()) {
    const std::span<const double> blocks = std::span(*series).first(whole_blocks_);
    if (!is_drifting(blocks)) continue;
    const auto mean_of = [](std::span<const double> part) {
      return std::accumulate(part.begin(), part.end(), 0.0) / static_cast<double>(part.size());
    };
    return Unsettled{fmt::format("the {} {} ({:.5g} in the first quarter, {:.5g} in the last)", name,
                                 drifting_words, mean_of(blocks.first(whole_blocks_ / 4)),
                                 mean_of(blocks.last(whole_blocks_ / 4)))};
  }
  // A short series of slow noise can look like a long one of fast noise, so the known times count too.
  if (const double needed = 32 * stage_.kind.relaxation_time; total_time() < needed)
    return Unsettled{.needed_time = needed, .feature = stage_.kind.slowest_feature};
  // Whatever else is averaged may follow the slowest of these, under noise that hides it.
  for (const auto& [name, series] : slow_series()) {
    if (!error(*series)) return Unsettled{};
  }
  return std::nullopt;
}

Table Thermodynamics::table() const {
  Series compressibility(excess_.size());
  std::ranges::transform(excess_, temperature_, compressibility.begin(),
                         [](double excess, double temperature) { return 1 + excess / temperature; });
  Table table;
  table.name = "thermodynamics";
  table.title = "Pressure and temperature, block by block";
  table.samples = static_cast<std::int64_t>(duration_.size());
  table.columns = {{"time", {}, middle_}, {"duration", {}, duration_}};
  for (const auto& [name, series] : {std::pair{"temperature", &temperature_},
                                     {"pressure", &pressure_},
                                     {"Z", &std::as_const(compressibility)},
                                     {"kinetic_energy", &kinetic_energy_}}) {
    if (series == &temperature_ && stage_.kind.is_brownian) continue;
    if (!series->empty()) table.columns.push_back({name, {}, *series});
  }
  for (const auto& [name, series] : tensor_) table.columns.push_back({"pressure_" + name, {}, series});
  for (const auto& [name, series] : walls_) table.columns.push_back({"wall_pressure_" + name, {}, series});
  for (const auto& [name, series] : forces_) table.columns.push_back({"force_" + name, {}, series});
  for (const auto& [name, series] : drifts_) table.columns.push_back({"drift_velocity_" + name, {}, series});
  for (const auto& [name, series] : {std::pair{"pair_energy", &pair_energy_},
                                     {"surface_tension", &surface_tension_},
                                     {"rotational_temperature", &rotational_temperature_},
                                     {"packing_fraction", &packing_fraction_},
                                     {"swim_pressure", &swim_pressure_}}) {
    if (!series->empty()) table.columns.push_back({name, {}, *series});
  }
  for (const auto& [name, series] : heats_) table.columns.push_back({"wall_heat_" + name, {}, series});
  for (const auto& [name, series] : temperatures_)
    table.columns.push_back({"temperature_" + name, {}, series});
  return table;
}

}  // namespace carom

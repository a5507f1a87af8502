#include "simulation/thermodynamics.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "measure/interacting.hpp"
#include "measure/observable.hpp"
#include "setup/geometry.hpp"
#include "setup/stage_physics.hpp"
#include "simulation/scales.hpp"

namespace carom {
namespace {

constexpr std::size_t most_blocks = 128;

constexpr std::array<const char*, 6> component_names{"xx", "yy", "zz", "xy", "xz", "yz"};
constexpr std::array<const char*, wall_count> wall_names{"x_low",  "x_high", "y_low",
                                                         "y_high", "z_low",  "z_high"};

std::string surface_key(int index) {
  if (index < wall_count) return wall_names[index];
  if (index >= surface::first_obstacle) return fmt::format("obstacle{}", index - surface::first_obstacle);
  return index == surface::container ? "container" : "fixed_particles";
}

/// The box with its mean sides between two marks.
Box mean_box(Box box, const BlockMark& from, const BlockMark& to) {
  if (to.volume_integral > 0) box.length = 0.5 * ((from.time > 0 ? from.length : box.length) + to.length);
  return box;
}

}  // namespace

double next_block_time(const StageLedger& ledger) {
  return static_cast<double>(ledger.marks.size()) * ledger.block_length;
}

void end_block(StageLedger& ledger, const BlockMark& mark) {
  std::vector<BlockMark>& marks = ledger.marks;
  marks.push_back(mark);
  if (marks.size() <= most_blocks) return;
  for (std::size_t i = 1; i <= most_blocks / 2; ++i) marks[i] = marks[2 * i];
  marks.resize(most_blocks / 2 + 1);
  ledger.block_length *= 2;
}

Thermodynamics::Thermodynamics(const StageLedger& ledger, const BlockMark& now, const StageConfig& stage,
                               const System& start, const Physics& physics)
    : can_settle_(!stage.compress && !stage.stop && !physics.has_piston() &&
                  physics.kick_temperature_slope == 0 && (!dissipates(stage) || is_driven(physics))),
      whole_blocks_(ledger.marks.size() - 1) {
  const std::size_t particles = mobile_count(start);
  const double filled = now.volume_integral > 0 ? packing_fraction(start) * start.box.volume() : 0;
  const bool has_steps = measure::has_steps(start.interactions.pairs);
  const int dimensions = start.box.dimensions;
  const double coordinates = dimensions * static_cast<double>(particles);
  const double freedom = degrees_of_freedom(start, physics);
  for (std::size_t block = 0; block <= whole_blocks_; ++block) {
    const BlockMark& from = ledger.marks[block];
    const BlockMark& to = block < whole_blocks_ ? ledger.marks[block + 1] : now;
    const double duration = to.time - from.time;
    if (!(duration > 0)) continue;
    const double shrinkage = (from.shrinkage + to.shrinkage) / 2;
    const Box box = mean_box(start.box, from, to);
    const double volume =
        (filled > 0 ? (to.volume_integral - from.volume_integral) / duration : box.volume()) /
        (shrinkage * shrinkage * (dimensions == 3 ? shrinkage : 1));

    Tensor kinetic{};
    Tensor virial{};
    for (std::size_t k = 0; k < kinetic.size(); ++k) {
      kinetic[k] = (to.integrals.kinetic[k] - from.integrals.kinetic[k]) / duration;
      virial[k] = (to.integrals.virial[k] - from.integrals.virial[k]) / duration;
      if (dimensions == 2 && component_names[k][1] == 'z') continue;
      // The marks leave the centre of mass out where momentum is conserved; the factor restores its share, so
      // that the trace gives the pressure.
      tensor_[component_names[k]].push_back((kinetic[k] * coordinates / freedom + virial[k]) / volume);
    }
    add_surfaces(from, to, now, box, volume);
    if (filled > 0 && (stage.compress || changes_volume(stage))) packing_fraction_.push_back(filled / volume);
    if (physics.shear_rate != 0) viscosity_.push_back(-tensor_["xy"].back() / physics.shear_rate);
    if (physics.is_rough())
      rotational_temperature_.push_back(2 *
                                        (to.integrals.rotational_energy - from.integrals.rotational_energy) /
                                        duration / spin_freedom(start));
    middle_.push_back(from.time + duration / 2);
    duration_.push_back(duration);
    temperature_.push_back(trace(kinetic) / freedom);
    excess_.push_back(trace(virial) / coordinates);
    pressure_.push_back((temperature_.back() + excess_.back()) * static_cast<double>(particles) / volume);

    const double pair_energy =
        (to.integrals.pair_energy - from.integrals.pair_energy) / duration / static_cast<double>(particles);
    if (has_steps) pair_energy_.push_back(pair_energy);
    if (const auto& slab = stage.measure.slab) {
      // Kirkwood and Buff: the normal pressure less the tangential one, over two interfaces.
      const int axis = measure::slab_axis(*slab, box);
      const double normal = tensor_[component_names[axis]].back();
      surface_tension_.push_back(box.length[axis] / 2 * (normal - pressure_.back()) * dimensions /
                                 (dimensions - 1));
    }
    if (stage.thermostat && stage.thermostat->final_temperature) {
      ramp_temperature_.push_back(physics.kick_temperature + physics.kick_temperature_slope * middle_.back());
      ramp_energy_.push_back(dimensions * temperature_.back() / 2 + pair_energy);
    }
  }
  whole_blocks_ = std::min(whole_blocks_, duration_.size());
}

void Thermodynamics::add_surfaces(const BlockMark& from, const BlockMark& to, const BlockMark& now,
                                  const Box& box, double volume) {
  const double duration = to.time - from.time;
  int enclosed = 0;
  for (int wall = 0; wall < 2 * box.dimensions; ++wall) {
    enclosed += box.container.encloses(wall / 2) ? 1 : 0;
    if (!box.has_flat_walls(wall / 2)) continue;
    const double impulse = to.integrals.wall_impulse[wall] - from.integrals.wall_impulse[wall];
    walls_[wall_names[wall]].push_back(impulse / duration * box.length[wall / 2] / volume);
  }
  if (enclosed > 0) {
    // The container's area is its volume times the number of flat walls that it replaces, over its diameter.
    const double impulse = to.integrals.container_impulse - from.integrals.container_impulse;
    walls_["container"].push_back(impulse / duration * box.container.diameter / enclosed / volume);
  }
  for (int index = 0; index < surface::count; ++index) {
    if (now.integrals.surface_impulse[index] == Vec3{}) continue;
    const Vec3 impulse = to.integrals.surface_impulse[index] - from.integrals.surface_impulse[index];
    for (int axis = 0; axis < box.dimensions; ++axis)
      forces_[surface_key(index) + '_' + "xyz"[axis]].push_back(impulse[axis] / duration *
                                                                (from.shrinkage + to.shrinkage) / 2);
  }
}

double Thermodynamics::mean(const Series& series) const {
  return std::inner_product(series.begin(), series.end(), duration_.begin(), 0.0) /
         std::accumulate(duration_.begin(), duration_.end(), 0.0);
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
  return *of_whole_blocks * std::sqrt(whole / std::accumulate(duration_.begin(), duration_.end(), 0.0));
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
  return Estimate{1 + ratio, error(linear)};
}

void Thermodynamics::summarize(StageSummary& summary) const {
  if (duration_.empty()) return;
  const Estimate pressure = estimate(pressure_);
  summary.pressure = pressure;
  summary.temperature = estimate(temperature_);
  summary.compressibility = compressibility();
  for (const auto& [name, series] : tensor_) summary.pressure_tensor[name] = estimate(series);
  for (const auto& [name, series] : walls_) summary.wall_pressure[name] = estimate(series);
  if (!pair_energy_.empty()) summary.pair_energy = estimate(pair_energy_);
  if (!surface_tension_.empty()) summary.measured["surface_tension"] = estimate(surface_tension_);
  for (const auto& [name, series] : forces_) summary.force[name] = estimate(series);
  if (!viscosity_.empty()) summary.measured["viscosity"] = estimate(viscosity_);
  if (!rotational_temperature_.empty()) summary.rotational_temperature = estimate(rotational_temperature_);
  if (!packing_fraction_.empty()) summary.mean_packing_fraction = estimate(packing_fraction_);
  if (!can_settle_) return;

  std::string drift = drift_warning("pressure", pressure_);
  if (drift.empty() && summary.pair_energy) drift = drift_warning("pair energy", pair_energy_);
  if (drift.empty() && !packing_fraction_.empty())
    drift = drift_warning("packing fraction", packing_fraction_);
  if (!drift.empty()) {
    summary.warnings.push_back(std::move(drift));
  } else if (!pressure.error || (summary.pair_energy && !summary.pair_energy->error)) {
    summary.warnings.push_back(fmt::format("too short for an error bar on the {}: run it for longer",
                                           pressure.error ? "pair energy" : "pressure"));
  }
}

std::string Thermodynamics::drift_warning(const char* name, const Series& series) const {
  if (!is_drifting(std::span(series).first(whole_blocks_))) return {};
  const auto quarter_mean = [&, count = whole_blocks_ / 4](std::size_t first) {
    const auto part = std::span(series).subspan(first, count);
    return std::accumulate(part.begin(), part.end(), 0.0) / static_cast<double>(count);
  };
  return fmt::format(
      "the {} is still drifting ({:.5g} in the first quarter, {:.5g} in the last), so the averages "
      "are not those of a steady state: equilibrate in an earlier stage",
      name, quarter_mean(0), quarter_mean(whole_blocks_ - whole_blocks_ / 4));
}

Table Thermodynamics::ramp_table() const {
  Table table =
      measure::empty_table("ramp", "Energy of a particle along the thermostat's ramp", std::ssize(duration_));
  table.columns = {{"temperature", {}, ramp_temperature_},
                   {"energy", {}, ramp_energy_},
                   {"kinetic_temperature", {}, temperature_},
                   {"pressure", {}, pressure_}};
  if (!pair_energy_.empty()) table.columns.push_back({"pair_energy", {}, pair_energy_});
  return table;
}

std::vector<Table> Thermodynamics::tables() const {
  Series compressibility(excess_.size());
  std::ranges::transform(excess_, temperature_, compressibility.begin(),
                         [](double excess, double temperature) { return 1 + excess / temperature; });
  Table table;
  table.name = "thermodynamics";
  table.title = "Pressure and temperature, block by block";
  table.samples = static_cast<std::int64_t>(duration_.size());
  table.columns = {{"time", {}, middle_},
                   {"duration", {}, duration_},
                   {"temperature", {}, temperature_},
                   {"pressure", {}, pressure_},
                   {"Z", {}, compressibility}};
  for (const auto& [name, series] : tensor_) table.columns.push_back({"pressure_" + name, {}, series});
  for (const auto& [name, series] : walls_) table.columns.push_back({"wall_pressure_" + name, {}, series});
  for (const auto& [name, series] : forces_) table.columns.push_back({"force_" + name, {}, series});
  for (const auto& [name, series] : {std::pair{"pair_energy", &pair_energy_},
                                     {"surface_tension", &surface_tension_},
                                     {"rotational_temperature", &rotational_temperature_},
                                     {"packing_fraction", &packing_fraction_}}) {
    if (!series->empty()) table.columns.push_back({name, {}, *series});
  }
  if (ramp_energy_.empty()) return {table};
  return {ramp_table(), table};
}

}  // namespace carom

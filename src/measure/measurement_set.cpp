#include "measure/measurement_set.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "engine/held_temperature.hpp"
#include "measure/interacting.hpp"
#include "measure/molecules.hpp"
#include "measure/sampling_unit.hpp"
#include "measure/work/displacements.hpp"
#include "setup/geometry.hpp"
#include "setup/open_space.hpp"
#include "setup/stage_physics.hpp"

namespace carom {

using measure::Archive;

namespace {

/// The layout of `Measurements::save`.
constexpr std::uint64_t state_version = 2;

/// Whether the particles or molecules are not all alike.
bool is_mixture(const System& system) {
  const auto varies = [](const auto& values) {
    return !values.empty() && std::ranges::min(values) != std::ranges::max(values);
  };
  if (varies(system.radius) || varies(system.mass)) return true;
  if (system.interactions.plain()) return false;
  const measure::Molecules molecules(system.size(), system.interactions.bonds);
  return varies(system.species) || (!molecules.all.empty() && molecules.beads.size() != system.size()) ||
         std::ranges::any_of(molecules.all,
                             [&](const auto& one) { return one.size != molecules.all.front().size; });
}

Schedule regular(double every) { return {every, 0, 0, {}}; }
Schedule geometric(double first, double factor) { return {0, first, factor, {}}; }

}  // namespace

Measurements::Set::Set(const StageConfig& stage, const StageKind& kind, const System& system,
                       std::shared_ptr<Device> device, double start_time)
    : device_(std::move(device)), stage_(stage), species_(system.species_names.size()) {
  const MeasureConfig& asked = stage.measure;
  if (asked == MeasureConfig{}) return;
  if (system.has_fixed_species()) system_ = mobile_part(system);
  const System& mobile = system.has_fixed_species() ? system_ : system;
  subject_ = std::make_unique<measure::Subject>(mobile, *device_, kind);
  subject_->start_time = start_time;
  const Vec3 drift = kind.drift_of(measure::mean_velocity(mobile));
  if (subject_->total_mass * dot(drift, drift) > rounding_share * kinetic_energy(mobile))
    subject_->drift = drift;
  unit_ = measure::sampling_unit(system, stage, kind);
  is_mixture_ = asked.thermal_conductivity && is_mixture(mobile);
  has_steps_ = measure::has_steps(system.interactions.pairs);
  if (asked.time_series) {
    solid_volume_ = packing_fraction(system) * system.box.volume();
    closed_volume_ = (1 - OpenSpace(system.box, system.obstacles).share()) * system.box.volume();
  }
  if (asked.chain_size || asked.bonded_clusters || asked.chemical_potential || asked.spectral_density)
    system_ = mobile;
  if (asked.porosity_profile && system.has_fixed_species()) with_fixed_ = system;
  if (asked.crystal) crystal_ = std::make_unique<measure::CrystalFinder>(*subject_, *asked.crystal);
  build();
}

bool Measurements::Set::needs(bool measure::Parts::*part, double time) const {
  return std::ranges::any_of(
      all_, [&](const Scheduled& one) { return next_time(one) <= time && one.observable->parts().*part; });
}

void Measurements::Set::sample(measure::Moment moment, const Box& box, double scale) {
  const double growth = scale * scale * (box.dimensions == 3 ? scale : 1);
  if (stage_.measure.time_series && subject_->kind.changes_volume && !subject_->obstacles.empty()) {
    const auto obstacles = seen_from_low_walls(subject_->obstacles, stage_physics(stage_), moment.time);
    closed_volume_ = (1 - OpenSpace(box, obstacles).share()) * box.volume();
  }
  moment.volume = (box.volume() - closed_volume_) /
                  (stage_.compress && stage_.compress->by == Compression::By::box ? growth : 1);
  moment.packing_fraction = solid_volume_ * growth / box.volume();
  Snapshot& now = moment.snapshot;
  moment.path = now.unconvected != nullptr ? now.unconvected : now.position;
  const auto undo_swaps = [&]<class Value>(const Value*& values, Buffer<Value>& ordered) {
    if (ordered.size() == 0) ordered = Buffer<Value>(*device_, now.size);
    measure::for_each(*device_, now.size, measure::OrderByOrigin<Value>{now.origins, values, ordered.data()});
    values = ordered.data();
  };
  if (now.origins != nullptr) {
    undo_swaps(now.position, positions_);
    undo_swaps(now.velocity, velocities_);
    undo_swaps(now.bodies, bodies_);
  }
  if (needs(&measure::Parts::heat, moment.time)) {
    if (!thermal_motion_) thermal_motion_.emplace(*subject_);
    moment.heat = thermal_motion_->of(now);
  }
  for (Scheduled& one : all_) {
    if (next_time(one) > moment.time) continue;
    one.observable->sample(moment);
    ++one.taken;
  }
}

void Measurements::Set::transfer(Archive& archive) {
  std::uint64_t version = state_version;
  archive.value(version);
  Archive::require(version == 1 || version == state_version);
  archive.value(unit_);
  if (archive.restoring() && subject_) build();
  Archive::require(archive.count(all_.size()) == all_.size());
  for (Scheduled& one : all_) {
    archive.value(one.taken);
    one.observable->transfer(archive);
  }
  if (!subject_) return;
  // Version 1 ends here, or after a drift that is not 0.
  if (version == 1) subject_->drift = {};
  if (version > 1 || !archive.exhausted()) archive.value(subject_->drift);
  if (version > 1) archive.value(subject_->start_time);
}

std::vector<std::string> Measurements::Set::caveats() const {
  const MeasureConfig& asked = stage_.measure;
  std::vector<std::string> lines;
  if (subject_ && species_ > measure::most_species)
    lines.push_back(fmt::format("measurements tell at most {} species apart, so these {} are taken as one",
                                measure::most_species, species_));
  if (stage_.thermostat && (asked.msd || asked.viscosity || asked.thermal_conductivity))
    lines.emplace_back(
        "the thermostat's kicks alter transport coefficients; measure them in a stage without it");
  if (asked.msd && subject_->diffusive_axes() == Axes{} &&
      subject_->free_axes() != Axes{true, true, subject_->box.dimensions == 3})
    lines.emplace_back(
        "msd: the flow spreads the particles along every periodic axis, so there is no self_diffusion");
  if (is_mixture_)
    lines.emplace_back(
        "thermal_conductivity: in a mixture it includes the energy that interdiffusion carries");
  return lines;
}

Schedule Measurements::Set::spaced(double units) const {
  return subject_->kind.cools_freely() ? geometric(units * unit_, 1.25) : regular(units * unit_);
}

void Measurements::Set::add(measure::ObservablePointer observable, const std::optional<Schedule>& given,
                            const Schedule& otherwise) {
  all_.push_back({std::move(observable), given.value_or(otherwise)});
}

void Measurements::Set::add_transport(const MeasureOptions& options, decltype(measure::make_viscosity) make) {
  const Schedule schedule = options.schedule.value_or(regular(unit_));
  add(make(*subject_, schedule.every, unit_), schedule, {});
}

Bins Measurements::Set::bins_of(const ProfileOptions& options, double per_diameter) const {
  return measure::profile_bins(options, subject_->box, stage_, subject_->diameter / per_diameter);
}

measure::FlowProfile* Measurements::Set::add_flow_profile(measure::FlowProfile::Kind kind,
                                                          const ProfileOptions& options) {
  auto profile =
      std::make_unique<measure::FlowProfile>(*subject_, kind, bins_of(options, 2), stage_.shear_rate, unit_);
  measure::FlowProfile* const added = profile.get();
  add(std::move(profile), options.schedule, spaced(1));
  return added;
}

// The order is part of the saved state.
void Measurements::Set::build() {
  all_.clear();
  const measure::Subject& subject = *subject_;
  const MeasureConfig& asked = stage_.measure;
  const Schedule doubling = geometric(unit_ / (subject.size < measure::large_system ? 64 : 512), 2);
  if (const auto& rdf = asked.rdf) add(make_rdf(subject, *rdf), rdf->schedule, spaced(4));
  if (const auto& factor = asked.structure_factor) {
    const bool uses_grid = measure::uses_grid(stage_);
    add(uses_grid ? make_grid_structure_factor(subject, *factor) : make_structure_factor(subject, *factor),
        factor->schedule, spaced(uses_grid ? 128 : 8));
  }
  if (asked.msd) {
    add(make_msd(subject), asked.msd->schedule, doubling);
    if (subject.diffusive_axes() != Axes{} && !subject.kind.cools_freely())
      all_.push_back({make_self_diffusion(subject, unit_), regular(unit_), true});
  }
  if (const auto& scattering = asked.self_scattering)
    add(make_self_scattering(subject, *scattering), scattering->schedule, doubling);
  if (asked.psi6) add(make_psi6(subject), asked.psi6->schedule, spaced(4));
  if (asked.q6) add(make_q6(subject), asked.q6->schedule, spaced(4));
  if (const auto& profile = asked.density_profile)
    add(make_density_profile(subject, bins_of(*profile, 20)), profile->schedule, spaced(1));
  if (const auto& profile = asked.temperature_profile)
    add(make_temperature_profile(subject, bins_of(*profile, 2)), profile->schedule, spaced(1));
  // Under shear the stage's own stress gives it.
  if (asked.viscosity && stage_.shear_rate == 0) add_transport(*asked.viscosity, measure::make_viscosity);
  if (asked.thermal_conductivity)
    add_transport(*asked.thermal_conductivity, measure::make_thermal_conductivity);
  if (asked.heat_capacity)
    add(make_heat_capacity(subject, measure::hottest_bath(stage_)), asked.heat_capacity->schedule, spaced(1));
  if (asked.chain_size) add(make_chain_size(subject, system_), asked.chain_size->schedule, spaced(8));
  if (const auto& clusters = asked.bonded_clusters)
    add(measure::make_bonded_clusters(system_, *clusters), clusters->schedule, spaced(16));
  if (asked.slab) add(make_slab(subject, *asked.slab), asked.slab->schedule, spaced(4));
  add_flow_measurements();
  add_study_measurements();
}

void Measurements::Set::add_flow_measurements() {
  using Kind = measure::FlowProfile::Kind;
  const measure::Subject& subject = *subject_;
  const MeasureConfig& asked = stage_.measure;
  if (asked.velocity_profile) add_flow_profile(Kind::velocity, *asked.velocity_profile);
  if (asked.stress_profile) stress_profile_ = add_flow_profile(Kind::stress, *asked.stress_profile);
  if (const auto& profile = asked.porosity_profile)
    add(make_porosity_profile(subject, bins_of(*profile, 20), with_fixed_), profile->schedule, spaced(8));
  if (asked.velocity_distribution)
    add(make_velocity_distribution(subject), asked.velocity_distribution->schedule, spaced(1));
  if (const auto& correlation = asked.velocity_autocorrelation) {
    const double free_time = unit_ / (subject.size < measure::large_system ? 4 : 32);
    const Schedule schedule = correlation->schedule.value_or(Schedule{0, free_time / 8, 1.5, {}, 32 * unit_});
    add(make_velocity_autocorrelation(subject, schedule), schedule, {});
  }
  if (asked.time_series)
    add(make_time_series(subject, stage_, has_steps_), asked.time_series->schedule, spaced(1));
}

void Measurements::Set::add_study_measurements() {
  const measure::Subject& subject = *subject_;
  const MeasureConfig& asked = stage_.measure;
  if (const auto& insertion = asked.chemical_potential)
    add(make_chemical_potential(subject, *insertion, system_), insertion->schedule, spaced(2));
  if (asked.crystal) add(make_crystal(*crystal_), asked.crystal->schedule, spaced(8));
  if (const auto& relaxation = asked.relaxation) {
    const Schedule schedule = relaxation->schedule.value_or(
        Schedule{0, unit_ / (subject.size < measure::large_system ? 16 : 128), 2, {}, 16 * unit_});
    add(make_relaxation(subject, *relaxation, schedule), schedule, {});
  }
  if (const auto& density = asked.spectral_density)
    add(make_spectral_density(subject, *density, system_), density->schedule, spaced(16));
}

}  // namespace carom

#include "simulation/analysis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <tuple>

#include "carom/errors.hpp"
#include "measure/profiles/profile_bins.hpp"
#include "measure/start_flow.hpp"
#include "measure/thermal_motion.hpp"
#include "setup/config/sections.hpp"
#include "setup/geometry.hpp"
#include "setup/open_space.hpp"
#include "setup/stage_physics.hpp"
#include "simulation/given_system.hpp"
#include "simulation/particles.hpp"

namespace carom {
namespace {

bool has(const std::vector<std::string>& names, const std::string& name) {
  return std::ranges::count(names, name) > 0;
}

bool needs_time_origins(const std::string& name) { return measure::needs_of(name).time_origins; }

/// The schedule of the frames' times. With `wants_origins` it repeats if they do, and a last frame that is
/// out of step is dropped: a stage's end is stored whenever it comes.
Schedule schedule_of(std::vector<double>& times, bool wants_origins) {
  Schedule schedule;
  for (std::size_t k = 1; k < times.size(); ++k) schedule.at.push_back(times[k] - times[0]);
  for (std::size_t block = 1; wants_origins && 2 * block < times.size(); ++block) {
    const double period = times[block] - times[0];
    std::size_t last = block;
    while (last + 1 < times.size() && std::abs(times[last + 1] - times[last + 1 - block] - period) <=
                                          1e-6 * schedule.at[0] + 1e-14 * std::abs(times.back()))
      ++last;
    if (last + 2 < times.size() || last < 2 * block) continue;
    times.resize(last + 1);
    schedule.at.resize(block - 1);
    return block == 1 ? Schedule{period, 0, 0, {}} : Schedule{0, 0, 0, schedule.at, period};
  }
  if (schedule.at.empty()) schedule.every = 1;
  return schedule;
}

/// Gives a stage that goes by phase the shaker of the frames' own stages, if all have the same wall for it.
void add_shaker(std::span<const StageConfig> stages, StageConfig& stage) {
  if (stages.empty() || !any_needs(stage.measure, &measure::Needs::phase)) return;
  for (const StageConfig& own : stages) {
    if (measure::shaker_of(own) != measure::shaker_of(stages.back())) return;
  }
  for (int wall = 0; wall < wall_count; ++wall) {
    stage.walls[wall].amplitude = stages.back().walls[wall].amplitude;
    stage.walls[wall].frequency = stages.back().walls[wall].frequency;
  }
}

Config config_for(const std::vector<std::string>& names, const std::vector<std::string>& overrides,
                  const System& first, const SystemConfig& origin, std::span<const StageConfig> stages) {
  ConfigSource source{
      fmt::format("[system]\nparticles = 100\npacking_fraction = 0.1\n[[stage]]\nname = '{}'\ntime = 1\n",
                  Analysis::stage_name),
      "analyse",
      {}};
  for (const std::string& name : names) {
    if (measure::needs_of(name).events)
      throw InputError(fmt::format(
          "{} needs the events between the frames: ask for it in a stage that starts from this file", name));
    source.overrides.push_back(fmt::format("stage.0.measure.{}={{}}", name));
  }
  for (const std::string& given : overrides)
    source.overrides.push_back((given.starts_with("measure.") ? "stage.0." : "stage.0.measure.") + given);
  Config config = parse_config(source);
  for_each_measurement(config.stages[0].measure, [&](const char* name, const auto& options) {
    if (options && !has(names, name))
      throw InputError(fmt::format("--set names {}, which --measure does not", name));
    if (options && options->schedule)
      throw InputError(fmt::format("{} takes no schedule here: --frames chooses the frames", name));
  });
  look_for_start(origin, config.stages[0]);
  describe_given_system(config, first);
  add_shaker(stages, config.stages[0]);
  check_measurements(config, 0, first);
  return config;
}

/// Profiles and maps run along the axes that the frames' own stage would give them.
StageConfig for_frames(StageConfig stage, const Schedule& schedule, const Box& box,
                       std::span<const StageConfig> stages) {
  for_each_measurement(stage.measure, [&](std::string_view name, auto& options) {
    if (!options) return;
    options->schedule = schedule;
    if constexpr (requires { options->axes; }) {
      if (!stages.empty()) options->axes = measure::map_axes(*options, box, stages.back());
    } else if constexpr (requires { options->region; }) {
      if (name.ends_with("_profile") && !stages.empty())
        options->axis = measure::profile_axis(*options, box, stages.back());
    }
  });
  return stage;
}

/// What is known of the flow in frames from elsewhere: between walls there may be one.
StageKind kind_of_unknown_stage(const System& first) {
  StartFlow flow = measure::find_flow(first);
  const Box& box = first.box;
  const auto walls = std::ranges::count(box.walled, true);
  if (flow.layers == Axes{} && (walls == 1 || box.container.exists())) {
    flow.layers = {true, true, box.dimensions == 3};
    flow.coordinate =
        box.container.exists() ? Bins::radial : std::ranges::find(box.walled, true) - box.walled.begin();
  }
  return kind_of({}, {}, first, flow);
}

/// A kind that takes off the flow of each of these stages.
StageKind kind_of_frames(std::span<const StageConfig> stages, const System& first) {
  if (stages.empty()) return kind_of_unknown_stage(first);
  const StartFlow flow = measure::find_flow(first);
  StageKind kind = kind_of(stages[0], stage_physics(stages[0]), first, flow);
  for (const StageConfig& stage : stages.subspan(1)) {
    const StageKind own = kind_of(stage, stage_physics(stage), first, flow);
    const bool clashes = kind.flow == Flow::layered && own.flow == Flow::layered &&
                         kind.flow_coordinate != own.flow_coordinate;
    if (own.flow == Flow::layered) kind.flow_coordinate = own.flow_coordinate;
    kind.flow = clashes ? Flow::general : std::max(kind.flow, own.flow);
    for (int axis = 0; axis < 3; ++axis) kind.flows[axis] |= own.flows[axis];
    kind.has_steady_state &= own.has_steady_state;
  }
  return kind;
}

/// The name of the first that is no equilibrium of a uniform system; empty if all are.
std::string first_driven_stage(std::span<const StageConfig> stages, const System& first) {
  const auto driven = std::ranges::find_if(stages, [&](const StageConfig& stage) {
    return measure::is_out_of_equilibrium(stage, first) || measure::has_unequal_baths(stage) ||
           stage.gravity != Vec3{};
  });
  return driven != stages.end() ? driven->name : "";
}

/// Ids by species, radius and mass.
std::vector<std::uint32_t> ranked_ids(const System& system) {
  std::vector<std::uint32_t> ids(system.size());
  std::iota(ids.begin(), ids.end(), 0);
  const auto rank = [&](std::uint32_t id) {
    return std::tuple(system.species[id], system.radius[id], system.mass[id]);
  };
  std::stable_sort(ids.begin(), ids.end(),
                   [&](std::uint32_t a, std::uint32_t b) { return rank(a) < rank(b); });
  return ids;
}

}  // namespace

Analysis::Analysis(const std::vector<std::string>& names, const std::vector<std::string>& overrides,
                   const System& first, std::vector<double> times, const SystemConfig& origin,
                   std::span<const StageConfig> stages, const std::shared_ptr<Device>& device)
    : names_(names),
      times_(std::move(times)),
      schedule_(schedule_of(times_, std::ranges::any_of(names, needs_time_origins))),
      first_(mobile_part(first)),
      particles_(first.size()),
      config_(config_for(names, overrides, first, origin, stages)),
      kind_(kind_of_frames(stages, first)),
      driven_stage_(first_driven_stage(stages, first)),
      device_name_(device->name()),
      measurements_(for_frames(config_.stages[0], schedule_, first.box, stages), kind_, first, device, 0) {}

void Analysis::require_allowed(measure::Change change, const char* what) const {
  const std::vector<measure::Descriptor> asked = measure::descriptors_of(config_.stages[0].measure);
  for (const std::string& name : names_) {
    const auto one = std::ranges::find(asked, name, &measure::Descriptor::name);
    if (one == asked.end() || one->allows >= change) continue;
    throw InputError(
        fmt::format("{} cannot be measured across these frames, as {} at time {:.9g}; choose others with "
                    "--frames or --stage",
                    name, what, times_[added_]));
  }
}

std::vector<std::uint32_t> Analysis::origins_of(const System& system) const {
  if (system.radius == first_.radius && system.mass == first_.mass && system.species == first_.species)
    return {};
  const std::vector<std::uint32_t> before = ranked_ids(first_);
  const std::vector<std::uint32_t> now = ranked_ids(system);
  std::vector<std::uint32_t> origins(now.size());
  for (std::size_t k = 0; k < now.size(); ++k) {
    origins[now[k]] = before[k];
    if (system.radius[now[k]] == first_.radius[before[k]] &&
        system.species[now[k]] == first_.species[before[k]])
      continue;
    require_allowed(measure::Change::sizes, "the sizes or species have changed");
    return {};
  }
  if (any_needs(config_.stages[0].measure, &measure::Needs::no_swaps))
    require_allowed(measure::Change::sizes, "particles have been swapped");
  return origins;
}

void Analysis::add(const System& system, ResultWriter* writer) {
  const System mobile = mobile_part(system);
  if (system.size() != particles_ || mobile.size() != first_.size() ||
      system.box.dimensions != first_.box.dimensions || system.box.walled != first_.box.walled) {
    throw InputError(fmt::format("the frame at time {:.9g} has other particles or boundaries than the first",
                                 times_[added_]));
  }
  if (system.box != first_.box)
    require_allowed(system.box.has_walls() ? measure::Change::box : measure::Change::periodic_box,
                    "the box has changed");
  measurements_.sample(system, schedule_time(schedule_, added_), origins_of(mobile));

  FrameView view{times_[added_++], 0, 0, system.box, {}, system.velocity, system.radius, system.mass,
                 system.species};
  view.packing_fraction = packing_fraction_ = packing_fraction(system);
  if (added_ == std::ssize(times_))
    open_packing_fraction_ = packing_fraction_ / OpenSpace(system.box, system.obstacles).share();
  view.kinetic_energy = kinetic_energy(system);
  view.temperature = temperature_ = measure::temperature_of(kind_, system);
  if (writer == nullptr) return;
  if (kind_.is_brownian) {
    view.velocity = {};
    view.kinetic_energy = std::nan("");
  }
  const std::vector<Vec3> positions = unwrapped_positions(system);
  std::vector<Property> properties = measurements_.properties(system);
  for (Property& property : properties) property = among_fixed(std::move(property), system);
  view.position = positions;
  view.properties = properties;
  view.bonds = system.interactions.bonds;
  view.spin = system.spin;
  view.direction = system.direction;
  view.obstacles = system.obstacles;
  view.materials = system.materials;
  view.species_count = system.species_names.size();
  writer->append_frame(view);
}

ResultHeader Analysis::header(const System& first) const {
  return {particles_, first.box, first.species_names, resolved_text(config_), {}, first.interactions};
}

Summary Analysis::summary() const {
  StageSummary stage;
  stage.name = stage_name;
  stage.time = times_.back() - times_.front();
  stage.packing_fraction = packing_fraction_;
  stage.open_packing_fraction = open_packing_fraction_;
  stage.final_temperature = temperature_;
  stage.warnings = measurements_.warnings();
  std::vector<std::string> withheld;
  for (const measure::Descriptor& one : measure::descriptors_of(config_.stages[0].measure)) {
    if (driven_stage_.empty() || !one.needs.equilibrium) continue;
    withheld.insert(withheld.end(), one.scalars.begin(), one.scalars.end());
    stage.warnings.push_back(
        fmt::format("{}: it has no value, since stage {} is out of equilibrium or has gravity; choose "
                    "another with --stage",
                    one.name, driven_stage_));
  }
  for (const Scalar& scalar : measurements_.scalars()) {
    if (!has(withheld, scalar.name)) stage.add_measured(scalar.name, scalar.species, scalar.estimate);
  }
  return {static_cast<std::int64_t>(particles_),
          first_.box.dimensions,
          config_.seed,
          "none",
          device_name_,
          "",
          true,
          {stage}};
}

}  // namespace carom

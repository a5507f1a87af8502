#include "measure/measurements.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "actions/held_temperature.hpp"
#include "engine/swings.hpp"
#include "measure/descriptor.hpp"
#include "measure/launch.hpp"
#include "measure/profiles/profile_bins.hpp"
#include "measure/sampling_unit.hpp"
#include "measure/start_flow.hpp"
#include "measure/work/displacements.hpp"
#include "setup/geometry.hpp"
#include "setup/open_space.hpp"
#include "setup/stage_physics.hpp"

namespace carom {

using measure::Archive;
using measure::Descriptor;

namespace {

/// A system's mobile particles on a device, as an engine would show them.
struct Uploaded {
  Buffer<Vec3> position, velocity;
  Buffer<Body> bodies;
  Buffer<std::uint32_t> origins;
  measure::Moment moment;

  Uploaded(const System& whole, Device& device, std::span<const std::uint32_t> swaps = {})
      : origins(device, swaps) {
    System system = mobile_part(whole);
    system.velocity.resize(system.size());
    moment.captures = system.interactions.captures.value_or(std::vector<Capture>{});
    std::vector<Body> sizes(system.size());
    for (std::size_t id = 0; id < system.size(); ++id) {
      if (!system.wraps.empty())
        system.position[id] = unwrap(system.box, system.position[id], system.wraps[id]);
      sizes[id] = {system.radius[id], system.mass[id]};
      moment.totals.kinetic_energy += system.mass[id] * dot(system.velocity[id], system.velocity[id]) / 2;
      moment.totals.momentum = moment.totals.momentum + system.mass[id] * system.velocity[id];
    }
    position = {device, system.position};
    velocity = {device, system.velocity};
    bodies = {device, sizes};
    moment.snapshot = {&device, system.box, system.size(), position.data(), velocity.data(), bodies.data()};
    if (!swaps.empty()) moment.snapshot.origins = origins.data();
  }
};

struct Scheduled {
  std::string_view name;
  measure::ObservablePointer observable;
  Schedule schedule;
  /// No option sets a companion's schedule, so stored frames cannot serve it.
  bool is_companion = false;
  std::int64_t taken = 0;

  void transfer(Archive& archive) {
    archive.value(taken);
    observable->transfer(archive);
  }
};

}  // namespace

/// The observables that a stage asks for, each with its schedule.
class Measurements::Set {
 public:
  std::shared_ptr<Device> device;
  std::vector<Descriptor> asked;
  /// Null if nothing is asked for.
  std::unique_ptr<measure::Subject> subject;
  std::vector<std::string> caveats;
  /// Of all the particles, at the stage's start, and of the obstacles.
  double solid_volume = 0;
  double closed_volume = 0;
  /// The wall whose phase a measurement needs.
  std::optional<int> shaker;
  std::optional<measure::ThermalMotion> thermal_motion;
  std::vector<Scheduled> all;
  /// After swaps: see `Moment::snapshot`.
  Buffer<Vec3> positions, velocities;
  Buffer<Body> bodies;

  [[nodiscard]] double next_time(const Scheduled& one) const {
    return subject->start_time + schedule_time(one.schedule, one.taken);
  }
  /// Whether one that is due at this time needs a part of the moment.
  [[nodiscard]] bool needs(bool measure::Parts::*part, double time) const {
    return std::ranges::any_of(
        all, [&](const Scheduled& one) { return next_time(one) <= time && one.observable->parts().*part; });
  }
  [[nodiscard]] bool can_settle() const { return !subject || subject->kind.has_steady_state; }

  void find_caveats(const System& mobile) {
    if (const std::size_t species = mobile.species_names.size(); species > measure::most_species)
      caveats.push_back(
          fmt::format("measurements tell at most {} species apart, so these {} are taken as one",
                      measure::most_species, species));
    if (subject->stage.thermostat && std::ranges::any_of(asked, &Descriptor::is_transport))
      caveats.emplace_back(
          "the thermostat's kicks alter transport coefficients; measure them in a stage without it");
    for (const Descriptor& one : asked) {
      const char* line = one.caveat ? one.caveat(*subject, mobile) : nullptr;
      if (line != nullptr && std::ranges::find(caveats, line) == caveats.end()) caveats.emplace_back(line);
    }
  }

  void build(double unit) {
    all.clear();
    subject->unit = unit;
    for (std::size_t k = 0; k < asked.size(); ++k) {
      if (!asked[k].make) continue;
      const Schedule schedule = asked[k].given_schedule.value_or(asked[k].schedule(*subject));
      if (measure::ObservablePointer observable = asked[k].make(*subject, schedule))
        all.push_back(
            {asked[k].name, std::move(observable), schedule, k > 0 && asked[k - 1].companion != nullptr});
    }
  }

  /// Samples those that are due. The moment needs a time, and the totals and snapshot that they ask for.
  void sample(measure::Moment moment, const Box& box, double scale) {
    if (!subject) return;
    const double growth = dimension_power(box.dimensions, scale);
    const std::optional<Compression>& compress = subject->stage.compress;
    if (subject->kind.changes_volume && solid_volume > 0 && !subject->obstacles.empty()) {
      // A piston slides along the obstacles.
      const auto obstacles =
          seen_from_low_walls(subject->obstacles, stage_physics(subject->stage), moment.time);
      closed_volume = (1 - OpenSpace(box, obstacles).share()) * box.volume();
    }
    moment.volume =
        (box.volume() - closed_volume) / (compress && compress->by == Compression::By::box ? growth : 1);
    moment.packing_fraction = solid_volume * growth / box.volume();
    Snapshot& now = moment.snapshot;
    moment.path = now.unconvected != nullptr ? now.unconvected : now.position;
    const auto undo_swaps = [&]<class Value>(const Value*& values, Buffer<Value>& ordered) {
      if (ordered.size() == 0) ordered = Buffer<Value>(*device, now.size);
      measure::for_each(*device, now.size,
                        measure::OrderByOrigin<Value>{now.origins, values, ordered.data()});
      values = ordered.data();
    };
    if (now.origins != nullptr) {
      undo_swaps(now.position, positions);
      undo_swaps(now.velocity, velocities);
      undo_swaps(now.bodies, bodies);
      now.origins = nullptr;
    }
    if (needs(&measure::Parts::heat, moment.time)) {
      if (!thermal_motion) thermal_motion.emplace(*subject);
      moment.heat = thermal_motion->of(now);
    }
    for (Scheduled& one : all) {
      if (next_time(one) > moment.time) continue;
      one.observable->sample(moment);
      ++one.taken;
    }
  }

  void transfer(Archive& archive) {
    constexpr std::uint64_t state_version = 2;
    std::uint64_t version = state_version;
    double unit = subject ? subject->unit : 0;
    archive.value(version);
    Archive::require(version == 1 || version == state_version);
    archive.value(unit);
    if (archive.restoring() && subject) build(unit);
    Archive::require(archive.count(all.size()) == all.size());
    if (!subject) return;
    if (version == 1) return restore_version_1(archive);
    archive.value(subject->drift);
    archive.value(subject->start_time);
    for (const Scheduled& next : all) {
      const auto one = std::ranges::find(all, archive.name(next.name), &Scheduled::name);
      Archive::require(one != all.end());
      archive.section([&] { one->transfer(archive); });
    }
  }

  /// It has no names: the states are in the order of the list, and then comes a drift that is not 0. Its
  /// measurements all began with their stage.
  void restore_version_1(Archive& archive) {
    for (Scheduled& one : all) one.transfer(archive);
    subject->drift = {};
    if (!archive.exhausted()) archive.value(subject->drift);
    subject->start_time = 0;
  }
};

Measurements::Measurements(const StageConfig& stage, const System& system, std::shared_ptr<Device> device)
    : Measurements(stage, kind_of(stage, stage_physics(stage), system, measure::find_flow(system)), system,
                   std::move(device), 0) {}
Measurements::Measurements(const StageConfig& stage, const StageKind& kind, const System& system,
                           std::shared_ptr<Device> device, double start_time)
    : set_(std::make_unique<Set>()) {
  set_->device = std::move(device);
  set_->asked = measure::descriptors_of(stage.measure);
  if (set_->asked.empty()) return;
  const System part = system.has_fixed_species() ? mobile_part(system) : System{};
  const System& mobile = system.has_fixed_species() ? part : system;
  set_->subject = std::make_unique<measure::Subject>(mobile, *set_->device, kind);
  measure::Subject& subject = *set_->subject;
  subject.stage = stage;
  subject.start_time = start_time;
  const Vec3 drift = kind.drift_of(measure::mean_velocity(mobile));
  if (subject.total_mass * dot(drift, drift) > rounding_share * kinetic_energy(mobile)) subject.drift = drift;
  if (kind.has_solvent && any_needs(stage.measure, &measure::Needs::paths)) subject.share_friction(mobile);
  if (any_needs(stage.measure, &measure::Needs::system)) subject.system = mobile;
  if (any_needs(stage.measure, &measure::Needs::fixed_particles) && system.has_fixed_species())
    subject.with_fixed = system;
  if (any_needs(stage.measure, &measure::Needs::stresses)) {
    set_->solid_volume = packing_fraction(system) * system.box.volume();
    set_->closed_volume = (1 - OpenSpace(system.box, system.obstacles).share()) * system.box.volume();
  }
  if (any_needs(stage.measure, &measure::Needs::phase)) set_->shaker = measure::shaker_of(stage);
  set_->find_caveats(mobile);
  set_->build(measure::sampling_unit(system, stage, kind));
}

Measurements::Measurements(Measurements&&) noexcept = default;
Measurements& Measurements::operator=(Measurements&&) noexcept = default;
Measurements::~Measurements() = default;

double Measurements::next_time() const {
  double time = never;
  for (const Scheduled& one : set_->all) time = std::min(time, set_->next_time(one));
  return time;
}

std::int64_t Measurements::samples_taken() const {
  std::int64_t samples = 0;
  for (const Scheduled& one : set_->all) samples += one.taken;
  return samples;
}

void Measurements::sample(Engine& engine) {
  collect(engine);
  measure::Moment moment;
  moment.time = engine.progress().time;
  if (set_->shaker)
    moment.phase = swings_at(stage_physics(set_->subject->stage), engine.progress(), {})[*set_->shaker].phase;
  if (set_->needs(&measure::Parts::totals, moment.time)) moment.totals = engine.totals();
  if (set_->needs(&measure::Parts::captures, moment.time)) moment.captures = engine.captures();
  // Last, since any other use of the engine would invalidate it.
  if (set_->needs(&measure::Parts::snapshot, moment.time)) moment.snapshot = engine.snapshot();
  set_->sample(moment, engine.box(), engine.scale());
}

void Measurements::sample(const System& system, double time, std::span<const std::uint32_t> origins) {
  std::erase_if(set_->all, [](const Scheduled& one) { return one.is_companion; });
  Uploaded uploaded(system, *set_->device, origins);
  uploaded.moment.time = time;
  if (set_->shaker) uploaded.moment.phase = system.swings[*set_->shaker].phase;
  set_->sample(uploaded.moment, system.box, 1);
}

void Measurements::prepare(EngineOptions& options) const {
  for (const Scheduled& one : set_->all) one.observable->prepare(options);
}

void Measurements::collect(Engine& engine) {
  for (const Scheduled& one : set_->all) one.observable->collect(engine);
}

std::vector<Property> Measurements::properties(const Snapshot& snapshot) {
  std::vector<Property> all;
  for (const Scheduled& one : set_->all)
    std::ranges::move(one.observable->properties(snapshot), std::back_inserter(all));
  return all;
}

std::vector<Property> Measurements::properties(const System& system) {
  return properties(Uploaded(system, *set_->device).moment.snapshot);
}

std::vector<Table> Measurements::tables() const {
  std::vector<Table> tables;
  for (const Scheduled& one : set_->all) {
    if (one.taken == 0) continue;
    for (Table& table : one.observable->tables()) tables.push_back(std::move(table));
  }
  std::erase_if(tables, [](const Table& table) { return table.rows() == 0; });
  for (Table& table : tables) {
    for (Column& column : table.columns) {
      if (!set_->can_settle() && column.name.ends_with("_error"))
        std::ranges::fill(column.values, std::nan(""));
    }
  }
  return tables;
}

std::vector<Scalar> Measurements::scalars() const {
  std::vector<Scalar> scalars;
  for (const Scheduled& one : set_->all) {
    if (one.taken == 0) continue;
    for (Scalar& scalar : one.observable->scalars()) scalars.push_back(std::move(scalar));
  }
  const std::vector<const char*> known = scalar_names();
  for (Scalar& scalar : scalars) {
    // A stored summary would be read without it.
    if (std::ranges::find(known, scalar.name) == known.end())
      throw std::logic_error(scalar.name + " is not among the scalars of its measurement's descriptor");
    if (!set_->can_settle()) scalar.estimate.error.reset();
  }
  return scalars;
}

std::vector<std::string> Measurements::warnings() const {
  std::vector<std::string> lines = set_->caveats;
  for (const Scheduled& one : set_->all) {
    if (auto line = one.observable->warning()) {
      lines.push_back(std::move(*line));
    } else if (one.taken > 0) {
      const Table table = one.observable->table();
      const auto lacks_error = [](const Scalar& scalar) { return !scalar.estimate.error; };
      if (table.rows() == 0)
        lines.push_back(table.name + ": the stage is too short to measure it; run it for longer");
      else if (set_->can_settle() && one.observable->has_error_bars() &&
               std::ranges::any_of(one.observable->scalars(), lacks_error))
        lines.push_back(
            table.name +
            ": the stage is too short for an error bar, or the value has not settled; run it for longer");
    }
  }
  return lines;
}

std::vector<std::uint64_t> Measurements::save() const {
  Archive archive;
  set_->transfer(archive);
  return archive.take();
}

void Measurements::restore(std::span<const std::uint64_t> words) {
  Archive archive(words);
  set_->transfer(archive);
  Archive::require(archive.exhausted());
}

}  // namespace carom

#include "measure/measurements.hpp"

#include <algorithm>

#include "measure/measurement_set.hpp"
#include "measure/start_flow.hpp"
#include "setup/stage_physics.hpp"

namespace carom {

using measure::Archive;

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

}  // namespace

Measurements::Measurements(const StageConfig& stage, const System& system, std::shared_ptr<Device> device)
    : Measurements(stage, kind_of(stage, stage_physics(stage), system, measure::find_flow(system)), system,
                   std::move(device), 0) {}
Measurements::Measurements(const StageConfig& stage, const StageKind& kind, const System& system,
                           std::shared_ptr<Device> device, double start_time)
    : set_(std::make_unique<Set>(stage, kind, system, std::move(device), start_time)) {}
Measurements::Measurements(Measurements&&) noexcept = default;
Measurements& Measurements::operator=(Measurements&&) noexcept = default;
Measurements::~Measurements() = default;

double Measurements::next_time() const {
  double time = never;
  for (const Set::Scheduled& one : set_->all()) time = std::min(time, set_->next_time(one));
  return time;
}

std::int64_t Measurements::samples_taken() const {
  std::int64_t samples = 0;
  for (const Set::Scheduled& one : set_->all()) samples += one.taken;
  return samples;
}

void Measurements::sample(Engine& engine) {
  collect(engine);
  measure::Moment moment;
  moment.time = engine.progress().time;
  if (set_->needs(&measure::Parts::totals, moment.time)) moment.totals = engine.totals();
  // Last, since any other use of the engine would invalidate it.
  if (set_->needs(&measure::Parts::snapshot, moment.time)) moment.snapshot = engine.snapshot();
  set_->sample(moment, engine.box(), engine.scale());
}

void Measurements::sample(const System& system, double time, std::span<const std::uint32_t> origins) {
  std::erase_if(set_->all(), [](const Set::Scheduled& one) { return one.has_own_schedule; });
  Uploaded uploaded(system, set_->device(), origins);
  uploaded.moment.time = time;
  set_->sample(uploaded.moment, system.box, 1);
}

void Measurements::prepare(EngineOptions& options) const {
  if (set_->stress_profile() != nullptr) set_->stress_profile()->prepare(options);
}

void Measurements::collect(Engine& engine) {
  if (set_->stress_profile() != nullptr) set_->stress_profile()->collect(engine);
}

std::vector<Property> Measurements::properties(const Snapshot& snapshot) {
  if (set_->crystal() == nullptr) return {};
  set_->crystal()->examine(snapshot);
  return set_->crystal()->properties();
}

std::vector<Property> Measurements::properties(const System& system) {
  return properties(Uploaded(system, set_->device()).moment.snapshot);
}

std::vector<Table> Measurements::tables() const {
  std::vector<Table> tables;
  for (const Set::Scheduled& one : set_->all()) {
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
  for (const Set::Scheduled& one : set_->all()) {
    if (one.taken == 0) continue;
    for (Scalar& scalar : one.observable->scalars()) scalars.push_back(std::move(scalar));
  }
  for (Scalar& scalar : scalars) {
    if (!set_->can_settle()) scalar.estimate.error.reset();
  }
  return scalars;
}

std::vector<std::string> Measurements::warnings() const {
  std::vector<std::string> lines = set_->caveats();
  for (const Set::Scheduled& one : set_->all()) {
    if (auto line = one.observable->warning()) {
      lines.push_back(std::move(*line));
    } else if (one.taken > 0) {
      const Table table = one.observable->table();
      const auto lacks_error = [](const Scalar& scalar) { return !scalar.estimate.error; };
      if (table.rows() == 0)
        lines.push_back(table.name + ": the stage is too short to measure it");
      else if (set_->can_settle() && one.observable->has_error_bars() &&
               std::ranges::any_of(one.observable->scalars(), lacks_error))
        lines.push_back(table.name +
                        ": the stage is too short for an error bar, or the value has not settled");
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

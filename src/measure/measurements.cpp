#include "carom/measure/measurements.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "measure/molecules.hpp"
#include "measure/observable.hpp"

namespace carom {

using measure::Archive;
using measure::ObservablePointer;

namespace {

/// The layout of `Measurements::save`.
constexpr std::uint64_t state_version = 1;

/// Whether the particles lose energy and nothing restores it, so that the mean free time grows without bound.
bool cools_freely(const StageConfig& stage) {
  return stage.restitution < 1 && !stage.thermostat && stage.gravity == Vec3{} &&
         std::ranges::max(stage.wall_temperature) == 0;
}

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

struct Scheduled {
  ObservablePointer observable;
  Schedule schedule;
  std::int64_t taken = 0;

  [[nodiscard]] double next_time() const { return schedule_time(schedule, taken); }
};

}  // namespace

class Measurements::Set {
 public:
  Set(const StageConfig& stage, const System& system, std::shared_ptr<Device> device)
      : device_(std::move(device)), stage_(stage), species_(system.species_names.size()) {
    if (stage.measure == MeasureConfig{}) return;
    subject_ = std::make_unique<measure::Subject>(system, *device_, stage);
    subject_->flow = measure::conserved_flow(system, stage);
    unit_ = measure::sampling_unit(system, stage);
    is_mixture_ = stage.measure.thermal_conductivity && is_mixture(system);
    if (stage.measure.chain_size || stage.measure.bonded_clusters) system_ = system;
    build();
  }

  std::vector<Scheduled>& all() { return all_; }

  void transfer(Archive& archive) {
    std::uint64_t version = state_version;
    archive.value(version);
    Archive::require(version == state_version);
    archive.value(unit_);
    if (archive.restoring() && subject_) build();
    Archive::require(archive.count(all_.size()) == all_.size());
    for (Scheduled& one : all_) {
      archive.value(one.taken);
      one.observable->transfer(archive);
    }
    if (!subject_) return;
    // Last, and left out when it is 0, so that a state saved without it reads as one at rest.
    if (archive.restoring()) subject_->flow = {};
    if (archive.restoring() ? !archive.exhausted() : subject_->flow != Vec3{}) archive.value(subject_->flow);
  }

  [[nodiscard]] std::vector<std::string> caveats() const {
    const MeasureConfig& asked = stage_.measure;
    std::vector<std::string> lines;
    if (subject_ && species_ > measure::most_species)
      lines.push_back(fmt::format("measurements tell at most {} species apart, so these {} are taken as one",
                                  measure::most_species, species_));
    if (stage_.thermostat && (asked.msd || asked.viscosity || asked.thermal_conductivity))
      lines.emplace_back(
          "the thermostat's kicks alter transport coefficients; measure them in a stage without it");
    if (is_mixture_)
      lines.emplace_back(
          "thermal_conductivity: in a mixture it includes the energy that interdiffusion carries");
    return lines;
  }

 private:
  /// A default schedule, of so many units between samples.
  [[nodiscard]] Schedule spaced(double units) const {
    return cools_freely(stage_) ? geometric(units * unit_, 1.25) : regular(units * unit_);
  }

  void add(ObservablePointer observable, const std::optional<Schedule>& given, const Schedule& otherwise) {
    all_.push_back({std::move(observable), given.value_or(otherwise)});
  }

  void add_transport(const MeasureOptions& options, decltype(measure::make_viscosity) make) {
    const Schedule schedule = options.schedule.value_or(regular(unit_));
    add(make(*subject_, schedule.every, unit_), schedule, {});
  }

  // The order is part of the saved state.
  void build() {
    all_.clear();
    const measure::Subject& subject = *subject_;
    const MeasureConfig& asked = stage_.measure;
    const Schedule doubling = geometric(unit_ / (subject.size < measure::large_system ? 64 : 512), 2);
    if (const auto& rdf = asked.rdf) add(make_rdf(subject, *rdf), rdf->schedule, spaced(4));
    if (const auto& factor = asked.structure_factor)
      add(make_structure_factor(subject, *factor), factor->schedule, spaced(8));
    if (asked.msd) {
      add(make_msd(subject), asked.msd->schedule, doubling);
      const bool open = subject.box.periodic(0) || subject.box.periodic(1) || subject.box.periodic(2);
      if (open && !cools_freely(stage_)) add(make_self_diffusion(subject, unit_), {}, regular(unit_));
    }
    if (const auto& scattering = asked.self_scattering)
      add(make_self_scattering(subject, *scattering), scattering->schedule, doubling);
    if (asked.psi6) add(make_psi6(subject), asked.psi6->schedule, spaced(4));
    if (asked.q6) add(make_q6(subject), asked.q6->schedule, spaced(4));
    if (const auto& profile = asked.density_profile)
      add(make_density_profile(subject, *profile, stage_.gravity), profile->schedule, spaced(1));
    if (const auto& profile = asked.temperature_profile)
      add(make_temperature_profile(subject, *profile, stage_.gravity), profile->schedule, spaced(1));
    if (asked.viscosity) add_transport(*asked.viscosity, measure::make_viscosity);
    if (asked.thermal_conductivity)
      add_transport(*asked.thermal_conductivity, measure::make_thermal_conductivity);
    if (asked.heat_capacity)
      add(make_heat_capacity(subject, measure::hottest_bath(stage_)), asked.heat_capacity->schedule,
          spaced(1));
    if (asked.chain_size) add(make_chain_size(subject, system_), asked.chain_size->schedule, spaced(8));
    if (const auto& clusters = asked.bonded_clusters)
      add(measure::make_bonded_clusters(system_, *clusters), clusters->schedule, spaced(16));
    if (asked.slab) add(make_slab(subject, *asked.slab), asked.slab->schedule, spaced(4));
  }

  std::shared_ptr<Device> device_;
  StageConfig stage_;
  std::size_t species_;
  bool is_mixture_ = false;
  double unit_ = 0;
  std::unique_ptr<measure::Subject> subject_;
  /// Kept only for the measurements that follow bonds.
  System system_;
  std::vector<Scheduled> all_;
};

Measurements::Measurements(const StageConfig& stage, const System& system, std::shared_ptr<Device> device)
    : set_(std::make_unique<Set>(stage, system, std::move(device))) {}
Measurements::Measurements(Measurements&&) noexcept = default;
Measurements& Measurements::operator=(Measurements&&) noexcept = default;
Measurements::~Measurements() = default;

double Measurements::next_time() const {
  double time = never;
  for (const Scheduled& one : set_->all()) time = std::min(time, one.next_time());
  return time;
}

void Measurements::sample(Engine& engine) {
  measure::Moment moment;
  moment.time = engine.progress().time;
  const auto due = [&](const Scheduled& one) { return one.next_time() <= moment.time; };
  const auto needed = [&](bool measure::Parts::*part) {
    return std::ranges::any_of(
        set_->all(), [&](const Scheduled& one) { return due(one) && one.observable->parts().*part; });
  };
  if (needed(&measure::Parts::totals)) moment.totals = engine.totals();
  // Last, since any other use of the engine would invalidate it.
  if (needed(&measure::Parts::snapshot)) moment.snapshot = engine.snapshot();
  for (Scheduled& one : set_->all()) {
    if (!due(one)) continue;
    one.observable->sample(moment);
    ++one.taken;
  }
}

std::vector<Table> Measurements::tables() const {
  std::vector<Table> tables;
  for (const Scheduled& one : set_->all()) {
    if (one.taken == 0) continue;
    for (Table& table : one.observable->tables()) tables.push_back(std::move(table));
  }
  std::erase_if(tables, [](const Table& table) { return table.rows() == 0; });
  return tables;
}

std::vector<Scalar> Measurements::scalars() const {
  std::vector<Scalar> scalars;
  for (const Scheduled& one : set_->all()) {
    if (one.taken == 0) continue;
    for (Scalar& scalar : one.observable->scalars()) scalars.push_back(std::move(scalar));
  }
  return scalars;
}

std::vector<std::string> Measurements::warnings() const {
  std::vector<std::string> lines = set_->caveats();
  for (const Scheduled& one : set_->all()) {
    if (auto line = one.observable->warning()) {
      lines.push_back(std::move(*line));
    } else if (one.taken > 0) {
      const Table table = one.observable->table();
      const auto lacks_error = [](const Scalar& scalar) { return !scalar.estimate.error; };
      if (table.rows() == 0)
        lines.push_back(table.name + ": the stage is too short to measure it");
      else if (std::ranges::any_of(one.observable->scalars(), lacks_error))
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

#include "actions/free_energy.hpp"

#include <numeric>

#include "actions/crystal_sites.hpp"
#include "actions/tethered_runs.hpp"
#include "dynamics/laps.hpp"
#include "dynamics/streams.hpp"
#include "engine/stopwatch.hpp"
#include "measure/interacting.hpp"
#include "measure/observable.hpp"
#include "measure/scales.hpp"
#include "setup/config/tables.hpp"
#include "setup/geometry.hpp"
#include "setup/stage_physics.hpp"

namespace carom {
namespace {

/// The free crystal's samples are so many mean free times apart. The first let it settle.
constexpr double free_times_a_sample = 8;
constexpr std::int64_t settling_samples = 24;
constexpr std::int64_t site_samples = 64;
constexpr std::size_t stray_samples = 15;
/// Those of the room for shifts come in batches, until there are enough.
constexpr std::size_t room_batch = 256;
constexpr std::size_t first_repeats = 4;

/// Of values that are independent.
Estimate mean_of_independent(const std::vector<double>& values) {
  const auto count = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return {mean, std::sqrt(squares / (count * (count - 1)))};
}

std::vector<Vec3> about_centroid(std::vector<Vec3> places) {
  const Vec3 centroid =
      1 / static_cast<double>(places.size()) * std::accumulate(places.begin(), places.end(), Vec3{});
  for (Vec3& place : places) place = place - centroid;
  return places;
}

/// The logarithm of the number of ways to put the particles on the sites of their species.
double log_orders(const System& system) {
  std::vector<double> counts(system.species_names.size());
  double sum = 0;
  for (const std::int32_t species : system.species) sum += portable_log(++counts[species]);
  return sum;
}

}  // namespace

const KeyTable<FreeEnergyConfig> free_energy_keys{
    key("error", &FreeEnergyConfig::error, between(1e-6, 1)),
    key("lengths", &FreeEnergyConfig::lengths, integer(8, 200))};

void check_free_energy_keys(const Config& config, std::size_t index, const SystemOutline& outline) {
  const StageConfig& stage = config.stages[index];
  if (!stage.free_energy) return;
  const std::string key = fmt::format("stage.{}.free_energy", index);
  if (outline.box.has_walls() || outline.is_obstructed() || outline.bonds > 0 ||
      std::ranges::any_of(outline.pairs, &PairPotential::is_wet) || measure::has_steps(outline.pairs) ||
      outline.particles < 2)
    refuse(config.where(key),
           "{} needs two or more hard particles in a periodic box, without steps, bonds, obstacles or fixed "
           "particles",
           key);
  Physics physics = stage_physics(stage);
  physics.kicks = {};
  if (physics != Physics{} || stage.tether || stage.stop || !stage.pair_restitutions.empty())
    refuse(config.where(key),
           "{} measures a crystal in equilibrium at a fixed volume, so only a thermostat may act in its "
           "stage, and it cannot have a stop",
           key);
}

struct FreeEnergy::Integral {
  /// No two particles can touch on tethers of this length.
  double shortest;
  TetheredRuns runs;

  /// At each length, over its repeats.
  [[nodiscard]] std::vector<Estimate> mean_slopes(const std::vector<double>& slopes) const {
    std::vector<std::vector<double>> repeats(runs.nodes().size());
    for (std::size_t run = 0; run < slopes.size(); ++run)
      repeats[run % repeats.size()].push_back(slopes[run]);
    std::vector<Estimate> means(repeats.size());
    std::ranges::transform(repeats, means.begin(), mean_of_independent);
    return means;
  }

  [[nodiscard]] Estimate of(const std::vector<double>& slopes) const {
    double sum = 0;
    double variance = 0;
    auto node = runs.nodes().begin();
    for (const Estimate& slope : mean_slopes(slopes)) {
      const double weight = node++->weight;
      sum += weight * slope.mean;
      variance += weight * weight * slope.error.value_or(0) * slope.error.value_or(0);
    }
    return {sum, std::sqrt(variance)};
  }
};

FreeEnergy::FreeEnergy(const StageConfig& stage, const System& start, std::uint64_t seed,
                       std::uint32_t stream, FreeEnergyLedger& ledger)
    : stage_(stage), start_(start), seed_(seed), stream_(stream), ledger_(ledger) {
  if (!stage.free_energy) return;
  if (ledger.sites.empty()) {
    ledger.sites.resize(start.size());
    ledger.interval = free_times_a_sample * Scales(start, stage_physics(stage)).mean_free_time;
  }
  const bool has_reach = ledger.strays.size() == stray_samples;
  if (!(ledger.interval > 0) || ledger.sites.size() != start.size() ||
      ledger.slopes.size() % stage.free_energy->lengths != 0 ||
      (ledger.slopes.empty() ? ledger.is_done != 0 : !has_reach || ledger.rooms.empty()))
    throw RunError("the checkpoint's account of the free energy is damaged");
}

FreeEnergy::~FreeEnergy() = default;

double FreeEnergy::next_time() const {
  if (!stage_.free_energy || !ledger_.slopes.empty()) return never;
  return static_cast<double>(settling_samples + ledger_.samples) * ledger_.interval;
}

System FreeEnergy::crystal_at_sites() const {
  System crystal = start_;
  crystal.wraps.assign(crystal.size(), {});
  for (std::size_t id = 0; id < crystal.size(); ++id)
    crystal.position[id] = wrap(crystal.box, ledger_.sites[id], crystal.wraps[id]);
  return crystal;
}

// A longer tether would leave a large crystal much room to drift, which is slow to sample. A small one needs
// that room, since its error counts for more.
double FreeEnergy::reach() const {
  std::vector<double> strays = ledger_.strays;
  std::ranges::sort(strays);
  const double usual =
      strays[strays.size() / 2] * (1.05 + 1 / dimension_root(3, static_cast<double>(start_.size())));
  return std::min(usual, 0.45 * shortest_period(start_.box));
}

Estimate FreeEnergy::log_room() const {
  std::vector<double> blocks(fewest_blocks);
  const std::size_t count = ledger_.rooms.size();
  for (std::size_t k = 0; k < count; ++k)
    blocks[k * fewest_blocks / count] += ledger_.rooms[k] * fewest_blocks / static_cast<double>(count);
  const Estimate room = mean_of_independent(blocks);
  if (room.mean == 0) return {-never, never};
  return {portable_log(room.mean), room.error.value_or(0) / room.mean};
}

std::string FreeEnergy::sample(Engine& engine) {
  const Snapshot snapshot = engine.snapshot();
  std::vector<Vec3> places = about_centroid(download(snapshot, snapshot.position));
  const char* const no_crystal =
      "its free_energy needs a crystal, and the particles do not keep to sites: it "
      "is a fluid, has melted, or has defects that move";
  if (ledger_.samples++ < site_samples) {
    for (std::size_t id = 0; id < places.size(); ++id)
      ledger_.sites[id] = scaled_add(1.0 / site_samples, places[id], ledger_.sites[id]);
    return ledger_.samples == site_samples && least_gap(crystal_at_sites(), site_spacing(start_)) <= 0
               ? no_crystal
               : "";
  }

  double stray = 0;
  for (std::size_t id = 0; id < places.size(); ++id)
    stray = std::max(stray, norm(places[id] = places[id] - ledger_.sites[id]));
  if (stray > site_spacing(start_)) return no_crystal;
  if (ledger_.strays.size() < stray_samples) {
    ledger_.strays.push_back(stray);
    return {};
  }
  ledger_.rooms.push_back(
      room_for_shifts(std::move(places), start_.box.dimensions, reach(),
                      Random(seed_, stream_, streams::crystal_sites_id, ledger_.samples)));
  if (ledger_.rooms.size() % room_batch != 0) return {};
  const FreeEnergyConfig& keys = stage_.free_energy.value();
  const double error = log_room().error.value_or(never);
  // The particles stray ever further, as in a slow fluid.
  if (error > 0.5 && ledger_.rooms.size() >= 2 * room_batch) return no_crystal;
  if (error <= std::min(0.5, keys.error / 2 * static_cast<double>(start_.size())))
    ledger_.slopes.assign(first_repeats * keys.lengths, std::nan(""));
  return {};
}

const FreeEnergy::Integral& FreeEnergy::integral() const {
  if (integral_) return *integral_;
  System crystal = crystal_at_sites();
  const double shortest = least_gap(crystal, reach()) / 2;
  integral_ = std::make_unique<Integral>(
      Integral{shortest,
               {std::move(crystal), shortest, reach(),
                static_cast<std::size_t>(stage_.free_energy.value().lengths), seed_, stream_}});
  return *integral_;
}

void FreeEnergy::integrate(const std::shared_ptr<Device>& device, const RunOptions& options) {
  std::vector<double>& slopes = ledger_.slopes;
  const Stopwatch stopwatch;
  integral().runs.fill(slopes, device, options);
  ledger_.seconds += stopwatch.seconds();
  if (share_done() < 1) return;

  const FreeEnergyConfig& keys = stage_.free_energy.value();
  const double of_room = log_room().error.value_or(0) / static_cast<double>(start_.size());
  const double error = integral().of(slopes).error.value_or(0);
  const double shortfall = error * error / (keys.error * keys.error - of_room * of_room);
  if (shortfall <= 1) {
    ledger_.is_done = 1;
    return;
  }
  // The first few repeats give only a rough error, so their number grows by steps.
  const double repeats = static_cast<double>(slopes.size()) / static_cast<double>(keys.lengths);
  slopes.resize(
      static_cast<std::size_t>(std::ceil(repeats * std::min(1.05 * shortfall, 16.0))) * keys.lengths,
      std::nan(""));
}

double FreeEnergy::share_done() const {
  const auto done = std::ranges::count_if(ledger_.slopes, [](double slope) { return !std::isnan(slope); });
  return done == 0 ? 0 : static_cast<double>(done) / static_cast<double>(ledger_.slopes.size());
}

void FreeEnergy::report(StageResult& result) const {
  if (!stage_.free_energy || ledger_.is_done == 0) return;
  const auto count = static_cast<double>(start_.size());
  const double log_volume = portable_log(start_.box.volume());
  const Estimate tethered = integral().of(ledger_.slopes);
  const Estimate room = log_room();
  const double translations =
      lattice_translations(crystal_at_sites(), Random(seed_, stream_, streams::crystal_sites_id, 0));
  // Without tethers the crystal lies anywhere in the box, and its particles take the sites in any order. A
  // translation of the lattice is one of those orders again.
  const double release = log_volume - room.mean + log_orders(start_) - portable_log(translations);
  const double log_sphere = portable_log(particle_volume(start_.box.dimensions, integral().shortest));
  const Vec3 errors{tethered.error.value_or(0), room.error.value_or(0) / count, 0};
  result.summary.free_energy = {log_volume - (log_sphere + tethered.mean + release / count), norm(errors)};

  Table table = measure::empty_table("free_energy", "The pull of tethers", std::ssize(ledger_.slopes));
  Column& lengths = table.columns.emplace_back(Column{"length", {}, {}});
  for (const TetheredRuns::Node& node : integral().runs.nodes()) lengths.values.push_back(node.length);
  measure::add_estimates(table, "slope", {}, integral().mean_slopes(ledger_.slopes));
  result.tables.push_back(std::move(table));
}

}  // namespace carom

#include "engine/storage.hpp"

#include <algorithm>

#include "engine/stage_rules.hpp"
#include "engine/stage_tables.hpp"

namespace carom {
namespace {

std::size_t logged_flights(std::size_t particles, std::size_t log_capacity) {
  return std::max(particles, 2 * log_capacity);
}

/// An empty array stands for default values.
template <class T>
void fill(Buffer<T>& buffer, Device& device, std::size_t size, const std::vector<T>& values) {
  buffer.fit(device, size);
  if (size == 0) return;
  if (values.empty()) return buffer.upload(std::vector<T>(size));
  buffer.upload(values);
}

SideViews<DrivenModel> views_of(const PerSide<Buffer>& buffers, Features features) {
  SideViews<DrivenModel> views;
  Sides::for_each([&](auto side) {
    views.arrays[side] = {buffers[side].data(), features.has(pair_feature_of(side))};
  });
  return views;
}

}  // namespace

void Storage::load(Device& device, const State& state, const ShellTable& table,
                   const BodyStatistics& statistics, int log_capacity, const EngineOptions& options) {
  const std::size_t count = statistics.count;
  common_body_ = state.bodies[0];
  total_mass_ = statistics.total_mass;
  std::vector<Id> ids(count);
  for (std::uint32_t id = 0; id < count; ++id) ids[id] = Id{id};
  fill(flights_, device, count, state.flights);
  fill(ids_, device, count, ids);
  std::vector<Body> swapped;
  swapped.reserve(state.origins.size());
  for (const std::uint32_t origin : state.origins) swapped.push_back(state.bodies[origin]);
  const std::vector<Body>& bodies = swapped.empty() ? state.bodies : swapped;
  fill(bodies_, device, statistics.all_alike ? 0 : count, bodies);
  fill(bodies_by_id_, device, count, bodies);
  fill(origins_by_id_, device, state.origins.size(), state.origins);
  fill(wanders_by_id_, device, state.wanders.size(), state.wanders);
  fill(height_integrals_by_id_, device, state.height_integrals.size(), state.height_integrals);
  fill(wraps_by_id_, device, count, state.wraps);
  log_entries_.fit(device, log_capacity);
  log_flights_.fit(device, logged_flights(count, log_capacity));
  features_ = rules_of(state).features;
  Sides::for_each([&](auto side) {
    const bool needed = features_.has(feature_of(side));
    fill(sides_[side], device, needed ? count : 0, array_of(state, side));
    log_sides_[side].fit(device, needed ? log_flights_.size() : 0);
  });
  log_shells_.fit(device, table.empty() ? 0 : log_capacity);
  fill(shells_, device, table.shells().size(), table.shells());
  fill(outermost_shells_, device, table.empty() ? 0 : table.outermost_shells().size(),
       table.outermost_shells());
  kind_count_ = table.kind_count();
  fill(kinds_by_id_, device, kind_count_ > 1 ? count : 0, table.kinds());
  fill(reaches_by_id_, device, table.reaches().size(), table.reaches());
  counters_.fit(device, 1);
  records_.fit(device, options.record_events ? log_capacity : 0);
  snapshot_spins_.fit(device, state.spins.size());
  snapshot_unconvected_.fit(device, state.wanders.size());
  fill(binned_virial_, device, std::size_t{6} * options.virial_bins.count, {});

  tables_.clear();
  StageTables(state).attach(species_, scenery_, [&]<class T>(const std::vector<T>& values) {
    return reinterpret_cast<const T*>(tables_.emplace_back(device, std::as_bytes(std::span(values))).data());
  });
}

std::size_t Storage::bytes(std::size_t particles, Features features, std::size_t log_capacity,
                           bool record_events) {
  std::size_t flight = sizeof(Flight);
  Sides::for_each([&](auto side) {
    flight += features.has(feature_of(side)) ? sizeof(typename decltype(side)::type) : 0;
  });
  const std::size_t shells = particles * sizeof(double) + log_capacity * sizeof(LoggedShells);
  const std::size_t driven = (features.has(Feature::spin) ? sizeof(Vec3) : 0) +
                             (features.has(Feature::deformation) ? sizeof(Wander) + sizeof(Vec3) : 0);
  return (features.has(Feature::shells) ? shells : 0) + particles * driven +
         (particles + logged_flights(particles, log_capacity)) * flight +
         particles * (sizeof(std::uint32_t) + 2 * sizeof(Body) + sizeof(Wraps)) +
         log_capacity * (sizeof(LogEntry) + (record_events ? sizeof(EventRecord) : 0));
}

void Storage::attach(Store<>& store) const {
  store.particles = {static_cast<int>(flights_.size()),
                     flights_.data(),
                     ids_.data(),
                     views_of(sides_, features_),
                     bodies_.data(),
                     common_body_,
                     {bodies_by_id_.data()},
                     {wraps_by_id_.data()},
                     total_mass_,
                     {reaches_by_id_.data()},
                     {wanders_by_id_.data()},
                     {origins_by_id_.data()},
                     {height_integrals_by_id_.data()}};
  store.log = {static_cast<int>(log_entries_.size()), log_entries_.data(), log_flights_.data(),
               views_of(log_sides_, features_), log_shells_.data()};
  store.potentials = {shells_.data(), outermost_shells_.data(), kind_count_, {kinds_by_id_.data()}};
  store.counters = counters_.data();
  store.records = records_.data();
  store.rules.features.set(Feature::event_records, store.records != nullptr);
  store.binned_virial = reinterpret_cast<std::uint64_t*>(binned_virial_.data());
  store.rules.features.set(Feature::binned_virial, store.binned_virial != nullptr);
  store.rules.species = species_;
  store.rules.scenery = scenery_;
}

void Storage::download_gathered(Device& device, State& state) const {
  const std::size_t count = flights_.size();
  std::vector copies{log_flights_.copy_to(state.flights, count),
                     wraps_by_id_.copy_to(state.wraps),
                     bodies_by_id_.copy_to(state.bodies),
                     wanders_by_id_.copy_to(state.wanders),
                     height_integrals_by_id_.copy_to(state.height_integrals),
                     origins_by_id_.copy_to(state.origins)};
  Sides::for_each([&](auto side) {
    copies.push_back(log_sides_[side].copy_to(array_of(state, side), sides_[side].size()));
  });
  std::erase_if(copies, [](const Copy& copy) { return copy.bytes == 0; });
  device.download(copies);
  // Callers may index this one in any state.
  state.timers.resize(count);
  if (state.origins.empty()) return;
  const std::vector<Body> swapped = state.bodies;
  for (std::size_t id = 0; id < count; ++id) state.bodies[state.origins[id]] = swapped[id];
}

std::vector<std::int64_t> Storage::take_binned_virial() {
  std::vector<std::int64_t> sums = binned_virial_.download();
  binned_virial_.zero();
  return sums;
}

}  // namespace carom

// The loop over laps, which both engines share.

#include "carom/engine.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <tuple>
#include <utility>

#include "carom/errors.hpp"
#include "engine/bulk_motion.hpp"
#include "engine/captures.hpp"
#include "engine/input_checks.hpp"
#include "engine/lap_sums.hpp"
#include "engine/stage_rules.hpp"
#include "engine/stepper.hpp"
#include "engine/stopwatch.hpp"
#include "engine/storage.hpp"

namespace carom {
namespace {

constexpr double seconds_between_pauses = 0.1;

/// `neighbours` is as for `rounds_needs`.
Needs needs_of(std::size_t particles, const EngineOptions& options, std::optional<double> neighbours) {
  return options.kind == EngineKind::rounds ? rounds_needs(particles, options.tuning, neighbours)
                                            : argmin_needs(particles, neighbours);
}

std::optional<double> neighbours_in(const State& state) {
  const auto& [pairs, bonds, captures] = state.interactions;
  if (state.interactions.plain() || !captures) return std::nullopt;
  return 2.0 * static_cast<double>(bonds.size() + captures->size()) /
         static_cast<double>(state.flights.size());
}

std::size_t bytes_needed(std::size_t particles, const Physics& physics, const EngineOptions& options,
                         std::optional<double> neighbours) {
  Features features = Rules<>({}, physics, 0, 0).features;
  features.set(Feature::shells, neighbours.has_value());
  const Needs needs = needs_of(particles, options, neighbours);
  return needs.own_bytes + Storage::bytes(particles, features, needs.log_capacity, options.record_events);
}

Backend& backend_of(const std::shared_ptr<Device>& device) {
  auto* backend = dynamic_cast<Backend*>(device.get());
  if (backend == nullptr) throw InputError("an engine needs a device from open_device");
  return *backend;
}

void require_room(const Device& device, const State& state, const EngineOptions& options) {
  const std::size_t needed = bytes_needed(state.flights.size(), state.physics, options, neighbours_in(state));
  if (const std::size_t free = device.free_bytes(); needed > free) {
    throw InputError(fmt::format("{} particles need {:.3g} GB on {}, and {:.3g} GB are free",
                                 state.flights.size(), static_cast<double>(needed) / 1e9, device.name(),
                                 static_cast<double>(free) / 1e9));
  }
}

/// The scale at which the largest particle spans the box, or a pair's shell nearly half a period.
double largest_scale(const Rules<>& rules, const BodyStatistics& statistics) {
  const Box& box = rules.box;
  double narrowest = never;
  for (int axis = 0; axis < box.dimensions; ++axis) narrowest = std::min(narrowest, box.length[axis]);
  const double in_one_image =
      shortest_period(box) / (ShellTable::least_grown_period * statistics.widest_contact);
  return std::min(narrowest / (2 * statistics.largest_radius),
                  rules.features.has(Feature::shells) ? in_one_image : never);
}

/// The full order, but for the image: two events of one pair never share a time.
bool logged_before(const EventRecord& a, const EventRecord& b) {
  return std::tie(a.time, a.first) < std::tie(b.time, b.first);
}

}  // namespace

class Engine::Laps {
 public:
  Laps(Backend& backend, const State& state, ShellTable table, const EngineOptions& options)
      : backend_(&backend), kind_(options.kind) {
    require_room(backend, state, options);
    stepper_ = (kind_ == EngineKind::rounds ? rounds_stepper : argmin_stepper)(backend, state.flights.size());
    begin(state, std::move(table), options);
  }

  [[nodiscard]] bool can_begin(const State& state, const EngineOptions& options) const {
    return state.flights.size() == statistics_.count && options.kind == kind_;
  }

  void begin(const State& state, ShellTable table, const EngineOptions& options) {
    table_ = std::move(table);
    species_ = state.species;
    interactions_ = {state.interactions.pairs, state.interactions.bonds, {}};
    statistics_ = BodyStatistics(state.bodies, table_);
    storage_.load(*backend_, state, table_, statistics_,
                  needs_of(statistics_.count, options, neighbours_in(state)).log_capacity,
                  options.record_events);
    stepper_->begin_stage(state, table_, statistics_, options);
    progress_ = state.progress;
    event_limit_ = lap_event_limit(state.physics, statistics_.count);
    tuning_ = options.tuning;
    on_lap_end_ = options.on_lap_end;
    store_.rules = rules_of(state);
    store_.resolution = resolution_of(store_.rules, statistics_, progress_);
    store_.profile = options.profile;
    storage_.attach(store_);
    observation_.reset();
    events_.clear();
    output_seconds_ = 0;
    output_calls_ = 0;
    // The drift is kept as at the start of the lap.
    const Vec3 fall = BulkMotion::shared_part(store_.rules, state.physics.gravity);
    store_.drift = scaled_add(progress_.lap_length - progress_.clock, fall,
                              BulkMotion(store_.rules, statistics_, observation().totals).drift_to_follow());
  }

  Outcome advance(const Stop& stop) {
    const double reported = progress_.time;
    const Outcome outcome = advance_clock(stop);
    // A stop's time is reported as it was given, which may be a rounding later than the clock's reading.
    progress_.time = std::max(progress_.time, reported);
    return outcome;
  }

  [[nodiscard]] bool frozen_before(const Stop& stop) const {
    return progress_.frozen != 0 && stop.time - progress_.time > 0x1p16 * progress_.lap_length;
  }

  [[nodiscard]] const Progress& progress() const { return progress_; }
  [[nodiscard]] double scale() const { return store_.rules.scale(progress_.clock); }

  const Observation& observation() {
    if (!observation_) observation_ = observation_of(progress_, store_, run(Task::observe));
    return *observation_;
  }

  Snapshot snapshot() {
    run(Task::take_snapshot);
    return {backend_,
            store_.rules.box,
            statistics_.count,
            TakeSnapshot::positions(store_),
            TakeSnapshot::velocities(store_),
            store_.particles.bodies_by_id,
            scale()};
  }

  State state() {
    const Rules<>& rules = store_.rules;
    State state{rules.box, rules.physics, rules.seed,   rules.stream, progress_, {}, {}, {},
                {},        species_,      interactions_};
    if (!table_.empty()) state.interactions.captures = stepper_->captures();
    run(Task::gather_state);
    storage_.download_gathered(state);
    return state;
  }

  std::vector<EventRecord> take_events() { return std::exchange(events_, {}); }

  [[nodiscard]] Profile profile() const {
    Profile profile = stepper_->profile(output_seconds_, output_calls_);
    if (!store_.profile) profile.phases.clear();
    profile.waiting_seconds = backend_->waiting_seconds;
    return profile;
  }

 private:
  Outcome advance_clock(const Stop& stop) {
    const bool counts_collisions = stop.collisions != Stop{}.collisions;
    for (const Stopwatch stopwatch;;) {
      // Stops are tested before a lap is ended, so that a state taken at a stop can be lengthened exactly.
      const double stop_clock = progress_.lap_length + (stop.time - progress_.lap_start_time);
      if (progress_.counts.collisions >= stop.collisions) return Outcome::collisions_reached;
      if (progress_.last_lap_compressibility >= stop.compressibility) return Outcome::compressibility_reached;
      if (progress_.clock >= stop_clock) {
        progress_.time = std::max(stop.time, progress_.lap_start_time);
        return Outcome::time_reached;
      }
      if (progress_.jammed != 0 || progress_.clock >= crowded_clock() ||
          (!counts_collisions && growth_has_ended(progress_.laps_without_growth, event_limit_)))
        return Outcome::jammed;
      if (stopwatch.seconds() > seconds_between_pauses) {
        progress_.time = std::min(progress_.time, std::nextafter(stop.time, 0.0));
        return Outcome::paused;
      }
      if (progress_.lap_events >= event_limit_ || progress_.clock >= 2 * progress_.lap_length) {
        end_lap();
        if ((counts_collisions && idle()) || frozen_before(stop)) return Outcome::idle;
        continue;
      }
      stride({std::min({stop_clock, 2 * progress_.lap_length, crowded_clock()}),
              stop.collisions - progress_.counts.collisions, event_limit_ - progress_.lap_events});
    }
  }

  JobCounters run(Task task, const LapChange& change = {}) {
    const JobCounters counters =
        backend_->run({{store_}, task, progress_.clock, {}, change, 0, tuning_.blocks, tuning_.shuffle});
    output_seconds_ += 1e-9 * static_cast<double>(counters.nanoseconds[static_cast<int>(Work::output)]);
    ++output_calls_;
    return counters;
  }

  /// When growth makes the largest particle as wide as the box.
  [[nodiscard]] double crowded_clock() const {
    const Rules<>& rules = store_.rules;
    if (rules.physics.growth_rate == 0) return never;
    return rules.lap_length +
           (largest_scale(rules, statistics_) - rules.lap_start_scale) / rules.physics.growth_rate;
  }

  void stride(const Budget& budget) {
    const Stepper::Stride stride = stepper_->advance(store_, progress_.clock, budget);
    add_tally(progress_, stride.counters);
    progress_.clock = stride.counters.clock;
    progress_.time = stage_time(progress_.clock);
    observation_.reset();
    if (stride.observed) observation_ = observation_of(progress_, store_, stride.counters);

    std::vector<EventRecord> records = storage_.download_records(stride.counters.recorded);
    std::ranges::sort(records, logged_before);
    for (EventRecord& record : records) record.time = stage_time(record.time);
    events_.insert(events_.end(), records.begin(), records.end());
  }

  [[nodiscard]] double stage_time(double clock) const {
    return progress_.lap_start_time + (clock - progress_.lap_length);
  }

  void end_lap() {
    Rules<>& rules = store_.rules;
    const Observation seen = observation();
    const double duration = progress_.clock - progress_.lap_length;
    const double factor = holding_factor(rules, statistics_.count, seen.totals.kinetic_energy);
    const double speed = factor * std::sqrt(2 * seen.totals.kinetic_energy / statistics_.total_mass);
    const double length =
        std::min(next_lap_length(progress_.lap_length, duration, progress_.lap_events, event_limit_),
                 longest_lap(rules.box, speed));
    run(Task::start_lap, {progress_.clock, length, factor});

    const double freedom = degrees_of_freedom(rules.box, rules.physics, statistics_.count) /
                           (rules.box.dimensions * static_cast<double>(statistics_.count));
    const double kinetic = trace(seen.lap.kinetic);
    const double time = stage_time(progress_.clock);
    const bool growth_lost = rules.physics.growth_rate > 0 && scale() == progress_.lap_start_scale &&
                             duration * speed < 0x1p-20 * statistics_.mean_radius * scale();
    const BulkMotion motion(rules, statistics_, seen.totals);
    progress_ = {
        .lap_length = length,
        .clock = length,
        .time = time,
        .lap_start_time = time,
        .lap_start_scale = scale(),
        .lap_start_speed = speed,
        .last_lap_compressibility = kinetic > 0 ? 1 + freedom * trace(seen.lap.virial) / kinetic : 0,
        .quiet_time = progress_.lap_collisions > 0 ? 0 : quiet_time_after(duration, speed),
        .laps = progress_.laps + 1,
        .jammed = progress_.lap_events >= event_limit_ && stalled(rules.box, length, fastest(speed, length))
                      ? 1
                      : 0,
        .counts = progress_.counts,
        .finished = seen.totals.integrals,
        .laps_without_growth = growth_lost ? progress_.laps_without_growth + 1 : 0,
        .frozen = motion.is_frozen(length) ? 1 : 0};
    store_.drift = factor * motion.drift_to_follow();
    rules.lap_length = length;
    rules.lap_start_scale = progress_.lap_start_scale;
    rules.lap_start_time = time;
    store_.resolution = resolution_of(rules, statistics_, progress_);
    observation_.reset();
    stepper_->lap_started();
    if (on_lap_end_) on_lap_end_({duration, seen.lap, factor});
  }

  /// It stands for a distance, so it changes with the speed, as when a hot wall is first hit.
  [[nodiscard]] double quiet_time_after(double duration, double speed) const {
    const double before = travel_speed(progress_.lap_start_speed);
    const double after = travel_speed(speed);
    return (progress_.quiet_time + duration) * (after > 0 ? before / after : 1);
  }

  /// Particles at rest on a floor, or growing, count as moving: they too may never meet.
  [[nodiscard]] double travel_speed(double speed) const {
    const Physics& physics = store_.rules.physics;
    const Physics unheated{.gravity = physics.gravity, .growth_rate = physics.growth_rate};
    return std::max(speed, driven_speed(store_.rules.box, unheated, statistics_, never));
  }

  [[nodiscard]] double fastest(double speed, double duration) const {
    return std::max(speed, driven_speed(store_.rules.box, store_.rules.physics, statistics_, duration));
  }

  /// Whether the particles have flown a thousand mean free paths without a collision, or cannot move at all.
  [[nodiscard]] bool idle() const {
    const Box& box = store_.rules.box;
    const double diameter = 2 * statistics_.mean_radius * scale();
    const double section = box.dimensions == 3 ? diameter * diameter : diameter;
    const double free_path = box.volume() / (static_cast<double>(statistics_.count) * section);
    const double speed = travel_speed(progress_.lap_start_speed);
    const Physics& physics = store_.rules.physics;
    if (speed == 0)
      return physics.kick_rate * std::max(physics.kick_temperature, physics.kick_temperature_slope) == 0;
    return progress_.quiet_time * speed > 1000 * (free_path + longest_side(box));
  }

  Backend* backend_;
  ShellTable table_;
  /// The stepper has the captures.
  std::vector<std::int32_t> species_;
  Interactions interactions_;
  BodyStatistics statistics_;
  EngineKind kind_;
  Storage storage_;
  std::unique_ptr<Stepper> stepper_;
  Progress progress_;
  std::int64_t event_limit_ = 0;
  Tuning tuning_;
  std::function<void(const LapEnd&)> on_lap_end_;
  Store<> store_;
  /// Of the present moment, once it has been made.
  std::optional<Observation> observation_;
  std::vector<EventRecord> events_;
  double output_seconds_ = 0;
  std::int64_t output_calls_ = 0;
};

Engine::Engine(const State& state, const std::shared_ptr<Device>& device, const EngineOptions& options)
    : device_(device) {
  restart(state, options);
}
Engine::Engine(Engine&&) noexcept = default;
Engine::~Engine() = default;

Engine& Engine::operator=(Engine&& other) noexcept {
  // The old memory must go while its device is still there.
  laps_ = std::move(other.laps_);
  device_ = std::move(other.device_);
  return *this;
}

void Engine::restart(const State& state, const EngineOptions& options) {
  check_state(state);
  ShellTable table(state);
  check_interactions(state, table);
  if (laps_ && laps_->can_begin(state, options)) return laps_->begin(state, std::move(table), options);
  laps_.reset();
  laps_ = std::make_unique<Laps>(backend_of(device_), state, std::move(table), options);
}

Outcome Engine::advance(const Stop& stop) {
  check_stop(stop);
  return laps_->advance(stop);
}

Outcome Engine::run(const Stop& stop) {
  for (;;) {
    const Outcome outcome = advance(stop);
    const bool waits_for_time = outcome == Outcome::idle && stop.time != never && !frozen_before(stop);
    if (outcome != Outcome::paused && !waits_for_time) return outcome;
  }
}

bool Engine::frozen_before(const Stop& stop) const { return laps_->frozen_before(stop); }
const Progress& Engine::progress() const { return laps_->progress(); }
double Engine::scale() const { return laps_->scale(); }
Totals Engine::totals() { return laps_->observation().totals; }
Snapshot Engine::snapshot() { return laps_->snapshot(); }
State Engine::state() { return laps_->state(); }
std::vector<EventRecord> Engine::take_events() { return laps_->take_events(); }
Profile Engine::profile() const { return laps_->profile(); }

std::size_t engine_bytes(std::size_t particles, const Physics& physics, const EngineOptions& options) {
  return bytes_needed(particles, physics, options, std::nullopt);
}

std::size_t interaction_bytes(std::size_t particles, double neighbours, const EngineOptions& options) {
  const std::size_t plain = engine_bytes(particles, {}, options);
  return std::max(bytes_needed(particles, {}, options, neighbours), plain) - plain;
}

}  // namespace carom

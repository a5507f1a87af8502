// The loop over laps, which both engines share.

#include "engine/engine.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>
#include <utility>

#include "carom/errors.hpp"
#include "engine/bulk_motion.hpp"
#include "engine/captures.hpp"
#include "engine/dead_ends.hpp"
#include "engine/input_checks.hpp"
#include "engine/lap_end.hpp"
#include "engine/memory.hpp"
#include "engine/mobile_ids.hpp"
#include "engine/stepper.hpp"
#include "engine/stopwatch.hpp"
#include "engine/storage.hpp"

namespace carom {
namespace {

constexpr double seconds_between_pauses = 0.1;

Backend& backend_of(const std::shared_ptr<Device>& device) {
  auto* backend = dynamic_cast<Backend*>(device.get());
  if (backend == nullptr) throw InputError("an engine needs a device from open_device");
  return *backend;
}

/// The full order, but for the image: two events of one pair never share a time.
bool logged_before(const EventRecord& a, const EventRecord& b) {
  return std::tie(a.time, a.first) < std::tie(b.time, b.first);
}

}  // namespace

class Engine::Laps final : LapParticles, PassRunner {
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
    setting_ = {.box = state.box,
                .physics = state.physics,
                .seed = state.seed,
                .stream = state.stream,
                .species = state.species,
                .interactions = {state.interactions.pairs, state.interactions.bonds, {}},
                .materials = state.materials,
                .restitutions = state.restitutions,
                .obstacles = state.obstacles,
                .fixed = state.fixed,
                .fixed_bonds = state.fixed_bonds,
                .tethers = state.tethers,
                .drives = state.drives,
                .masses = state.masses};
    system_ids_ = state.fixed.empty() ? std::vector<std::int32_t>{} : system_ids(state);
    statistics_ = BodyStatistics(state.bodies, table_);
    storage_.load(*backend_, state, table_, statistics_, log_capacity_for(state, options), options);
    device_actions_.clear();
    for (const Action* action : actions_of(state.physics))
      device_actions_[action] = action->on_device(*backend_, state);
    stepper_->begin_stage(state, table_, statistics_, options);
    progress_ = state.progress;

    tuning_ = options.tuning;
    on_lap_end_ = options.on_lap_end;
    stage_kind_ = kind_of(state);
    store_.rules = rules_of(state);
    store_.resolution = resolution_of(store_.rules, statistics_, progress_);
    store_.profile = options.profile;
    store_.bins = options.virial_bins;
    store_.quanta_per_virial = 1 / options.virial_quantum;
    storage_.attach(store_);
    find_lap_end();
    lap_change_.reset();
    observation_.reset();
    events_.clear();
    output_seconds_ = 0;
    output_calls_ = 0;
    // The drift is kept as at the start of the lap.
    const Vec3 fall = BulkMotion::common_acceleration(store_.rules);
    store_.drift = scaled_add(progress_.lap_length - progress_.clock, fall,
                              BulkMotion(store_.rules, statistics_, observation().totals).drift_to_follow());
  }

  Outcome advance(const Stop& stop, Waypoints ahead) {
    reported_time_ = progress_.time;
    const Outcome outcome = advance_clock(stop, ahead);
    if (is_report_due_) run(NoPass{});
    // A stop's time is reported as it was given, which may be a rounding later than the clock's reading.
    progress_.time = std::max(progress_.time, reported_time_);
    return outcome;
  }

  [[nodiscard]] bool frozen_before(const Stop& stop) const {
    return progress_.frozen != 0 && stop.time - progress_.time > 0x1p16 * progress_.lap_length;
  }

  [[nodiscard]] const Progress& progress() const { return progress_; }
  [[nodiscard]] double scale() const { return store_.rules.scale(progress_.clock); }

  [[nodiscard]] Box box() const {
    Box box = standing_box(store_.rules, progress_.clock).box;
    fold_tilt(box, store_.rules.physics);
    return box;
  }

  const Observation& observation() {
    if (!observation_) observation_ = observation_of(progress_, store_, run(TakeTotals{progress_.clock}));
    return *observation_;
  }

  Snapshot snapshot() {
    run(TakeSnapshot{{}, progress_.clock, storage_.snapshot_spins(), storage_.snapshot_unconvected()});
    Snapshot snapshot{backend_,
                      box(),
                      statistics_.count,
                      TakeSnapshot::positions(store_),
                      TakeSnapshot::velocities(store_),
                      store_.particles.bodies_by_id.items,
                      scale(),
                      storage_.snapshot_spins(),
                      storage_.snapshot_unconvected(),
                      store_.particles.origins_by_id.items};
    add_parts_of_actions(snapshot);
    return snapshot;
  }

  State state() {
    State state = setting_;
    state.progress = progress_;
    if (!table_.empty()) state.interactions.captures = captures();
    // It counts nothing, so no report falls due.
    send(GatherState{}, may_report_late());
    storage_.download_gathered(*backend_, state);
    add_parts_of_actions(state);
    return state;
  }

  Progress progress_so_far() {
    const Observation seen = observation();
    Progress progress = progress_;
    for (const Action* action : actions_of(store_.rules.physics))
      action->add_up({store_.rules, stage_kind_, statistics_, seen.totals, seen.lap, *this}, progress);
    return progress;
  }

  [[nodiscard]] std::vector<Capture> captures() const { return stepper_->captures(); }
  std::vector<EventRecord> take_events() { return std::exchange(events_, {}); }
  std::vector<std::int64_t> take_binned_virial() { return storage_.take_binned_virial(); }

  [[nodiscard]] Profile profile() const {
    Profile profile = stepper_->profile(output_seconds_, output_calls_);
    if (!store_.profile) profile.phases.clear();
    profile.waiting_seconds = backend_->waiting_seconds;
    return profile;
  }

 private:
  Outcome advance_clock(const Stop& stop, Waypoints& ahead) {
    const bool counts_collisions = stop.collisions != Stop{}.collisions;
    for (const Stopwatch stopwatch;;) {
      // Stops are tested before a lap is ended, so that a state taken at a stop can be lengthened exactly.
      const double stop_clock = clock_at(stop.time);
      if (progress_.counts.collisions >= stop.collisions) return Outcome::collisions_reached;
      if (progress_.last_lap_compressibility >= stop.compressibility) return Outcome::compressibility_reached;
      while (!ahead.times.empty() && progress_.clock >= clock_at(ahead.times[0])) pass_waypoint(ahead);
      if (progress_.clock >= stop_clock) {
        progress_.time = std::max(stop.time, progress_.lap_start_time);
        return Outcome::time_reached;
      }
      if (progress_.jammed != 0 || progress_.clock >= crowded_clock_ ||
          (!counts_collisions && growth_has_ended(progress_.laps_without_growth, event_limit())))
        return Outcome::jammed;
      if (stopwatch.seconds() > seconds_between_pauses) {
        progress_.time =
            std::min(progress_.time, std::nextafter(ahead.times.empty() ? stop.time : ahead.times[0], 0.0));
        return Outcome::paused;
      }
      if (progress_.lap_events >= event_limit() || progress_.clock >= store_.lap_end) {
        begin_next_lap();
        if ((counts_collisions && is_idle(store_.rules, statistics_, progress_)) || frozen_before(stop))
          return Outcome::idle;
        continue;
      }
      stride({std::min(stop_clock, store_.lap_end), stop.collisions - progress_.counts.collisions,
              event_limit() - progress_.lap_events},
             ahead);
    }
  }

  void pass_waypoint(Waypoints& ahead) {
    if (is_report_due_) run(NoPass{});
    progress_.time = reported_time_ = std::max({ahead.times[0], progress_.lap_start_time, reported_time_});
    ahead.times = ahead.times.subspan(1);
    ahead.visit();
  }

  template <class Particles>
  void add_parts_of_actions(Particles& particles) const {
    for (const auto& [action, part] : device_actions_) {
      if (part) part->add_to(particles);
    }
  }

  [[nodiscard]] const Rules<>& rules() const override { return store_.rules; }

  JobCounters run(const Pass& pass) override { return send(pass, false); }
  void start(const Pass& pass) override {
    is_report_due_ = true;
    send(pass, may_report_late());
  }

  [[nodiscard]] bool may_report_late() const { return kind_ == EngineKind::rounds && !store_.profile; }

  JobCounters send(const Pass& pass, bool is_late) {
    const JobCounters counters = backend_->run({.world = {store_},
                                                .blocks = tuning_.blocks,
                                                .shuffle = tuning_.shuffle,
                                                .pass = pass,
                                                .lap_change = std::exchange(lap_change_, {}),
                                                .may_report_late = is_late});
    add_tally(progress_, counters);
    is_report_due_ = is_report_due_ && is_late;
    output_seconds_ += 1e-9 * static_cast<double>(counters.nanoseconds[static_cast<int>(Work::output)]);
    ++output_calls_;
    return counters;
  }

  [[nodiscard]] std::int64_t event_limit() const {
    return lap_event_limit(store_.rules.physics, progress_, statistics_.count);
  }

  void find_lap_end() {
    crowded_clock_ = crowded_clock(store_.rules, statistics_);
    store_.lap_end =
        std::max(std::min(lap_end(store_.rules, progress_), crowded_clock_), progress_.lap_length);
  }

  void stride(const Budget& budget, Waypoints& ahead) {
    std::vector<double> marks;
    for (const double time : ahead.times) {
      if (clock_at(time) >= budget.until || std::ssize(marks) > most_marks) break;
      marks.push_back(clock_at(time));
    }
    const Stepper::Stride stride =
        stepper_->advance(store_, progress_.clock, budget, marks, std::exchange(lap_change_, {}));
    is_report_due_ = false;
    for (std::size_t mark = 0; mark < stride.at_marks.size(); ++mark) {
      // Each report counts from the start of the stride.
      const Progress before = progress_;
      add_tally(progress_, stride.at_marks[mark]);
      progress_.clock = marks[mark];
      observation_ = observation_of(progress_, store_, stride.at_marks[mark]);
      pass_waypoint(ahead);
      progress_ = before;
    }
    add_tally(progress_, stride.counters);
    progress_.clock = stride.counters.clock;
    progress_.time = stage_time(progress_.clock);
    observation_.reset();
    if (stride.observed) observation_ = observation_of(progress_, store_, stride.counters);

    std::vector<EventRecord> records = storage_.download_records(stride.counters.recorded);
    std::ranges::sort(records, logged_before);
    for (EventRecord& record : records) {
      record.time = stage_time(record.time);
      if (system_ids_.empty()) continue;
      record.first = system_ids_[record.first];
      if (record.second >= 0) record.second = system_ids_[record.second];
    }
    events_.insert(events_.end(), records.begin(), records.end());
  }

  [[nodiscard]] double clock_at(double time) const {
    return progress_.lap_length + (time - progress_.lap_start_time);
  }
  [[nodiscard]] double stage_time(double clock) const {
    return progress_.lap_start_time + (clock - progress_.lap_length);
  }

  void begin_next_lap() {
    const Observation seen = observation();
    end_lap(store_.rules, stage_kind_, statistics_, seen, *this, progress_);
    store_.drift = BulkMotion(store_.rules, statistics_, seen.totals).drift_to_follow();
    store_.resolution = resolution_of(store_.rules, statistics_, progress_);
    find_lap_end();
    observation_.reset();
    stepper_->lap_started();
    if (on_lap_end_) on_lap_end_();
  }

  OnHost on_host() override {
    const Snapshot now = snapshot();
    return {now.box, download(now, now.position), download(now, now.velocity), download(now, now.bodies)};
  }
  void restart_clocks(const LapChange& change) override {
    lap_change_ = change;
    // A flow needs the rules of the lap that ends. Otherwise the next lap's do as well.
    if (store_.rules.physics.has_flow()) start(NoPass{});
  }
  void act(const Action& action) override {
    if (DeviceAction* part = device_actions_[&action].get()) part->act(*this, progress_);
  }

  Backend* backend_;
  ShellTable table_;
  /// What a stage does not change of its state. The stepper has the captures.
  State setting_;
  /// Empty if no particle is fixed.
  std::vector<std::int32_t> system_ids_;
  BodyStatistics statistics_;
  EngineKind kind_;
  Storage storage_;
  /// Null for an action that needs no more than the sums.
  std::map<const Action*, std::unique_ptr<DeviceAction>> device_actions_;
  std::unique_ptr<Stepper> stepper_;
  Progress progress_;
  /// The latest time that a caller has seen.
  double reported_time_ = 0;

  double crowded_clock_ = never;
  Tuning tuning_;
  std::function<void()> on_lap_end_;
  StageKind stage_kind_;
  Store<> store_;
  /// One that the particles have yet to undergo.
  std::optional<LapChange> lap_change_;
  /// Whether the device may have counts that `progress_` lacks.
  bool is_report_due_ = false;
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
  check_bins(options, state.box);
  ShellTable table(state);
  check_interactions(state, table);
  if (laps_ && laps_->can_begin(state, options)) return laps_->begin(state, std::move(table), options);
  laps_.reset();
  laps_ = std::make_unique<Laps>(backend_of(device_), state, std::move(table), options);
}

Outcome Engine::advance(const Stop& stop, const Waypoints& waypoints) {
  check_stop(stop);
  return laps_->advance(stop, waypoints);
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
Box Engine::box() const { return laps_->box(); }
Totals Engine::totals() { return laps_->observation().totals; }
Snapshot Engine::snapshot() { return laps_->snapshot(); }
State Engine::state() { return laps_->state(); }
Progress Engine::progress_so_far() { return laps_->progress_so_far(); }
std::vector<Capture> Engine::captures() const { return laps_->captures(); }
std::vector<EventRecord> Engine::take_events() { return laps_->take_events(); }
std::vector<std::int64_t> Engine::take_binned_virial() { return laps_->take_binned_virial(); }
Profile Engine::profile() const { return laps_->profile(); }

}  // namespace carom

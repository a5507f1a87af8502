// The host's side of `rounds`: it owns the memory, and sizes and tunes each job.

#include <algorithm>
#include <optional>

#include "engine/capture_buffers.hpp"
#include "engine/rounds/crowding.hpp"
#include "engine/rounds/layout.hpp"
#include "engine/rounds/tuner.hpp"
#include "engine/stage_rules.hpp"
#include "engine/stepper.hpp"
#include "engine/stopwatch.hpp"

namespace carom {
namespace {

/// The frame is laid out for a job's largest radii, so they may only grow so much within one.
constexpr double growth_per_job = 1.0 / 32;

int padded(double length) {
  return (static_cast<int>(length) / rounds::list_padding + 1) * rounds::list_padding;
}

/// A list is made this much longer than the longest that has been seen.
constexpr double list_headroom = 1.1;

/// Neighbour lists stay well within the rest of the engine's memory, however the particles crowd.
std::size_t most_list_entries(std::size_t particles) {
  return (particles > 20'000'000 ? 96 : 160) * particles + 65536;
}

/// Anchors stay true from job to job if the box and the radii stay the same, and so does the sketches' frame.
/// Which particles are clear of surfaces is known for one epoch only.
bool suits_kept_lists(const Rules<>& rules) {
  return rules.physics.swaps.every == 0 &&
         std::ranges::none_of(std::array{Feature::gravity, Feature::growth, Feature::deformation,
                                         Feature::solo_events, Feature::drift, Feature::multi_image},
                              [&](Feature feature) { return rules.features.has(feature); });
}

using Capacities = std::array<int, max_size_classes>;

/// A half skin and its displacement limit.
using Skin = std::pair<float, float>;

/// What a stage's jobs have cost.
struct Costs {
  Profile profile;
  std::array<std::int64_t, work_count> nanoseconds{};
  std::array<std::int64_t, work_count> calls{};
  double triage_ticks = 0;
  double search_ticks = 0;
};

class RoundsStepper final : public Stepper {
 public:
  RoundsStepper(Backend& backend, std::size_t particles)
      : backend_(backend),
        cell_sizes_(backend, cell_limit(particles) + 1),
        cell_starts_(backend, cell_limit(particles) + 1),
        anchors_(backend, particles + rounds::overrun),
        sketches_(backend, particles),
        agendas_(backend, particles),
        dues_(backend, particles),
        scratch_(backend, 3 * particles) {}

  void begin_stage(const State& state, const ShellTable& table, const BodyStatistics& statistics,
                   const EngineOptions& options) override {
    const std::vector<SizeRange> ranges = size_ranges(state.bodies, statistics, table);
    const double range = statistics.mean_reach / statistics.mean_radius;
    const double diameter = 2 * statistics.mean_radius * state.progress.lap_start_scale;
    const Crowding crowding(state, diameter);
    const double spacing = crowding.spacing / diameter;
    const bool alike = tuner_ && state.box.dimensions == dimensions_ &&
                       std::fabs(spacing / spacing_ - 1) < 0.1 && std::fabs(range / range_ - 1) < 0.1 &&
                       std::ranges::equal(ranges, ranges_, {}, &SizeRange::count, &SizeRange::count);
    if (alike) {
      tuner_->begin_stage(options.tuning, state.progress.lap_length / first_lap_length_);
    } else {
      tuner_.emplace(backend_.tuning_targets(static_cast<int>(statistics.count)), options.tuning,
                     state.box.dimensions, static_cast<int>(statistics.count), spacing,
                     state.progress.lap_length / 16, range);
      list_capacities_ = {};
    }
    solo_times_.fit(backend_, rules_of(state).uses(Feature::solo_events) ? statistics.count : 0);
    solo_claimants_.fit(backend_, solo_times_.size());
    captures_.load(backend_, state.interactions, table, 0);
    has_shells_ = !table.empty();
    fit_lists();
    range_ = range;
    statistics_ = statistics;
    ranges_ = ranges;
    tuning_ = options.tuning;
    dimensions_ = state.box.dimensions;
    spacing_ = spacing;
    occupied_ = crowding.occupied;
    filled_volume_ = static_cast<double>(statistics.count) * std::pow(crowding.spacing, dimensions_);
    first_lap_length_ = state.progress.lap_length;
    costs_ = {};
    kept_.reset();
  }

  Stride advance(const Store<>& store, double now, Budget budget, std::span<const double> marks,
                 const std::optional<LapChange>& lap_change) override {
    const Stopwatch stopwatch;
    Job<> job{{store}, Task::run_epochs, tuning_.blocks, tuning_.shuffle, now, budget, {}, lap_change};
    if (const double rate = store.rules.physics.growth_rate; rate != 0) {
      job.budget.until =
          std::min(budget.until, just_after(now + growth_per_job * store.rules.scale(now) / std::fabs(rate)));
    }
    // A job that keeps its lists has one epoch, and a mark would end that.
    set_marks(job, marks, backend_.passes_marks() && !tuner_->keeps_lists() ? most_marks : 0);
    const double scale = std::max(store.rules.scale(now), store.rules.scale(job.budget.until));
    job.world.longest_epoch = tuner_->longest_epoch();
    const double diameter = 2 * statistics_.mean_radius * scale;
    const double half_skin = lay_out(job.world, ranges_, statistics_, occupied_, scale,
                                     tuner_->displacement_limit() * diameter, tuner_->skin_share());
    if (list_capacities_[0] == 0) guess_lists(scale, half_skin, diameter);
    tuner_->allow_keeping(suits_kept_lists(job.world.rules));
    const bool keeps_lists = tuner_->keeps_lists();
    const Skin skin{job.world.frame.half_skin, job.world.frame.displacement_limit};
    job.world.has_lists = keeps_lists && kept_ == skin;
    if (keeps_lists) lower_lengths_.fit(backend_, statistics_.count);
    attach(job.world);
    job.world.step = tuner_->step();
    // Where the box deforms, anchors ride the flow instead.
    if (!store.rules.uses(Feature::deformation))
      job.world.frame.lead = static_cast<float>(tuner_->lead() / store.rules.lap_length);
    // The records have room for one epoch.
    job.world.epoch_limit = store.records != nullptr ? 1 : tuner_->epoch_limit();
    job.world.salt = static_cast<std::uint32_t>((costs_.profile.rounds + tuning_.shuffle) * 0x9E3779B9);

    const JobCounters counters = backend_.run(job);
    if (counters.capture_entries > 0) keep_captures(job, counters.capture_entries);
    if (counters.overflowed != 0) make_lists_fit(counters.longest_list, half_skin / diameter);
    const std::int64_t collisions = counters.event_counts().collisions;
    const std::int64_t events = counters.event_counts().events();
    tuner_->learn(counters, events, half_skin / diameter, counters.clock - now, stopwatch.seconds());
    add_costs(counters, events);
    costs_.profile.kept_lists += job.world.has_lists ? 1 : 0;
    const bool is_spent =
        counters.clock >= job.budget.until || collisions == budget.collisions || events == budget.events;
    // Otherwise it may have ended because its lists would not do any more.
    kept_ = keeps_lists && is_spent && counters.overflowed == 0 ? std::optional(skin) : std::nullopt;
    return {counters, is_spent, std::span(at_marks_).first(counters.marks_passed)};
  }

  [[nodiscard]] std::vector<Capture> captures() const override { return captures_.download(); }
  void lap_started() override {}

  [[nodiscard]] Profile profile(double output_seconds, std::int64_t output_calls) const override {
    const auto phase = [&](const char* name, Work work, double share = 1) {
      const auto index = static_cast<int>(work);
      return Profile::Phase{name, costs_.calls[index],
                            share * 1e-9 * static_cast<double>(costs_.nanoseconds[index])};
    };
    const double triage_share =
        costs_.triage_ticks / std::max(costs_.triage_ticks + costs_.search_ticks, 1.0);
    Profile profile = costs_.profile;
    profile.phases = {phase("rows", Work::lists), phase("triage", Work::plan, triage_share),
                      phase("search", Work::plan, 1 - triage_share), phase("act", Work::act),
                      phase("output", Work::output)};
    profile.phases.back().seconds += output_seconds;
    profile.phases.back().calls += output_calls;
    return profile;
  }

 private:
  /// The job ends at the first mark for which it has no room.
  void set_marks(Job<>& job, std::span<const double> marks, int room) {
    for (const double clock : marks) {
      if (clock >= job.budget.until) break;
      if (job.marks.count == room) {
        job.budget.until = clock;
      } else {
        job.marks.clocks[job.marks.count++] = clock;
      }
    }
    at_marks_.resize(std::max<std::size_t>(at_marks_.size(), job.marks.count));
    job.marks.reports = at_marks_.data();
  }

  void attach(rounds::World<>& world) const {
    std::int64_t first = 0;
    for (std::size_t index = 0; index < ranges_.size(); ++index) {
      world.size_classes[index].list_capacity = list_capacities_[index];
      world.size_classes[index].first_list_entry = first;
      first += std::int64_t{ranges_[index].count} * list_capacities_[index];
    }
    world.cell_sizes = cell_sizes_.data();
    world.cell_starts = cell_starts_.data();
    world.neighbours = neighbours_.data();
    world.lower_lengths = lower_lengths_.data();
    world.list_shells = list_shells_.data();
    world.list_surfaces = list_surfaces_.data();
    world.captures = captures_.view();
    world.words = &world.counters->words;
    world.anchors = anchors_.data();
    world.sketches = sketches_.data();
    world.agendas = agendas_.data();
    world.dues = dues_.data();
    world.solo_times = solo_times_.data();
    world.solo_claimants = solo_claimants_.data();
    world.scratch = scratch_.data();
  }

  /// The last epoch's lists still have the shells for which the captures had no room.
  void keep_captures(Job<> job, int entries) {
    captures_.grow(backend_, entries);
    job.world.captures = captures_.view();
    job.task = Task::keep_captures;
    job.lap_change.reset();
    backend_.run(job);
  }

  void guess_lists(double scale, double half_skin, double diameter) {
    Capacities longest{};
    for (std::size_t index = 0; index < ranges_.size(); ++index) {
      const double mean = expected_list_length(dimensions_, filled_volume_, ranges_, index, scale, half_skin);
      longest[index] = static_cast<int>((mean + 3.5 * std::sqrt(mean)) / list_headroom);
    }
    list_capacities_.fill(rounds::list_padding);
    make_lists_fit(longest, half_skin / diameter);
  }

  /// Makes the lists longer or, if they would take too much memory, their half skin shorter.
  void make_lists_fit(const Capacities& longest, double half_skin) {
    Capacities wanted{};
    for (std::size_t index = 0; index < ranges_.size(); ++index)
      wanted[index] = std::max(list_capacities_[index], padded(list_headroom * longest[index]));
    const auto allowed =
        static_cast<double>(most_list_entries(statistics_.count)) * std::pow(range_, dimensions_);
    const double excess = static_cast<double>(entries_of(wanted)) / allowed;
    if (excess <= 1 || half_skin <= 1.01 * Tuner::thinnest_half_skin) {
      list_capacities_ = wanted;
    } else {
      // A list's length goes as the volume within the range and two half skins.
      const double reach = (range_ + 2 * half_skin) * std::pow(0.8 / excess, 1.0 / dimensions_);
      tuner_->limit_half_skin(std::max((reach - range_) / 2, half_skin / 8));
    }
    fit_lists(entries_of(list_capacities_) + rounds::overrun);
  }

  void fit_lists(std::size_t entries = 0) {
    neighbours_.fit(backend_, std::max(neighbours_.size(), entries));
    list_shells_.fit(backend_, has_shells_ ? neighbours_.size() : 0);
    list_surfaces_.fit(backend_, list_shells_.size());
  }

  [[nodiscard]] std::size_t entries_of(const Capacities& capacities) const {
    std::size_t entries = 0;
    for (std::size_t index = 0; index < ranges_.size(); ++index)
      entries += static_cast<std::size_t>(ranges_[index].count) * capacities[index];
    return entries;
  }

  void add_costs(const JobCounters& counters, std::int64_t events) {
    costs_.profile.epochs += counters.counts.epochs;
    costs_.profile.rounds += counters.counts.rounds;
    costs_.profile.searches += static_cast<std::int64_t>(counters.searches);
    costs_.profile.undone += counters.counts.fired - events;
    for (int work = 0; work < work_count; ++work) {
      costs_.nanoseconds[work] += counters.nanoseconds[work];
      costs_.calls[work] += counters.calls[work];
    }
    costs_.triage_ticks += static_cast<double>(counters.triage_ticks);
    costs_.search_ticks += static_cast<double>(counters.search_ticks);
  }

  Backend& backend_;
  BodyStatistics statistics_;
  std::vector<SizeRange> ranges_;
  Tuning tuning_;
  int dimensions_ = 3;
  /// At the start of the stage: see `Crowding`. The spacing is in mean diameters.
  double spacing_ = 0;
  double filled_volume_ = 0;
  /// The mean reach over the mean radius.
  double range_ = 1;
  bool has_shells_ = false;
  Vec3 occupied_;
  double first_lap_length_ = 0;
  std::optional<Tuner> tuner_;
  /// All 0 until they have been guessed.
  Capacities list_capacities_{};
  Buffer<int> cell_sizes_;
  Buffer<int> cell_starts_;
  Buffer<int> neighbours_;
  Buffer<int> lower_lengths_;
  /// That of the last job's lists, if they can serve the next.
  std::optional<Skin> kept_;
  Buffer<ShellIndex> list_shells_;
  Buffer<rounds::Surfaces> list_surfaces_;
  CaptureBuffers captures_;
  Buffer<rounds::Anchor> anchors_;
  Buffer<rounds::Sketch> sketches_;
  Buffer<rounds::Agenda> agendas_;
  Buffer<std::uint32_t> dues_;
  Buffer<float> solo_times_;
  Buffer<int> solo_claimants_;
  Buffer<int> scratch_;
  std::vector<JobCounters> at_marks_;

  Costs costs_;
};

}  // namespace

Needs rounds_needs(std::size_t particles, const Tuning& tuning, std::optional<double> neighbours) {
  // Small systems gain from long epochs; huge ones must fit.
  const double usual = particles <= 200'000 ? 8 : particles > 20'000'000 ? 1.6 : neighbours ? 2.5 : 4;
  const double per_particle = tuning.log_size > 0 ? std::clamp(tuning.log_size, 1.0, usual) : usual;
  constexpr std::size_t usual_list = 32;
  constexpr std::size_t per_slot = sizeof(rounds::Anchor) + sizeof(rounds::Sketch) + sizeof(rounds::Agenda) +
                                   (5 + usual_list) * sizeof(int);
  const double list = neighbours ? std::max(2.5 * *neighbours + 16, double{usual_list}) : 0;
  const double shells = neighbours
                            ? list * (sizeof(int) + sizeof(ShellIndex) + sizeof(rounds::Surfaces)) -
                                  usual_list * sizeof(int) + (2.2 * *neighbours + 2) * sizeof(CaptureEntry)
                            : 0;
  return {
      static_cast<int>(per_particle * static_cast<double>(particles + 2)),
      particles * (per_slot + static_cast<std::size_t>(shells)) + 2 * cell_limit(particles) * sizeof(int)};
}

std::unique_ptr<Stepper> rounds_stepper(Backend& backend, std::size_t particles) {
  return std::make_unique<RoundsStepper>(backend, particles);
}

}  // namespace carom

// The host's side of `rounds`: it owns the memory, and sizes and tunes each job.

#include <algorithm>
#include <optional>

#include "engine/crowding.hpp"
#include "engine/stepper.hpp"
#include "engine/stopwatch.hpp"
#include "engine/survey.hpp"
#include "engine/tuner.hpp"

namespace carom {
namespace {

/// The survey is laid out for a job's largest radii, so they may only grow so much within one.
constexpr double growth_per_job = 1.0 / 32;

int padded(double length) {
  return (static_cast<int>(length) / rounds::row_padding + 1) * rounds::row_padding;
}

/// A row is made this much longer than the longest that has been seen.
constexpr double row_headroom = 1.1;

/// Rows stay well within the rest of the engine's memory, however the particles crowd.
std::size_t most_row_entries(std::size_t particles) {
  return (particles > 20'000'000 ? 96 : 160) * particles + 65536;
}

using Capacities = std::array<int, max_levels>;

/// What a stage's jobs have cost.
struct Account {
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
        // Vector loads may run past the last anchor.
        anchors_(backend, particles + rounds::row_padding),
        sketches_(backend, particles),
        agendas_(backend, particles),
        dues_(backend, particles),
        lists_(backend, 3 * particles) {}

  void begin_stage(const State& state, const Makeup& makeup, const EngineOptions& options) override {
    const std::vector<SizeClass> classes = size_classes(state.bodies, makeup);
    const Crowding crowding(state);
    const double spacing = crowding.spacing / (2 * makeup.mean_radius * state.progress.lap_start_scale);
    const bool alike = tuner_ && state.box.dimensions == dimensions_ &&
                       std::fabs(spacing / spacing_ - 1) < 0.1 &&
                       std::ranges::equal(classes, classes_, {}, &SizeClass::count, &SizeClass::count);
    if (alike) {
      tuner_->begin_stage(options.tuning, state.progress.lap_length / first_lap_length_);
    } else {
      tuner_.emplace(backend_.habits(static_cast<int>(makeup.count)), options.tuning, state.box.dimensions,
                     static_cast<int>(makeup.count), spacing, state.progress.lap_length / 16);
      row_capacities_ = {};
    }
    makeup_ = makeup;
    classes_ = classes;
    tuning_ = options.tuning;
    dimensions_ = state.box.dimensions;
    spacing_ = spacing;
    occupied_ = crowding.occupied;
    filled_volume_ = static_cast<double>(makeup.count) * std::pow(crowding.spacing, dimensions_);
    first_lap_length_ = state.progress.lap_length;
    account_ = {};
  }

  Stride advance(const Store& store, double now, const Budget& budget) override {
    const Stopwatch stopwatch;
    Job job{{store}, Task::run_epochs, now, budget, {}, 0, tuning_.blocks, tuning_.shuffle};
    if (const double rate = store.rules.physics.growth_rate; rate > 0) {
      job.budget.until =
          std::min(budget.until, just_after(now + growth_per_job * store.rules.scale(now) / rate));
    }
    const double scale = store.rules.scale(job.budget.until);
    const double diameter = 2 * makeup_.mean_radius * scale;
    const double cover = lay_out(job.world, classes_, makeup_, occupied_, scale, tuner_->leash() * diameter,
                                 tuner_->cover_share());
    if (row_capacities_[0] == 0) guess_rows(scale, cover, diameter);
    attach(job.world);
    job.world.step = tuner_->step();
    // The records have room for one epoch.
    job.world.epoch_limit = store.records != nullptr ? 1 : tuner_->epoch_limit();
    job.world.salt = static_cast<std::uint32_t>((account_.profile.rounds + tuning_.shuffle) * 0x9E3779B9);

    const Ledger ledger = backend_.run(job);
    if (ledger.overflowed != 0) make_rows_fit(ledger.longest_row, cover / diameter);
    const std::int64_t collisions = ledger.tally[tallied::collisions].value();
    const std::int64_t events =
        collisions + ledger.tally[tallied::wall_hits].value() + ledger.tally[tallied::kicks].value();
    tuner_->learn(ledger, events, cover / diameter, ledger.clock - now, stopwatch.seconds());
    account(ledger, events);
    return {ledger,
            ledger.clock >= job.budget.until || collisions == budget.collisions || events == budget.events};
  }

  void lap_started() override {}

  [[nodiscard]] Profile profile(double output_seconds, std::int64_t output_calls) const override {
    const auto phase = [&](const char* name, Work work, double share = 1) {
      const auto index = static_cast<int>(work);
      return Profile::Phase{name, account_.calls[index],
                            share * 1e-9 * static_cast<double>(account_.nanoseconds[index])};
    };
    const double triage_share =
        account_.triage_ticks / std::max(account_.triage_ticks + account_.search_ticks, 1.0);
    Profile profile = account_.profile;
    profile.phases = {phase("rows", Work::rows), phase("triage", Work::plan, triage_share),
                      phase("search", Work::plan, 1 - triage_share), phase("act", Work::act),
                      phase("output", Work::output)};
    profile.phases.back().seconds += output_seconds;
    profile.phases.back().calls += output_calls;
    return profile;
  }

 private:
  void attach(rounds::World& world) const {
    std::int64_t first = 0;
    for (std::size_t index = 0; index < classes_.size(); ++index) {
      world.levels[index].row_capacity = row_capacities_[index];
      world.levels[index].first_row_entry = first;
      first += std::int64_t{classes_[index].count} * row_capacities_[index];
    }
    world.cell_sizes = cell_sizes_.data();
    world.cell_starts = cell_starts_.data();
    world.rows = rows_.data();
    world.anchors = anchors_.data();
    world.sketches = sketches_.data();
    world.agendas = agendas_.data();
    world.dues = dues_.data();
    world.lists = lists_.data();
  }

  void guess_rows(double scale, double cover, double diameter) {
    Capacities longest{};
    for (std::size_t index = 0; index < classes_.size(); ++index) {
      const double mean = expected_row_length(dimensions_, filled_volume_, classes_, index, scale, cover);
      longest[index] = static_cast<int>((mean + 3.5 * std::sqrt(mean)) / row_headroom);
    }
    row_capacities_.fill(rounds::row_padding);
    make_rows_fit(longest, cover / diameter);
  }

  /// Makes the rows longer or, if they would take too much memory, their cover shorter.
  void make_rows_fit(const Capacities& longest, double cover) {
    Capacities wanted{};
    for (std::size_t index = 0; index < classes_.size(); ++index)
      wanted[index] = std::max(row_capacities_[index], padded(row_headroom * longest[index]));
    const auto allowed = static_cast<double>(most_row_entries(makeup_.count));
    const double excess = static_cast<double>(entries_of(wanted)) / allowed;
    if (excess <= 1 || cover <= 1.01 * Tuner::shortest_cover) {
      row_capacities_ = wanted;
    } else {
      // A row's length goes as the volume within a diameter and two covers.
      const double reach = (1 + 2 * cover) * std::pow(0.8 / excess, 1.0 / dimensions_);
      tuner_->limit_cover(std::max((reach - 1) / 2, cover / 8));
    }
    rows_.fit(backend_, std::max(rows_.size(), entries_of(row_capacities_) + rounds::row_overrun));
  }

  [[nodiscard]] std::size_t entries_of(const Capacities& capacities) const {
    std::size_t entries = 0;
    for (std::size_t index = 0; index < classes_.size(); ++index)
      entries += static_cast<std::size_t>(classes_[index].count) * capacities[index];
    return entries;
  }

  void account(const Ledger& ledger, std::int64_t events) {
    account_.profile.epochs += ledger.counts.epochs;
    account_.profile.rounds += ledger.counts.rounds;
    account_.profile.searches += static_cast<std::int64_t>(ledger.searches);
    account_.profile.undone += ledger.counts.fired - events;
    for (int work = 0; work < work_count; ++work) {
      account_.nanoseconds[work] += ledger.nanoseconds[work];
      account_.calls[work] += ledger.calls[work];
    }
    account_.triage_ticks += static_cast<double>(ledger.triage_ticks);
    account_.search_ticks += static_cast<double>(ledger.search_ticks);
  }

  Backend& backend_;
  Makeup makeup_;
  std::vector<SizeClass> classes_;
  Tuning tuning_;
  int dimensions_ = 3;
  /// At the start of the stage: see `Crowding`. The spacing is in mean diameters.
  double spacing_ = 0;
  double filled_volume_ = 0;
  Vec3 occupied_;
  double first_lap_length_ = 0;
  std::optional<Tuner> tuner_;
  /// All 0 until they have been guessed.
  Capacities row_capacities_{};
  Buffer<int> cell_sizes_;
  Buffer<int> cell_starts_;
  Buffer<int> rows_;
  Buffer<rounds::Anchor> anchors_;
  Buffer<rounds::Sketch> sketches_;
  Buffer<rounds::Agenda> agendas_;
  Buffer<std::uint32_t> dues_;
  Buffer<int> lists_;

  Account account_;
};

}  // namespace

Needs rounds_needs(std::size_t particles, const Tuning& tuning) {
  // Small systems gain from long epochs; huge ones must fit.
  const double usual = particles <= 200'000 ? 8 : particles <= 20'000'000 ? 4 : 1.6;
  const double per_particle = tuning.log_size > 0 ? std::clamp(tuning.log_size, 1.0, usual) : usual;
  constexpr std::size_t usual_row = 32;
  constexpr std::size_t per_slot = sizeof(rounds::Anchor) + sizeof(rounds::Sketch) + sizeof(rounds::Agenda) +
                                   (4 + usual_row) * sizeof(int);
  return {static_cast<int>(per_particle * static_cast<double>(particles + 2)),
          particles * per_slot + 2 * cell_limit(particles) * sizeof(int)};
}

std::unique_ptr<Stepper> rounds_stepper(Backend& backend, std::size_t particles) {
  return std::make_unique<RoundsStepper>(backend, particles);
}

}  // namespace carom

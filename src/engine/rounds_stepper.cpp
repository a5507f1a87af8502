// The host's side of `rounds`: it owns the memory, and sizes and tunes each job.

#include <algorithm>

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

class RoundsStepper final : public Stepper {
 public:
  RoundsStepper(Backend& backend, const State& state, const Makeup& makeup, const Tuning& tuning)
      : backend_(backend),
        makeup_(makeup),
        classes_(size_classes(state.bodies, makeup)),
        tuning_(tuning),
        tuner_(backend.habits(static_cast<int>(makeup.count)), tuning, state.box.dimensions,
               static_cast<int>(makeup.count), spacing(state), state.progress.lap_length / 16),
        cell_sizes_(backend, cell_limit(makeup.count) + 1),
        cell_starts_(backend, cell_limit(makeup.count) + 1),
        // Vector loads may run past the last anchor.
        anchors_(backend, makeup.count + rounds::row_padding),
        sketches_(backend, makeup.count),
        agendas_(backend, makeup.count),
        dues_(backend, makeup.count),
        lists_(backend, 3 * makeup.count) {}

  Stride advance(const Store& store, double now, const Budget& budget) override {
    const Stopwatch stopwatch;
    Job job{{store}, Task::run_epochs, now, budget, {}, 0, tuning_.blocks, tuning_.shuffle};
    if (const double rate = store.rules.physics.growth_rate; rate > 0) {
      job.budget.until =
          std::min(budget.until, just_after(now + growth_per_job * store.rules.scale(now) / rate));
    }
    const double scale = store.rules.scale(job.budget.until);
    const double diameter = 2 * makeup_.mean_radius * scale;
    const double cover =
        lay_out(job.world, classes_, makeup_, scale, tuner_.leash() * diameter, tuner_.cover_share());
    if (rows_.size() == 0) guess_rows(store.rules.box, scale, cover);
    attach(job.world);
    job.world.step = tuner_.step();
    // The records have room for one epoch.
    job.world.epoch_limit = store.records != nullptr ? 1 : tuner_.epoch_limit();
    job.world.salt = static_cast<std::uint32_t>((total_.rounds + tuning_.shuffle) * 0x9E3779B9);

    const Ledger ledger = backend_.run(job);
    if (ledger.overflowed != 0) grow_rows(ledger);
    const std::int64_t collisions = ledger.tally[tallied::collisions].value();
    const std::int64_t events =
        collisions + ledger.tally[tallied::wall_hits].value() + ledger.tally[tallied::kicks].value();
    tuner_.learn(ledger, events, cover / diameter, ledger.clock - now, stopwatch.seconds());
    account(ledger, events);
    return {ledger,
            ledger.clock >= job.budget.until || collisions == budget.collisions || events == budget.events};
  }

  void lap_started() override {}

  [[nodiscard]] Profile profile(double output_seconds, std::int64_t output_calls) const override {
    const auto phase = [&](const char* name, Work work, double share = 1) {
      const auto index = static_cast<int>(work);
      return Profile::Phase{name, calls_[index], share * 1e-9 * static_cast<double>(nanoseconds_[index])};
    };
    const double triage_share = triage_ticks_ / std::max(triage_ticks_ + search_ticks_, 1.0);
    Profile profile = total_;
    profile.phases = {phase("rows", Work::rows), phase("triage", Work::plan, triage_share),
                      phase("search", Work::plan, 1 - triage_share), phase("act", Work::act),
                      phase("output", Work::output)};
    profile.phases.back().seconds += output_seconds;
    profile.phases.back().calls += output_calls;
    return profile;
  }

 private:
  [[nodiscard]] double spacing(const State& state) const {
    const double volume = state.box.volume() / static_cast<double>(makeup_.count);
    return std::pow(volume, 1.0 / state.box.dimensions) /
           (2 * makeup_.mean_radius * state.progress.lap_start_scale);
  }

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

  void guess_rows(const Box& box, double scale, double cover) {
    for (std::size_t index = 0; index < classes_.size(); ++index) {
      const double mean = expected_row_length(box, classes_, index, scale, cover);
      row_capacities_[index] = padded(mean + 3.5 * std::sqrt(mean));
    }
    allocate_rows();
  }

  void grow_rows(const Ledger& ledger) {
    for (std::size_t index = 0; index < classes_.size(); ++index) {
      row_capacities_[index] = std::max(row_capacities_[index], padded(1.1 * ledger.longest_row[index]));
    }
    allocate_rows();
  }

  void allocate_rows() {
    std::size_t entries = 0;
    for (std::size_t index = 0; index < classes_.size(); ++index) {
      entries += static_cast<std::size_t>(classes_[index].count) * row_capacities_[index];
    }
    // The old rows go first, so that the two never need room together.
    rows_ = {};
    rows_ = Buffer<int>(backend_, entries + rounds::row_overrun);
  }

  void account(const Ledger& ledger, std::int64_t events) {
    total_.epochs += ledger.counts.epochs;
    total_.rounds += ledger.counts.rounds;
    total_.searches += static_cast<std::int64_t>(ledger.searches);
    total_.undone += ledger.counts.fired - events;
    for (int work = 0; work < work_count; ++work) {
      nanoseconds_[work] += ledger.nanoseconds[work];
      calls_[work] += ledger.calls[work];
    }
    triage_ticks_ += static_cast<double>(ledger.triage_ticks);
    search_ticks_ += static_cast<double>(ledger.search_ticks);
  }

  Backend& backend_;
  Makeup makeup_;
  std::vector<SizeClass> classes_;
  Tuning tuning_;
  Tuner tuner_;
  std::array<int, max_levels> row_capacities_{};
  Buffer<int> cell_sizes_;
  Buffer<int> cell_starts_;
  Buffer<int> rows_;
  Buffer<rounds::Anchor> anchors_;
  Buffer<rounds::Sketch> sketches_;
  Buffer<rounds::Agenda> agendas_;
  Buffer<std::uint32_t> dues_;
  Buffer<int> lists_;

  Profile total_;
  std::array<std::int64_t, work_count> nanoseconds_{};
  std::array<std::int64_t, work_count> calls_{};
  double triage_ticks_ = 0;
  double search_ticks_ = 0;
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

std::unique_ptr<Stepper> rounds_stepper(Backend& backend, const State& state, const Makeup& makeup,
                                        const Tuning& tuning) {
  return std::make_unique<RoundsStepper>(backend, state, makeup, tuning);
}

}  // namespace carom

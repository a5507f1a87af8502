// The host's side of `argmin`: the classic loop that launches steps until the device says stop.

#include <algorithm>

#include "engine/capture_buffers.hpp"
#include "engine/stage_rules.hpp"
#include "engine/stepper.hpp"
#include "engine/stopwatch.hpp"

namespace carom {
namespace {

constexpr int most_steps_per_stride = 16384;
/// The partners that a particle may newly capture before the host has to lay the captures out again.
constexpr int spare_captures = 16;

class ArgminStepper final : public Stepper {
 public:
  ArgminStepper(Backend& backend, std::size_t particles)
      : backend_(backend),
        count_(static_cast<int>(particles)),
        // A step looks at every particle a few times, so this many take a fraction of a second.
        steps_per_stride_(static_cast<int>(
            std::clamp((backend.is_gpu() ? 1e9 : 4e6) / count_, 1.0, double{most_steps_per_stride}))),
        control_(backend, 1),
        times_(backend, particles),
        partners_(backend, particles),
        moved_(backend, particles),
        targets_(backend, particles) {}

  void begin_stage(const State& state, const ShellTable& table, const BodyStatistics& statistics,
                   const EngineOptions& options) override {
    widest_contact_ = statistics.widest_contact;
    table_ = &table;
    bonds_ = state.interactions.bonds;
    captures_.load(backend_, state.interactions, table, spare_captures);
    launcher_ = backend_.step_launcher(options, rules_of(state).features);
    predicted_ = 0;
    total_ = {};
    commit_seconds_ = 0;
    commits_ = 0;
  }

  Stride advance(const Store<>& store, double now, Budget budget, std::span<const double> marks,
                 const std::optional<LapChange>& lap_change) override {
    if (!marks.empty()) budget.until = std::min(budget.until, marks[0]);
    if (lap_change) backend_.run({.world = {store}, .lap_change = lap_change});
    if (predicted_ == 0) launcher_->start(world_of(store), now);
    if (predicted_ < count_) {
      const int count = std::min(count_ - predicted_, 4 * steps_per_stride_);
      launcher_->predict(predicted_, count, now);
      predicted_ += count;
      Stride waiting;
      waiting.counters.clock = now;
      return waiting;
    }

    const argmin::Control fresh{.budget = budget, .steps_left = steps_per_stride_, .now = now};
    control_.upload({&fresh, 1});
    do {
      ++total_.launches;
    } while (launcher_->launch() != argmin::stopped);
    const argmin::Control control = control_.download()[0];
    total_.steps += steps_per_stride_ - control.steps_left;

    const Stopwatch stopwatch;
    launcher_->commit(control.logged);
    const double clock = control.has_budget() ? budget.until : control.now;
    Stride stride{backend_.run({.world = {store}, .pass = TakeTotals{clock}}), true};
    stride.counters.clock = clock;
    commit_seconds_ += stopwatch.seconds();
    ++commits_;
    if (control.captures_full != 0) {
      captures_.load(backend_, {{}, bonds_, captures()}, *table_, spare_captures);
      launcher_->start(world_of(store), stride.counters.clock);
    }
    return stride;
  }

  [[nodiscard]] std::vector<Capture> captures() const override { return captures_.download(); }
  void lap_started() override { predicted_ = 0; }

  [[nodiscard]] Profile profile(double output_seconds, std::int64_t output_calls) const override {
    Profile profile = total_;
    for (int phase = 0; phase < step_phase_count; ++phase) {
      profile.phases.push_back({step_phase_names[phase], launcher_->calls[phase], launcher_->seconds[phase]});
    }
    profile.phases.push_back({"output", commits_ + output_calls, commit_seconds_ + output_seconds});
    return profile;
  }

 private:
  [[nodiscard]] argmin::World<> world_of(const Store<>& store) const {
    const Rules<>& rules = store.rules;
    const double period = narrowest_period(rules, store.lap_end);
    const double scale = std::max(rules.lap_start_scale, rules.scale(2 * rules.lap_length));
    const bool multi_image = table_->empty() && period / 2 < 1.25 * widest_contact_ * scale;
    return {store,
            {control_.data(), reinterpret_cast<std::byte*>(store.particles.flights), sizeof(Flight),
             times_.data(), partners_.data(), moved_.data(), targets_.data()},
            captures_.view(),
            (multi_image ? 1.5 : 0.5) * period,
            widest_contact_,
            norm(rules.physics.gravity),
            (1 + 0x1p-12) * scale,
            multi_image,
            steepest_flow(rules)};
  }

  Backend& backend_;
  double widest_contact_ = 0;
  const ShellTable* table_ = nullptr;
  std::vector<Bond> bonds_;
  CaptureBuffers captures_;
  int count_;
  int steps_per_stride_;
  Buffer<argmin::Control> control_;
  Buffer<double> times_;
  Buffer<Partner> partners_;
  Buffer<argmin::Motion> moved_;
  Buffer<int> targets_;
  std::unique_ptr<StepLauncher> launcher_;
  /// How many particles have their first prediction of this lap.
  int predicted_ = 0;

  Profile total_;
  double commit_seconds_ = 0;
  std::int64_t commits_ = 0;
};

}  // namespace

Needs argmin_needs(std::size_t particles, std::optional<double> neighbours) {
  const std::size_t row =
      neighbours ? CaptureRow::size_for(static_cast<int>(*neighbours) + spare_captures + 1) : 0;
  return {most_steps_per_stride, particles * (sizeof(double) + sizeof(Partner) + sizeof(argmin::Motion) +
                                              sizeof(int) + row * sizeof(CaptureEntry))};
}

std::unique_ptr<Stepper> argmin_stepper(Backend& backend, std::size_t particles) {
  return std::make_unique<ArgminStepper>(backend, particles);
}

}  // namespace carom

#include "engine/tuner.hpp"

#include <algorithm>

namespace carom {
namespace {

/// The share of events that the audit may throw away. It rises so steeply as the leash outgrows the cover
/// that the best value hardly depends on the system.
constexpr double forfeited_share = 0.01;
/// The share of particles that the audit may have to check. In a flow, as in a clustering gas, neighbours
/// stray together: the rows miss nothing, but checking that costs more than it saves.
constexpr double stray_share = 0.06;
/// An epoch's length grows about as this power of the leash: between ballistic and diffusive.
constexpr double epoch_exponent = 1.2;
constexpr double searches_per_event = 3;

}  // namespace

Tuner::Tuner(const Habits& habits, const Tuning& fixed, int dimensions, int particles, double spacing,
             double free_time)
    : habits_(habits),
      fixed_(fixed),
      dimensions_(dimensions),
      particles_(particles),
      free_time_(free_time),
      cover_(std::max(0.2, 1.05 * spacing - 0.76)) {}

void Tuner::begin_stage(const Tuning& fixed, double time_factor) {
  fixed_ = fixed;
  free_time_ *= time_factor;
  window_.duration *= time_factor;
  // The new stage's epochs may be much longer, and a job must not hold up a signal.
  epoch_limit_ = std::min(epoch_limit_, 8);
}

void Tuner::limit_cover(double cover) { cover_limit_ = std::max(cover, shortest_cover); }

void Tuner::learn(const Ledger& ledger, std::int64_t events, double cover, double duration, double seconds) {
  const RoundsCounts& counts = ledger.counts;
  const double affordable = habits_.job_seconds / seconds * static_cast<double>(counts.epochs);
  epoch_limit_ = static_cast<int>(std::clamp(affordable, 1.0, std::min(2.0 * epoch_limit_, 256.0)));
  if (ledger.overflowed != 0) return;

  window_.counts.epochs += counts.epochs;
  window_.counts.rounds += counts.rounds;
  window_.counts.strayed_epochs += counts.strayed_epochs;
  window_.counts.strayed_events += counts.strayed_events;
  window_.counts.filled_epochs += counts.filled_epochs;
  window_.counts.fired += counts.fired;
  window_.counts.forfeited += counts.forfeited;
  // The ledger counts only those of the last epoch.
  window_.strays += ledger.strays * counts.epochs;
  window_.events += events;
  window_.row_entries += ledger.row_entries.value();
  window_.duration += duration;
  if (static_cast<double>(window_.counts.fired) < particles_ / 4 + 500 && window_.counts.rounds < 200) return;
  adjust_step();
  adjust_cover(cover);
  adjust_cover_share();
  window_ = {};
}

void Tuner::adjust_step() {
  if (window_.duration > 0)
    free_time_ = window_.duration * particles_ / static_cast<double>(2 * window_.events + 1);
  const auto fired = static_cast<double>(window_.counts.fired - window_.counts.forfeited);
  const double undone = (std::max(fired - static_cast<double>(window_.events), 0.0) + 1) / (fired + 1);
  step_ = std::clamp(step_ * std::clamp(std::pow(habits_.undone_share / undone, 0.3), 0.6, 1.2), 1e-4, 2.0);
}

void Tuner::adjust_cover(double cover) {
  const RoundsCounts& counts = window_.counts;
  double factor = 1;
  if (counts.filled_epochs > counts.strayed_epochs) {
    factor = 0.93;
  } else if (counts.strayed_epochs > 0) {
    // A wider cover makes every search dearer and epochs rarer. Move towards where the two effects balance.
    const double row =
        static_cast<double>(window_.row_entries) / (static_cast<double>(counts.epochs) * particles_);
    const double loss =
        (row + 1) / (row + habits_.search_overhead) * dimensions_ * 2 * cover / (1 + 2 * cover);
    const double events = static_cast<double>(counts.strayed_events) /
                          (static_cast<double>(counts.strayed_epochs) * particles_);
    const double gain =
        epoch_exponent * habits_.epoch_overhead / (habits_.epoch_overhead + searches_per_event * events);
    factor = std::clamp(std::pow(gain / loss, 0.2), 0.85, 1.15);
  }
  cover_ = std::max(cover * factor, shortest_cover);
  // Crowds disperse, so the limit is tried again now and then.
  cover_limit_ *= 1.02;
}

void Tuner::adjust_cover_share() {
  const RoundsCounts& counts = window_.counts;
  const double forfeited = static_cast<double>(counts.forfeited) / static_cast<double>(counts.fired + 1);
  const double strays =
      static_cast<double>(window_.strays) / (static_cast<double>(counts.epochs) * particles_);
  const double excess = std::max(forfeited / forfeited_share, strays / stray_share) - 1;
  // Epochs that end for other reasons say nothing of a longer leash.
  if (counts.strayed_epochs == 0 && excess <= 0) return;
  const double weight = 0.004 * std::min(static_cast<double>(counts.epochs), 8.0);
  cover_share_ = std::clamp(cover_share_ * (1 + weight * std::min(excess, 4.0)), 0.4, 1.0);
}

}  // namespace carom

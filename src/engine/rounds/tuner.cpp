#include "engine/rounds/tuner.hpp"

#include <algorithm>

namespace carom {
namespace {

/// The share of events that the audit may throw away. It rises so steeply as the displacement limit outgrows
/// the half skin that the best value hardly depends on the system.
constexpr double forfeited_share = 0.01;
/// The share of particles that the audit may have to check. In a flow, as in a clustering gas, neighbours
/// stray together: the lists miss nothing, but checking that costs more than it saves.
constexpr double stray_share = 0.06;
/// An epoch's length grows about as this power of the displacement limit: between ballistic and diffusive.
constexpr double epoch_exponent = 1.2;
constexpr double searches_per_event = 3;
/// Epochs with fewer events a particle than this are short.
constexpr double few_events = 0.5;
/// Kept lists should serve so many jobs. More would need a skin that makes every search dearer.
constexpr double jobs_per_list = 12;

}  // namespace

Tuner::Tuner(const TuningTargets& tuning_targets, const Tuning& fixed, int dimensions, int particles,
             double spacing, double free_time, double range)
    : targets_(tuning_targets),
      fixed_(fixed),
      dimensions_(dimensions),
      particles_(particles),
      range_(range),
      free_time_(free_time),
      half_skin_(std::max(0.2, 1.05 * spacing - 0.76)),
      widest_kept_skin_(half_skin_) {}

void Tuner::begin_stage(const Tuning& fixed, double time_factor) {
  fixed_ = fixed;
  free_time_ *= time_factor;
  window_.duration *= time_factor;
  // The new stage's epochs may be much longer, and a job must not hold up a signal.
  epoch_limit_ = std::min(epoch_limit_, 32);
}

void Tuner::allow_keeping(bool allowed) {
  may_keep_ = allowed && targets_.may_keep_lists;
  is_keeping_ = is_keeping_ && may_keep_;
}

double Tuner::lead() const {
  if (is_keeping_) return 0;
  // A particle forgets its direction in about this many free times.
  constexpr double memory = 1.5;
  const double mean_travel = memory * -std::expm1(-free_times_per_epoch_ / memory);
  // A little short of half way is best, since some turn back.
  return 0.45 * mean_travel * free_time_;
}

void Tuner::limit_half_skin(double half_skin) { widest_half_skin_ = std::max(half_skin, thinnest_half_skin); }

void Tuner::learn(const JobCounters& counters, std::int64_t events, double half_skin, double duration,
                  double seconds) {
  const RoundsCounts& counts = counters.counts;
  const double affordable = targets_.job_seconds / seconds * static_cast<double>(counts.epochs);
  epoch_limit_ = static_cast<int>(std::clamp(affordable, 1.0, std::min(2.0 * epoch_limit_, 256.0)));
  if (counters.overflowed != 0) return;
  if (is_keeping_) adjust_kept_skin(counts, events);

  window_.counts.epochs += counts.epochs;
  window_.counts.rounds += counts.rounds;
  window_.counts.strayed_epochs += counts.strayed_epochs;
  window_.counts.filled_epochs += counts.filled_epochs;
  window_.counts.fired += counts.fired;
  window_.counts.forfeited += counts.forfeited;
  window_.counts.surplus += counts.surplus;
  // Only the last epoch's are counted.
  window_.strays += counters.strays * counts.epochs;
  window_.events += events;
  window_.list_entries += counters.list_entries.value();
  window_.duration += duration;
  if (static_cast<double>(window_.counts.fired) < particles_ / 4 + 500 && window_.counts.rounds < 200) return;
  has_room_ = window_.counts.strayed_epochs + window_.counts.filled_epochs == 0;
  adjust_step();
  if (!is_keeping_) {
    adjust_skin(half_skin);
    adjust_skin_share();
  }
  window_ = {};
}

/// Where epochs have few events, opening them is the main cost, and undone events matter less.
double Tuner::gas_factor() const {
  const RoundsCounts& counts = window_.counts;
  // Epochs of more rounds than this are bound by chains of collisions, which no step shortens.
  if (counts.rounds > 50 * counts.epochs) return 1;
  const double events =
      static_cast<double>(window_.events + 1) / (static_cast<double>(counts.epochs) * particles_);
  return std::clamp(std::sqrt((1 + 1 / events) / 1.6), 1.0, targets_.most_gas_factor);
}

void Tuner::adjust_step() {
  if (window_.duration > 0)
    free_time_ = window_.duration * particles_ / static_cast<double>(2 * window_.events + 1);
  const double epoch = window_.duration / static_cast<double>(window_.counts.epochs);
  free_times_per_epoch_ = std::max(epoch / free_time_, 0.03);
  // A shorter step would not have saved the events that the audit or the budget cut off.
  const auto fired =
      static_cast<double>(window_.counts.fired - window_.counts.forfeited - window_.counts.surplus);
  const double undone = (std::max(fired - static_cast<double>(window_.events), 0.0) + 1) / (fired + 1);
  const double wanted = targets_.undone_share * gas_factor();
  step_ = std::clamp(step_ * std::clamp(std::pow(wanted / undone, 0.3), 0.6, 1.2), 1e-4, 2.0);
}

void Tuner::adjust_skin(double half_skin) {
  const RoundsCounts& counts = window_.counts;
  const double particle_epochs = static_cast<double>(counts.epochs) * particles_;
  const double events = static_cast<double>(window_.events) / particle_epochs;
  const bool is_cut_short = counts.strayed_epochs == 0 && events < few_events &&
                            static_cast<double>(window_.strays) < 0.005 * particle_epochs;
  // A skin that has been made too thin splits a lap into two epochs, so the next try waits longer.
  if (counts.strayed_epochs > 0 && short_epochs_ > patience_) patience_ = 100;
  short_epochs_ = is_cut_short ? short_epochs_ + counts.epochs : 0;
  if (short_epochs_ > patience_ && may_keep_ && widest_kept_skin_ > 0) {
    is_keeping_ = true;
    short_epochs_ = served_ = 0;
    half_skin_ = std::min(half_skin_, widest_kept_skin_);
    return;
  }
  double factor = 1;
  // Epochs end before the skin is used up if the log fills, or at stops such as a fast fall's short laps.
  if (counts.filled_epochs > counts.strayed_epochs || short_epochs_ > patience_) {
    factor = 0.93;
  } else if (counts.strayed_epochs > 0) {
    // A wider half skin makes every search dearer and epochs rarer. Move towards where the two effects
    // balance.
    const double list = static_cast<double>(window_.list_entries) / particle_epochs;
    const double loss = (list + 1) / (list + targets_.search_overhead) * dimensions_ * 2 * half_skin /
                        (range_ + 2 * half_skin);
    // Short epochs that end at a stop count too: a little more skin may spare them.
    const double gain =
        epoch_exponent * targets_.epoch_overhead / (targets_.epoch_overhead + searches_per_event * events);
    factor = std::clamp(std::pow(gain / loss, 0.2), 0.85, 1.15);
  }
  half_skin_ = std::max(half_skin * factor, thinnest_half_skin);
  // Crowds disperse, so the limit is tried again now and then.
  widest_half_skin_ *= 1.02;
}

/// The skin changes only when the lists must be built anyway.
void Tuner::adjust_kept_skin(const RoundsCounts& counts, std::int64_t events) {
  if (static_cast<double>(events) > 2 * few_events * particles_) is_keeping_ = false;
  ++served_;
  if (counts.strayed_epochs == 0) return;
  if (served_ <= 2 && half_skin_ >= widest_kept_skin_) {
    is_keeping_ = false;
    widest_kept_skin_ = 0;
    return;
  }
  const double factor = std::clamp(std::pow(jobs_per_list / served_, 0.3), 0.8, 1.25);
  half_skin_ = std::clamp(half_skin_ * factor, thinnest_half_skin, widest_kept_skin_);
  served_ = 0;
}

void Tuner::adjust_skin_share() {
  const RoundsCounts& counts = window_.counts;
  const double forfeited = static_cast<double>(counts.forfeited) / static_cast<double>(counts.fired + 1);
  const double strays =
      static_cast<double>(window_.strays) / (static_cast<double>(counts.epochs) * particles_);
  const double excess = std::max(forfeited / forfeited_share, strays / stray_share) - 1;
  // Epochs that end for other reasons say nothing of a longer displacement limit.
  if (counts.strayed_epochs == 0 && excess <= 0) return;
  const double weight = 0.004 * std::min(static_cast<double>(counts.epochs), 8.0);
  skin_share_ = std::clamp(skin_share_ * (1 + weight * std::min(excess, 4.0)), 0.4, 1.0);
}

}  // namespace carom

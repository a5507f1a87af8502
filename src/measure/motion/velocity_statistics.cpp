// The distribution of the velocities, their kurtosis, and their autocorrelation.

#include "measure/descriptor.hpp"
#include "measure/motion/lags.hpp"
#include "measure/sampling_unit.hpp"
#include "measure/work/velocities.hpp"
#include "setup/stage_physics.hpp"

namespace carom::measure {
namespace {

/// A fit mixes its neighbours' velocities into each particle's, which keeps the variance and blunts the
/// tails. So it is left out wherever a steady state has no flow.
FittedFlow least_fit(const StageKind& kind) {
  return {kind.flow, kind.has_steady_state ? kind.streams : kind.flows, kind.flow_coordinate};
}

class VelocityDistribution final : public Observable {
 public:
  explicit VelocityDistribution(const Subject& subject)
      : Observable(subject),
        thermal_(subject, least_fit(subject.kind)),
        slots_(static_cast<std::size_t>(bins) * subject.box.dimensions),
        reduce_(*subject.device, slots_),
        average_(slots_) {}

  void sample(const Moment& moment) override {
    const Snapshot& now = moment.snapshot;
    const Heat heat = thermal_.of(now);
    const double temperature = temperature_of(subject_->kind, heat.tensor);
    if (!(temperature > 0)) return;

    const auto counts = reduce_(
        now.size, CountVelocities{now.box.dimensions, bins, width, temperature, heat.velocity, now.bodies});
    average_.add(std::vector<double>(counts.begin(), counts.end()));
  }

  [[nodiscard]] Table table() const override {
    Table result =
        empty_table("velocity_distribution", "Distribution of v / sqrt(kT / m)", average_.samples());
    if (average_.samples() == 0) return result;
    result.log_y = true;
    result.columns.push_back({"c", {}, {}});
    for (int bin = 0; bin < bins; ++bin) result.columns[0].values.push_back((bin + 0.5 - 0.5 * bins) * width);
    std::vector<Estimate> density;
    while (density.size() < slots_)
      density.push_back(divided(average_.mean(density.size()), width * static_cast<double>(subject_->size)));
    std::vector<std::string> axes{"x", "y", "z"};
    axes.resize(subject_->box.dimensions);
    add_estimates(result, "probability", axes, density);
    return result;
  }

  [[nodiscard]] std::optional<std::string> warning() const override {
    if (subject_->kind.flow != Flow::general) return std::nullopt;
    return "velocity_distribution: it is scaled by the temperature, which this flow hides; measure "
           "velocity_profile in its place";
  }

  void transfer(Archive& archive) override { average_.transfer(archive); }

 private:
  static constexpr int bins = 200;
  static constexpr double width = 0.1;

  ThermalMotion thermal_;
  std::size_t slots_;
  Reduction reduce_;
  BlockAverage average_;
};

constexpr const char* no_kurtosis =
    "has no value in a flow that varies along several coordinates, as round an obstacle or in convection; "
    "measure.map gives the temperature by axis there";

/// <c^4> / <c^2>^2 of each component, for each species at its own temperature along that axis.
class VelocityKurtosis final : public Observable {
 public:
  explicit VelocityKurtosis(const Subject& subject)
      : Observable(subject),
        thermal_(subject, least_fit(subject.kind)),
        reduce_(*subject.device, subject.counts.size() * 6 * exact_slots),
        average_(6 * subject.counts.size()) {}

  void sample(const Moment& moment) override {
    const Snapshot& now = moment.snapshot;
    const Heat heat = thermal_.of(now);
    const double temperature = temperature_of(subject_->kind, heat.tensor);
    if (!(temperature > 0)) return;
    const auto slots = reduce_(
        now.size, SumVelocityPowers{temperature, subject_->species.data(), heat.velocity, now.bodies});
    std::vector<double> sums(6 * subject_->counts.size());
    for (int k = 0; k < std::ssize(sums); ++k) sums[k] = exact_sum(slots, k);
    average_.add(sums);
  }

  [[nodiscard]] Table table() const override {
    Table result = empty_table("velocity_kurtosis", "Kurtosis of the velocities", average_.samples());
    if (average_.samples() == 0) return result;
    result.columns.push_back({"axis", {}, {}});
    std::vector<Estimate> estimates;
    for (int axis = 0; axis < subject_->box.dimensions; ++axis) {
      result.columns[0].values.push_back(axis);
      estimates.push_back(kurtosis({0, subject_->species_count()}, {axis, axis + 1}));
      for (int own = 0; own < std::ssize(subject_->names); ++own)
        estimates.push_back(kurtosis({own, own + 1}, {axis, axis + 1}));
    }
    add_estimates(result, "kurtosis", subject_->species_labels(), estimates);
    return result;
  }

  [[nodiscard]] std::optional<Estimate> scalar() const override {
    const Estimate all = kurtosis({0, subject_->species_count()}, {0, subject_->box.dimensions});
    return std::isnan(all.mean) ? std::nullopt : std::optional(all);
  }

  [[nodiscard]] std::optional<std::string> warning() const override {
    if (subject_->kind.flow != Flow::general) return std::nullopt;
    return std::string("velocity_kurtosis ") + no_kurtosis;
  }

  void transfer(Archive& archive) override { average_.transfer(archive); }

 private:
  /// The mean over the particles of a range of species, and over a range of axes.
  [[nodiscard]] Estimate kurtosis(std::pair<int, int> species, std::pair<int, int> axes) const {
    const auto samples = static_cast<double>(average_.samples());
    double sum = 0;
    double weight = 0;
    std::vector<BlockAverage::Term> terms;
    for (int own = species.first; own < species.second; ++own) {
      const double count = subject_->counts[own];
      for (int axis = axes.first; axis < axes.second; ++axis) {
        const std::size_t first = 2 * (3 * static_cast<std::size_t>(own) + axis);
        if (average_.sum(first) == 0) continue;
        const double second = average_.sum(first) / (samples * count);
        const double ratio = average_.sum(first + 1) / (samples * count * second * second);
        sum += count * ratio;
        weight += count;
        terms.insert(terms.end(), {{first + 1, 1 / (second * second)}, {first, -2 * ratio / second}});
      }
    }
    // Scaled by their own kT, f Gaussian components have a kurtosis of 3 f / (f + 2).
    const double freedom = subject_->kind.freedom;
    Estimate result = divided({sum, average_.error(terms)}, weight * freedom / (freedom + 2));
    // A fit takes up to about this share of the excess over a Gaussian's.
    const Axes fitted = least_fit(subject_->kind).components;
    const auto count =
        static_cast<double>(std::count(&fitted[axes.first], &fitted[axes.second - 1] + 1, true));
    const double bias = count / (axes.second - axes.first) * mean_leverage(*subject_) * (result.mean - 3);
    if (result.error && bias != 0) result.error = std::sqrt(*result.error * *result.error + bias * bias);
    return result;
  }

  ThermalMotion thermal_;
  Reduction reduce_;
  BlockAverage average_;
};

class VelocityAutocorrelation final : public Observable {
 public:
  VelocityAutocorrelation(const Subject& subject, const Schedule& schedule)
      : Observable(subject),
        labels_(subject.species_labels()),
        reduce_(*subject.device, subject.counts.size() * exact_slots),
        lags_(subject, schedule, labels_.size(), schedule.every > 0 ? 4 : 1) {
    if (subject.kind.sorts != Axes{})
      by_species_.emplace(subject, FittedFlow{Flow::uniform, subject.kind.flows});
  }

  [[nodiscard]] Parts parts() const override { return {.totals = true}; }

  void sample(const Moment& moment) override {
    const StageKind& kind = subject_->kind;
    Vec3 drift = 1 / subject_->total_mass * moment.totals.momentum;
    for (int axis = 0; axis < 3; ++axis)
      drift[axis] = kind.flows[axis] ? drift[axis] : kind.drift_of(drift)[axis];
    const Vec3* velocity = moment.snapshot.velocity;
    if (by_species_) {
      velocity = by_species_->of(moment.snapshot).velocity;
      drift = {};
    }
    lags_.sample({velocity, drift}, [&](const Displacements& both) {
      const auto slots = reduce_(
          subject_->size, SumVelocityProducts{both.now, both.then, drift, drift - both.drift, both.species});
      std::vector<double> sums(subject_->counts.size());
      for (int own = 0; own < subject_->species_count(); ++own) sums[own] = exact_sum(slots, own);
      return subject_->per_particle(sums);
    });
  }

  [[nodiscard]] Table table() const override {
    Table result = empty_table("velocity_autocorrelation", "Velocity autocorrelation", lags_.samples());
    result.log_x = true;
    result.columns.push_back({"lag", {}, {}});
    std::vector<Estimate> products;
    for (const auto& [lag, average] : lags_.rows()) {
      result.columns[0].values.push_back(lag);
      for (std::size_t label = 0; label < labels_.size(); ++label) products.push_back(average.mean(label));
    }
    add_estimates(result, "C", labels_, products);
    return result;
  }

  void transfer(Archive& archive) override { lags_.transfer(archive); }

 private:
  std::vector<std::string> labels_;
  Reduction reduce_;
  Lags lags_;
  /// Takes off each species' own drift, where they may differ.
  std::optional<ThermalMotion> by_species_;
};

void check_kurtosis(const Checker& checker) {
  // The system may be a stand-in of one particle, which would have no flow.
  const System& system = checker.system;
  const Physics physics = stage_physics(checker.stage);
  const bool has_fixed = system.has_fixed_species() || checker.stage.tether;
  if (kind_of(StageFacts{system.box, physics, 2, system.obstacles, has_fixed}).flow == Flow::general)
    checker.refuse(no_kurtosis);
}

}  // namespace

Descriptor describe_velocity_distribution(const MeasureOptions& /*options*/) {
  return {.needs = {.velocities = true, .heat = true},
          .allows = Change::sizes,
          .schedule = spaced(1),
          .make = maker<VelocityDistribution>(),
          .bytes_per_particle = sizeof(Vec3)};
}

Descriptor describe_velocity_kurtosis(const MeasureOptions& /*options*/) {
  return {.scalars = {"velocity_kurtosis"},
          .needs = {.velocities = true, .heat = true},
          .allows = Change::periodic_box,
          .check = check_kurtosis,
          .schedule = spaced(1),
          .make = maker<VelocityKurtosis>(),
          .bytes_per_particle = sizeof(Vec3)};
}

Descriptor describe_velocity_autocorrelation(const MeasureOptions& /*options*/) {
  const auto check = [](const Checker& checker) {
    if (checker.stage.swap) checker.refuse("cannot follow velocities that swaps exchange");
  };
  const auto blocks = [](const Subject& subject) {
    const double free_time = subject.unit / (subject.size < large_system ? 4 : 32);
    return Schedule{0, free_time / 8, 1.5, {}, 32 * subject.unit};
  };
  return {.needs = {.velocities = true, .past_velocities = true, .no_swaps = true, .time_origins = true},
          .check = check,
          .schedule = blocks,
          .make =
              [](const Subject& subject, const Schedule& schedule) {
                return std::make_unique<VelocityAutocorrelation>(subject, schedule);
              },
          .bytes_per_particle = 2 * sizeof(Vec3)};
}

}  // namespace carom::measure

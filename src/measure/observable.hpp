#pragma once

#include <memory>

#include "measure/archive.hpp"
#include "measure/measurements.hpp"
#include "measure/subject.hpp"
#include "measure/thermal_motion.hpp"

namespace carom::measure {

/// The system at one moment. Only the parts that the observables due then need are filled.
struct Moment {
  double time = 0;
  /// What obstacles leave open, as the user sees it: a compression may shrink it, where the engine grows the
  /// particles.
  double volume = 0;
  /// The volume of the particles over that of the whole box.
  double packing_fraction = 0;
  /// Of the stage's shaker, in turns from 0 to 1, if a measurement needs it.
  double phase = 0;
  Totals totals;
  /// After swaps it is reordered, so that each index keeps its size, mass and species.
  Snapshot snapshot;
  /// Positions that change continuously: no swap exchanges them, and no flow carries them.
  const Vec3* path = nullptr;
  /// In the order of the snapshot.
  Heat heat;
  std::vector<Capture> captures;
};

struct Parts {
  bool totals = false;
  bool snapshot = true;
  /// It needs the snapshot.
  bool heat = false;
  bool captures = false;
};

/// One measurement. It is sampled first at time 0, and is asked for results only after that. Its `Subject`
/// must outlive it.
class Observable {
 public:
  explicit Observable(const Subject& subject) : subject_(&subject) {}
  Observable(const Observable&) = delete;
  Observable& operator=(const Observable&) = delete;
  virtual ~Observable() = default;

  [[nodiscard]] virtual Parts parts() const { return {}; }
  virtual void sample(const Moment& moment) = 0;
  [[nodiscard]] virtual Table table() const = 0;
  /// Its value for the summary, which takes the table's name.
  [[nodiscard]] virtual std::optional<Estimate> scalar() const { return std::nullopt; }
  /// These two are for a measurement that has more than one.
  [[nodiscard]] virtual std::vector<Table> tables() const { return {table()}; }
  [[nodiscard]] virtual std::vector<Scalar> scalars() const {
    const std::optional<Estimate> estimate = scalar();
    if (!estimate) return {};
    return {{table().name, *estimate}};
  }
  [[nodiscard]] virtual std::optional<std::string> warning() const { return std::nullopt; }
  /// False if its scalars are not averages.
  [[nodiscard]] virtual bool has_error_bars() const { return true; }
  /// These are as in `Measurements`.
  virtual void prepare(EngineOptions& /*options*/) const {}
  virtual void collect(Engine& /*engine*/) {}
  [[nodiscard]] virtual std::vector<Property> properties(const Snapshot& /*snapshot*/) { return {}; }
  virtual void transfer(Archive& archive) = 0;

 protected:
  const Subject* subject_;
};

using ObservablePointer = std::unique_ptr<Observable>;

inline Table empty_table(std::string name, std::string title, std::int64_t samples) {
  return {std::move(name), std::move(title), samples, false, false, {}};
}

/// Appends a column of means, and one of their errors.
inline void add_estimates(Table& table, const std::string& name, const std::vector<std::string>& series,
                          const std::vector<Estimate>& estimates) {
  Column means{name, series, {}};
  Column errors{name + "_error", series, {}};
  for (const Estimate& estimate : estimates) {
    means.values.push_back(estimate.mean);
    errors.values.push_back(estimate.error.value_or(std::nan("")));
  }
  table.columns.push_back(std::move(means));
  table.columns.push_back(std::move(errors));
}

/// An estimate divided by a constant that is positive, or else leaves it unknown.
inline Estimate divided(const Estimate& estimate, double divisor) {
  if (!estimate.error || !(divisor > 0)) return {quotient(estimate.mean, divisor), std::nullopt};
  return {estimate.mean / divisor, *estimate.error / divisor};
}

}  // namespace carom::measure

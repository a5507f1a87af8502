// How a liquid forgets its positions, over many time origins.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/portable_exp.hpp"
#include "measure/descriptor.hpp"
#include "measure/motion/lags.hpp"
#include "measure/sampling_unit.hpp"

namespace carom::measure {
namespace {

class Relaxation final : public Observable {
 public:
  Relaxation(const Subject& subject, const RelaxationOptions& options, const Schedule& schedule)
      : Observable(subject),
        q_(options.q.empty() ? std::vector{2 * pi / subject.diameter} : options.q),
        labels_(subject.species_labels()),
        axes_(static_cast<double>(std::ranges::count(subject.free_axes(), true))),
        tracker_(subject),
        reduce_(*subject.device, (subject.counts.size() + 1) * exact_slots + q_.size()),
        lags_(subject, schedule, scattering(q_.size()), 31) {
    std::vector<double> wavelengths;
    for (const double q : q_) wavelengths.push_back(2 * pi / q);
    wavelengths_ = {*subject.device, wavelengths};
  }

  void sample(const Moment& moment) override {
    lags_.sample(tracker_.locate(moment), [&](const Displacements& moved) { return compare(moved); });
  }

  [[nodiscard]] Table table() const override {
    const auto particles = static_cast<double>(subject_->size);
    Column lag{"lag", {}, {}};
    Column origins{"origins", {}, {}};
    std::vector<Estimate> self;
    std::vector<Estimate> squared;
    std::vector<Estimate> susceptibility;
    std::vector<Estimate> non_gaussian;
    for (const auto& [time, average] : lags_.rows()) {
      if (time == 0) continue;
      lag.values.push_back(time);
      origins.values.push_back(static_cast<double>(average.samples()));
      for (std::size_t label = 0; label < labels_.size(); ++label) squared.push_back(average.mean(label));
      for (std::size_t k = 0; k < q_.size(); ++k) {
        self.push_back(average.mean(scattering(k)));
        const double mean = self.back().mean;
        const Estimate variance{average.mean(scattering(k) + 1).mean - mean * mean,
                                average.error(scattering(k) + 1, 2 * mean, scattering(k))};
        susceptibility.push_back(
            divided(variance, (origins.values.back() - 1) / origins.values.back() / particles));
      }
      const double second = average.mean(0).mean;
      const double fourth = average.mean(labels_.size()).mean;
      non_gaussian.push_back(divided({fourth, average.error(labels_.size(), quotient(2 * fourth, second), 0)},
                                     (axes_ + 2) / axes_ * second * second));
      non_gaussian.back().mean -= 1;
    }
    std::vector<std::string> waves;
    for (const double q : q_) waves.push_back(fmt::format("q = {:.6g}", q));
    if (waves.size() == 1) waves.clear();
    Table result = empty_table("relaxation", fmt::format("Relaxation at q = {:.4g}", fmt::join(q_, ", ")),
                               lags_.samples());
    result.log_x = true;
    result.columns.push_back(std::move(lag));
    add_estimates(result, "F_s", waves, self);
    add_estimates(result, "msd", labels_, squared);
    add_estimates(result, "chi_4", waves, susceptibility);
    add_estimates(result, "non_gaussian", {}, non_gaussian);
    result.columns.push_back(std::move(origins));
    return result;
  }

  [[nodiscard]] std::vector<Scalar> scalars() const override {
    const std::optional<Estimate> time = relaxation_time();
    if (!time) return {};
    return {{"relaxation_time", *time}};
  }

  [[nodiscard]] std::optional<std::string> warning() const override {
    if (relaxation_time() || lags_.rows().size() < 2) return std::nullopt;
    if (const auto after = first_decayed(); after != lags_.rows().end()) {
      return fmt::format(
          "relaxation: F_s has fallen to {:.2g} by a lag of {:.6g}, so the samples are too far apart for a "
          "relaxation time; give its schedule a smaller first time",
          after->average.mean(scattering(0)).mean, after->lag);
    }
    const Lags::Row& last = lags_.rows().back();
    return fmt::format(
        "relaxation: F_s is still {:.3g} at a lag of {:.6g}, so there is no relaxation time yet; run it for "
        "longer",
        last.average.mean(scattering(0)).mean, last.lag);
  }

  void transfer(Archive& archive) override { lags_.transfer(archive); }

 private:
  /// The quantities are the squared displacement for each label, the fourth power, and F_s and its square for
  /// each q.
  [[nodiscard]] std::size_t scattering(std::size_t which) const { return labels_.size() + 1 + 2 * which; }

  std::vector<double> compare(const Displacements& moved) {
    const int species = subject_->species_count();
    const auto particles = static_cast<double>(subject_->size);
    const auto slots =
        reduce_(subject_->size, SumRelaxation{moved, subject_->free_axes(), species, wavelengths_.data(),
                                              static_cast<int>(q_.size())});
    std::vector<double> values(species);
    for (int kind = 0; kind < species; ++kind) values[kind] = exact_sum(slots, kind);
    values = subject_->per_particle(values);
    values.push_back(exact_sum(slots, species) / particles);
    for (const std::int64_t sum : std::span(slots).last(q_.size())) {
      const double mean = static_cast<double>(sum) / (fixed_one * axes_ * particles);
      values.insert(values.end(), {mean, mean * mean});
    }
    return values;
  }

  [[nodiscard]] std::vector<Lags::Row>::const_iterator first_decayed() const {
    return std::ranges::find_if(lags_.rows(), [&](const Lags::Row& row) {
      return row.average.mean(scattering(0)).mean < portable_exp(-1);
    });
  }

  /// Where F_s at the first q falls to 1 / e, along the stretched exponential through the lags on either
  /// side.
  [[nodiscard]] std::optional<Estimate> relaxation_time() const {
    const std::vector<Lags::Row>& rows = lags_.rows();
    const double level = portable_exp(-1);
    const auto self = [&](const Lags::Row& row) { return row.average.mean(scattering(0)); };
    const auto after = first_decayed();
    if (after == rows.end() || after == rows.begin()) return std::nullopt;
    const Lags::Row& before = *(after - 1);
    // A lag of 0 does not show the shape of the decay, and nor does one far beyond it, where F_s is noise.
    if (before.lag == 0 || (after->lag > 2.5 * before.lag && self(*after).mean < 0.05)) return std::nullopt;
    const auto height = [&](const Lags::Row& row) {
      return portable_log(-portable_log(std::clamp(self(row).mean, 1e-3, 1 - 1e-9)));
    };
    const double exponent = (height(*after) - height(before)) / portable_log(after->lag / before.lag);
    Estimate time{after->lag * portable_exp(-height(*after) / exponent), {}};
    if (const auto error = self(*after).error) time.error = time.mean * *error / (level * exponent);
    return time;
  }

  std::vector<double> q_;
  std::vector<std::string> labels_;
  double axes_;
  Buffer<double> wavelengths_;
  Tracker tracker_;
  Reduction reduce_;
  Lags lags_;
};

}  // namespace

Descriptor describe_relaxation(const RelaxationOptions& options) {
  const auto blocks = [](const Subject& subject) {
    return Schedule{0, subject.unit / (subject.size < large_system ? 16 : 128), 2, {}, 16 * subject.unit};
  };
  return {.scalars = {"relaxation_time"},
          .needs = {.paths = true, .time_origins = true},
          .check = &Checker::fixed_sizes,
          .caveat = flow_caveat,
          .schedule = blocks,
          .make =
              [=](const Subject& subject, const Schedule& schedule) {
                return std::make_unique<Relaxation>(subject, options, schedule);
              },
          .bytes_per_particle = (1 + usual_origins) * sizeof(Vec3)};
}

}  // namespace carom::measure

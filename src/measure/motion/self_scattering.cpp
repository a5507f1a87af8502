#include <fmt/format.h>

#include <algorithm>

#include "measure/descriptor.hpp"
#include "measure/motion/origin.hpp"
#include "measure/time_series.hpp"

namespace carom::measure {
namespace {

class SelfScattering final : public Observable {
 public:
  SelfScattering(const Subject& subject, const SelfScatteringOptions& options)
      : Observable(subject),
        wavelength_(options.q ? 2 * pi / *options.q : subject.diameter),
        tracker_(subject),
        start_(subject),
        reduce_(*subject.device, subject.counts.size()),
        series_({"F_s"}, subject.species_labels()) {}

  void sample(const Moment& moment) override {
    const Positions now = tracker_.locate(moment);
    if (series_.rows() == 0) start_.set(now);
    const std::array<bool, 3> axes = subject_->free_axes();
    const auto slots = reduce_(subject_->size, SumCosines{start_.to(now), axes, wavelength_});
    const double unit = fixed_one * static_cast<double>(std::ranges::count(axes, true));
    std::vector<double> sums(slots.size());
    std::ranges::transform(slots, sums.begin(), [&](auto slot) { return static_cast<double>(slot) / unit; });
    series_.add(moment.time, {subject_->per_particle(sums)});
  }

  [[nodiscard]] Table table() const override {
    Table result = series_.table(
        "self_scattering",
        fmt::format("Self-intermediate scattering function at q = {:.6g}", 2 * pi / wavelength_));
    result.log_x = true;
    return result;
  }

  void transfer(Archive& archive) override {
    start_.transfer(archive);
    series_.transfer(archive);
  }

 private:
  double wavelength_;
  Tracker tracker_;
  Origin start_;
  Reduction reduce_;
  TimeSeries series_;
};

}  // namespace

Descriptor describe_self_scattering(const SelfScatteringOptions& options) {
  return {.needs = {.paths = true},
          .check = &Checker::fixed_sizes,
          .schedule = doubling,
          .make = maker<SelfScattering>(options),
          .bytes_per_particle = sizeof(Vec3)};
}

}  // namespace carom::measure

// The spectrum of the solid's indicator function. Unlike S(q), it vanishes at small q in a hyperuniform
// packing of unequal particles.

#include <algorithm>
#include <numeric>

#include "dynamics/sine.hpp"
#include "measure/block_average.hpp"
#include "measure/descriptor.hpp"
#include "measure/launch.hpp"
#include "measure/structure/wave_set.hpp"
#include "setup/geometry.hpp"

namespace carom::measure {
namespace {

constexpr int form_points = 2048;

/// The transform of a ball or disk over its volume, at even steps of q r up to `last`, and one more.
std::vector<float> form_factors(int dimensions, double last) {
  constexpr int slices = 256;
  std::vector<double> sums(form_points + 2);
  for (int slice = 0; slice < slices; ++slice) {
    // Slices at even angles make the integrand smooth at the rim.
    const auto [height, width] = portable_sine((slice + 0.5) / (4 * slices));
    const double weight = dimension_power(dimensions, width);
    for (int k = 0; k < form_points + 2; ++k)
      sums[k] += weight * portable_sine(last * k / form_points * height / (2 * pi)).cosine;
  }
  std::vector<float> factors(sums.size());
  std::ranges::transform(sums, factors.begin(),
                         [&](double sum) { return static_cast<float>(sum / sums[0]); });
  return factors;
}

class SpectralDensity final : public Observable {
 public:
  SpectralDensity(const Subject& subject, const SpectralDensityOptions& options)
      : Observable(subject),
        q_max_(options.q_max.value_or(10 / subject.diameter)),
        largest_radius_(std::ranges::max(subject.system.radius)),
        set_(subject, q_max_, options.bin_width),
        waves_(*subject.device, set_.waves),
        form_factor_(*subject.device, form_factors(subject.box.dimensions, q_max_ * largest_radius_)),
        angles_(*subject.device, 3 * subject.size),
        reduce_(*subject.device, 2 * set_.waves.size()),
        average_(set_.shells.size()) {
    std::vector<std::uint32_t> ids(subject.size);
    std::iota(ids.begin(), ids.end(), 0);
    ids_ = {*subject.device, ids};
    std::vector<float> radii;
    for (const double radius : subject.system.radius)
      radii.push_back(static_cast<float>(radius / largest_radius_));
    radii_ = {*subject.device, radii};
    std::vector<float> places;
    for (const Wave wave : set_.waves)
      places.push_back(static_cast<float>(form_points * 2 * pi * norm(wave.in(subject.box)) / q_max_));
    places_ = {*subject.device, places};
  }

  void sample(const Moment& moment) override {
    const Box& box = subject_->box;
    const std::size_t size = subject_->size;
    for_each(*subject_->device, size,
             FindAngles{box, size, ids_.data(), moment.snapshot.position, angles_.data()});
    const auto sums =
        reduce_((size + Batch::most - 1) / Batch::most * waves_.size(),
                SumSolidWaves{size, box.dimensions, angles_.data(), radii_.data(), waves_.data(),
                              places_.data(), waves_.size(), form_factor_.data()});
    const double unit = particle_volume(box.dimensions, largest_radius_) / SumSolidWaves::one;
    std::vector<double> values;
    for (const Shell& shell : set_.shells) {
      double power = 0;
      for (std::size_t slot = 2 * shell.begin; slot < 2 * shell.end; ++slot)
        power += static_cast<double>(sums[slot]) * static_cast<double>(sums[slot]);
      values.push_back(unit * unit * power / (box.volume() * static_cast<double>(shell.end - shell.begin)));
    }
    average_.add(values);
  }

  [[nodiscard]] Table table() const override {
    Table result = empty_table("spectral_density", "Spectral density", average_.samples());
    result.log_y = true;
    result.columns.push_back({"q", {}, {}});
    std::vector<Estimate> estimates;
    for (const Shell& shell : set_.shells) {
      result.columns[0].values.push_back(shell.wave_number);
      estimates.push_back(average_.mean(estimates.size()));
    }
    add_estimates(result, "chi", {}, estimates);
    return result;
  }

  [[nodiscard]] std::optional<std::string> warning() const override {
    if (!set_.waves.empty()) return std::nullopt;
    return "spectral_density: no wave that fits the box is below q_max; raise it";
  }

  void transfer(Archive& archive) override { average_.transfer(archive); }

 private:
  double q_max_;
  double largest_radius_;
  WaveSet set_;
  Buffer<Wave> waves_;
  Buffer<float> form_factor_, radii_, places_;
  Buffer<std::uint32_t> ids_;
  Buffer<Angle> angles_;
  Reduction reduce_;
  BlockAverage average_;
};

}  // namespace

Descriptor describe_spectral_density(const SpectralDensityOptions& options) {
  const auto check = [=](const Checker& checker) {
    checker.fixed_box();
    if (checker.system.has_fixed_species()) checker.refuse("cannot take fixed particles into account");
    checker.bins(options.q_max.value_or(10 / mean_diameter(checker.system)), options.bin_width);
  };
  return {.needs = {.system = true},
          .check = check,
          .schedule = spaced(16),
          .make = maker<SpectralDensity>(options),
          .bytes_per_particle = 5 * sizeof(float)};
}

}  // namespace carom::measure

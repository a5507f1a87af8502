#include <algorithm>

#include "measure/block_average.hpp"
#include "measure/launch.hpp"
#include "measure/observable.hpp"
#include "measure/work/slabs.hpp"

namespace carom::measure {
namespace {

enum class Quantity : std::uint8_t { density, temperature };

class Profile final : public Observable {
 public:
  Profile(const Subject& subject, Quantity quantity, const ProfileOptions& options, Vec3 gravity)
      : subject_(&subject),
        thermal_(quantity == Quantity::temperature),
        axis_(profile_axis(options, subject.box, gravity)),
        length_(subject.box.length[axis_]),
        width_(options.bin_width.value_or(std::max(subject.diameter / (thermal_ ? 2 : 20), length_ / 2000))),
        slabs_(static_cast<int>(std::ceil(length_ / width_ * (1 - 1e-9)))),
        labels_(subject.species_labels()),
        reduce_(*subject.device, 2 * subject.counts.size() * slabs_),
        average_((thermal_ ? 2 : 1) * labels_.size() * slabs_) {}

  [[nodiscard]] Parts parts() const override { return {.totals = thermal_, .snapshot = true}; }

  void sample(const Moment& moment) override {
    // No slab holds more than the whole energy, so this scale cannot overflow, however cold the system.
    const double energy = thermal_ ? moment.totals.kinetic_energy : 0;
    const double scale = energy > 0 ? 0x1p60 / energy : 0;
    const Snapshot& now = moment.snapshot;
    const auto sums = reduce_(
        now.size, SumSlabs{now.box, axis_, slabs_, width_, subject_->species_count(), scale,
                           subject_->species.data(), now.position, now.velocity, now.bodies, subject_->flow});
    std::vector<double> values;
    append(sums, 0, 1, values);
    if (thermal_) append(sums, 1, energy * 0x1p-60 / now.box.dimensions, values);
    average_.add(values);
  }

  [[nodiscard]] Table table() const override {
    Column position{std::string(1, "xyz"[axis_]), {}, {}};
    std::vector<Estimate> estimates;
    for (int slab = 0; slab < slabs_; ++slab) {
      const double low = slab * width_;
      const double thickness = std::min(width_, length_ - low);
      position.values.push_back(low + thickness / 2);
      for (std::size_t label = 0; label < labels_.size(); ++label) {
        const std::size_t count = estimates.size();
        estimates.push_back(
            thermal_ ? average_.ratio(labels_.size() * slabs_ + count, count)
                     : divided(average_.mean(count), subject_->box.volume() * thickness / length_));
      }
    }
    Table result = thermal_ ? empty_table("temperature_profile", "Temperature profile", average_.samples())
                            : empty_table("density_profile", "Number density profile", average_.samples());
    result.columns.push_back(std::move(position));
    add_estimates(result, thermal_ ? "temperature" : "density", labels_, estimates);
    return result;
  }

  void transfer(Archive& archive) override { average_.transfer(archive); }

 private:
  /// Appends one of the two sums, as [slab, label].
  void append(std::span<const std::int64_t> sums, std::size_t which, double unit,
              std::vector<double>& values) const {
    std::vector<double> by_species(subject_->counts.size());
    for (std::size_t first = 0; first < sums.size(); first += 2 * by_species.size()) {
      for (std::size_t kind = 0; kind < by_species.size(); ++kind)
        by_species[kind] = unit * static_cast<double>(sums[first + 2 * kind + which]);
      append_with_total(by_species, values);
    }
  }

  const Subject* subject_;
  bool thermal_;
  int axis_;
  double length_;
  double width_;
  int slabs_;
  std::vector<std::string> labels_;
  Reduction reduce_;
  BlockAverage average_;
};

}  // namespace

int profile_axis(const ProfileOptions& options, const Box& box, Vec3 gravity) {
  if (options.axis) return *options.axis;
  const auto rank = [&](int axis) { return std::pair(box.walled[axis], std::abs(gravity[axis])); };
  int best = 0;
  for (int axis = 1; axis < box.dimensions; ++axis)
    if (rank(axis) >= rank(best)) best = axis;
  return best;
}

ObservablePointer make_density_profile(const Subject& subject, const ProfileOptions& options, Vec3 gravity) {
  return std::make_unique<Profile>(subject, Quantity::density, options, gravity);
}

ObservablePointer make_temperature_profile(const Subject& subject, const ProfileOptions& options,
                                           Vec3 gravity) {
  return std::make_unique<Profile>(subject, Quantity::temperature, options, gravity);
}

}  // namespace carom::measure

#include "measure/cell_list.hpp"
#include "measure/launch.hpp"
#include "measure/time_series.hpp"
#include "measure/work/bonds.hpp"

namespace carom::measure {
namespace {

/// A radius that holds the nearest neighbours of most particles in a uniform system. It sets only the speed.
double first_radius(const Subject& subject) {
  const double room = subject.box.volume() / static_cast<double>(subject.size);
  double radius = subject.box.dimensions == 2 ? 1.6 * std::sqrt(room) : 1.55 * std::cbrt(room);
  // A particle's own images are neighbours too.
  for (int axis = 0; axis < 3; ++axis)
    if (subject.box.periodic(axis)) radius = std::min(radius, 7 * subject.box.length[axis]);
  return radius;
}

/// A radius that holds every particle, and twelve images along any periodic axis.
double last_radius(const Box& box) { return 7 * norm(box.length); }

template <class Order>
class BondOrder final : public Observable {
  using Work = SumBondOrder<Order>;

 public:
  BondOrder(const Subject& subject, std::string name, std::string title)
      : subject_(&subject),
        name_(std::move(name)),
        title_(std::move(title)),
        cells_(subject),
        done_(*subject.device, subject.size),
        reduce_(*subject.device, subject.counts.size() * Work::slots + 1),
        series_({name_, "local"}, subject.species_labels()) {}

  void sample(const Moment& moment) override {
    const std::vector<std::int64_t> sums = sum_over_particles(moment.snapshot);
    const auto mean = [&](std::size_t component) {
      std::vector<double> by_species(subject_->counts.size());
      for (std::size_t kind = 0; kind < by_species.size(); ++kind)
        by_species[kind] = static_cast<double>(sums[kind * Work::slots + component]) / fixed_one;
      return subject_->per_particle(by_species);
    };
    const std::vector<double> local = mean(Order::components);
    std::vector<double> global(local.size());
    for (std::size_t component = 0; component < Order::components; ++component) {
      const std::vector<double> part = mean(component);
      for (std::size_t k = 0; k < part.size(); ++k) global[k] += part[k] * part[k];
    }
    for (double& value : global) value = std::sqrt(value);
    series_.add(moment.time, {global, local});
  }

  [[nodiscard]] Table table() const override { return series_.table(name_, title_); }

  [[nodiscard]] std::optional<Estimate> scalar() const override { return mean_with_error(series_.of_all(0)); }

  void transfer(Archive& archive) override { series_.transfer(archive); }

 private:
  /// Dense regions go first, in narrow cells. Few particles of any one region are left for each wider pass,
  /// so a drop in its vapour costs no more than a few uniform systems.
  std::vector<std::int64_t> sum_over_particles(const Snapshot& snapshot) {
    done_.zero();
    std::vector<std::int64_t> total(subject_->counts.size() * Work::slots);
    double radius = first_radius(*subject_);
    SortedSites sorted = cells_.sort(snapshot, radius, 1e-12 * radius);
    radius = std::min(radius, cells_.width());
    for (;;) {
      const auto sums = reduce_(subject_->size, Work{sorted, subject_->species_count(), radius,
                                                     last_radius(subject_->box), done_.data()});
      for (std::size_t slot = 0; slot < total.size(); ++slot) total[slot] += sums[slot];
      if (sums.back() == 0) return total;
      radius *= std::pow(Work::widening, Work::widenings + 1);
      sorted = cells_.sort(snapshot, radius, radius);
    }
  }

  const Subject* subject_;
  std::string name_;
  std::string title_;
  CellList cells_;
  Buffer<std::uint8_t> done_;
  Reduction reduce_;
  TimeSeries series_;
};

}  // namespace

ObservablePointer make_psi6(const Subject& subject) {
  return std::make_unique<BondOrder<Hexatic>>(subject, "psi6", "Hexatic order");
}

ObservablePointer make_q6(const Subject& subject) {
  return std::make_unique<BondOrder<Steinhardt>>(subject, "Q6", "Bond-orientational order");
}

}  // namespace carom::measure

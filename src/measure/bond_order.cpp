#include <numeric>

#include "measure/cell_list.hpp"
#include "measure/launch.hpp"
#include "measure/time_series.hpp"
#include "measure/work/bonds.hpp"

namespace carom::measure {
namespace {

/// A radius that holds the nearest neighbours of most particles in a uniform system. It sets only the speed.
double first_radius(const Subject& subject) {
  const double room = subject.box.volume() / static_cast<double>(subject.size);
  return subject.box.dimensions == 2 ? 1.6 * std::sqrt(room) : 1.55 * std::cbrt(room);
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
        cells_(subject, first_radius(subject)),
        tally_(*subject.device, subject.counts.size() * Work::slots),
        series_({name_, "local"}, subject) {}

  void sample(const Moment& moment) override {
    const auto sums = tally_(subject_->size, Work{cells_.sort(moment.snapshot), first_radius(*subject_),
                                                  last_radius(subject_->box)});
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

  [[nodiscard]] std::optional<Estimate> scalar() const override {
    const std::vector<double> values = series_.leading();
    return Estimate{std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size()),
                    blocking_error(values)};
  }

  void transfer(Archive& archive) override { series_.transfer(archive); }

 private:
  const Subject* subject_;
  std::string name_;
  std::string title_;
  CellList cells_;
  Tally tally_;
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

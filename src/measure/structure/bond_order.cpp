#include "measure/descriptor.hpp"
#include "measure/launch.hpp"
#include "measure/structure/nearest_neighbours.hpp"
#include "measure/time_series.hpp"
#include "measure/work/bonds.hpp"

namespace carom::measure {
namespace {

template <class Order>
class BondOrder final : public Observable {
  using Work = SumBondOrder<Order>;

 public:
  BondOrder(const Subject& subject, std::string name, std::string title)
      : Observable(subject),
        name_(std::move(name)),
        title_(std::move(title)),
        neighbours_(subject),
        reduce_(*subject.device, subject.counts.size() * Work::slots + 1),
        series_({name_, "local"}, subject.species_labels()) {}

  void sample(const Moment& moment) override {
    const std::vector<std::int64_t> sums =
        neighbours_.sum(moment.snapshot, reduce_, [](const NearestSearch& search) { return Work{search}; });
    const auto mean = [&](std::size_t component) {
      std::vector<double> by_species(subject_->counts.size());
      for (std::size_t kind = 0; kind < by_species.size(); ++kind)
        by_species[kind] = static_cast<double>(sums[1 + kind * Work::slots + component]) / fixed_one;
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
  std::string name_;
  std::string title_;
  NearestNeighbours neighbours_;
  Reduction reduce_;
  TimeSeries series_;
};

template <class Order>
Descriptor describe_order(const char* name, const char* title, void (*check)(const Checker&)) {
  return {.scalars = {name},
          .allows = Change::sizes,
          .check = check,
          .schedule = spaced(4),
          .make = maker<BondOrder<Order>>(name, title),
          .bytes_per_particle = CellList::bytes_per_particle + sizeof(std::uint8_t)};
}

}  // namespace

Descriptor describe_psi6(const MeasureOptions& /*options*/) {
  return describe_order<Hexatic>("psi6", "Hexatic order", [](const Checker& checker) {
    if (checker.system.box.dimensions == 3 && !checker.system.box.walled[2])
      checker.refuse("needs two dimensions, or a layer between walls in z; Q6 is its counterpart in a bulk");
  });
}

Descriptor describe_q6(const MeasureOptions& /*options*/) {
  return describe_order<Steinhardt>("Q6", "Bond-orientational order", [](const Checker& checker) {
    if (checker.system.box.dimensions == 2)
      checker.refuse("needs three dimensions; psi6 is its counterpart in two");
  });
}

}  // namespace carom::measure

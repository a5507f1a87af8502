// psi_n and Steinhardt's Q_l for any n or l, among all particles or within one species.

#include <fmt/format.h>

#include "measure/structure/nearest_neighbours.hpp"
#include "measure/structure/order_rule.hpp"
#include "measure/time_series.hpp"

namespace carom::measure {
namespace {

class AnyOrder final : public Observable {
 public:
  AnyOrder(const Subject& subject, const OrderRule& rule)
      : Observable(subject),
        rule_(rule),
        neighbours_(subject, rule.species),
        reduce_(*subject.device, 2 + rule.order.components()),
        series_({name(), "local"}, {}) {}

  void sample(const Moment& moment) override {
    const std::vector<std::int64_t> sums =
        neighbours_.sum(moment.snapshot, reduce_, [&](const NearestSearch& search) {
          return SumHarmonics{search, rule_.order, rule_.neighbours};
        });
    const auto mean = [&](std::size_t slot) {
      return static_cast<double>(sums[slot]) / fixed_one / neighbours_.count();
    };
    double squared = 0;
    for (std::size_t slot = 2; slot < sums.size(); ++slot) squared += mean(slot) * mean(slot);
    series_.add(moment.time, {{std::sqrt(squared)}, {mean(1)}});
  }

  [[nodiscard]] Table table() const override {
    return series_.table(name(), fmt::format("Bond-orientational order {}{}", name(), rule_.order.degree));
  }
  [[nodiscard]] std::optional<Estimate> scalar() const override { return mean_with_error(series_.of_all(0)); }
  void transfer(Archive& archive) override { series_.transfer(archive); }

 private:
  [[nodiscard]] std::string name() const { return rule_.order.is_planar ? "psi" : "Q"; }

  OrderRule rule_;
  NearestNeighbours neighbours_;
  Reduction reduce_;
  TimeSeries series_;
};

template <class Options>
Descriptor describe_any_order(bool is_planar, std::optional<std::int64_t> degree, const Options& options) {
  const auto check = [=](const Checker& checker) {
    const Box& box = checker.system.box;
    if (is_planar && box.dimensions == 3 && !box.walled[2])
      checker.refuse("needs two dimensions, or a layer between walls in z; Q is its counterpart in a bulk");
    if (!is_planar && box.dimensions == 2)
      checker.refuse("needs three dimensions; psi is its counterpart in two");
    check_order_keys(checker, degree, options.neighbours, options.species);
  };
  const auto make = [=](const Subject& of, const Schedule&) {
    return std::make_unique<AnyOrder>(of,
                                      order_rule(is_planar, degree, options.neighbours, options.species, of));
  };
  return {.scalars = {is_planar ? "psi" : "Q"},
          .allows = Change::sizes,
          .check = check,
          .schedule = spaced(4),
          .make = make,
          .bytes_per_particle = CellList::bytes_per_particle + sizeof(std::uint8_t)};
}

}  // namespace

Descriptor describe_psi(const PsiOptions& options) { return describe_any_order(true, options.n, options); }

Descriptor describe_steinhardt(const SteinhardtOptions& options) {
  return describe_any_order(false, options.l, options);
}

}  // namespace carom::measure

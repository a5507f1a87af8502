#include "measure/descriptor.hpp"
#include "measure/motion/origin.hpp"
#include "measure/time_series.hpp"

namespace carom::measure {
namespace {

class Msd final : public Observable {
 public:
  explicit Msd(const Subject& subject)
      : Observable(subject),
        dimensions_(subject.box.dimensions),
        tracker_(subject),
        start_(subject),
        series_(column_names(dimensions_), subject.species_labels()) {}

  void sample(const Moment& moment) override {
    const Positions now = tracker_.locate(moment);
    if (series_.rows() == 0) start_.set(now);
    const auto along = tracker_.mean_squares(start_.to(now));
    std::vector<std::vector<double>> row{std::vector<double>(along[0].size())};
    for (int axis = 0; axis < dimensions_; ++axis) {
      for (std::size_t k = 0; k < along[axis].size(); ++k) row[0][k] += along[axis][k];
      row.push_back(along[axis]);
    }
    series_.add(moment.time, row);
  }

  [[nodiscard]] Table table() const override {
    Table result = series_.table("msd", "Mean squared displacement");
    result.log_x = result.log_y = true;
    return result;
  }

  void transfer(Archive& archive) override {
    start_.transfer(archive);
    series_.transfer(archive);
  }

 private:
  static std::vector<std::string> column_names(int dimensions) {
    std::vector<std::string> names{"msd", "msd_x", "msd_y", "msd_z"};
    names.resize(dimensions + 1);
    return names;
  }

  int dimensions_;
  Tracker tracker_;
  Origin start_;
  TimeSeries series_;
};

}  // namespace

Descriptor describe_msd(const MeasureOptions& /*options*/) {
  return {.needs = {.paths = true},
          .check = &Checker::fixed_sizes,
          .caveat = flow_caveat,
          .schedule = doubling,
          .make = maker<Msd>(),
          .companion = describe_self_diffusion,
          .bytes_per_particle = sizeof(Vec3)};
}

}  // namespace carom::measure

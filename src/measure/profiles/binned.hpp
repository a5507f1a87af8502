#pragma once

#include "measure/block_average.hpp"
#include "measure/launch.hpp"
#include "measure/profiles/cell_volumes.hpp"

namespace carom::measure {

/// What profiles and maps share: their cells, and an average for each phase of a shaker. A table has a row
/// for each cell, phase after phase.
class Binned : public Observable {
 public:
  [[nodiscard]] std::optional<std::string> warning() const override;
  void transfer(Archive& archive) override;

 protected:
  /// A sample has so many quantities.
  Binned(const Subject& subject, const Layout& layout, std::size_t quantities);

  void add(const Moment& moment, std::span<const double> sample);
  [[nodiscard]] std::int64_t samples() const;
  [[nodiscard]] const std::vector<BlockAverage>& averages() const { return averages_; }

  /// The slots of `SumFlow` for these velocities, whose sum of m v^2 is given, as [cell, label, slot] and in
  /// the user's units.
  [[nodiscard]] std::vector<double> flow_sums(Reduction& reduce, const Snapshot& now, const Vec3* velocity,
                                              double twice_energy) const;

  /// A table with the columns of the coordinates.
  [[nodiscard]] Table begin_table(std::string name, std::string title) const;

  /// Appends the column of `estimate(average, cell, label)`, and its errors.
  template <class Estimator>
  void add_column(Table& table, const std::string& name, const std::vector<std::string>& series,
                  const Estimator& estimate) const {
    std::vector<Estimate> estimates;
    for (const BlockAverage& average : averages_) {
      for (int cell = 0; cell < cells_.count(); ++cell) {
        for (std::size_t label = 0; label < std::max<std::size_t>(series.size(), 1); ++label)
          estimates.push_back(estimate(average, cell, label));
      }
    }
    add_estimates(table, name, series, estimates);
  }

  /// Appends the components of the velocity. In a sample, those of the momentum follow the mass, which is at
  /// `mass_at(cell, label)`.
  void add_velocities(Table& table, const std::function<std::size_t(int, std::size_t)>& mass_at) const;
  [[nodiscard]] std::vector<std::string> component_names() const;

  Partition cells_;
  std::vector<double> volumes_;
  std::vector<std::string> labels_;

 private:
  /// The middle of a cell along one of the partition's axes.
  [[nodiscard]] double middle(const Bins& bins, int cell) const;

  /// At a held pressure: the mean box over that at the start, along a coordinate.
  [[nodiscard]] double stretch(int coordinate) const;

  bool is_by_phase_;
  /// The sum of the box's sides over the samples.
  Vec3 sides_;
  std::vector<BlockAverage> averages_;
};

}  // namespace carom::measure

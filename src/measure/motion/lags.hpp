#pragma once

#include <functional>

#include "measure/block_average.hpp"
#include "measure/motion/origin.hpp"

namespace carom::measure {

/// Averages a comparison of two moments over many time origins, with a copy of the particles for each factor
/// of 4 in lag.
///
/// The times inside a block of the schedule are compared with its start. The starts are compared with each
/// other: level k counts 4^k blocks as a step, and begins again after 4 steps. No two windows of one lag
/// overlap.
class Lags {
 public:
  struct Row {
    double lag;
    BlockAverage average;
  };
  /// Returns the quantities for the way from an origin to now.
  using Compare = std::function<std::vector<double>(const Displacements&)>;

  Lags(const Subject& subject, const Schedule& schedule, std::size_t quantities, std::size_t most_levels);

  /// Call it at each time of the schedule.
  void sample(const Positions& now, const Compare& compare);

  /// By rising lag, from 0.
  [[nodiscard]] const std::vector<Row>& rows() const { return rows_; }
  [[nodiscard]] std::int64_t samples() const { return samples_; }
  void transfer(Archive& archive);

 private:
  void add(double lag, const std::vector<double>& values);

  const Subject* subject_;
  Schedule schedule_;
  std::int64_t block_length_;
  std::size_t quantities_;
  std::size_t most_levels_;
  std::int64_t samples_ = 0;
  /// That of the block, then that of each level. The last is the stage's start, until the levels run out.
  std::vector<Origin> origins_;
  std::vector<Row> rows_;
};

}  // namespace carom::measure

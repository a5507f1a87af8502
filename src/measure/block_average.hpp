#pragma once

#include <initializer_list>
#include <vector>

#include "carom/measure/statistics.hpp"
#include "measure/archive.hpp"

namespace carom::measure {

/// The means of many quantities over any number of samples, in bounded memory: when the blocks run out,
/// neighbours merge.
class BlockAverage {
 public:
  using Quantities = std::span<const std::size_t>;
  struct Term {
    std::size_t quantity;
    double weight;
  };

  /// Samples that follow a cycle, such as a shaker's, scatter more than their mean does. Errors that this
  /// overstates are withheld.
  explicit BlockAverage(std::size_t quantities, bool follow_cycle = false)
      : follow_cycle_(follow_cycle), open_(quantities) {}

  void add(std::span<const double> sample);
  [[nodiscard]] std::int64_t samples() const { return samples_; }
  [[nodiscard]] double sum(std::size_t quantity) const;
  /// NaN without a sample.
  [[nodiscard]] Estimate mean(std::size_t quantity) const;
  /// Whether a quantity is 0 in all but a few blocks.
  [[nodiscard]] bool is_sparse(std::size_t quantity) const;
  /// The ratio of two means, with an error that allows for their correlation.
  [[nodiscard]] Estimate ratio(std::size_t numerator, std::size_t denominator) const;
  /// The mean of several quantities together.
  [[nodiscard]] Estimate pooled(Quantities quantities) const;
  /// The ratio of two such means.
  [[nodiscard]] Estimate pooled_ratio(Quantities numerators, Quantities denominators) const;
  /// The error of the mean of one quantity less `weight` times another.
  [[nodiscard]] std::optional<double> error(std::size_t quantity, double weight, std::size_t other) const;
  /// The same for any weighted sum of quantities.
  [[nodiscard]] std::optional<double> error(std::span<const Term> terms) const;
  /// The same for a sum that is a current: see `current_error`.
  [[nodiscard]] std::optional<double> error_of_current(std::span<const Term> terms) const;
  /// The mean of such a sum in each full block.
  [[nodiscard]] std::vector<double> series(std::span<const Term> terms) const;
  void transfer(Archive& archive);

 private:
  static constexpr std::size_t most_blocks = 4 * fewest_blocks;

  [[nodiscard]] std::size_t blocks() const { return open_.empty() ? 0 : closed_.size() / open_.size(); }
  /// The same blocks, with one quantity for each group: its mean.
  [[nodiscard]] BlockAverage means_of(std::initializer_list<Quantities> groups) const;
  /// Turns the error of the full blocks' mean into that of all the samples'.
  [[nodiscard]] double of_all_samples(double error) const;

  bool follow_cycle_;
  std::int64_t samples_ = 0;
  std::int64_t block_length_ = 1;
  /// Sums, as [block, quantity], and those of the block being filled.
  std::vector<double> closed_;
  std::vector<double> open_;
};

}  // namespace carom::measure

#include "measure/block_average.hpp"

#include <algorithm>
#include <cmath>

namespace carom::measure {

void BlockAverage::add(std::span<const double> sample) {
  const std::size_t width = open_.size();
  for (std::size_t k = 0; k < width; ++k) open_[k] += sample[k];
  if (++samples_ % block_length_ != 0) return;
  closed_.insert(closed_.end(), open_.begin(), open_.end());
  std::ranges::fill(open_, 0.0);
  if (blocks() < most_blocks) return;
  for (std::size_t block = 0; block < most_blocks / 2; ++block)
    for (std::size_t k = 0; k < width; ++k)
      closed_[block * width + k] = closed_[2 * block * width + k] + closed_[(2 * block + 1) * width + k];
  closed_.resize(closed_.size() / 2);
  block_length_ *= 2;
}

double BlockAverage::sum(std::size_t quantity) const {
  double total = open_[quantity];
  for (std::size_t block = 0; block < blocks(); ++block) total += closed_[block * open_.size() + quantity];
  return total;
}

std::optional<double> BlockAverage::error(std::size_t quantity, double weight, std::size_t other) const {
  return error(std::array<Term, 2>{{{quantity, 1}, {other, -weight}}});
}

std::vector<double> BlockAverage::series(std::span<const Term> terms) const {
  std::vector<double> means;
  for (std::size_t row = 0; row < closed_.size(); row += open_.size()) {
    double total = 0;
    for (const auto [quantity, weight] : terms) total += weight * closed_[row + quantity];
    means.push_back(total / static_cast<double>(block_length_));
  }
  return means;
}

double BlockAverage::of_all_samples(double error) const {
  return error * std::sqrt(static_cast<double>(block_length_) * static_cast<double>(blocks()) /
                           static_cast<double>(samples_));
}

std::optional<double> BlockAverage::error(std::span<const Term> terms) const {
  const std::vector<double> means = series(terms);
  const std::optional<double> of_closed = blocking_error(means);
  if (!of_closed || (follow_cycle_ && is_overstated(*of_closed, means))) return std::nullopt;
  return of_all_samples(*of_closed);
}

std::optional<double> BlockAverage::error_of_current(std::span<const Term> terms) const {
  const std::optional<double> of_closed = current_error(series(terms));
  if (!of_closed) return std::nullopt;
  return of_all_samples(*of_closed);
}

Estimate BlockAverage::mean(std::size_t quantity) const {
  if (samples_ == 0) return {std::nan(""), std::nullopt};
  return {sum(quantity) / static_cast<double>(samples_), error(quantity, 0, quantity)};
}

bool BlockAverage::is_sparse(std::size_t quantity) const {
  std::size_t filled = 0;
  for (std::size_t row = quantity; row < closed_.size(); row += open_.size())
    filled += closed_[row] != 0 ? 1 : 0;
  return filled < 8;
}

Estimate BlockAverage::ratio(std::size_t numerator, std::size_t denominator) const {
  const double below = sum(denominator);
  if (below == 0) return {std::nan(""), std::nullopt};
  Estimate result{sum(numerator) / below, std::nullopt};
  // The residuals of a few blocks cancel by construction: those of one are 0.
  if (is_sparse(denominator)) return result;
  if (const auto residual = error(numerator, result.mean, denominator))
    result.error = *residual * static_cast<double>(samples_) / below;
  return result;
}

BlockAverage BlockAverage::means_of(std::initializer_list<Quantities> groups) const {
  BlockAverage pool(groups.size(), follow_cycle_);
  pool.samples_ = samples_;
  pool.block_length_ = block_length_;
  pool.closed_.resize(blocks() * groups.size());
  std::size_t group = 0;
  for (const Quantities quantities : groups) {
    const auto count = static_cast<double>(quantities.size());
    for (const std::size_t quantity : quantities) {
      pool.open_[group] += open_[quantity] / count;
      for (std::size_t block = 0; block < blocks(); ++block)
        pool.closed_[block * groups.size() + group] += closed_[block * open_.size() + quantity] / count;
    }
    ++group;
  }
  return pool;
}

Estimate BlockAverage::pooled(Quantities quantities) const { return means_of({quantities}).mean(0); }

Estimate BlockAverage::pooled_ratio(Quantities numerators, Quantities denominators) const {
  return means_of({numerators, denominators}).ratio(0, 1);
}

void BlockAverage::transfer(Archive& archive) {
  archive.value(samples_);
  archive.value(block_length_);
  archive.growing(closed_);
  archive.values(std::span(open_));
  Archive::require(block_length_ > 0 && closed_.size() == blocks() * open_.size());
}

}  // namespace carom::measure

#include "report/map_flow.hpp"

#include <algorithm>
#include <cmath>

namespace carom::report {
namespace {

/// In standard errors. Noise in two components passes it in one cell of a hundred.
constexpr double least_significance = 3;

/// A mean of the values that are known.
struct KnownMean {
  double sum = 0, weights = 0;

  void add(double value, double weight) {
    if (!std::isfinite(value) || !(weight > 0)) return;
    sum += weight * value;
    weights += weight;
  }
  [[nodiscard]] double value() const { return weights > 0 ? sum / weights : NAN; }
};

/// The density around a typical particle, which empty space does not lower.
double typical_density(const std::vector<double>& densities) {
  KnownMean typical;
  for (const double own : densities) typical.add(own, own);
  return typical.value();
}

/// Of the velocity along a map's first or second coordinate. Beside r, the other is along a cylinder's axis.
std::string component_name(const Table& table, std::size_t side) {
  return "velocity_" + (table.columns[1 - side].name == "r" ? "a" : table.columns[side].name);
}

}  // namespace

std::vector<double> values_of(const Column& column, std::size_t series) {
  std::vector<double> values;
  for (std::size_t at = series; at < column.values.size(); at += column.width())
    values.push_back(column.values[at]);
  return values;
}

std::vector<double> values_worth_drawing(const Table& table, const Column& column, std::size_t series) {
  std::vector<double> values = values_of(column, series);
  const Column* density = find_column(table, "density");
  const Column* error = find_column(table, column.name + "_error");
  if (density == nullptr || density == &column || error == nullptr) return values;
  const std::vector<double> densities = values_of(*density, series);
  const std::vector<double> errors = values_of(*error, series);
  const double nearly_empty = typical_density(densities) / 10;
  for (std::size_t cell = 0; cell < values.size(); ++cell) {
    const bool is_resolved = std::abs(values[cell]) > least_significance * errors[cell];
    if (densities[cell] < nearly_empty && !is_resolved) values[cell] = NAN;
  }
  return values;
}

std::optional<std::vector<Arrow>> resolved_flow(const Table& table, std::size_t series, const MapCells& cells,
                                                std::array<std::size_t, 2> merged) {
  const Column* density = find_column(table, "density");
  std::array<const Column*, 2> velocity{};
  std::array<const Column*, 2> error{};
  for (std::size_t side = 0; side < 2; ++side) {
    velocity[side] = find_column(table, component_name(table, side));
    error[side] = find_column(table, component_name(table, side) + "_error");
    if (density == nullptr || velocity[side] == nullptr || error[side] == nullptr) return std::nullopt;
  }
  // So few particles visit thinner cells that even their errors are unsure.
  const double thinnest = typical_density(values_of(*density, series)) / 50;
  // The place, velocity and error along one side, of the cells from this one on.
  const auto mean_from = [&](std::size_t left, std::size_t bottom, std::size_t side) {
    std::array<KnownMean, 3> means{};
    for (std::size_t y = bottom; y < std::min(bottom + merged[1], cells.count[1]); ++y) {
      for (std::size_t x = left; x < std::min(left + merged[0], cells.count[0]); ++x) {
        const std::size_t row = cells.first + y * cells.count[0] + x;
        const std::size_t at = row * density->width() + series;
        if (density->values.at(at) < thinnest) continue;
        means[0].add(table.columns[side].values.at(row), density->values[at]);
        means[1].add(velocity[side]->values.at(at), density->values[at]);
        // Neighbours may swing together, so merging them is not taken to lessen the error.
        means[2].add(error[side]->values.at(at), density->values[at]);
      }
    }
    return std::array{means[0].value(), means[1].value(), means[2].value()};
  };
  std::vector<Arrow> arrows;
  for (std::size_t bottom = 0; bottom < cells.count[1]; bottom += merged[1]) {
    for (std::size_t left = 0; left < cells.count[0]; left += merged[0]) {
      Arrow arrow;
      double squares = 0;
      for (std::size_t side = 0; side < 2; ++side) {
        const auto [place, mean, its_error] = mean_from(left, bottom, side);
        arrow.place[side] = place;
        arrow.velocity[side] = mean;
        if (its_error > 0) squares += std::pow(mean / its_error, 2);
      }
      if (squares > least_significance * least_significance &&
          std::isfinite(arrow.velocity[0] + arrow.velocity[1]))
        arrows.push_back(arrow);
    }
  }
  return arrows;
}

}  // namespace carom::report

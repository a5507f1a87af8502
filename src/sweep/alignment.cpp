#include "sweep/alignment.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <set>

namespace carom::sweep {
namespace {

/// Abscissas that differ by less than this share count as one.
constexpr double abscissa_tolerance = 0.01;

/// A new row, as the weights of a table's own.
using Blend = std::vector<std::pair<std::size_t, double>>;

const std::vector<double>& abscissa(const Table& table) { return table.columns[0].values; }

void blend_rows(Table& table, const std::vector<Blend>& rows) {
  for (Column& column : table.columns) {
    // Neighbouring rows are correlated, so a blend of them is no more certain than they are.
    const bool is_error = column.name.ends_with("_error");
    std::vector<double> values(rows.size() * column.width());
    for (std::size_t at = 0; at < values.size(); ++at) {
      for (const auto& [row, weight] : rows[at / column.width()]) {
        values[at] += (is_error ? std::abs(weight) : weight) *
                      column.values[row * column.width() + at % column.width()];
      }
    }
    column.values = std::move(values);
  }
}

/// The row that stands at `x`, or else the polynomial through the rows around it. Empty beyond the table's
/// ends. The abscissa is monotonic, with two rows or more.
Blend blend_at(const Table& table, double x) {
  const std::vector<double>& own = abscissa(table);
  const auto is_before = [&](double value) { return own[0] < own[1] ? value < x : value > x; };
  const std::size_t after = std::partition_point(own.begin() + 1, own.end() - 1, is_before) - own.begin();
  const std::size_t nearest = std::abs(own[after] - x) < std::abs(own[after - 1] - x) ? after : after - 1;
  const double spacing = std::abs(own[after] - own[after - 1]);
  if (std::abs(own[nearest] - x) <= std::min(abscissa_tolerance * std::abs(x), spacing / 2))
    return {{nearest, 1}};
  if ((x - own.front()) * (own.back() - x) < 0) return {};

  // Rows for a logarithmic axis lie far apart on a smooth curve, which a straight line would cut short.
  const std::size_t reach = table.log_x ? 2 : 1;
  const std::size_t first = after - std::min(after, reach);
  const std::size_t end = std::min(after + reach, own.size());
  Blend blend;
  for (std::size_t row = first; row < end; ++row) {
    double weight = 1;
    for (std::size_t other = first; other < end; ++other)
      weight *= other == row ? 1 : (x - own[other]) / (own[row] - own[other]);
    blend.emplace_back(row, weight);
  }
  return blend;
}

void align_curves(std::vector<Table>& tables) {
  double low = -HUGE_VAL;
  double high = HUGE_VAL;
  for (const Table& table : tables) {
    low = std::max(low, std::ranges::min(abscissa(table)));
    high = std::min(high, std::ranges::max(abscissa(table)));
  }
  const auto rows_in_range = [&](const Table& table) {
    return std::ranges::count_if(abscissa(table), [&](double x) { return low <= x && x <= high; });
  };
  std::vector<double> shared = abscissa(*std::ranges::min_element(tables, {}, rows_in_range));
  std::erase_if(shared, [&](double x) {
    return std::ranges::any_of(tables, [&](const Table& table) { return blend_at(table, x).empty(); });
  });
  for (Table& table : tables) {
    std::vector<Blend> rows;
    rows.reserve(shared.size());
    for (const double x : shared) rows.push_back(blend_at(table, x));
    blend_rows(table, rows);
  }
}

/// A table of sizes has no row for one that never occurred, which it therefore counted 0 times.
void align_sizes(std::vector<Table>& tables) {
  std::set<double> sizes;
  for (const Table& table : tables) sizes.insert(abscissa(table).begin(), abscissa(table).end());
  for (Table& table : tables) {
    std::vector<Blend> rows;
    std::size_t next = 0;
    for (const double size : sizes) {
      rows.emplace_back();
      if (next < table.rows() && abscissa(table)[next] == size) rows.back().emplace_back(next++, 1);
    }
    blend_rows(table, rows);
    table.columns[0].values.assign(sizes.begin(), sizes.end());
  }
}

double nearest_in(const std::set<double>& values, double x) {
  auto nearest = values.lower_bound(x);
  if (nearest == values.end() || (nearest != values.begin() && x - *std::prev(nearest) < *nearest - x))
    --nearest;
  return *nearest;
}

/// For each coordinate of one grid, that of another which stands for it. As many cells stretch with the box,
/// and else each of two must be the other's nearest.
std::map<double, double> partners_of(const std::vector<double>& own, const std::vector<double>& other) {
  const std::set<double> from(own.begin(), own.end());
  const std::set<double> to(other.begin(), other.end());
  std::map<double, double> partners;
  auto next = to.begin();
  for (const double x : from) {
    if (from.size() == to.size()) {
      partners[x] = *next++;
    } else if (!to.empty() && nearest_in(from, nearest_in(to, x)) == x) {
      partners[x] = nearest_in(to, x);
    }
  }
  return partners;
}

/// For a table with several coordinates: the row of each of its cells that `first` has too, by the cell's
/// coordinates there.
std::map<std::vector<double>, std::size_t> rows_by_cell(const Table& table, const Table& first) {
  std::vector<std::vector<double>> cells(table.rows());
  const std::size_t coordinates = coordinate_count(first);
  for (std::size_t column = 0; column < coordinates; ++column) {
    const std::vector<double>& own = table.columns[column].values;
    const std::map<double, double> partners = partners_of(own, first.columns[column].values);
    for (std::size_t row = 0; row < cells.size(); ++row) {
      if (partners.contains(own[row])) cells[row].push_back(partners.at(own[row]));
    }
  }
  std::map<std::vector<double>, std::size_t> rows;
  for (std::size_t row = 0; row < cells.size(); ++row) {
    if (cells[row].size() == coordinates) rows.emplace(cells[row], row);
  }
  return rows;
}

/// Keeps the cells that all have.
void align_cells(std::vector<Table>& tables) {
  std::vector<std::map<std::vector<double>, std::size_t>> rows;
  rows.reserve(tables.size());
  for (const Table& table : tables) rows.push_back(rows_by_cell(table, tables[0]));
  std::map<std::size_t, const std::vector<double>*> shared;
  for (const auto& cell : rows[0]) {
    if (std::ranges::all_of(rows, [&](const auto& own) { return own.contains(cell.first); }))
      shared[cell.second] = &cell.first;
  }
  for (std::size_t k = 0; k < tables.size(); ++k) {
    std::vector<Blend> kept;
    kept.reserve(shared.size());
    for (const auto& [row, cell] : shared) kept.push_back({{rows[k].at(*cell), 1}});
    blend_rows(tables[k], kept);
  }
}

/// For tables that are no curves: the first rows, as far as they agree.
void keep_shared_rows(std::vector<Table>& tables) {
  const std::vector<double>& first = abscissa(tables[0]);
  const auto agree = [](double a, double b) { return std::abs(a - b) <= abscissa_tolerance * std::abs(a); };
  std::size_t rows = first.size();
  for (const Table& table : tables)
    rows =
        std::min<std::size_t>(rows, std::ranges::mismatch(first, abscissa(table), agree).in1 - first.begin());
  for (Table& table : tables) {
    for (Column& column : table.columns) column.values.resize(rows * column.width());
  }
}

bool is_curve(const Table& table) {
  const std::vector<double>& x = abscissa(table);
  return x.size() > 1 && (std::ranges::adjacent_find(x, std::greater_equal{}) == x.end() ||
                          std::ranges::adjacent_find(x, std::less_equal{}) == x.end());
}

}  // namespace

void align(std::vector<Table>& tables) {
  // The abscissa of a lone row is itself a result, as the temperature is beside a heat capacity.
  if (std::ranges::all_of(tables, [](const Table& table) { return table.rows() == 1; })) return;
  if (coordinate_count(tables[0]) > 1) return align_cells(tables);
  if (tables[0].columns[0].name == "size") return align_sizes(tables);
  std::ranges::all_of(tables, is_curve) ? align_curves(tables) : keep_shared_rows(tables);
}

}  // namespace carom::sweep

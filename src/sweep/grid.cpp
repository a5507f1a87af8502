#include "sweep/grid.hpp"

#include <algorithm>

#include "formats/text.hpp"

namespace carom::sweep {

Grid::Grid(const std::vector<std::string>& first_columns) {
  for (const std::string& column : first_columns) index_of(column);
}

std::size_t Grid::index_of(const std::string& column) {
  const auto [entry, added] = indices_.try_emplace(column, header_.size());
  if (added) header_.push_back({column, true});
  return entry->second;
}

void Grid::set(const std::string& column, std::string value) {
  const std::size_t index = index_of(column);
  rows_.back().resize(header_.size());
  rows_.back()[index].value = std::move(value);
}

void Grid::set_text(const std::string& column, const std::string& text) {
  set(column, text);
  rows_.back()[index_of(column)].is_text = true;
}

std::string Grid::csv() const {
  std::string text;
  const auto add_line = [&](const std::vector<Cell>& row) {
    for (std::size_t column = 0; column < header_.size(); ++column) {
      const auto [value, is_text] = column < row.size() ? row[column] : Cell{};
      text += !is_text && parse_number(value) ? value : csv_cell(value);
      text += column + 1 < header_.size() ? ',' : '\n';
    }
  };
  add_line(header_);
  std::for_each(rows_.begin(), rows_.end(), add_line);
  return text;
}

}  // namespace carom::sweep

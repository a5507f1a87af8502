#pragma once

#include <map>
#include <string>
#include <vector>

namespace carom::sweep {

/// Rows of text whose columns are in the order of their first use.
class Grid {
 public:
  explicit Grid(const std::vector<std::string>& first_columns);

  void add_row() { rows_.emplace_back(); }
  /// Both fill a cell of the last row. `set_text` is for what a user wrote, which a spreadsheet must not run.
  void set(const std::string& column, std::string value);
  void set_text(const std::string& column, const std::string& text);

  [[nodiscard]] std::string csv() const;

 private:
  struct Cell {
    std::string value;
    bool is_text = false;
  };
  std::size_t index_of(const std::string& column);

  std::vector<Cell> header_;
  std::map<std::string, std::size_t> indices_;
  std::vector<std::vector<Cell>> rows_;
};

}  // namespace carom::sweep

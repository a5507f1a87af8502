#pragma once

#include <numeric>

#include "measure/observable.hpp"

namespace carom::measure {

inline Estimate mean_with_error(const std::vector<double>& values) {
  return {std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size()),
          blocking_error(values)};
}

/// A table that gains a row at each sample: the time, then columns with a species axis.
class TimeSeries {
 public:
  TimeSeries(const std::vector<std::string>& names, const std::vector<std::string>& labels)
      : columns_{{"time", {}, {}}} {
    for (const std::string& name : names) columns_.push_back({name, labels, {}});
  }

  /// `row` holds each column's values, in the order of the names.
  void add(double time, const std::vector<std::vector<double>>& row) {
    columns_.front().values.push_back(time);
    for (std::size_t k = 0; k < row.size(); ++k) {
      std::vector<double>& values = columns_[k + 1].values;
      values.insert(values.end(), row[k].begin(), row[k].end());
    }
  }

  [[nodiscard]] std::size_t rows() const { return columns_.front().values.size(); }

  /// One of the named columns, for all species together.
  [[nodiscard]] std::vector<double> of_all(std::size_t index) const {
    const Column& column = columns_[index + 1];
    std::vector<double> values(rows());
    for (std::size_t row = 0; row < rows(); ++row) values[row] = column.values[row * column.width()];
    return values;
  }

  [[nodiscard]] Table table(std::string name, std::string title) const {
    Table result = empty_table(std::move(name), std::move(title), static_cast<std::int64_t>(rows()));
    result.columns = columns_;
    return result;
  }

  void transfer(Archive& archive) {
    for (Column& column : columns_) {
      archive.growing(column.values);
      Archive::require(column.values.size() == rows() * column.width());
    }
  }

 private:
  std::vector<Column> columns_;
};

}  // namespace carom::measure

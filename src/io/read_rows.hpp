#pragma once

#include "io/hdf5.hpp"

namespace carom {

/// `count` rows from `first` on, as values of type `Value`, which are made of numbers of type `T`.
template <class T, class Value = T>
std::vector<Value> read_rows(hid_t parent, const std::string& path, const h5::Shape& row, hsize_t first,
                             hsize_t count = 1) {
  const h5::Series series(parent, path, row);
  if (first + count > series.rows()) throw RunError(path + " is too short");
  std::size_t numbers = count;
  for (const hsize_t extent : row) numbers *= extent;
  std::vector<Value> values(numbers * sizeof(T) / sizeof(Value));
  try {
    series.read<T>(first, count, values.data());
  } catch (const RunError& error) {
    throw RunError(path + (count == 1 ? ", row " + std::to_string(first) : "") + ": " + error.what());
  }
  return values;
}

inline hsize_t row_count(hid_t parent, const std::string& path) {
  return h5::Series(parent, path, {}).rows();
}

}  // namespace carom

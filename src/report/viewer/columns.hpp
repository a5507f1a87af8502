#pragma once

#include <map>
#include <span>
#include <string>

#include "report/pages.hpp"

namespace carom::report {

std::string base64(std::string_view bytes);

/// Packs a number for each particle into at most two bytes, and keeps equal arrays only once: those of
/// species and diameters seldom differ between frames.
class ColumnStore {
 public:
  /// {low, high, step, width, array}: a value is `low` plus `step` times its code, which has `width` bytes,
  /// the low one first. The highest code stands for no value. If all values are `low`, the width is 0. Null
  /// if there is no finite value.
  Json add(std::span<const double> values);

  /// In base 64, by the index that `add` gave.
  [[nodiscard]] Json arrays() const;
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  std::map<std::string, std::size_t> indices_;
  std::size_t bytes_ = 0;
};

}  // namespace carom::report

#pragma once

#include <map>
#include <vector>

namespace carom::report {

/// Distinct values, in the order of their first use.
template <class T>
class Distinct {
 public:
  /// Adds the value if it is new, and returns its place.
  std::size_t add(const T& value) {
    const auto [entry, added] = places_.try_emplace(value, values_.size());
    if (added) values_.push_back(value);
    return entry->second;
  }
  [[nodiscard]] std::size_t place(const T& value) const { return places_.at(value); }
  [[nodiscard]] const std::vector<T>& values() const { return values_; }

 private:
  std::map<T, std::size_t> places_;
  std::vector<T> values_;
};

}  // namespace carom::report

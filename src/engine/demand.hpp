#pragma once

#include <fmt/format.h>

#include <limits>

#include "carom/errors.hpp"

namespace carom {

/// Throws `InputError` unless the condition holds.
template <class... Args>
void demand(bool condition, fmt::format_string<Args...> otherwise, Args&&... args) {
  if (!condition) throw InputError(fmt::format(otherwise, std::forward<Args>(args)...));
}

inline bool within(double value, double low, double high) { return value >= low && value <= high; }
/// Whether it is finite, and 0 or more.
inline bool is_amount(double value) { return within(value, 0, std::numeric_limits<double>::max()); }

}  // namespace carom

#pragma once

#include "base/interruption.hpp"
#include "dynamics/random.hpp"

namespace carom {

/// Fisher and Yates's shuffle. Unlike std::shuffle, it gives the same order with every standard library.
template <class T>
void portable_shuffle(std::vector<T>& values, Random random) {
  for (std::size_t left = values.size(); left > 1; --left) {
    allow_interruption(left);
    const auto chosen = static_cast<std::size_t>(random.uniform() * static_cast<double>(left));
    std::swap(values[left - 1], values[std::min(chosen, left - 1)]);
  }
}

}  // namespace carom

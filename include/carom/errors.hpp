#pragma once

#include <stdexcept>

namespace carom {

/// Input that is refused before anything is written. The program exits with 2.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A failure while running. The program exits with 1.
struct RunError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace carom

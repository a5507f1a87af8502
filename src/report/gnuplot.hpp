#pragma once

#include <string>

namespace carom::report {

/// Runs a script and returns what it wrote. A script can run commands, so no user's text may be in it.
std::string run_gnuplot(const std::string& script);

}  // namespace carom::report

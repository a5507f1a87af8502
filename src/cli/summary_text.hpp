#pragma once

#include <string>

#include "io/result_reader.hpp"

namespace carom::cli {

/// An indented name and its value, aligned with other such lines.
std::string text_row(const std::string& name, const std::string& value);

/// The rows of the measurements' single numbers.
std::string measured_text(const StageSummary& stage);

/// The summary, for people. The result is null if the run was stopped before its first stage.
std::string summary_text(const Summary& summary, const ResultReader* result);

}  // namespace carom::cli

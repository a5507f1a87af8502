#pragma once

#include <string>

#include "carom/config.hpp"
#include "carom/summary.hpp"

namespace carom::cli {

/// An indented name and its value, aligned with other such lines.
std::string text_row(const std::string& name, const std::string& value);

/// The rows of the measurements' single numbers.
std::string measured_text(const StageSummary& stage);

/// The summary, for people, with a few words on each curve of the result.
std::string summary_text(const Summary& summary, const Config& config, const std::filesystem::path& result);

}  // namespace carom::cli

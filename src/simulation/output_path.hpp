#pragma once

#include "carom/simulation.hpp"

namespace carom {

/// The result file: the options', the config's, or the config's name with .h5md in the working folder.
std::filesystem::path output_path(const Config& config, const RunOptions& options);

/// Throws `InputError` if no result may be written there: its folder is missing, it is one of the config's
/// inputs, or it exists and is to be refused.
void check_output(const std::filesystem::path& output, const Config& config, IfExists if_exists);

}  // namespace carom

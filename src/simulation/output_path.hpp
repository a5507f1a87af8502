#pragma once

#include "carom/simulation.hpp"

namespace carom {

/// The result file: the options', the config's, or the config's name with .h5md in the working folder.
std::filesystem::path output_path(const Config& config, const RunOptions& options);

/// Throws `InputError` if no result may be written there: its folder is missing, it is one of the config's
/// inputs, or it exists and is to be refused. One that is to be resumed need not be writable: it may be
/// finished.
void check_output(const std::filesystem::path& output, const Config& config, IfExists if_exists);

/// Why a run could not write this result, or its checkpoints beside it; no error if it could.
std::error_code write_obstacle(const std::filesystem::path& output);
/// Throws `InputError` with that obstacle.
void check_writable(const std::filesystem::path& output);

}  // namespace carom

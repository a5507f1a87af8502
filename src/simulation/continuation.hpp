#pragma once

#include "carom/simulation.hpp"
#include "io/checkpoint.hpp"
#include "io/journaled_file.hpp"

namespace carom {

/// "CHECKSUM NAME" of each text file that the config names and that exists.
std::vector<std::string> input_checksums(const Config& config);

/// What is left to do with an existing result. With no checkpoint, the run starts from its beginning.
struct Continuation {
  std::optional<Checkpoint> checkpoint;
  /// Whether the config has stages that the stored one lacks.
  bool adds_stages = false;
  /// Whether the latest checkpoint is there but of no use.
  bool latest_is_unusable = false;
};

/// The summary, if the file is this config's finished result. It needs neither the right to write nor the
/// writer's lock.
std::optional<Summary> finished_result(const Config& config, const std::filesystem::path& path);

/// Writes nothing. Throws `InputError` unless `config` is the stored one, or that with a longer last stage or
/// more stages; and if the run is unfinished and has had a checkpoint, but none can serve.
void examine_result(const Config& config, JournaledFile& result, const RunOptions& options);

/// Checks a run's output, and opens it for writing in `file` if it exists. A result that is to be resumed
/// goes on from its checkpoint, even if it is finished. Throws `InputError` as `check_output` and
/// `examine_result` do.
Continuation open_output(const Config& config, const RunOptions& options, const std::filesystem::path& path,
                         std::optional<JournaledFile>& file);

}  // namespace carom

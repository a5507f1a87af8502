#pragma once

#include "carom/simulation.hpp"
#include "io/checkpoint.hpp"
#include "io/journaled_file.hpp"

namespace carom {

/// "CHECKSUM NAME" of each text file that the config names and that exists.
std::vector<std::string> input_checksums(const Config& config);

/// What is left to do with an existing result. With both parts empty, the run starts from its beginning.
struct Continuation {
  /// Set if nothing is left.
  std::optional<Summary> finished;
  std::optional<Checkpoint> checkpoint;
  /// Whether the config has stages that the stored one lacks.
  bool adds_stages = false;
  /// Whether the latest checkpoint is there but of no use.
  bool latest_is_unusable = false;
};

/// Writes nothing. Throws `InputError` unless `config` is the stored one, or that with a longer last stage or
/// more stages.
Continuation examine_result(const Config& config, JournaledFile& result, const RunOptions& options);

}  // namespace carom

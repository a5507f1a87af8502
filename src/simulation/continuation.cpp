#include "simulation/continuation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <sstream>

#include "carom/errors.hpp"
#include "io/result_reader.hpp"
#include "simulation/output_path.hpp"
#include "simulation/stage_plan.hpp"

namespace carom {
namespace {

namespace fs = std::filesystem;

/// Takes a limit that comes no earlier than the old one. An absent limit never comes.
template <class T>
void take_if_later(std::optional<T>& old, const std::optional<T>& limit) {
  if (!limit || (old && *limit >= *old)) old = limit;
}

/// `stored`, with those of the changes in `wanted` that leave the past as it is.
Config extended(Config stored, const Config& wanted) {
  const std::size_t count = stored.stages.size();
  if (wanted.stages.size() >= count) {
    StageConfig& last = stored.stages.back();
    const StageConfig& longer = wanted.stages[count - 1];
    take_if_later(last.time, longer.time);
    take_if_later(last.collisions, longer.collisions);
    take_if_later(last.collisions_per_particle, longer.collisions_per_particle);
    if (last.compress && longer.compress) {
      take_if_later(last.compress->packing_fraction, longer.compress->packing_fraction);
      take_if_later(last.compress->until_z, longer.compress->until_z);
    }
    stored.stages.insert(stored.stages.end(), wanted.stages.begin() + static_cast<std::ptrdiff_t>(count),
                         wanted.stages.end());
  }
  stored.output = wanted.output;
  stored.sweep = wanted.sweep;
  return stored;
}

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  // So that there is a line to name even where one text has ended.
  lines.emplace_back();
  return lines;
}

/// The first line in which two resolved configs differ, in words; empty if they are equal.
std::string first_difference(const std::string& stored, const std::string& wanted) {
  if (stored == wanted) return {};
  const std::vector<std::string> old_lines = lines_of(stored);
  const std::vector<std::string> new_lines = lines_of(wanted);
  const auto [was, is] =
      std::mismatch(old_lines.begin(), old_lines.end() - 1, new_lines.begin(), new_lines.end() - 1);
  std::string place;
  for (auto line = old_lines.begin(); line != was; ++line) {
    if (line->empty()) place.clear();
    if (line->starts_with('[')) place = " in " + *line;
    if (line->starts_with("name = ")) place += line->substr(std::strlen("name ="));
  }
  const auto key = [](const std::string& line) { return line.substr(0, line.find(" = ")); };
  if (key(*was) != key(*is) && old_lines.size() < new_lines.size())
    return fmt::format("the config adds `{}`{}", *is, place);
  if (key(*was) != key(*is) && old_lines.size() > new_lines.size())
    return fmt::format("the config lacks `{}`{}", *was, place);
  return fmt::format("the config has `{}`{}, where the run had `{}`", *is, place, *was);
}

std::string forbidden_change(const Config& stored, const Config& wanted) {
  if (wanted.stages.size() < stored.stages.size()) {
    return fmt::format("the run had {} stages and the config has {}", stored.stages.size(),
                       wanted.stages.size());
  }
  Config plain = wanted;
  plain.sweep.reset();
  return first_difference(resolved_text(extended(stored, plain)), resolved_text(plain));
}

std::string changed_input(const std::vector<std::string>& stored, const Config& config) {
  for (const std::string& entry : input_checksums(config)) {
    if (std::ranges::find(stored, entry) == stored.end()) {
      return entry.substr(entry.find(' ') + 1) + " has changed since the run began";
    }
  }
  return {};
}

/// Throws `RunError` with the reason if the checkpoint cannot serve.
Checkpoint usable_checkpoint(const fs::path& path, const Config& config, const ResultReader& result) {
  Checkpoint checkpoint = read_checkpoint(path);
  const std::size_t stage = checkpoint.summary.stages.size();
  if (stage >= config.stages.size() ||
      !forbidden_change(parse_config({checkpoint.config, path, {}}), config).empty()) {
    throw RunError("it belongs to another run");
  }
  const auto frames = static_cast<std::int64_t>(result.frame_count());
  const auto events = static_cast<std::int64_t>(result.event_count(config.stages[stage].name).value_or(0));
  if (frames < checkpoint.ledger.stored_frames || events < checkpoint.ledger.stored_events ||
      result.summary().stages.size() < stage) {
    throw RunError("it is newer than the result");
  }
  return checkpoint;
}

/// Also true of what cannot be looked at, or of a link to a disk that is away: reading it will give the
/// reason.
bool may_exist(const fs::path& path) {
  std::error_code error;
  return fs::symlink_status(path, error).type() != fs::file_type::not_found;
}

/// For a result of format 1, which does not say whether its run has written a checkpoint. Where this misses
/// one, the finished stages took less than the time between two checkpoints, and the running stage did too.
bool shows_a_checkpoint(const Summary& summary, const Config& stored, const CheckpointFiles& files) {
  double seconds = 0;
  for (const StageSummary& stage : summary.stages) {
    if (stage.finished) seconds += stage.seconds;
  }
  if (seconds > 60 * stored.output.checkpoint_minutes) return true;
  // A stage that is still running gets its summary only just before a checkpoint is written.
  return !summary.stages.empty() && !summary.stages.back().finished && !may_exist(files.partial);
}

/// The stored config. Throws `InputError` unless `config` is that, or extends it.
Config accepted_config(const Config& config, const ResultReader& result, const fs::path& path) {
  Config stored = parse_config({result.config(), path, {}});
  std::string change = forbidden_change(stored, config);
  if (change.empty()) change = changed_input(result.input_files(), config);
  if (!change.empty()) {
    throw InputError(fmt::format(
        "cannot continue {}: {}. Only a longer last stage and more stages are accepted; --force starts again",
        path.string(), change));
  }
  return stored;
}

Continuation find_checkpoint(const Config& config, const ResultReader& result, const fs::path& result_path,
                             const RunOptions& options) {
  const std::string name = result_path.string();
  const Config stored = accepted_config(config, result, result_path);
  const Summary summary = result.summary();
  Continuation continuation;
  continuation.adds_stages = config.stages.size() > stored.stages.size();

  const CheckpointFiles files(result_path);
  int unusable = 0;
  for (const fs::path& path : {files.latest, files.previous}) {
    if (!may_exist(path)) continue;
    try {
      continuation.checkpoint = usable_checkpoint(path, config, result);
      if (unusable > 0)
        log_to(options, LogLevel::warning, "falling back to the previous checkpoint, " + path.string());
      return continuation;
    } catch (const RunError& error) {
      log_to(options, LogLevel::warning,
             fmt::format("the checkpoint {} is damaged or unusable: {}", path.string(), error.what()));
      continuation.latest_is_unusable |= path == files.latest;
      ++unusable;
    }
  }
  // Starting again erases the result. That is safe only for a run that has yet to reach its first checkpoint.
  if (summary.finished || unusable > 0 ||
      result.checkpointed().value_or(shows_a_checkpoint(summary, stored, files))) {
    throw InputError(fmt::format(
        "cannot continue {}: it has no usable checkpoint ({} is {}), and is left as it is. Put a checkpoint "
        "back, or give --force to erase its {} frames and start again",
        name, files.latest.string(), continuation.latest_is_unusable ? "unusable" : "missing",
        result.frame_count()));
  }
  log_to(options, LogLevel::warning,
         name + " ended before its first checkpoint: starting from the beginning");
  return continuation;
}

std::optional<Summary> summary_if_finished(const Config& config, const ResultReader& result,
                                           const fs::path& path) {
  Summary summary = result.summary();
  if (!summary.finished || accepted_config(config, result, path).stages != config.stages) return std::nullopt;
  return summary;
}

}  // namespace

std::vector<std::string> input_checksums(const Config& config) {
  std::vector<std::string> entries;
  for (const std::string& name : config.input_files()) {
    const fs::path path = config.path_of(name);
    // A result may be huge, and may rightly have grown since.
    if (!fs::is_regular_file(path) || looks_like_result(path)) continue;
    entries.push_back(fmt::format("{:08x} {}", file_checksum(path), name));
  }
  return entries;
}

std::optional<Summary> finished_result(const Config& config, const fs::path& path) try {
  std::error_code error;
  if (!fs::is_regular_file(path, error)) return std::nullopt;
  std::optional<JournaledFile> file(std::in_place, path, JournaledFile::Access::read);
  // A kill within the last commit leaves a file that other programs cannot read until a writer has opened it.
  if (file->torn() && !write_obstacle(path)) file.emplace(path, JournaledFile::Access::write);
  return summary_if_finished(config, ResultReader(*file), path);
} catch (const InputError&) {
  // `open_output` will say what is wrong.
  return std::nullopt;
}

void examine_result(const Config& config, JournaledFile& file, const RunOptions& options) {
  const ResultReader result(file);
  if (!summary_if_finished(config, result, file.path()))
    find_checkpoint(config, result, file.path(), options);
}

Continuation open_output(const Config& config, const RunOptions& options, const fs::path& path,
                         std::optional<JournaledFile>& file) {
  check_output(path, config, options.if_exists);
  if (fs::exists(path)) {
    check_writable(path);
    file.emplace(path, JournaledFile::Access::write);
  }
  if (options.if_exists != IfExists::resume) return {};
  if (file && !file->blank()) return find_checkpoint(config, ResultReader(*file), path, options);
  if (may_exist(CheckpointFiles(path).latest)) {
    log_to(options, LogLevel::warning,
           path.string() + " is missing, so its checkpoint is of no use: starting again");
  }
  return {};
}

}  // namespace carom

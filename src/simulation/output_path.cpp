#include "simulation/output_path.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "carom/errors.hpp"

namespace carom {

namespace fs = std::filesystem;

namespace {

fs::path folder_of(const fs::path& output) { return output.has_parent_path() ? output.parent_path() : "."; }

}  // namespace

fs::path output_path(const Config& config, const RunOptions& options) {
  if (!options.output.empty()) return options.output;
  if (!config.output.file.empty()) return config.output.file;
  return config.source.path.stem() += ".h5md";
}

void check_output(const fs::path& output, const Config& config, IfExists if_exists) {
  const std::string name = output.string();
  const fs::path folder = folder_of(output);
  std::error_code error;
  if (!fs::is_directory(folder, error)) {
    throw InputError("cannot write " + name + ": there is no folder " + folder.string());
  }
  if (!fs::exists(output, error)) {
    if (error) throw InputError("cannot write " + name + ": " + error.message());
    return check_writable(output);
  }
  if (!fs::is_regular_file(output)) throw InputError("cannot write " + name + ": it is not a regular file");

  std::vector<fs::path> inputs{config.source.path};
  for (const std::string& file : config.input_files()) inputs.push_back(config.path_of(file));
  for (const fs::path& input : inputs) {
    if (fs::equivalent(input, output, error)) {
      throw InputError("will not overwrite " + name + ", which this run reads: choose another --output");
    }
  }
  if (if_exists == IfExists::refuse) {
    throw InputError("will not overwrite " + name +
                     ": add --continue to resume or extend it, --force to replace it, or another --output");
  }
  if (if_exists == IfExists::overwrite) check_writable(output);
}

std::error_code write_obstacle(const fs::path& output) {
  for (const fs::path& path : {folder_of(output), output}) {
    if (faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) != 0 && errno != ENOENT) {
      return {errno, std::generic_category()};
    }
  }
  return {};
}

void check_writable(const fs::path& output) {
  if (const std::error_code error = write_obstacle(output)) {
    throw InputError("cannot write " + output.string() + " and its checkpoints: " + error.message());
  }
}

}  // namespace carom

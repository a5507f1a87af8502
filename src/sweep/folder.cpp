#include "sweep/folder.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <fstream>
#include <set>

#include "carom/errors.hpp"
#include "io/checkpoint.hpp"
#include "io/result_reader.hpp"
#include "simulation/continuation.hpp"
#include "simulation/output_path.hpp"

namespace carom::sweep {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse_existing(const fs::path& path) {
  throw InputError(fmt::format("{} exists; give --continue to finish that sweep, or --force to replace it",
                               path.string()));
}

/// Whether the file is a readable result of other settings. What else is wrong with it, its own run will say.
bool has_other_settings(const fs::path& file, const Config& config) try {
  return ResultReader(file).config() != resolved_text(config);
} catch (const InputError&) {
  return false;
}

/// Refuses a changed config before any member starts, and not one member at a time.
void check_stored_members(const Plan& plan, const fs::path& folder, IfExists if_exists) {
  std::vector<bool> examined(plan.points.size());
  for (const Member& member : plan.members) {
    const fs::path file = folder / member.file;
    if (!exists(file)) continue;
    const Config config = plan.config_of(member);
    check_output(file, config, if_exists);
    if (if_exists == IfExists::resume && !examined[member.point] && has_other_settings(file, config)) {
      JournaledFile stored(file, JournaledFile::Access::read);
      examine_result(config, stored, {});
    }
    examined[member.point] = true;
  }
}

/// Makes the folder, after every check that needs no journal.
const fs::path& prepare(const Plan& plan, const Share& share, const fs::path& folder, IfExists if_exists) {
  std::error_code error;
  if (fs::exists(folder, error) && !is_directory(folder)) {
    throw InputError(fmt::format("{} is a file, and a sweep's output is a folder", folder.string()));
  }
  // The tasks of an array find each other's files, but then they find a journal too.
  if (if_exists == IfExists::refuse && is_directory(folder, error) && !is_empty(folder) &&
      (share.count == 1 || !exists(folder / Journal::file_name))) {
    refuse_existing(folder);
  }
  if (if_exists != IfExists::refuse) check_stored_members(plan, folder, if_exists);
  create_directories(folder, error);
  if (error) throw InputError(fmt::format("cannot make the folder {}: {}", folder.string(), error.message()));
  return folder;
}

/// Readers see the old table or the new one, and never a part.
void replace_file(const fs::path& path, const std::string& content) {
  const fs::path partial = fmt::format("{}.{}.partial", path.string(), getpid());
  std::ofstream stream(partial, std::ios::binary);
  stream << content;
  stream.close();
  if (!stream) {
    const std::string cause = std::generic_category().message(errno);
    remove(partial);
    throw RunError(fmt::format("cannot write {}: {}", path.string(), cause));
  }
  rename(partial, path);
}

}  // namespace

Folder::Folder(const Plan& plan, const Share& share, fs::path path, IfExists if_exists)
    : plan_(plan), path_(std::move(path)), journal_(prepare(plan, share, path_, if_exists), share) {
  if (if_exists == IfExists::refuse) refuse_other_settings();
  for (const std::size_t index : share.members(plan)) {
    const Member& member = plan.members[index];
    const fs::path file = path_ / member.file;
    if (if_exists == IfExists::resume || !exists(file)) continue;
    if (if_exists == IfExists::refuse) refuse_existing(file);
    // All at once, so that a kill cannot leave old members among the new, in the folder or in the tables.
    record({member.file, plan.points[member.point].fingerprint, Status::pending, {}, {}});
    CheckpointFiles(file).remove();
    remove(file);
  }
}

void Folder::refuse_other_settings() {
  std::set<std::string> fingerprints;
  for (const Point& point : plan_.points) fingerprints.insert(point.fingerprint);
  journal_.with_results([&](const auto& recorded) {
    for (const auto& [file, result] : recorded) {
      if (!fingerprints.contains(result.fingerprint)) refuse_existing(path_);
    }
  });
}

Tables Folder::write_tables(const Effort& effort) {
  Tables tables;
  journal_.with_results([&](const auto& recorded) {
    std::vector<MemberResult> results(plan_.members.size());
    for (std::size_t index = 0; index < results.size(); ++index) {
      const Member& member = plan_.members[index];
      const auto entry = recorded.find(member.file);
      if (entry != recorded.end() && entry->second.fingerprint == plan_.points[member.point].fingerprint) {
        results[index] = entry->second;
      }
    }
    tables = make_tables(plan_, results, effort);
    replace_file(path_ / "results.csv", tables.results);
    replace_file(path_ / "averages.csv", tables.averages);
    replace_file(path_ / "sweep.json", tables.json);
  });
  return tables;
}

}  // namespace carom::sweep

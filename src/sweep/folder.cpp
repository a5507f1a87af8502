#include "sweep/folder.hpp"

#include "sweep/tables.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <set>

#include "base/interruption.hpp"
#include "carom/errors.hpp"
#include "io/checkpoint.hpp"
#include "io/disk_file.hpp"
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
    allow_interruption();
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

/// What the journal holds of a member with its present settings.
MemberResult result_of(const Plan& plan, const Member& member,
                       const std::map<std::string, MemberResult>& recorded) {
  const auto entry = recorded.find(member.file);
  const bool current =
      entry != recorded.end() && entry->second.fingerprint == plan.points[member.point].fingerprint;
  return current ? entry->second : MemberResult{};
}

/// Removes the tables that a killed sweep was writing. No other process may be writing any now.
void remove_partial_tables(const fs::path& folder) {
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    for (const char* pattern : {"results.csv.*.partial", "averages.csv.*.partial", "sweep.json.*.partial",
                                "curves.json.*.partial", "curves_*.csv.*.partial"}) {
      if (fnmatch(pattern, entry.path().filename().c_str(), 0) == 0) fs::remove(entry.path());
    }
  }
}

}  // namespace

Folder::Folder(const Plan& plan, const Share& share, fs::path path, IfExists if_exists)
    : plan_(plan), path_(std::move(path)), journal_(prepare(plan, share, path_, if_exists), share) {
  if (if_exists == IfExists::refuse) refuse_other_settings();
  if (journal_.read_only()) require_finished(share, if_exists);
  if (!journal_.read_only() && share.count == 1) remove_partial_tables(path_);
  if (if_exists == IfExists::resume) return;
  for (const std::size_t index : share.members(plan)) {
    if (if_exists == IfExists::refuse) allow_interruption();
    const Member& member = plan.members[index];
    const fs::path file = path_ / member.file;
    if (!exists(file)) continue;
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

void Folder::require_finished(const Share& share, IfExists if_exists) {
  journal_.with_results([&](const auto& recorded) {
    for (const std::size_t index : share.members(plan_)) {
      const Member& member = plan_.members[index];
      if (if_exists != IfExists::resume || result_of(plan_, member, recorded).status != Status::finished) {
        throw InputError(
            fmt::format("cannot write to {}, and {} has yet to run", path_.string(), member.file));
      }
    }
  });
}

void Folder::record(const MemberResult& result) {
  if (!journal_.read_only()) journal_.append(result);
}

Tables Folder::write_tables(const Effort& effort) {
  Tables tables;
  journal_.with_results([&](const auto& recorded) {
    std::vector<MemberResult> results;
    results.reserve(plan_.members.size());
    for (const Member& member : plan_.members) results.push_back(result_of(plan_, member, recorded));
    tables = make_tables(plan_, results, effort);
    if (journal_.read_only()) return;
    std::filesystem::remove(path_ / "curves.json");
    replace_file(path_ / "results.csv", tables.results);
    replace_file(path_ / "averages.csv", tables.averages);
    replace_file(path_ / "sweep.json", tables.json);
    // They take a pass over every result, so only the process that sees the sweep's end makes them.
    const auto has_ended = [](const MemberResult& result) {
      return result.status == Status::finished || result.status == Status::failed;
    };
    if (!std::ranges::all_of(results, has_ended)) return;
    remove_partial_tables(path_);
    for (const auto& [name, text] : curve_files(plan_, results, path_)) replace_file(path_ / name, text);
  });
  return tables;
}

}  // namespace carom::sweep

#include "sweep/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>

#include "base/interruption.hpp"
#include "carom/errors.hpp"
#include "formats/text.hpp"
#include "setup/config/overrides.hpp"
#include "setup/refuse.hpp"
#include "simulation/stage_plan.hpp"

namespace carom::sweep {
namespace {

/// FNV-1a with SplitMix64's finish. Seeds and file names follow from it, so it must never change.
std::uint64_t hash(std::string_view text) {
  std::uint64_t sum = 0xcbf29ce484222325;
  for (const char byte : text) sum = (sum ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  sum = (sum ^ (sum >> 30)) * 0xbf58476d1ce4e5b9;
  sum = (sum ^ (sum >> 27)) * 0x94d049bb133111eb;
  return sum ^ (sum >> 31);
}

/// Fifteen digits are all that a spreadsheet keeps.
constexpr std::uint64_t seed_limit = 1'000'000'000'000'000;

/// Readable, safe in any shell and file system, and distinct for distinct values.
std::string file_stem(const std::vector<std::string>& keys, const std::vector<std::string>& values,
                      const std::string& identity) {
  constexpr std::size_t longest = 120;
  std::string stem;
  bool lossy = false;
  for (std::size_t k = 0; k < keys.size(); ++k) {
    std::string part = keys[k].substr(keys[k].rfind('.') + 1) + "-" + values[k];
    lossy |= values[k].find_first_not_of("0123456789.e+-") != std::string::npos;
    std::erase_if(part, [](char c) { return c == '"' || c == '\'' || c == '[' || c == ']' || c == ' '; });
    std::replace_if(
        part.begin(), part.end(),
        [](unsigned char c) { return std::isalnum(c) == 0 && c != '.' && c != '-' && c != '+'; }, '_');
    stem += part + "_";
  }
  if (!lossy && stem.size() <= longest) return stem;
  return fmt::format("{}{:012x}_", stem.substr(0, longest), hash(identity) >> 16);
}

bool has_random_dynamics(const StageConfig& stage) {
  return stage.thermostat || stage.brownian || stage.langevin || stage.white_noise ||
         stage.wall_temperature != decltype(stage.wall_temperature){};
}

Point make_point(const Config& swept, const PointConfigs& configs, std::vector<std::string> values,
                 const std::vector<std::string>& overrides) {
  Point point;
  point.values = std::move(values);
  try {
    point.config = configs.with(overrides);
    point.outline = SystemPlan(point.config, setup_hooks({})).outline();
    check_measurements(point.config, point.outline);
  } catch (const InputError& error) {
    if (overrides.empty()) throw;
    throw InputError(
        fmt::format("{} (in the sweep's members with {})", error.what(), joined(overrides, ", ")));
  }
  if (swept.sweep->replicas > 1 && !point.outline.uses_seed &&
      std::none_of(point.config.stages.begin(), point.config.stages.end(), has_random_dynamics)) {
    refuse(swept.where("sweep.replicas"),
           "the replicas would be identical, because nothing in this run is random; set system.velocities = "
           "\"draw\"");
  }
  point.fingerprint = fmt::format("{:016x}", hash(point.config.source.text));
  return point;
}

/// For each axis, the first one that varies in step with it, which may be itself.
std::vector<std::size_t> leaders_of(const SweepConfig& sweep) {
  std::map<std::string, std::size_t> followers;
  std::vector<std::size_t> leaders;
  for (const SweepAxis& axis : sweep.axes) {
    leaders.push_back(followers.try_emplace(axis.key, leaders.size()).first->second);
    for (const std::vector<std::string>& group : sweep.together) {
      if (std::ranges::count(group, axis.key) == 0) continue;
      for (const std::string& key : group) followers.emplace(key, leaders.back());
    }
  }
  return leaders;
}

std::size_t count_points(const Config& swept, const std::vector<std::size_t>& leaders) {
  double points = 1;
  for (std::size_t k = 0; k < leaders.size(); ++k) {
    const SweepAxis& axis = swept.sweep->axes[k];
    if (axis.key == "seed" || axis.key.starts_with("output.")) {
      refuse(swept.where("sweep." + axis.key),
             "{} cannot be swept: each member gets its own seed and file; use replicas", axis.key);
    }
    if (leaders[k] == k) points *= static_cast<double>(axis.values.size());
  }
  const double members = points * static_cast<double>(swept.sweep->replicas);
  if (members > static_cast<double>(max_members)) {
    refuse(swept.where("sweep"), "the sweep has {:.0f} members, and the limit is {}", members, max_members);
  }
  return static_cast<std::size_t>(points);
}

}  // namespace

Plan::Plan(const Config& swept) : config(swept) {
  if (!swept.sweep) {
    refuse(swept.source.path.string(),
           "there is no [sweep] table; add one, or give --set sweep.replicas=COUNT");
  }
  const std::vector<SweepAxis>& axes = swept.sweep->axes;
  for (const SweepAxis& axis : axes) keys.push_back(axis.key);

  const std::vector<std::size_t> leaders = leaders_of(*swept.sweep);
  const std::size_t point_count = count_points(swept, leaders);
  const PointConfigs configs(swept.source);
  for (std::size_t index = 0; index < point_count; ++index) {
    allow_interruption();
    std::vector<std::string> values;
    std::vector<std::string> overrides;
    std::size_t stride = point_count;
    std::vector<std::size_t> places;
    for (std::size_t k = 0; k < axes.size(); ++k) {
      if (leaders[k] == k) stride /= axes[k].values.size();
      places.push_back(leaders[k] == k ? index / stride % axes[k].values.size() : places[leaders[k]]);
      values.push_back(axes[k].values[places.back()]);
      overrides.push_back(axes[k].key + "=" + values.back());
    }
    points.push_back(make_point(swept, configs, values, overrides));

    std::sort(overrides.begin(), overrides.end());
    const std::string identity = joined(overrides, "\n");
    const std::string stem = file_stem(keys, values, identity);
    for (std::int64_t replica = 0; replica < swept.sweep->replicas; ++replica) {
      allow_interruption(members.size());
      const std::uint64_t seed = hash(fmt::format("{}\n{}\n{}", swept.seed, identity, replica)) % seed_limit;
      members.push_back({index, replica, seed, fmt::format("{}replica-{}.h5md", stem, replica)});
    }
  }
}

Config Plan::config_of(const Member& member) const {
  Config result = points[member.point].config;
  result.seed = member.seed;
  result.source.overrides.push_back(fmt::format("seed={}", member.seed));
  return result;
}

Share Share::parse(const std::string& text) {
  const auto read = [](std::string_view digits, std::size_t& number) {
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
    return error == std::errc() && end == digits.data() + digits.size();
  };
  Share share;
  const std::size_t slash = text.find('/');
  if (slash == std::string::npos || !read(text.substr(0, slash), share.index) ||
      !read(text.substr(slash + 1), share.count) || share.count == 0 || share.count > max_members ||
      share.index > share.count) {
    throw InputError(fmt::format("--task {}: expected I/COUNT, such as 3/8, with I from 0 to COUNT", text));
  }
  share.index %= share.count;
  return share;
}

std::vector<std::size_t> Share::members(const Plan& plan) const {
  std::vector<std::size_t> indices;
  for (std::size_t member = index; member < plan.members.size(); member += count) indices.push_back(member);
  return indices;
}

}  // namespace carom::sweep

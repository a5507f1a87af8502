#include "setup/file_keys.hpp"

#include <algorithm>

#include "setup/geometry.hpp"
#include "setup/refuse.hpp"

namespace carom {
namespace {

[[noreturn]] void refuse_bare_type(const Config& config, const Frame& frame, std::int64_t type) {
  // The lengths that the file holds are a guide to the limits.
  double shortest = never;
  double longest = 0;
  for (std::size_t k = 0; k < frame.bond_types.size(); ++k) {
    if (frame.bond_types[k] != type) continue;
    const Bond& bond = frame.interactions.bonds[k];
    const double length = norm(shortest_way(frame, bond.second, bond.first));
    shortest = std::min(shortest, length);
    longest = std::max(longest, length);
  }
  refuse(config.where("system.file"),
         "{0} has bonds of type {1}, from {2:.6g} to {3:.6g} long, but no limits for them; add [[bond]] with "
         "type = {1} and length = [least, greatest]",
         config.system.file, type, shortest, longest);
}

}  // namespace

void apply_bond_limits(const Config& config, Frame& frame) {
  std::vector<Bond>& bonds = frame.interactions.bonds;
  for (std::size_t index = 0; index < config.bonds.size(); ++index) {
    const BondConfig& entry = config.bonds[index];
    if (entry.lists_pairs()) continue;
    bool is_used = false;
    for (std::size_t k = 0; k < bonds.size(); ++k) {
      if (entry.type && (frame.bond_types.empty() || frame.bond_types[k] != entry.type)) continue;
      bonds[k].shortest = entry.length.shortest;
      bonds[k].longest = entry.length.longest;
      is_used = true;
    }
    if (is_used) continue;
    refuse(config.where(fmt::format("bond.{}", index)), "bond.{} is for the bonds{} of {}, which has none",
           index, entry.type ? fmt::format(" of type {}", *entry.type) : "", config.system.file);
  }
  for (std::size_t k = 0; k < frame.bond_types.size(); ++k) {
    if (bonds[k].longest == 0) refuse_bare_type(config, frame, frame.bond_types[k]);
  }
}

}  // namespace carom

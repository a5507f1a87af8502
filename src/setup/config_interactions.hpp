#pragma once

#include "carom/config.hpp"
#include "carom/system.hpp"
#include "setup/build_system.hpp"

// What [[pair]], [[chain]] and [[bond]] come to, once the species have their names. All throw `InputError`.

namespace carom {

/// Refuses a name that is not among `names`, at the config's `key`.
std::int32_t species_index(const Config& config, const std::string& key, const std::string& name,
                           const std::vector<std::string>& names);

std::vector<PairPotential> pair_potentials(const Config& config,
                                           const std::vector<std::string>& species_names);

std::vector<PairRestitution> pair_restitutions(const Config& config, std::size_t stage,
                                               const std::vector<std::string>& species_names);

/// By species; empty if all are driven alike.
std::vector<Drive> species_drives(const Config& config, std::size_t stage,
                                  const std::vector<std::string>& species_names,
                                  const std::vector<Material>& materials);

/// The beads of all chains.
std::size_t bead_count(const Config& config);
/// For each [[chain]], the species that repeat along it.
std::vector<std::vector<std::int32_t>> chain_sequences(const Config& config,
                                                       const std::vector<std::string>& species_names);

/// Calls `visit(index of the [[chain]], id, place along the chain)` for every bead, in the order of ids.
template <class Visit>
void for_each_bead(const Config& config, Visit visit) {
  std::uint32_t id = 0;
  for (std::size_t index = 0; index < config.chains.size(); ++index) {
    const ChainConfig& chain = config.chains[index];
    for (std::int64_t copy = 0; copy < chain.count; ++copy) {
      for (std::int64_t place = 0; place < chain.length; ++place) visit(index, id++, place);
    }
  }
}

/// Adds the bonds of chains and lists. Each replaces any earlier bond between the same two particles.
void add_bonds(const Config& config, std::size_t particles, std::vector<Bond>& bonds,
               const SetupHooks& hooks);

/// Puts the config's pairs, chains and lists of bonds after those that a start file or a caller brought. The
/// entries of [[bond]] that list no pairs are left to the reader of the file.
void add_interactions(const Config& config, System& system, const SetupHooks& hooks);

}  // namespace carom

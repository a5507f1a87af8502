#pragma once

#include "setup/config/key_table.hpp"
#include "setup/config/sections.hpp"

// The tables and rules that more than one file uses. A table makes the checks that need no file and no other
// table.

namespace carom {

extern const KeyTable<Config> config_keys;
extern const KeyTable<SystemConfig> system_keys;
extern const KeyTable<ObstacleConfig> obstacle_keys;
extern const KeyTable<SpeciesConfig> species_keys;
extern const KeyTable<PairConfig> pair_keys;
extern const KeyTable<ChainConfig> chain_keys;
extern const KeyTable<BondConfig> bond_keys;
extern const KeyTable<StageConfig> stage_table;

/// Of a species or a stage.
std::string read_name(const Value& value);
/// Of two or three numbers.
Vec3 read_vector(const Value& list);
/// One axis, or a list of them.
std::array<bool, 3> read_axes(const Value& list);
std::string axes_text(std::array<bool, 3> axes);
std::string columns_text(const std::vector<ColumnChoice>& choices);

inline auto columns_among(const Fields& quantities) {
  return KeyRule([=](const Value& table) { return read_columns(table, quantities); }, columns_text);
}

}  // namespace carom

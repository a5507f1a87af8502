#pragma once

#include "carom/config.hpp"
#include "setup/config/value.hpp"

// What the rest of Carom needs of the config's reader. tables.hpp lists the tables of keys.

namespace carom {

/// The words of the config, in the order of what they stand for.
inline const Fields start_words{"random", "fcc",  "bcc",  "sc",   "hex",   "square", "file",
                                "hcp",    "nacl", "cscl", "alb2", "mgzn2", "nazn13", "basis"};
inline const Fields velocities_words{"keep", "draw", "streaming"};
inline const Fields boundary_words{"periodic", "wall"};
inline const Fields size_kind_words{"equal", "lognormal",     "normal",   "uniform",
                                    "file",  "rosin_rammler", "power_law"};
inline const Fields compress_by_words{"box", "diameters"};
inline const Fields axis_words{"x", "y", "z"};
inline const Fields wall_words{"x_low", "x_high", "y_low", "y_high", "z_low", "z_high"};
inline const Fields surface_words{"x_low", "x_high", "y_low",     "y_high",
                                  "z_low", "z_high", "container", "obstacles"};
inline const Fields profile_axis_words{"x", "y", "z", "r"};
inline const Fields shape_words{"none", "sphere", "cylinder", "plane"};

/// Reads every table into `config`, whose `source` is set.
void read_settings(Setting settings, Config& config);
/// With these shared keys, which may be null, in place of the config's.
StageConfig parse_stage(const Config& config, std::string_view keys, const Setting* shared,
                        std::vector<std::string>* warnings);
/// The key `columns`, whose own keys are among `quantities`.
std::vector<ColumnChoice> read_columns(const Value& table, const Fields& quantities);

/// A stage's resolved text below its [[stage]] line, as `parse_stage` takes it.
std::string stage_keys(const StageConfig& stage);

/// What the keys of [system] say about the number of dimensions, if anything.
std::optional<int> implied_dimensions(const SystemConfig& system);

/// The usual rule for a solid particle misses some binary crystals, so a run that starts from one looks for
/// it.
void look_for_start(const SystemConfig& system, StageConfig& stage);

}  // namespace carom

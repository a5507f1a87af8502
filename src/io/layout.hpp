#pragma once

#include <array>
#include <cstdint>
#include <string>

// The names that the writer and the reader of a result share; docs/output.md describes them.

namespace carom::layout {

/// Raised when a reader of the last format would misread the new one.
inline constexpr std::int64_t format = 2;

inline constexpr const char* trajectory = "particles/trajectory";
inline constexpr const char* frame_stage = "carom/frame_stage";
inline constexpr const char* species_names = "carom/species_names";
inline constexpr const char* summary = "carom/summary";
inline constexpr const char* stages = "carom/stages";
inline constexpr const char* config = "parameters/config";
/// An attribute of /carom: 1 once the run has written a checkpoint. Format 1 lacks it.
inline constexpr const char* checkpointed = "checkpointed";
inline constexpr const char* collision_log = "collision_log";

/// These exist only in a result that has bonds, or pair potentials.
inline constexpr const char* bonds = "connectivity/bonds";
inline constexpr const char* bond_limits = "carom/bond_limits";
inline constexpr const char* pairs = "carom/pairs";
/// These exist only with wet pairs: the captures of all frames in one list, and where each frame's end.
inline constexpr const char* captures = "carom/captures/value";
inline constexpr const char* capture_ends = "carom/captures/end";

/// Under /observables, beside "collisions", which is an integer.
inline constexpr std::array<const char*, 4> observables{"temperature", "packing_fraction", "kinetic_energy",
                                                        "potential_energy"};

inline std::string element(const std::string& name) { return trajectory + ("/" + name); }
inline std::string observable(const std::string& name) { return "observables/" + name; }
inline std::string stage(const std::string& name) { return stages + ("/" + name); }
inline std::string in_stage(const std::string& stage_name, const std::string& name) {
  return stage(stage_name) + "/" + name;
}

}  // namespace carom::layout

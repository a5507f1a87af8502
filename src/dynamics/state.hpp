#pragma once

#include <tuple>
#include <type_traits>
#include <vector>

#include "carom/system.hpp"
#include "dynamics/flight.hpp"
#include "dynamics/integrals.hpp"
#include "dynamics/physics.hpp"

namespace carom {

/// A 128-bit two's-complement integer, low word first.
using WideSum = std::array<std::uint64_t, 2>;

/// Time integrals that are 0 unless the box deforms or has a piston.
struct VolumeIntegrals {
  /// Of 1 / V.
  double inverse_volume = 0;
  /// `Integrals::virial`, with each lap's share over its volume.
  Tensor virial{};
};

constexpr auto sections_of(const VolumeIntegrals*) {
  return std::tuple{Section("inverse_volume", &VolumeIntegrals::inverse_volume),
                    Section("virial", &VolumeIntegrals::virial)};
}

/// Where a stage stands. Every member is eight bytes wide, so it can be stored as plain words.
struct Progress {
  /// T: the lap's clock runs from T to 2 T.
  double lap_length = 1;
  /// Every event before this reading of the lap's clock has happened.
  double clock = 1;
  /// The stage's time at `clock`, and at the start of the lap.
  double time = 0;
  double lap_start_time = 0;
  /// The factor on the radii at the start of the lap.
  double lap_start_scale = 1;
  /// The root-mean-square speed at the start of the lap. It sets the unit of `lap_sums`.
  double lap_start_speed = 0;
  /// Z over the last whole lap from the pairs alone, which is what ends a compression; and what surfaces add.
  double last_lap_compressibility = 0;
  double last_lap_surface_share = 0;
  /// The distance flown since the last lap that held a pair collision, as a time at the present speed.
  double quiet_time = 0;
  std::int64_t laps = 0;
  std::int64_t lap_events = 0;
  std::int64_t lap_collisions = 0;
  /// If positive, this lap ends after so many events, and not after the usual number.
  std::int64_t lap_events_allowed = 0;
  /// Nonzero once the laps have become too short to move a particle.
  std::int64_t jammed = 0;
  EventCounts counts;
  /// The finished laps' share of the integrals, and this lap's in fixed point.
  Integrals finished;
  std::array<WideSum, integral_count> lap_sums{};
  /// What rounding took from terms that were too small for the unit of `lap_sums`, in 2^-46 of that unit.
  std::array<WideSum, integral_count> lap_remainders{};
  /// For how many laps in a row the growth of the radii has been lost in rounding.
  std::int64_t laps_without_growth = 0;
  /// Nonzero if the particles had all but stopped moving against each other when this lap began.
  std::int64_t frozen = 0;
  /// As `lap_start_speed`, from the rotational energy.
  double lap_start_rim_speed = 0;
  /// If the box deforms: its edges at the start of the lap, and the rate at which its sides lengthen.
  Edges lap_start_edges{};
  Vec3 stretching{};
  /// Of each wall's vibration at the start of the lap, in turns.
  std::array<double, wall_count> wall_phases{};
  /// Of the finished laps.
  VolumeIntegrals by_volume{};
  BarostatProgress barostat{};
  SwapProgress swaps{};
  RenewalProgress renewal{};
};
static_assert(std::is_trivially_copyable_v<Progress> && sizeof(Progress) % 8 == 0);

constexpr auto sections_of(const Progress*) {
  return std::tuple{Section("lap_length", &Progress::lap_length),
                    Section("clock", &Progress::clock),
                    Section("time", &Progress::time),
                    Section("lap_start_time", &Progress::lap_start_time),
                    Section("lap_start_scale", &Progress::lap_start_scale),
                    Section("lap_start_speed", &Progress::lap_start_speed),
                    Section("last_lap_compressibility", &Progress::last_lap_compressibility),
                    Section("last_lap_surface_share", &Progress::last_lap_surface_share),
                    Section("quiet_time", &Progress::quiet_time),
                    Section("laps", &Progress::laps),
                    Section("lap_events", &Progress::lap_events),
                    Section("lap_collisions", &Progress::lap_collisions),
                    Section("lap_events_allowed", &Progress::lap_events_allowed),
                    Section("jammed", &Progress::jammed),
                    Section("counts", &Progress::counts),
                    Section("finished", &Progress::finished),
                    Section("lap_sums", &Progress::lap_sums),
                    Section("lap_remainders", &Progress::lap_remainders),
                    Section("laps_without_growth", &Progress::laps_without_growth),
                    Section("frozen", &Progress::frozen),
                    Section("lap_start_rim_speed", &Progress::lap_start_rim_speed),
                    Section("lap_start_edges", &Progress::lap_start_edges),
                    Section("stretching", &Progress::stretching),
                    Section("wall_phases", &Progress::wall_phases),
                    Section("by_volume", &Progress::by_volume),
                    Sections(&Progress::barostat),
                    Sections(&Progress::swaps),
                    Sections(&Progress::renewal)};
}

/// What a stage leaves to a later one. With it an action goes on in the middle of a window, so that many
/// short stages act as one long one.
struct Handover {
  Physics physics;
  /// The actions' sums include the lap that was under way.
  Progress progress;
  double packing_fraction = 0;
};

constexpr auto sections_of(const Handover*) {
  return std::tuple{Section("physics", &Handover::physics), Section("progress", &Handover::progress),
                    Section("packing_fraction", &Handover::packing_fraction)};
}

/// Oldest first: those of the last stage that had each action with windows.
using Handovers = std::vector<Handover>;

/// A bond that has a fixed particle, with the system's ids.
struct FixedBond {
  Bond bond;
  /// In the system's list.
  std::int64_t place = 0;
};

/// All that the rest of a stage's trajectory depends on, in id order. Any engine resumes from it exactly.
///
/// Its arrays leave the fixed particles out, so ids count the others.
struct State {
  /// As at the start of the stage.
  Box box;
  Physics physics;
  std::uint64_t seed = 0;
  /// Which random stream of the seed this stage uses.
  std::uint32_t stream = 0;
  Progress progress{};
  std::vector<Flight> flights{};
  std::vector<Timers> timers{};
  std::vector<Wraps> wraps{};
  /// As at the start of the stage, before any growth or swap.
  std::vector<Body> bodies{};
  /// These three are empty for plain hard spheres, but for the species if there are swaps. Bonds are as at
  /// the start of the stage, and the captures are complete.
  std::vector<std::int32_t> species{};
  Interactions interactions{};
  std::vector<PairEnergy> pair_energies{};
  /// Each of the rest is empty where it plays no part.
  std::vector<Spin> spins{};
  std::vector<Material> materials{};
  std::vector<PairRestitution> restitutions{};
  std::vector<Obstacle> obstacles{};
  /// In increasing order of their ids in the system.
  std::vector<FixedParticle> fixed{};
  std::vector<Wander> wanders{};
  /// With swaps: the index in `bodies` and `species` of what each particle now has.
  std::vector<std::uint32_t> origins{};
  /// For exact displacements under shear: the integral of y over the flights that have ended in this lap, in
  /// units of `height_quantum`.
  std::vector<std::int64_t> height_integrals{};
  /// These are not among `interactions`, and are in the order of their places.
  std::vector<FixedBond> fixed_bonds{};
  /// To points. A caller adds them to what `begin_stage` gives.
  std::vector<Tether> tethers{};
  /// By species, if a force or a bath goes by species. `species` is then filled.
  std::vector<Drive> drives{};
  /// The user's masses of Brownian particles, whose `bodies` have their friction instead.
  std::vector<double> masses{};
  std::vector<Swimmer> swimmers{};
};

inline Drive drive_of(const State& state, std::size_t id) {
  return state.drives.empty() ? Drive{} : state.drives[state.species[id]];
}

/// An array of a `State` with what only some physics needs of each particle. If empty, it stands for default
/// values.
template <class Value>
struct SideArray {
  using Member = std::vector<Value> State::*;

  const char* name;
  Member member;
};

inline constexpr std::tuple side_arrays{SideArray<Timers>{"timers", &State::timers},
                                        SideArray<PairEnergy>{"pair_energies", &State::pair_energies},
                                        SideArray<Spin>{"spins", &State::spins}};

/// Calls `visit(name, array)` for each of them.
template <class AnyState, class Visit>
void for_each_side_array(AnyState& state, Visit visit) {
  std::apply([&](const auto&... side) { (visit(side.name, state.*side.member), ...); }, side_arrays);
}

/// The state at the start of a stage. Give each stage of a run its own `stream`. Throws `InputError` if there
/// are no particles, if arrays differ in length (`wraps` and `species` may be empty), or for a value that is
/// not finite, a radius or mass that is not positive, steps out of order, a bond outside its limits, or a
/// periodic side that is not more than twice the range of the interactions. It does not look for overlaps.
State begin_stage(const System& system, const Physics& physics, std::uint64_t seed, std::uint32_t stream,
                  const std::vector<PairRestitution>& restitutions = {},
                  const std::vector<Drive>& drives = {}, const Handovers& before = {});

/// Brings `system` to the state's time. Growth shows in the radii and bonds, and `Physics::held_temperature`
/// is applied. The box is where its walls then stand, with positions counted from the low ones.
/// Returns the factor of that rescaling.
double end_stage(const State& state, System& system);

/// A hash of every flight, by id.
std::uint64_t digest(const State& state);

}  // namespace carom

// A measurement describes itself, in its own file. Runs, checks, estimates of memory and `analyse` read the
// description, and never ask which measurement it is.
#pragma once

#include <functional>

#include "measure/observable.hpp"

namespace carom::measure {

/// What a measurement takes, besides the positions at each sample.
struct Needs {
  /// What happens between samples, which stored frames do not tell.
  bool events = false;
  /// Each particle's velocity; the same about the mean flow; and the same particle's at an earlier time.
  bool velocities = false, heat = false, past_velocities = false;
  /// The pressure tensor, and the volume that it is over.
  bool stresses = false;
  /// Where a particle has been, across periodic boundaries and apart from any flow.
  bool paths = false;
  /// That no swap has moved a particle's size and mass.
  bool no_swaps = false;
  /// Without it the scalars mean nothing.
  bool equilibrium = false;
  /// `Moment::phase`.
  bool phase = false;
  /// A schedule that repeats, so that each block is a time origin.
  bool time_origins = false;
  /// `Subject::system`, and `Subject::with_fixed`. Each costs a copy of the system.
  bool system = false, fixed_particles = false;
};

/// The most that may change between the frames that a measurement is taken from.
enum class Change : std::uint8_t { nothing, periodic_box, box, sizes };

/// Whether the stage loses energy, or drives the particles by anything but gravity and baths.
bool is_out_of_equilibrium(const StageConfig& stage, const System& system);

/// The refusals that measurements share. Each throws `InputError`, and names the line of the config.
struct Checker {
  const Config& config;
  std::size_t index;
  /// Within the stage, such as "measure.rdf".
  std::string key;
  const System& system;
  const StageConfig& stage = config.stages[index];

  /// The cause continues a sentence that starts with the key.
  [[noreturn]] void refuse(std::string_view cause) const;
  /// Each of these three asks more than the one before.
  void fixed_sizes() const;
  void fixed_volume() const;
  void fixed_box() const;
  void smooth_particles() const;
  void bins(double extent, std::optional<double> width) const;
  /// For a coordinate of the thing that is named. It passes unless the box is known.
  void within_box(std::string_view thing, int axis, double coordinate) const;
  /// Whether the stage begins with the system's box, since no earlier one changes its sides.
  [[nodiscard]] bool knows_box() const;
  [[nodiscard]] bool is_out_of_equilibrium() const;
};

/// What is known of a stage before its particles exist.
struct Sizing {
  const StageConfig& stage;
  const Box& box;
  /// The mean at the run's start, and after any compression so far.
  double diameter, grown_diameter;
  /// As in `Subject`.
  double outermost_distance;
  /// How many are told apart; 0 if they are all taken as one.
  double species;

  /// The sums of a histogram for each pair of species. Without a width, 1,000 bins are assumed.
  [[nodiscard]] double pair_sums(double extent, std::optional<double> width) const {
    return (width ? extent / *width : 1000) * (1 + species * (species + 1) / 2);
  }
};

struct Descriptor {
  /// Its key, which also names its section of a checkpoint, and the user's schedule. The list fills these in.
  std::string_view name{};
  std::optional<Schedule> given_schedule{};

  /// The names of its values in a stage's summary.
  std::vector<const char*> scalars{};
  /// A thermostat alters these coefficients, and a summary has them first.
  bool is_transport = false;
  Needs needs{};
  Change allows = Change::nothing;
  /// Refuses a stage in which it cannot be taken.
  std::function<void(const Checker&)> check{};
  /// A warning that follows from the stage's start alone, or null.
  const char* (*caveat)(const Subject&, const System& mobile) = nullptr;
  /// The default.
  std::function<Schedule(const Subject&)> schedule{};
  /// Absent, or gives null, if there is nothing to sample.
  std::function<ObservablePointer(const Subject&, const Schedule&)> make{};
  /// A measurement that comes with it, and has no key or options of its own.
  Descriptor (*companion)() = nullptr;

  /// On the device: for each particle, and for anything that grows with the box.
  std::size_t bytes_per_particle = 0;
  std::function<double(const Sizing&)> mesh_bytes{};
  /// How many binned sums it averages, on the host.
  std::function<double(const Sizing&)> sums{};
};

#define CAROM_DECLARE(member, key, Options) Descriptor describe_##member(const Options& options);
CAROM_MEASUREMENTS(CAROM_DECLARE)
#undef CAROM_DECLARE
/// The companion of `msd`.
Descriptor describe_self_diffusion();

/// In the order of the list, each before its companion.
std::vector<Descriptor> descriptors_of(const MeasureConfig& asked);
bool any_needs(const MeasureConfig& asked, bool Needs::*need);
/// None, for a name that no measurement has.
Needs needs_of(std::string_view name);

/// Default schedules: so many units apart, or ever further in a gas that cools freely; one unit apart
/// whatever the stage; and doubling from well under a mean free time.
std::function<Schedule(const Subject&)> spaced(double units);
Schedule each_unit(const Subject& subject);
Schedule doubling(const Subject& subject);

/// A `make` for an observable that is built from the subject and these arguments.
template <class Kind, class... Arguments>
auto maker(Arguments... arguments) {
  return [=](const Subject& of, const Schedule&) { return std::make_unique<Kind>(of, arguments...); };
}

}  // namespace carom::measure

#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "carom/config.hpp"
#include "carom/system.hpp"
#include "engine/engine.hpp"

namespace carom {

/// How set-up reaches the layers above it.
struct SetupHooks {
  static constexpr auto ignore = [](const auto&...) {};

  /// Loads a frame of a .h5md result; a negative one counts from the end. `velocity` may be left empty.
  std::function<System(const std::filesystem::path& path, std::int64_t frame)> load_result;
  std::function<void(const std::string& message)> warn = ignore;
  /// Called a few times a second while a random start grows, with the share done. It may throw to stop.
  std::function<void(double done)> progress = ignore;
  /// Called many times a second throughout set-up, on its thread. It throws to stop.
  std::function<void()> check_stop = {};
  /// Says how an input was read.
  std::function<void(const std::string& message)> note = ignore;
  /// Called for each column of a start file or size table, with what it became.
  std::function<void(const std::string& file, const std::string& column, const std::string& use)> column =
      ignore;
};

/// What a config's system will be.
struct SystemOutline {
  struct Species {
    std::string name;
    std::size_t count = 0;
    double mean_diameter = 0;
    double mean_mass = 0;
    double largest_diameter = 0;
  };
  struct SlabShape {
    int axis = 0;
    double thickness = 0;
    double packing_fraction = 0;
    /// About how many particles start outside it.
    std::size_t outside = 0;
    /// Left empty at each surface, for cores that are wider than the particles.
    double gap = 0;
    /// Of a crystal: its sites, which the slab fills exactly.
    std::size_t sites = 0;
  };
  std::size_t particles = 0;
  Box box;
  double packing_fraction = 0;
  double smallest_diameter = 0;
  double largest_diameter = 0;
  std::vector<Species> species;
  /// Whether the seed affects the system.
  bool uses_seed = false;
  std::vector<PairPotential> pairs{};
  std::size_t bonds = 0;
  /// The furthest that two particles act on each other; 0 for plain hard spheres.
  double range = 0;
  std::optional<SlabShape> slab{};
  std::vector<Material> materials{};
  std::vector<Obstacle> obstacles{};

  [[nodiscard]] std::vector<std::string> species_names() const;
  [[nodiscard]] std::size_t mobile_particles() const;
  [[nodiscard]] bool is_obstructed() const {
    return !obstacles.empty() || std::ranges::any_of(materials, &Material::fixed);
  }
};

/// Set-up in two steps, so that a caller can choose a device, or refuse, before anything big is allocated.
class SystemPlan {
 public:
  /// Makes every check that needs no dynamics, the stages' against the system too, and throws `InputError`.
  /// It reads a start file, but allocates nothing per particle for a generated start, unless it has
  /// [[bond]] or must try its lattice.
  explicit SystemPlan(const Config& config, SetupHooks hooks = {});
  ~SystemPlan();

  [[nodiscard]] const SystemOutline& outline() const;
  /// Whether `build` will draw the velocities, and not keep a file's. Ask before `build`.
  [[nodiscard]] bool draws_velocities() const;

  /// Call it once. Only a random start uses the device, and the bits depend neither on it nor on the options.
  /// Throws `InputError`, with the packing fraction reached, if a random start jams short of its target.
  System build(const std::shared_ptr<Device>& device, const EngineOptions& options = {});

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

/// Both steps at once.
System build_system(const Config& config, const std::shared_ptr<Device>& device,
                    const EngineOptions& options = {}, const SetupHooks& hooks = {});

/// The counts, means and packing fraction of an existing system.
SystemOutline outline_of(const System& system);

}  // namespace carom

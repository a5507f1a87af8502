#include "setup/file_start.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "formats/frame.hpp"
#include "formats/frame_reader.hpp"
#include "setup/checks.hpp"
#include "setup/config/sections.hpp"
#include "setup/config_interactions.hpp"
#include "setup/config_shapes.hpp"
#include "setup/file_keys.hpp"
#include "setup/geometry.hpp"
#include "setup/input_account.hpp"

namespace carom {
namespace {

class FileStart {
 public:
  FileStart(const Config& config, const SetupHooks& hooks)
      : config_(config), keys_(config.system), hooks_(hooks), file_(config.path_of(keys_.file).string()) {}

  System load() {
    Frame frame = read();
    const std::vector<std::int64_t> lines = frame.line;
    System system = complete(std::move(frame));
    const SystemOutline outline = outline_of(system);
    // The search for overlaps takes no core to be far wider than the box.
    if (!system.interactions.plain() || system.box.tilt.any()) check_fit(config_, outline);
    check_bonds(system, keys_.overlap_tolerance, file_, hooks_);
    remove_overlaps(system, keys_.overlap_tolerance, file_, hooks_, lines);
    check_fit(config_, outline);
    return system;
  }

 private:
  /// Adds what the config gives.
  System complete(Frame frame) {
    if (keys_.particles && static_cast<std::size_t>(*keys_.particles) != frame.size()) {
      refuse(config_.where("system.particles"), "system.particles contradicts {}, which holds {}", file_,
             frame.size());
    }
    mark_overridden(frame.account);
    tell(hooks_, file_, frame.account);
    advise_on_stages(frame);
    apply_dimensions(frame);
    close_open_sides(frame);
    apply_box(frame);
    apply_species(config_, frame, hooks_);
    apply_velocities(frame);
    remove_flow(config_, file_, frame);
    // A run counts displacements from its own start.
    frame.wraps = {};
    if (frame.has_box()) {
      apply_bond_limits(config_, frame);
      shape_box(config_, frame.box);
      if (!config_.obstacles.empty()) frame.obstacles = obstacles_of(config_, frame.box);
      apply_materials(config_, frame.materials);
      check_shapes(config_, frame.box, frame.obstacles, frame.materials);
    }
    System system = to_system(std::move(frame), file_);
    add_interactions(config_, system, hooks_);
    if (!config_.pairs.empty() || !config_.chains.empty() || !config_.bonds.empty())
      system.interactions.forget_captures();
    hold_fixed_particles(system);
    return system;
  }

  [[nodiscard]] Frame read() const {
    std::error_code error;
    if (!std::filesystem::exists(file_, error)) {
      refuse(config_.where("system.file"),
             "{} does not exist; system.file is relative to the config's folder", file_);
    }
    const std::string extension = lower_case(std::filesystem::path(file_).extension().string());
    if (extension != ".h5md" && extension != ".h5")
      return read_frame(file_, keys_.frame, {keys_.columns, keys_.atom_style});
    if (!keys_.columns.empty() || !keys_.atom_style.empty())
      refuse(config_.where("system.file"),
             "{} is a result, which takes neither system.columns nor system.atom_style", file_);
    if (!hooks_.load_result) refuse(file_, "a result cannot be a start file here");
    Frame frame;
    static_cast<System&>(frame) = hooks_.load_result(file_, keys_.frame);
    frame.corner_known = frame.flow_is_removed = true;
    return frame;
  }

  /// So that `check` shows what the run will do with each column, and not only what the file means by it.
  void mark_overridden(Account& account) const {
    const bool gives_masses = gives_every_mass(config_);
    for (auto& [name, use] : account.columns) {
      const bool is_motion =
          use.starts_with("momentum") || use.starts_with("vx") || use == "vy" || use == "vz";
      if ((is_motion && keys_.velocities == Velocities::draw) || (use.starts_with("mass") && gives_masses) ||
          (use == "boundary" && !keys_.walled.empty()))
        use += ", which the config overrides";
    }
  }

  void advise_on_stages(const Frame& frame) const {
    for (const StageSetting& setting : frame.stage_settings) {
      if (std::ranges::none_of(config_.stages, setting.is_in)) hooks_.warn(file_ + ": " + setting.advice());
    }
  }

  /// The config says what bounds them, and may move them.
  void close_open_sides(Frame& frame) const {
    for (int axis = 0; axis < frame.box.dimensions; ++axis) {
      const bool low = frame.open[2 * axis];
      const bool high = frame.open[2 * axis + 1];
      if (!low && !high) continue;
      if (keys_.walled.empty()) {
        refuse(config_.where("system.file"),
               "{} is open along {}, and Carom needs a box: add system.boundary, with \"wall\" or "
               "\"periodic\" for each axis",
               file_, axis_words[axis]);
      }
      if (keys_.box.empty()) continue;
      const double added = keys_.box[axis] - std::exchange(frame.box.length[axis], keys_.box[axis]);
      for (Vec3& position : frame.position) position[axis] += !low ? 0 : high ? added / 2 : added;
    }
  }

  void apply_dimensions(Frame& frame) const {
    const std::optional<int> wanted = implied_dimensions(keys_);
    if (frame.dropped_depth && wanted == 3) restore_depth(frame);
    if (frame.dropped_depth && !wanted) tell(hooks_, file_, {{}, {thin_box_note}, {}});
    const bool flat = frame.box.dimensions == 3 && !first_off_plane(frame);
    if (!wanted && flat && frame.size() > 3) {
      hooks_.warn(
          file_ +
          ": all particles lie in one plane but are taken as spheres; system.dimensions = 2 makes them "
          "disks");
    }
    if (wanted.value_or(frame.box.dimensions) == frame.box.dimensions) return;
    if (!flat) {
      refuse(config_.where("system.dimensions"), "the config has {} dimensions, but {} has {}", *wanted,
             file_, frame.box.dimensions);
    }
    flatten(frame);
  }

  void apply_box(Frame& frame) const {
    if (!keys_.walled.empty())
      std::copy(keys_.walled.begin(), keys_.walled.end(), (frame.box.walled = {}).begin());
    if (keys_.box.empty()) return;
    Vec3 length;
    for (int axis = 0; axis < frame.box.dimensions; ++axis) length[axis] = keys_.box[axis];
    const Vec3 own = frame.has_box() ? frame.box.length : length;
    if (norm(own - length) > 1e-6 * norm(length)) {
      refuse(config_.where("system.box"), "system.box contradicts {}, whose box is {} x {}{}", file_, own.x,
             own.y, frame.box.dimensions == 3 ? fmt::format(" x {}", own.z) : "");
    }
    frame.box.length = own;
  }

  void apply_velocities(Frame& frame) const {
    if (keys_.velocities == Velocities::draw) {
      frame.velocity = {};
      frame.spin = {};
    } else if (!frame.velocity_doubt.empty()) {
      refuse(file_, "{}; give every [[species]] a mass, or set system.velocities = \"draw\"",
             frame.velocity_doubt);
    } else if (keys_.velocities) {
      if (frame.velocity.empty())
        refuse(config_.where("system.velocities"), "{} has no velocities to keep", file_);
    } else if (!frame.velocity.empty()) {
      if (std::all_of(frame.velocity.begin(), frame.velocity.end(), [](Vec3 v) { return v == Vec3{}; })) {
        hooks_.warn(
            file_ +
            ": every velocity is zero, so new ones are drawn; system.velocities = \"keep\" keeps them");
        frame.velocity = {};
      } else if (keys_.temperature) {
        hooks_.warn(
            fmt::format("{}: system.temperature has no effect, since the velocities of {} are kept; "
                        "system.velocities = \"draw\" draws new ones",
                        config_.where("system.temperature"), file_));
      }
    }
  }

  const Config& config_;
  const SystemConfig& keys_;
  const SetupHooks& hooks_;
  std::string file_;
};

[[noreturn]] void refuse_overlap(const Overlap& overlap, double tolerance, const std::string& source,
                                 const std::vector<std::int64_t>& lines) {
  const auto particle = [&](std::int64_t id) {
    return lines.empty() ? std::to_string(id) : fmt::format("{} (line {})", id, lines[id]);
  };
  const std::string parties =
      overlap.second >= 0
          ? fmt::format("particles {} and {}", particle(overlap.first), particle(overlap.second))
          : fmt::format("particle {} and {}", particle(overlap.first),
                        surface_name(static_cast<int>(overlap.second)));
  refuse(
      lines.empty() ? source : fmt::format("{}:{}", source, lines[std::max(overlap.first, overlap.second)]),
      "{} overlap by {:.3g}% of their contact distance, the worst of all; system.overlap_tolerance is {}",
      parties, 100 * overlap.relative, tolerance);
}

}  // namespace

void remove_overlaps(System& system, double tolerance, const std::string& source, const SetupHooks& hooks,
                     const std::vector<std::int64_t>& lines) {
  // What doubles cannot resolve, the dynamics takes as it is; so Carom's own frames load unchanged.
  const Vec3 length = system.box.length;
  const double resolution = std::numeric_limits<double>::epsilon() *
                            std::max({length.x, length.y, length.z}) / (2 * std::ranges::min(system.radius));
  const double rounding = std::clamp(64 * resolution, 1e-12, 1e-6);
  double worst = 0;
  for (const Overlap& overlap : {worst_pair_overlap(system), worst_wall_overlap(system)}) {
    if (overlap.relative > std::max(rounding, tolerance)) refuse_overlap(overlap, tolerance, source, lines);
    worst = std::max(worst, overlap.relative);
  }
  if (worst <= rounding) return;
  const double shrink = worst + rounding;
  for (double& radius : system.radius) radius *= 1 - shrink;
  system.interactions.forget_captures();
  hooks.warn(
      fmt::format("{}: particles overlap by up to {:.3g} of their contact distance; every diameter was "
                  "shrunk by that share",
                  source, worst));
}

System load_start(const Config& config, const SetupHooks& hooks) { return FileStart(config, hooks).load(); }

}  // namespace carom

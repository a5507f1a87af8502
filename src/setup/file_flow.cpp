#include "setup/file_keys.hpp"

#include <cmath>

#include "setup/refuse.hpp"

namespace carom {
namespace {

/// From the middle of the box. A velocity goes with the position that its program kept, which is the wrapped
/// one even where the file gives the unwrapped.
double height_in_flow(const Frame& frame, std::size_t id) {
  const double length = frame.box.length.y;
  const double y = frame.position[id].y;
  return y - (frame.is_unwrapped[1] ? length * std::floor(y / length) : 0) - length / 2;
}

/// The slope of vx against y, if it is over four times its standard error.
std::optional<double> plain_gradient(const Frame& frame) {
  const auto count = static_cast<double>(frame.size());
  double mean_y = 0;
  double mean_v = 0;
  for (std::size_t id = 0; id < frame.size(); ++id) {
    mean_y += height_in_flow(frame, id) / count;
    mean_v += frame.velocity[id].x / count;
  }
  double yy = 0;
  double yv = 0;
  double vv = 0;
  for (std::size_t id = 0; id < frame.size(); ++id) {
    const double y = height_in_flow(frame, id) - mean_y;
    const double v = frame.velocity[id].x - mean_v;
    yy += y * y;
    yv += y * v;
    vv += v * v;
  }
  const double explained = yy > 0 ? yv * yv / yy : 0;
  if (explained * std::max(count - 2, 1.0) <= 16 * (vv - explained)) return std::nullopt;
  return yv / yy;
}

}  // namespace

void remove_flow(const Config& config, const std::string& file, Frame& frame) {
  if (frame.velocity.empty() || !frame.has_box()) return;
  const double rate = config.stages.empty() ? 0 : config.stages[0].shear_rate;
  if (!config.system.velocities && rate != 0 && !frame.flow_is_removed) {
    if (const auto gradient = plain_gradient(frame)) {
      refuse(config.where("system.file"),
             "vx in {} has a gradient of {:.3g} along y, and the first stage adds a flow of its own; set "
             "system.velocities to \"streaming\" if the file's include that flow, or else to \"keep\"",
             file, *gradient);
    }
  }
  if (config.system.velocities != Velocities::streaming) return;
  const std::string where = config.where("system.velocities");
  if (rate == 0) refuse(where, "system.velocities = \"streaming\" needs a first stage with a shear_rate");
  if (frame.flow_is_removed)
    refuse(where, "system.velocities cannot be \"streaming\": those of {} are read without the flow already",
           file);
  for (std::size_t id = 0; id < frame.size(); ++id) frame.velocity[id].x -= rate * height_in_flow(frame, id);
}

}  // namespace carom

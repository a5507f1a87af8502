#pragma once

#include "carom/system.hpp"

namespace carom::report {

/// Where a system is seen from. `basisOf` in page/camera.js gives its angles the same meaning.
struct Viewpoint {
  /// The axis that points up, and about which the view turns.
  int up = 2;
  /// In radians: about that axis, and from level to straight above.
  double turn = 0.5;
  double elevation = 0.35;

  /// Across, up and towards the eye.
  [[nodiscard]] Vec3 seen(const Vec3& at) const;
};

/// Disks and a monolayer face on; other spheres from above one corner, with any flat walls as floor and lid.
Viewpoint viewpoint_of(const System& system);

}  // namespace carom::report

#include "simulation/particles.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace carom {

std::vector<Vec3> download(const Snapshot& snapshot, const Vec3* values) {
  std::vector<Vec3> copy(snapshot.size);
  snapshot.device->download(copy.data(), values, copy.size() * sizeof(Vec3));
  return copy;
}

std::vector<Vec3> unwrapped_positions(const System& system) {
  std::vector<Vec3> positions(system.size());
  for (std::size_t i = 0; i < system.size(); ++i) {
    positions[i] = unwrap(system.box, system.position[i], system.wraps[i]);
  }
  return positions;
}

void shrink_box(double factor, Box& box, std::vector<Vec3>& positions) {
  const auto shrink = [factor](Vec3& v) { v = {v.x / factor, v.y / factor, v.z / factor}; };
  shrink(box.length);
  std::ranges::for_each(positions, shrink);
}

void scale_bonds(std::vector<Bond>& bonds, double factor) {
  for (Bond& bond : bonds) {
    bond.shortest *= factor;
    bond.longest *= factor;
  }
}

std::string digest_text(const State& state) { return fmt::format("{:016x}", digest(state)); }

}  // namespace carom

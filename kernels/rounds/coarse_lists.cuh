#pragma once

// In a small box it is quicker to try every pair than to walk the cells, if the first test is coarse: with a
// byte to a coordinate it takes three instructions.

#include "block_group.cuh"

namespace carom::cuda {

/// Each byte is 1/256 of a period.
__device__ inline unsigned coarse_position(const rounds::Anchor& anchor) {
  return anchor.position[0] >> 24 | anchor.position[1] >> 24 << 8 | anchor.position[2] >> 24 << 16;
}

/// The least and the greatest length that a byte stands for, along the axes in use.
template <Model M>
__device__ float2 coarse_units(const rounds::World<M>& world) {
  const rounds::Float3& units = world.frame.units_per_lsb;
  const float last = units[world.rules.box.dimensions - 1];
  return {0x1p24F * fminf(fminf(units[0], units[1]), last), 0x1p24F * fmaxf(fmaxf(units[0], units[1]), last)};
}

/// The test takes all sides for the shortest and all particles for the largest, so neither may differ much.
template <Model M>
__device__ bool suits_coarse_lists(const rounds::World<M>& world) {
  const auto [finest, coarsest] = coarse_units(world);
  return !world.rules.uses(Feature::deformation) && world.class_count == 1 && coarsest < 1.5F * finest;
}

/// As `rounds::fill_list`. `positions` are every slot's `coarse_position`, and may be read 31 past the last.
template <Model M>
__device__ rounds::ListSize fill_list_coarsely(const rounds::World<M>& world, const rounds::Epoch& epoch,
                                               int slot, const unsigned* positions) {
  const rounds::ListOwner owner = rounds::owner_of_list(world, epoch, slot);
  const float reach =
      owner.reach + static_cast<float>(world.size_classes[0].radius_bound) * epoch.radius_step;
  // Each coordinate's difference may be off by one.
  const float range = fminf(reach / coarse_units(world).x + 1.75F, 256);
  const int bound = -1 - static_cast<int>(range * range);
  const unsigned own = positions[slot];
  const int count = world.particles.count;
  rounds::ListWriter writer(world.list(slot), slot);
  for (int first = 0; first < count; first += 32) {
    unsigned near = 0;
#pragma unroll
    for (int quad = 7; quad >= 0; --quad) {
      const uint4 others = reinterpret_cast<const uint4*>(positions + first)[quad];
      for (const unsigned other : {others.w, others.z, others.y, others.x}) {
        // Read with a sign, a difference of more than half a period is that to the nearest image.
        const auto apart = static_cast<int>(__vabsdiffu4(own, other));
        near = __funnelshift_l(__dp4a(apart, apart, bound), near, 1);
      }
    }
    if (const auto place = static_cast<unsigned>(slot - first); place < 32) near &= ~(1U << place);
    for (near &= ~0U >> greater(first + 32 - count, 0); near != 0; near &= near - 1) {
      const int other = first + lowest_bit(near);
      if (owner.reaches(world, fetch(world.anchors + other))) writer.add(other);
    }
  }
  return writer.finish();
}

}  // namespace carom::cuda

#pragma once

// What stands in the box: obstacles and fixed particles. A flight is followed a stretch at a time, to find
// those near its path. The time of each contact comes from the flight's own start, whichever stretch finds
// it.

#include "dynamics/surfaces/boundary.hpp"
#include "dynamics/surfaces/fixed_grid.hpp"
#include "dynamics/surfaces/tethers.hpp"

namespace carom {

/// The first contact with one of several things.
struct Hit {
  double time = never;
  int index = 0;
  /// From the thing's surface outwards.
  Vec3 normal;

  [[nodiscard]] CAROM_HD bool precedes(const Hit& other) const {
    if (time != other.time || index != other.index)
      return time != other.time ? time < other.time : index < other.index;
    return normal.x != other.normal.x   ? normal.x < other.normal.x
           : normal.y != other.normal.y ? normal.y < other.normal.y
                                        : normal.z < other.normal.z;
  }
};

/// Finds a flight's first contact. One before `from` or after `until` may be passed over.
template <Model M>
class HitSearch {
 public:
  CAROM_HD HitSearch(const Rules<M>& rules, const Flight& flight, double radius, Tethers tethers, double from,
                     double until)
      : rules_(rules),
        flight_(flight),
        radius_(radius),
        tethers_(tethers),
        from_(from),
        until_(until),
        largest_scale_(greater(rules.scale(flight.time), rules.scale(until))) {}

  CAROM_HD Hit among_obstacles() {
    double period = never;
    for (int axis = 0; axis < 3; ++axis)
      period = rules_.box.periodic(axis) ? lesser(period, rules_.period[axis]) : period;
    for (int index = 0; index < rules_.scenery.obstacle_count; ++index) {
      const Obstacle obstacle = rules_.scenery.obstacles[index];
      if (obstacle.shape == Shape::plane) {
        try_plane(obstacle, index);
      } else {
        const double reach = 1.001 * (obstacle.radius + radius_ * largest_scale_);
        for_each_stretch(period, [&](const Stretch& stretch) {
          const auto [low, high] = stretch.box(reach);
          try_images(obstacle, index, low, high);
        });
      }
    }
    return first_;
  }

  CAROM_HD Hit among_fixed_particles() {
    const Scenery& scenery = rules_.scenery;
    // The grid holds them at their first size.
    const double reach =
        1.001 * (radius_ * largest_scale_ + scenery.largest_radius * greater(largest_scale_ - 1, 0.0));
    // What the padding has to spare lets a short stretch do with one cell.
    const double spare = scenery.padding - reach;
    for_each_stretch(
        8 * spare > scenery.cell_width ? 2 * spare : scenery.cell_width, [&](const Stretch& stretch) {
          const auto [low, high] = stretch.box(-spare);
          const FixedCell first = cell_at(rules_, low);
          const FixedCell last = cell_at(rules_, high);
          for (int z = first[2]; z <= last[2]; ++z) {
            for (int y = first[1]; y <= last[1]; ++y) {
              for (int x = first[0]; x <= last[0]; ++x) {
                try_cell({x, y, z},
                         (x == first[0] ? 1 : 0) | (y == first[1] ? 2 : 0) | (z == first[2] ? 4 : 0), stretch,
                         reach);
              }
            }
          }
        });
    return first_;
  }

 private:
  /// Calls `visit(stretch)` for about `length` of the path at a time.
  template <class Visit>
  CAROM_HD void for_each_stretch(double length, Visit visit) {
    const Vec3 gravity = rules_.physics.gravity;
    const double gained = length < never ? std::sqrt(length * norm(gravity)) : 0;
    for (double from = from_; from <= until_;) {
      const Vec3 velocity = velocity_at(rules_, flight_, from);
      const double to = just_after(lesser(from + length / (norm(velocity) + gained), until_));
      const Vec3 end = position_at(rules_, flight_, to);
      const auto size = [](Vec3 vector) {
        return std::fabs(vector.x) + std::fabs(vector.y) + std::fabs(vector.z);
      };
      const double rounding = 0x1p-44 * (size(end) + size(velocity) * rules_.lap_length);
      visit(Stretch{position_at(rules_, flight_, from), end,
                    rounding + size(gravity) * (to - from) * (to - from) / 8});
      from = to;
    }
  }

  CAROM_HD void offer(const Hit& hit) {
    if (!hit.precedes(first_)) return;
    first_ = hit;
    until_ = lesser(until_, hit.time);
  }

  CAROM_HD void try_round(const RoundGap& gap, int index) {
    const double time = first_touch(rules_, flight_.time, until_, gap);
    if (time < never) offer({time, index, gap.offset_after(time - flight_.time)});
  }

  CAROM_HD void try_plane(const Obstacle& plane, int index) {
    const Vec3 normal = plane.direction;
    const FlatGap gap{dot(flight_.position - plane.centre, normal) - radius_ * rules_.scale(flight_.time),
                      dot(flight_.velocity, normal) - radius_ * rules_.physics.growth_rate,
                      dot(rules_.physics.gravity, normal)};
    const double time = first_touch(rules_, flight_.time, until_, gap);
    if (time < never) offer({time, index, normal});
  }

  [[nodiscard]] CAROM_HD Vec3 offset_from(Vec3 centre, Vec3 image) const {
    const Vec3 offset = flight_.position - centre;
    const Vec3& period = rules_.period;
    return {std::fma(-image.x, period.x, offset.x), std::fma(-image.y, period.y, offset.y),
            std::fma(-image.z, period.z, offset.z)};
  }

  CAROM_HD void try_images(const Obstacle& obstacle, int index, Vec3 low, Vec3 high) {
    const Vec3 axis = obstacle.shape == Shape::cylinder ? obstacle.direction : Vec3{};
    const auto across = [&](Vec3 vector) { return scaled_add(-dot(vector, axis), axis, vector); };
    Vec3 first;
    Vec3 last;
    CAROM_UNROLL
    for (int k = 0; k < 3; ++k) {
      // A cylinder is its own image along its axis.
      if (axis[k] != 0) continue;
      if (high[k] < obstacle.centre[k] || low[k] > obstacle.centre[k]) {
        if (!rules_.box.periodic(k)) return;
      }
      first[k] = std::ceil((low[k] - obstacle.centre[k]) * rules_.inverse_period[k]);
      last[k] = std::floor((high[k] - obstacle.centre[k]) * rules_.inverse_period[k]);
    }
    for (Vec3 image = first; image.z <= last.z; ++image.z) {
      for (image.y = first.y; image.y <= last.y; ++image.y) {
        for (image.x = first.x; image.x <= last.x; ++image.x) {
          try_round({across(offset_from(obstacle.centre, image)), across(flight_.velocity),
                     across(rules_.physics.gravity), obstacle.radius + radius_ * rules_.scale(flight_.time),
                     radius_ * rules_.physics.growth_rate, 1},
                    index);
        }
      }
    }
  }

  /// Tries the particles within `reach` of a stretch. `lowest` is as in `FixedEntry`, for the stretch's
  /// cells: each particle is tried in one of those that it shares with it.
  CAROM_HD void try_cell(FixedCell cell, int lowest, const Stretch& stretch, double reach) {
    const Scenery& scenery = rules_.scenery;
    const auto [number, turns] = wrapped(scenery, cell);
    const int end = scenery.cell_starts[number + 1];
    // Few are chosen, so a warp saves by trying them in a loop of their own.
    for (int first = scenery.cell_starts[number]; first < end; first += 32) {
      for (std::uint32_t chosen = entries_near(scenery, cell, first, lesser(end - first, 32), stretch, reach);
           chosen != 0; chosen &= chosen - 1) {
        const FixedEntry entry = scenery.entries[first + lowest_bit(chosen)];
        if ((entry.lowest | lowest) != 7 || tethers_.lead_to(entry.index)) continue;
        const FixedParticle& fixed = scenery.fixed[entry.index];
        const Vec3 image = turns + Vec3{1.0 * entry.image[0], 1.0 * entry.image[1], 1.0 * entry.image[2]};
        const double contact = fixed.radius + radius_;
        try_round({offset_from(fixed.position, image), flight_.velocity, rules_.physics.gravity,
                   contact * rules_.scale(flight_.time), contact * rules_.physics.growth_rate, 1},
                  entry.index);
      }
    }
  }

  const Rules<M>& rules_;
  const Flight& flight_;
  double radius_;
  Tethers tethers_;
  double from_;
  double until_;
  double largest_scale_;
  Hit first_;
};

/// The search that finds a contact's time finds what was hit too, so the two cannot disagree.
template <Model M>
CAROM_HD Hit first_hit(const Rules<M>& rules, const Flight& flight, double radius, Tethers tethers,
                       bool is_fixed, double from, double until) {
  HitSearch<M> search(rules, flight, radius, tethers, from, until);
  Hit hit = is_fixed ? search.among_fixed_particles() : search.among_obstacles();
  if (hit.time < never) hit.normal = (1 / norm(hit.normal)) * hit.normal;
  return hit;
}

template <Model M>
CAROM_HD Touch touch_of_hit(const Rules<M>& rules, const Mover& mover, bool is_fixed, const Hit& hit) {
  Touch touch = touch_of(rules, mover, obstacle_wall, surface::first_obstacle + hit.index, hit.normal);
  touch.index = hit.index;
  if (!is_fixed) return touch;
  const FixedParticle& fixed = rules.scenery.fixed[hit.index];
  return {.surface = surface::fixed_particles,
          .normal = hit.normal,
          .growth = (mover.body.radius + fixed.radius) * rules.physics.growth_rate,
          .restitution = restitution_between(rules, mover.sides, fixed.species),
          .roughness = rules.physics.roughness,
          .index = hit.index,
          .restitution_speed = rules.physics.restitution_speed,
          .delta = rules.physics.delta};
}

}  // namespace carom

#pragma once

#include "carom/dynamics/bins.hpp"
#include "carom/system.hpp"
#include "dynamics/physics.hpp"

namespace carom {

/// The space that obstacles leave open in a box or its container. It is measured along evenly spread rays, to
/// about 1e-4 of the box, with the same bits on every machine. Without obstacles every share is 1.
class OpenSpace {
 public:
  struct Ray {
    Vec3 origin;
    Vec3 direction;
  };
  /// Distances along a ray.
  struct Stretch {
    double from;
    double to;
  };

  /// Every surface is taken to stand out by `clearance`, as it does for the centres of particles.
  OpenSpace(const Box& box, const std::vector<Obstacle>& obstacles, double clearance = 0);

  /// The open share of the volume, of each bin, and of the area of a flat wall or of `container_wall`.
  [[nodiscard]] double share() const;
  [[nodiscard]] std::vector<double> shares(const Bins& bins) const;
  [[nodiscard]] double share_of_wall(int wall) const;

  /// For shells of this width around a particle: the factor by which obstacles change the chance of finding
  /// another there, if both are anywhere in their open spaces. The other's has no more clearance.
  [[nodiscard]] std::vector<double> pair_factors(const OpenSpace& other, int shells, double width) const;

  /// The parts of a stretch that are inside any container and outside the obstacles, in order. Flat walls do
  /// not end them.
  [[nodiscard]] std::vector<Stretch> open_parts(const Ray& ray, Stretch limits) const;

  /// Coordinate `which` of a sequence of points that fills a cube of up to six dimensions evenly.
  static double spread(int number, int which, int count);
  /// `height` and `turn` are from 0 to 1. The circle lies across `axis`.
  static Vec3 on_sphere(double height, double turn, int axis, bool is_circle);

 private:
  [[nodiscard]] Ray ray_across(int axis, int number) const;
  [[nodiscard]] Stretch in_container(const Ray& ray, Stretch limits) const;
  [[nodiscard]] Stretch inside(const Ray& ray, Stretch limits) const;
  /// The parts of a stretch that obstacles fill, in order and apart from each other.
  [[nodiscard]] std::vector<Stretch> filled(const Ray& ray, Stretch limits) const;
  /// Of layers of this width, from `first` on along an axis of `Bins`.
  [[nodiscard]] std::vector<double> shares(int axis, double first, double last, double width,
                                           int count) const;

  Box box_;
  double clearance_;
  /// With those of their images that come within half a period of the box.
  std::vector<Obstacle> obstacles_;
};

/// Where a stage's first obstacles are after some time. Positions count from the low walls, which may be
/// pistons.
std::vector<Obstacle> seen_from_low_walls(std::vector<Obstacle> obstacles, const Physics& physics,
                                          double time);

}  // namespace carom

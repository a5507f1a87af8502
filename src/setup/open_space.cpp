#include "setup/open_space.hpp"

#include <algorithm>
#include <utility>

#include "dynamics/sine.hpp"

namespace carom {
namespace {

constexpr int ray_count = 1 << 14;

/// Where `offset` + s `direction` is shorter than `radius`, as two values of s. They fall if it never is.
std::array<double, 2> within_radius(Vec3 offset, Vec3 direction, double radius) {
  const double a = dot(direction, direction);
  const double b = dot(offset, direction);
  const double c = dot(offset, offset) - radius * radius;
  if (a < 1e-20) return c < 0 ? std::array{-never, never} : std::array{never, -never};
  if (b * b <= a * c) return {never, -never};
  const double root = std::sqrt(b * b - a * c);
  return {(-b - root) / a, (-b + root) / a};
}

/// Likewise, where `height` + s `rate` is negative.
std::array<double, 2> below(double height, double rate) {
  if (rate == 0) return height < 0 ? std::array{-never, never} : std::array{never, -never};
  return rate > 0 ? std::array{-never, -height / rate} : std::array{-height / rate, never};
}

/// Adds to each layer the part of a stretch that lies in it, as a difference of the distance to this power.
void deposit(double from, double to, double first, double width, int power, std::vector<double>& layers) {
  const auto raised = [&](double s) { return s * (power > 1 ? s : 1) * (power > 2 ? s : 1); };
  if (!(from < to)) return;
  for (auto layer = static_cast<std::size_t>((from - first) / width); layer < layers.size(); ++layer) {
    const double low = first + static_cast<double>(layer) * width;
    if (low >= to) break;
    layers[layer] += raised(std::min(to, low + width)) - raised(std::max(from, low));
  }
}

/// What is left of each layer, as a share. A layer that is filled to within rounding has none.
std::vector<double> open_shares(const std::vector<double>& whole, std::vector<double> solid) {
  for (std::size_t layer = 0; layer < whole.size(); ++layer) {
    const double share = whole[layer] > 0 ? 1 - solid[layer] / whole[layer] : 1;
    solid[layer] = share > 1e-9 ? share : 0;
  }
  return solid;
}

}  // namespace

OpenSpace::OpenSpace(const Box& box, const std::vector<Obstacle>& obstacles, double clearance)
    : box_(box), clearance_(clearance) {
  for (const Obstacle& obstacle : obstacles) {
    std::vector<Obstacle> images{obstacle};
    for (int axis = 0; axis < 3; ++axis) {
      const bool is_own_image = obstacle.shape == Shape::plane ||
                                (obstacle.shape == Shape::cylinder && obstacle.direction[axis] != 0);
      if (!box.periodic(axis) || is_own_image) continue;
      const double period = box.length[axis];
      const double reach = obstacle.radius + clearance + period / 2;
      const auto lowest = static_cast<int>(std::ceil((-reach - obstacle.centre[axis]) / period));
      const auto highest = static_cast<int>(std::floor((period + reach - obstacle.centre[axis]) / period));
      for (Obstacle image : std::exchange(images, {})) {
        for (int turn = lowest; turn <= highest; ++turn) {
          image.centre[axis] = obstacle.centre[axis] + turn * period;
          images.push_back(image);
        }
      }
    }
    obstacles_.insert(obstacles_.end(), images.begin(), images.end());
  }
}

double OpenSpace::spread(int number, int which, int count) {
  // The fractional parts of the golden ratio, and of the roots of 2, 3, 7 and 11.
  constexpr std::array strides{0.6180339887498949, 0.4142135623730951, 0.7320508075688772, 0.6457513110645907,
                               0.3166247903553998};
  const double value = which == 0 ? (number + 0.5) / count : (number + 0.5) * strides[which - 1];
  return value - std::floor(value);
}

Vec3 OpenSpace::on_sphere(double height, double turn, int axis, bool is_circle) {
  const double along = is_circle ? 0 : 2 * height - 1;
  const auto [sine, cosine] = portable_sine(turn);
  Vec3 direction;
  direction[axis] = along;
  direction[(axis + 1) % 3] = std::sqrt(1 - along * along) * cosine;
  direction[(axis + 2) % 3] = std::sqrt(1 - along * along) * sine;
  return direction;
}

OpenSpace::Ray OpenSpace::ray_across(int axis, int number) const {
  const double first = spread(number, 0, ray_count);
  const double second = spread(number, 1, ray_count);
  Ray ray;
  if (axis == Bins::radial) {
    const Container& container = box_.container;
    const bool is_ball = container.shape == Shape::sphere && box_.dimensions == 3;
    ray = {0.5 * box_.length, on_sphere(second, first, box_.dimensions == 3 ? container.axis : 2, !is_ball)};
    if (container.shape == Shape::cylinder) ray.origin[container.axis] = second * box_.length[container.axis];
    return ray;
  }
  ray.direction[axis] = 1;
  const int next = (axis + 1) % box_.dimensions;
  ray.origin[next] = first * box_.length[next];
  if (box_.dimensions == 3) ray.origin[(axis + 2) % 3] = second * box_.length[(axis + 2) % 3];
  return ray;
}

OpenSpace::Stretch OpenSpace::in_container(const Ray& ray, Stretch limits) const {
  if (!box_.container.exists()) return limits;
  const auto [from, to] = within_radius(box_.from_centre(ray.origin), box_.across(ray.direction),
                                        box_.container.diameter / 2 - clearance_);
  return {std::max(limits.from, from), std::min(limits.to, to)};
}

OpenSpace::Stretch OpenSpace::inside(const Ray& ray, Stretch limits) const {
  limits = in_container(ray, limits);
  const auto narrow = [&](std::array<double, 2> ends) {
    limits = {std::max(limits.from, ends[0]), std::min(limits.to, ends[1])};
  };
  for (int axis = 0; axis < box_.dimensions; ++axis) {
    if (!box_.has_flat_walls(axis)) continue;
    narrow(below(clearance_ - ray.origin[axis], -ray.direction[axis]));
    narrow(below(ray.origin[axis] + clearance_ - box_.length[axis], ray.direction[axis]));
  }
  return limits;
}

std::vector<OpenSpace::Stretch> OpenSpace::filled(const Ray& ray, Stretch limits) const {
  std::vector<Stretch> parts;
  for (const Obstacle& obstacle : obstacles_) {
    const Vec3 offset = ray.origin - obstacle.centre;
    const Vec3 axis = obstacle.shape == Shape::sphere ? Vec3{} : obstacle.direction;
    const auto across = [&](Vec3 vector) { return vector - dot(vector, axis) * axis; };
    const auto [from, to] =
        obstacle.shape == Shape::plane
            ? below(dot(offset, axis) - clearance_, dot(ray.direction, axis))
            : within_radius(across(offset), across(ray.direction), obstacle.radius + clearance_);
    if (std::max(from, limits.from) < std::min(to, limits.to))
      parts.push_back({std::max(from, limits.from), std::min(to, limits.to)});
  }
  std::ranges::sort(parts, {}, &Stretch::from);
  std::size_t kept = 0;
  for (const Stretch part : parts) {
    if (kept > 0 && part.from <= parts[kept - 1].to) {
      parts[kept - 1].to = std::max(parts[kept - 1].to, part.to);
    } else {
      parts[kept++] = part;
    }
  }
  parts.resize(kept);
  return parts;
}

std::vector<OpenSpace::Stretch> OpenSpace::open_parts(const Ray& ray, Stretch limits) const {
  Stretch rest = in_container(ray, limits);
  std::vector<Stretch> parts;
  for (const Stretch solid : filled(ray, rest)) {
    if (rest.from < solid.from) parts.push_back({rest.from, solid.from});
    rest.from = solid.to;
  }
  if (rest.from < rest.to) parts.push_back(rest);
  return parts;
}

std::vector<double> OpenSpace::shares(int axis, double first, double last, double width, int count) const {
  std::vector<double> whole(count);
  std::vector<double> solid(count);
  const bool is_ball = box_.container.shape == Shape::sphere && box_.dimensions == 3;
  const int power = axis != Bins::radial ? 1 : is_ball ? 3 : 2;
  for (int number = 0; number < ray_count && !obstacles_.empty(); ++number) {
    const Ray ray = ray_across(axis, number);
    const Stretch path = inside(ray, {first, last});
    deposit(path.from, path.to, first, width, power, whole);
    for (const Stretch part : filled(ray, path)) deposit(part.from, part.to, first, width, power, solid);
  }
  return open_shares(whole, std::move(solid));
}

std::vector<double> OpenSpace::shares(const Bins& bins) const {
  return shares(bins.axis, 0, bins.length, bins.width, bins.count);
}

double OpenSpace::share() const {
  const int axis = box_.dimensions - 1;
  return shares(axis, 0, box_.length[axis], box_.length[axis], 1)[0];
}

double OpenSpace::share_of_wall(int wall) const {
  const bool is_flat = wall != container_wall;
  const double length = is_flat ? box_.length[wall / 2] : box_.container.diameter / 2;
  const double film = 1e-6 * length;
  const double first = is_flat && wall % 2 == 0 ? 0 : length - film;
  return shares(is_flat ? wall / 2 : Bins::radial, first, first + film, film, 1)[0];
}

std::vector<double> OpenSpace::pair_factors(const OpenSpace& other, int shells, double width) const {
  constexpr int count = 8 * ray_count;
  // Pairs of places that are inside the box, and those of them with an end in an obstacle.
  std::vector<double> whole(shells);
  std::vector<double> lost(shells);
  double places = 0;
  double open_places = 0;
  double other_places = 0;
  double other_open_places = 0;
  const auto is_inside = [](Stretch path) { return path.from <= 0 && path.to > 0; };
  const auto starts_open = [](const std::vector<Stretch>& parts) {
    return parts.empty() || parts[0].from > 0;
  };
  for (int number = 0; number < count && !obstacles_.empty(); ++number) {
    Ray ray{{}, on_sphere(spread(number, 3, count), spread(number, 4, count), 2, box_.dimensions == 2)};
    for (int axis = 0; axis < box_.dimensions; ++axis)
      ray.origin[axis] = spread(number, axis, count) * box_.length[axis];
    const Stretch path = other.inside(ray, {0, shells * width});
    if (!is_inside(path)) continue;
    std::vector<Stretch> parts = other.filled(ray, path);
    ++other_places;
    other_open_places += starts_open(parts) ? 1 : 0;
    if (!is_inside(inside(ray, path))) continue;
    const bool is_open = starts_open(other.clearance_ == clearance_ ? parts : filled(ray, path));
    if (!is_open) parts = {path};
    ++places;
    open_places += is_open ? 1 : 0;
    deposit(0, path.to, 0, width, box_.dimensions, whole);
    for (const Stretch part : parts) deposit(part.from, part.to, 0, width, box_.dimensions, lost);
  }
  std::vector<double> factors = open_shares(whole, std::move(lost));
  for (double& factor : factors)
    factor *= open_places > 0 ? places * other_places / (open_places * other_open_places) : 1;
  return factors;
}

std::vector<Obstacle> seen_from_low_walls(std::vector<Obstacle> obstacles, const Physics& physics,
                                          double time) {
  for (Obstacle& obstacle : obstacles) {
    for (int wall = 0; wall < wall_count; wall += 2)
      obstacle.centre[wall / 2] -= physics.walls[wall].velocity[wall / 2] * time;
  }
  return obstacles;
}

}  // namespace carom

#pragma once

#include "dynamics/random.hpp"
#include "measure/descriptor.hpp"

namespace carom::measure {

/// Point-like particles anywhere in a box, of two species with masses 1 and 3.
inline System scattered(const Box& box, std::size_t size, std::uint64_t seed) {
  Random random(seed, 0, 0);
  System system;
  system.box = box;
  system.species_names = {"A", "B"};
  for (std::size_t id = 0; id < size; ++id) {
    Vec3 position;
    Vec3 velocity;
    for (int axis = 0; axis < box.dimensions; ++axis) {
      position[axis] = box.length[axis] * random.uniform();
      velocity[axis] = random.normal();
    }
    system.position.push_back(position);
    system.velocity.push_back(velocity);
    system.wraps.push_back({});
    system.radius.push_back(1e-9);
    system.species.push_back(id % 3 == 0 ? 1 : 0);
    system.mass.push_back(id % 3 == 0 ? 3 : 1);
  }
  return system;
}

/// Shows observables particles that a test has placed, with no engine.
class Bench {
 public:
  explicit Bench(const System& system)
      : device_(open_device({.name = "cpu", .threads = 1}, system.size())), subject_(system, *device_) {
    subject_.system = system;
  }

  [[nodiscard]] const Subject& subject() const { return subject_; }

  /// For samples that are `interval` apart, with no lag too short to count.
  [[nodiscard]] ObservablePointer make(const Descriptor& descriptor, double interval = 1) const {
    return descriptor.make(subject_, {interval, 0, 0, {}});
  }

  void show(Observable& observable, const System& system, double time = 0) const {
    std::vector<Body> bodies;
    Moment moment;
    for (std::size_t id = 0; id < system.size(); ++id) {
      bodies.push_back({system.radius[id], system.mass[id]});
      moment.totals.kinetic_energy += system.mass[id] * dot(system.velocity[id], system.velocity[id]) / 2;
    }
    moment.time = time;
    moment.snapshot = {
        device_.get(), system.box, system.size(), system.position.data(), system.velocity.data(),
        bodies.data(), 1};
    moment.path = system.position.data();
    ThermalMotion motion(subject_);
    moment.heat = motion.of(moment.snapshot);
    observable.sample(moment);
  }

  [[nodiscard]] Table once(const ObservablePointer& observable, const System& system) const {
    show(*observable, system);
    return observable->table();
  }

 private:
  std::shared_ptr<Device> device_;
  Subject subject_;
};

}  // namespace carom::measure

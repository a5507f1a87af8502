#include "snapshots.hpp"

#include <nanobind/ndarray.h>
#include <nanobind/stl/shared_ptr.h>

#include <mutex>

#include "engine/foreign_work.hpp"
#include "simulation/particles.hpp"

namespace carom::python {

struct DeviceArray {
  /// One of its own, since one thread uses a device at a time.
  std::shared_ptr<Device> device;
  Buffer<std::byte> bytes;
  nb::dlpack::dtype type;
  std::vector<std::size_t> shape;
};

namespace {

std::mutex released_mutex;
/// Plain pointers, so that nothing calls on a GPU while the process ends.
std::vector<DeviceArray*> released;

void release(DeviceArray* array) {
  if (!array->device->is_gpu()) return delete array;
  const std::scoped_lock held(released_mutex);
  released.push_back(array);
}

void wait_for_users([[maybe_unused]] const DeviceArray& array) {
#if CAROM_HAS_CUDA
  if (array.device->is_gpu()) wait_for_foreign_work(*array.device);
#endif
}

/// `bytes` may be in the host's memory or the device's.
std::shared_ptr<DeviceArray> make_array(const std::string& device_name, std::span<const std::byte> bytes,
                                        nb::dlpack::dtype type, std::vector<std::size_t> shape) {
  const std::shared_ptr<Device> device = open_device({.name = device_name, .threads = 1}, 0);
  return {new DeviceArray{device, {*device, bytes}, type, std::move(shape)}, release};
}

std::shared_ptr<DeviceArray> copy_of(const DeviceArray& array, bool to_host) {
  if (array.device->is_gpu()) free_released_snapshots();
  wait_for_users(array);
  if (!to_host)
    return make_array(array.device->name(), {array.bytes.data(), array.bytes.size()}, array.type,
                      array.shape);
  std::vector<std::byte> bytes(array.bytes.size());
  open_device({.name = array.device->name(), .threads = 1}, 0)
      ->download(bytes.data(), array.bytes.data(), bytes.size());
  return make_array("cpu", bytes, array.type, array.shape);
}

nb::object view_of(const std::shared_ptr<DeviceArray>& array) {
  const nb::capsule owner(new std::shared_ptr(array), [](void* held) noexcept {
    delete static_cast<std::shared_ptr<DeviceArray>*>(held);
  });
  const bool is_gpu = array->device->is_gpu();
  const int kind = is_gpu ? nb::device::cuda::value : nb::device::cpu::value;
  const int gpu = is_gpu ? std::stoi(array->device->name().substr(std::size("cuda"))) : 0;
  return nb::ndarray<nb::array_api>(array->bytes.data(), array->shape.size(), array->shape.data(), owner,
                                    nullptr, array->type, kind, gpu)
      .cast();
}

/// Tells the taker of a capsule that the data is a copy, and its own.
void mark_as_copy(const nb::capsule& capsule) {
  // How dlpack.h begins a DLManagedTensorVersioned. The older kind of capsule has no flags.
  struct Head {
    std::array<std::uint32_t, 2> version;
    void* context;
    void (*deleter)(void*);
    std::uint64_t flags;
  };
  constexpr std::uint64_t is_copied = 2;
  if (capsule.name() == std::string_view("dltensor_versioned"))
    static_cast<Head*>(capsule.data())->flags |= is_copied;
}

}  // namespace

DeviceArrays device_arrays(const Simulation& simulation) {
  const System& system = simulation.system();
  const auto of_numbers = [&]<class T>(const std::vector<T>& values, std::vector<std::size_t> shape) {
    return make_array(simulation.summary().device, std::as_bytes(std::span(values)), nb::dtype<T>(),
                      std::move(shape));
  };
  const auto of_vectors = [&](const std::vector<Vec3>& vectors) {
    const auto axes = static_cast<std::size_t>(system.box.dimensions);
    std::vector<double> numbers;
    numbers.reserve(vectors.size() * axes);
    for (const Vec3& vector : vectors) {
      for (int axis = 0; axis < system.box.dimensions; ++axis) numbers.push_back(vector[axis]);
    }
    return of_numbers(numbers, {vectors.size(), axes});
  };
  return {{"positions", of_vectors(unwrapped_positions(system))},
          {"velocities", of_vectors(system.velocity)},
          {"radii", of_numbers(system.radius, {system.size()})},
          {"masses", of_numbers(system.mass, {system.size()})},
          {"species", of_numbers(system.species, {system.size()})}};
}

nb::dict to_dict(const DeviceArrays& arrays) {
  nb::dict named;
  for (const auto& [name, array] : arrays) named[name.c_str()] = array;
  return named;
}

void free_released_snapshots() {
  std::vector<std::unique_ptr<DeviceArray>> arrays;
  {
    const std::scoped_lock held(released_mutex);
    for (DeviceArray* array : std::exchange(released, {})) arrays.emplace_back(array);
  }
  for (const auto& array : arrays) wait_for_users(*array);
}

void bind_snapshots(nb::module_& module) {
  nb::class_<DeviceArray>(module, "DeviceArray")
      .def("view", view_of)
      .def("copy", [](const DeviceArray& array, bool to_host, nb::handle tick) {
        std::shared_ptr<DeviceArray> copy;
        Watch(tick).run([&] { copy = copy_of(array, to_host); });
        return copy;
      });
  module.def("mark_as_copy", mark_as_copy);
}

}  // namespace carom::python

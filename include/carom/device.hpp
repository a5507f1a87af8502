#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace carom {

/// Copies between host and device, counted by the code that makes them.
struct Transfers {
  struct Direction {
    std::int64_t count = 0;
    std::int64_t bytes = 0;
  };
  Direction to_device;
  Direction to_host;
};

struct Copy {
  void* to = nullptr;
  const void* from = nullptr;
  std::size_t bytes = 0;
};

/// Memory and an in-order queue of work, on the CPU or on one GPU. One thread uses it at a time.
class Device {
 public:
  Device() = default;
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  /// "cpu" or "cuda:N".
  [[nodiscard]] virtual std::string name() const = 0;
  /// The processor's model.
  [[nodiscard]] virtual std::string hardware() const = 0;
  [[nodiscard]] virtual bool is_gpu() const = 0;
  /// CPU threads that work on this device's memory; 1 for a GPU.
  [[nodiscard]] virtual int threads() const = 0;
  [[nodiscard]] virtual std::size_t free_bytes() const = 0;

  /// If "auto" would have taken a GPU, and that cannot run Carom's kernels: the reason. Else empty.
  [[nodiscard]] virtual std::string why_not_gpu() const { return {}; }

  /// Zeroed memory. Prefer `Buffer`.
  void* allocate(std::size_t bytes);
  void release(void* memory, std::size_t bytes) noexcept;
  /// The host's bytes have been read when this returns.
  void upload(void* to, const void* from, std::size_t bytes);
  /// Waits for the queue, and for the copies.
  void download(std::span<const Copy> copies);
  void download(void* to, const void* from, std::size_t bytes);
  virtual void zero(void* memory, std::size_t bytes) = 0;

  [[nodiscard]] std::size_t peak_bytes() const { return peak_bytes_; }
  [[nodiscard]] std::int64_t allocations() const { return allocations_; }
  [[nodiscard]] const Transfers& transfers() const { return transfers_; }
  void count_upload(std::size_t bytes);
  void count_download(std::size_t bytes);

 private:
  virtual void* allocate_zeroed(std::size_t bytes) = 0;
  virtual void deallocate(void* memory) noexcept = 0;
  virtual void copy_in(const Copy& copy) = 0;
  virtual void copy_out(std::span<const Copy> copies) = 0;

  Transfers transfers_;
  std::size_t held_bytes_ = 0;
  std::size_t peak_bytes_ = 0;
  std::int64_t allocations_ = 0;
};

/// An array in a device's memory, zeroed at first. The device must outlive it.
template <class T>
class Buffer {
 public:
  Buffer() = default;
  Buffer(Device& device, std::size_t size)
      : memory_(size == 0 ? nullptr : static_cast<T*>(device.allocate(size * sizeof(T))), {&device, size}) {}
  Buffer(Device& device, std::span<const T> values) : Buffer(device, values.size()) { upload(values); }

  [[nodiscard]] T* data() const { return memory_.get(); }
  [[nodiscard]] std::size_t size() const { return memory_ ? memory_.get_deleter().size : 0; }

  /// Keeps the memory, and what it holds, if it has this size already.
  void fit(Device& device, std::size_t new_size) {
    if (new_size == size()) return;
    // The old memory goes first, so that the two never need room together.
    memory_.reset();
    *this = Buffer(device, new_size);
  }

  void upload(std::span<const T> values) {
    if (!values.empty()) device().upload(data(), values.data(), values.size_bytes());
  }
  [[nodiscard]] std::vector<T> download(std::size_t count) const {
    std::vector<T> values(count);
    if (count != 0) device().download(values.data(), data(), count * sizeof(T));
    return values;
  }
  /// Sizes `values` for the first so many, and gives the copy that would fill it.
  [[nodiscard]] Copy copy_to(std::vector<T>& values, std::size_t count) const {
    values.resize(count);
    return {values.data(), data(), count * sizeof(T)};
  }
  [[nodiscard]] Copy copy_to(std::vector<T>& values) const { return copy_to(values, size()); }
  [[nodiscard]] std::vector<T> download() const { return download(size()); }
  void zero() {
    if (memory_) device().zero(data(), size() * sizeof(T));
  }

 private:
  struct Release {
    Device* device;
    std::size_t size;
    void operator()(T* memory) const noexcept { device->release(memory, size * sizeof(T)); }
  };
  [[nodiscard]] Device& device() const { return *memory_.get_deleter().device; }

  std::unique_ptr<T, Release> memory_{nullptr, {nullptr, 0}};
};

struct DeviceRequest {
  /// "auto", "cpu", "cuda" or "cuda:N".
  std::string name = "auto";
  /// CPU threads; 0 takes as many as help.
  int threads = 0;
  /// Set when many small runs use one GPU at once, each from its own thread and through its own `Device`.
  /// Each then gets one thread block, and their launches are merged.
  bool shared = false;
  /// Set when a few small runs use one GPU at once: how many of its multiprocessors each may take.
  int multiprocessors = 0;
};

/// The number of GPUs: 0 without a driver, or in a build without CUDA.
int gpu_count();

/// Tries a kernel on one of them. Returns why that failed, or nothing.
std::string gpu_problem(int gpu);

/// How many runs with `DeviceRequest::shared` a GPU works on at once.
int gpu_shared_slots(int gpu);

/// Opens a device; "auto" takes the faster one for this many particles. Throws `InputError` for an unknown
/// name or a missing GPU.
std::shared_ptr<Device> open_device(const DeviceRequest& request, std::size_t particles);

}  // namespace carom

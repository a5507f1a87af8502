#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <iosfwd>
#include <span>
#include <string_view>

namespace carom {

using Bytes = std::span<const std::byte>;

template <class T>
Bytes bytes_of(const T& value) {
  return std::as_bytes(std::span(&value, 1));
}

/// Extends the CRC-32 `so_far` over more bytes.
std::uint64_t checksum(Bytes bytes, std::uint64_t so_far = 0);
std::uint64_t file_checksum(const std::filesystem::path& path);

/// Writes a file whole or not at all: after any failure the old file, if there was one, is as it was. A pipe
/// or a device is simply written to. Throws `InputError` if the file cannot be made, and `RunError` if it
/// cannot be filled.
void replace_file(const std::filesystem::path& path, const std::function<void(std::ostream&)>& write);
void replace_file(const std::filesystem::path& path, std::string_view content);

/// Closing a file does not release its locks while a forked child still has it open. This does.
void release_locks(int descriptor);

/// An open file. Every failure is a `RunError` that names the file and the system's reason.
class DiskFile {
 public:
  /// `flags` are those of open(2).
  DiskFile(std::filesystem::path path, int flags);
  DiskFile(const DiskFile&) = delete;
  DiskFile& operator=(const DiskFile&) = delete;
  ~DiskFile();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::uint64_t size() const;
  [[nodiscard]] std::chrono::nanoseconds modified() const;
  /// What lies past the end reads as zeros.
  void read(std::uint64_t offset, std::span<std::byte> bytes) const;
  void write(std::uint64_t offset, Bytes bytes);
  void resize(std::uint64_t size);
  /// Has the file system find room for this range now, so that writing it later cannot meet a full disk.
  void reserve(std::uint64_t offset, std::uint64_t size);
  /// Waits until the disk has everything written so far.
  void sync();

  enum class Lock { none, shared, exclusive };
  /// Sets the advisory lock numbered `slot`, which closing the file or dying releases. False if another open
  /// file holds it. Always true on a file system without locks.
  bool try_lock(int slot, Lock lock);

  struct Rival {
    Lock lock = Lock::none;
    /// NFS turns flock(2), which the HDF5 library of other programs calls, into a lock on every slot.
    bool on_every_slot = false;
  };
  /// What another open file holds of that lock.
  [[nodiscard]] Rival rival(int slot) const;

 private:
  [[noreturn]] void fail(const char* action) const;

  std::filesystem::path path_;
  int descriptor_;
  pid_t opener_;
};

}  // namespace carom

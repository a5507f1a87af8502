#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>

namespace carom {

using Bytes = std::span<const std::byte>;

template <class T>
Bytes bytes_of(const T& value) {
  return std::as_bytes(std::span(&value, 1));
}

/// Extends the CRC-32 `so_far` over more bytes.
std::uint64_t checksum(Bytes bytes, std::uint64_t so_far = 0);
std::uint64_t file_checksum(const std::filesystem::path& path);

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
  /// What lies past the end reads as zeros.
  void read(std::uint64_t offset, std::span<std::byte> bytes) const;
  void write(std::uint64_t offset, Bytes bytes);
  void resize(std::uint64_t size);
  /// Waits until the disk has everything written so far.
  void sync();

  enum class Lock { none, shared, exclusive };
  /// Sets the advisory lock numbered `slot`, which closing the file or dying releases. False if another open
  /// file holds it. Always true on a file system without locks.
  bool try_lock(int slot, Lock lock);

 private:
  [[noreturn]] void fail(const char* action) const;

  std::filesystem::path path_;
  int descriptor_;
};

}  // namespace carom

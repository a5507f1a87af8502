#include "io/disk_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <vector>

#include "carom/errors.hpp"

namespace carom {

std::uint64_t checksum(Bytes bytes, std::uint64_t so_far) {
  // To zlib a null pointer means "start again".
  if (bytes.empty()) return so_far;
  return crc32_z(so_far, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

std::uint64_t file_checksum(const std::filesystem::path& path) {
  const DiskFile file(path, O_RDONLY);
  std::vector<std::byte> piece;
  std::uint64_t sum = 0;
  for (std::uint64_t offset = 0, size = file.size(); offset < size; offset += piece.size()) {
    piece.resize(std::min<std::uint64_t>(size - offset, 1 << 20));
    file.read(offset, piece);
    sum = checksum(piece, sum);
  }
  return sum;
}

DiskFile::DiskFile(std::filesystem::path path, int flags)
    : path_(std::move(path)), descriptor_(open(path_.c_str(), flags | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) fail((flags & O_CREAT) != 0 ? "create" : "open");
}

DiskFile::~DiskFile() { close(descriptor_); }

void DiskFile::fail(const char* action) const {
  const std::string reason = std::generic_category().message(errno);
  throw RunError(std::string("cannot ") + action + " " + path_.string() + ": " + reason);
}

std::uint64_t DiskFile::size() const {
  struct stat status {};
  if (fstat(descriptor_, &status) != 0) fail("read");
  return status.st_size;
}

void DiskFile::read(std::uint64_t offset, std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t done = pread(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (done == 0) break;
    if (done < 0 && errno == EINTR) continue;
    if (done < 0) fail("read");
    offset += done;
    bytes = bytes.subspan(done);
  }
  std::ranges::fill(bytes, std::byte{});
}

void DiskFile::write(std::uint64_t offset, Bytes bytes) {
  while (!bytes.empty()) {
    const ssize_t done = pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (done < 0 && errno == EINTR) continue;
    if (done < 0) fail("write");
    offset += done;
    bytes = bytes.subspan(done);
  }
}

void DiskFile::resize(std::uint64_t size) {
  if (ftruncate(descriptor_, static_cast<off_t>(size)) != 0) fail("write");
}

void DiskFile::sync() {
  // EINVAL: this file system cannot sync this kind of file, as some cannot a folder.
  if (fsync(descriptor_) != 0 && errno != EINVAL) fail("write");
}

bool DiskFile::try_lock(int slot, Lock lock) {
  // Unlike flock(2), these locks do not keep the HDF5 library of another program from reading the file.
  struct flock range {};
  range.l_type = lock == Lock::none ? F_UNLCK : lock == Lock::shared ? F_RDLCK : F_WRLCK;
  range.l_whence = SEEK_SET;
  range.l_start = slot;
  range.l_len = 1;
  return fcntl(descriptor_, F_OFD_SETLK, &range) == 0 || (errno != EAGAIN && errno != EACCES);
}

}  // namespace carom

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
namespace {

struct flock slot_range(int slot, short type) {
  struct flock range {};
  range.l_type = type;
  range.l_whence = SEEK_SET;
  range.l_start = slot;
  range.l_len = 1;
  return range;
}

}  // namespace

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

void release_locks(int descriptor) {
  struct flock everything {};
  everything.l_type = F_UNLCK;
  fcntl(descriptor, F_OFD_SETLK, &everything);
}

DiskFile::DiskFile(std::filesystem::path path, int flags)
    : path_(std::move(path)), descriptor_(open(path_.c_str(), flags | O_CLOEXEC, 0666)), opener_(getpid()) {
  if (descriptor_ < 0) fail((flags & O_CREAT) != 0 ? "create" : "open");
}

DiskFile::~DiskFile() {
  if (getpid() == opener_) release_locks(descriptor_);
  close(descriptor_);
}

void DiskFile::fail(const char* action) const {
  const std::string reason = std::generic_category().message(errno);
  throw RunError(std::string("cannot ") + action + " " + path_.string() + ": " + reason);
}

std::uint64_t DiskFile::size() const {
  struct stat status {};
  if (fstat(descriptor_, &status) != 0) fail("read");
  return status.st_size;
}

std::chrono::nanoseconds DiskFile::modified() const {
  struct stat status {};
  if (fstat(descriptor_, &status) != 0) fail("read");
  return std::chrono::seconds(status.st_mtim.tv_sec) + std::chrono::nanoseconds(status.st_mtim.tv_nsec);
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

void DiskFile::reserve(std::uint64_t offset, std::uint64_t size) {
  do {
    errno = posix_fallocate(descriptor_, static_cast<off_t>(offset), static_cast<off_t>(size));
  } while (errno == EINTR);
  // The last two: this file system makes no such promises.
  if (errno != 0 && errno != EOPNOTSUPP && errno != EINVAL) fail("write");
}

void DiskFile::sync() {
  // EINVAL: this file system cannot sync this kind of file, as some cannot a folder.
  if (fsync(descriptor_) != 0 && errno != EINVAL) fail("write");
}

bool DiskFile::try_lock(int slot, Lock lock) {
  // Unlike flock(2), these locks do not keep the HDF5 library of another program from reading a local file.
  auto range = slot_range(slot, lock == Lock::none ? F_UNLCK : lock == Lock::shared ? F_RDLCK : F_WRLCK);
  return fcntl(descriptor_, F_OFD_SETLK, &range) == 0 || (errno != EAGAIN && errno != EACCES);
}

DiskFile::Rival DiskFile::rival(int slot) const {
  auto range = slot_range(slot, F_WRLCK);
  if (fcntl(descriptor_, F_OFD_GETLK, &range) != 0 || range.l_type == F_UNLCK) return {};
  return {range.l_type == F_RDLCK ? Lock::shared : Lock::exclusive, range.l_len == 0};
}

}  // namespace carom

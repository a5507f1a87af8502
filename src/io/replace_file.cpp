#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>

#include "carom/errors.hpp"
#include "io/disk_file.hpp"

namespace carom {
namespace {

namespace fs = std::filesystem;

std::string cannot_write(const fs::path& path, int error) {
  return "cannot write " + path.string() + ": " + std::generic_category().message(error);
}

/// Errors name `shown`.
void write_through(const fs::path& path, const fs::path& shown,
                   const std::function<void(std::ostream&)>& write) {
  std::ofstream stream(path, std::ios::binary);
  if (!stream) throw InputError(cannot_write(shown, errno));
  // So that a full disk ends the work at once, while errno still holds the reason.
  stream.exceptions(std::ios::badbit | std::ios::failbit);
  try {
    write(stream);
    stream.close();
  } catch (const std::ios::failure&) {
    throw RunError(cannot_write(shown, errno));
  }
}

}  // namespace

void replace_file(const fs::path& path, const std::function<void(std::ostream&)>& write) {
  std::error_code error;
  const fs::file_status old = fs::status(path, error);
  if (fs::exists(old) && !fs::is_regular_file(old)) return write_through(path, path, write);
  const fs::path target = fs::exists(old) ? fs::canonical(path) : path;
  const fs::path partial = target.string() + "." + std::to_string(getpid()) + ".partial";
  try {
    write_through(partial, path, write);
    DiskFile(partial, O_RDONLY).sync();
    // Some file systems have no modes to keep.
    if (fs::exists(old)) fs::permissions(partial, old.permissions(), error);
    fs::rename(partial, target, error);
    if (error) throw RunError(cannot_write(path, error.value()));
  } catch (...) {
    fs::remove(partial, error);
    throw;
  }
}

void replace_file(const fs::path& path, std::string_view content) {
  replace_file(path, [content](std::ostream& stream) { stream << content; });
}

}  // namespace carom

#include "sweep/journal.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <fstream>

#include "base/interruption.hpp"
#include "carom/errors.hpp"
#include "io/disk_file.hpp"

namespace carom::sweep {
namespace {

/// False only if another process holds the bytes; a file system without locks does not stop a sweep. A length
/// of 0 reaches to infinity.
bool set_lock(std::FILE* file, int command, short type, std::size_t start, std::size_t length) {
  struct flock range {};
  range.l_type = type;
  range.l_start = static_cast<off_t>(start);
  range.l_len = static_cast<off_t>(length);
  while (fcntl(fileno(file), command, &range) != 0) {
    if (errno != EINTR) return errno != EAGAIN && errno != EACCES;
  }
  return true;
}

/// Byte 0 stands for the turn to write, and byte 1 + I for share I.
class Turn {
 public:
  explicit Turn(std::FILE* file) : file_(file) { set_lock(file_, F_OFD_SETLKW, F_WRLCK, 0, 1); }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn() { set_lock(file_, F_OFD_SETLK, F_UNLCK, 0, 1); }

 private:
  std::FILE* file_;
};

}  // namespace

Journal::Journal(const std::filesystem::path& folder, const Share& share)
    : path_(folder / file_name),
      read_only_(access(path_.c_str(), R_OK) == 0 &&
                 (access(path_.c_str(), W_OK) != 0 || access(folder.c_str(), W_OK) != 0)),
      file_(std::fopen(path_.c_str(), read_only_ ? "re" : "ae"), std::fclose) {
  if (!file_) throw InputError(fmt::format("cannot write {}: {}", path_.string(), std::strerror(errno)));
  if (!read_only_ &&
      !set_lock(file_.get(), F_OFD_SETLK, F_WRLCK, 1 + share.index, share.count == 1 ? 0 : 1)) {
    throw InputError(fmt::format("another sweep is writing to {}", folder.string()));
  }
}

Journal::~Journal() { release_locks(fileno(file_.get())); }

void Journal::append(const MemberResult& result) {
  const Turn turn(file_.get());
  // The line break comes first, so that it also ends a line that a kill cut short.
  if (std::fputs(('\n' + result.encode()).c_str(), file_.get()) < 0 || std::fflush(file_.get()) != 0) {
    throw RunError(fmt::format("cannot write {}: {}", path_.string(), std::strerror(errno)));
  }
}

void Journal::with_results(const std::function<void(const std::map<std::string, MemberResult>&)>& use) {
  const Turn turn(file_.get());
  std::map<std::string, MemberResult> results;
  std::ifstream stream(path_);
  for (std::string line; std::getline(stream, line);) {
    allow_interruption();
    if (const auto result = MemberResult::decode(line)) results[result->file] = *result;
  }
  use(results);
}

}  // namespace carom::sweep

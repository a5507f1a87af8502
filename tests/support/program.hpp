#pragma once

#include <sys/types.h>

#include <optional>
#include <vector>

#include "support/folder.hpp"

namespace carom::testing {

struct Finished {
  /// The exit status, or 128 plus the signal that ended the process.
  int status = 0;
  std::string out;
  std::string err;
};

/// A command that runs in `folder`, with no shell. It is killed if it outlives the scope.
class Process {
 public:
  Process(std::vector<std::string> command, const std::filesystem::path& folder);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  [[nodiscard]] bool running();
  void signal(int number);
  Finished wait();

 private:
  void reap(int options);

  TemporaryFolder streams_;
  pid_t id_ = 0;
  std::optional<int> status_;
};

/// The `carom` executable: CAROM_PROGRAM, or else the one that was built.
std::string program();

/// A Python with ASE, h5py and MDAnalysis: CAROM_PYTHON, or else the system's.
std::string python();

/// Runs `carom` with these arguments to its end.
Finished run_carom(std::vector<std::string> arguments, const std::filesystem::path& folder);

}  // namespace carom::testing

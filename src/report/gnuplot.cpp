#include "report/plot.hpp"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstring>
#include <memory>

#include "carom/errors.hpp"

namespace carom::report {
namespace {

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

/// In memory: on a full disk gnuplot would cut its drawing short, and not say so.
File temporary_file(const std::string& content = {}) {
  File file(fdopen(memfd_create("gnuplot", MFD_CLOEXEC), "w+"), std::fclose);
  if (!file || std::fputs(content.c_str(), file.get()) < 0 || std::fseek(file.get(), 0, SEEK_SET) != 0) {
    throw RunError(std::string("cannot write a temporary file: ") + std::strerror(errno));
  }
  return file;
}

std::string content_of(const File& file) {
  std::fseek(file.get(), 0, SEEK_END);
  std::string content(std::ftell(file.get()), '\0');
  std::rewind(file.get());
  content.resize(std::fread(content.data(), 1, content.size(), file.get()));
  return content;
}

}  // namespace

std::string run_gnuplot(const std::string& script) {
  const std::array streams{temporary_file(script), temporary_file(), temporary_file()};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int stream = 0; stream < 3; ++stream) {
    posix_spawn_file_actions_adddup2(&actions, fileno(streams[stream].get()), stream);
  }
  std::string program = "gnuplot";
  std::string no_user_settings = "--default-settings";
  const std::array<char*, 3> arguments{program.data(), no_user_settings.data(), nullptr};
  pid_t child = 0;
  const int error = posix_spawnp(&child, program.c_str(), &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    throw RunError(std::string("reports need gnuplot (the package gnuplot-nox), which did not start: ") +
                   std::strerror(error));
  }
  int status = 0;
  if (waitpid(child, &status, 0) != child || status != 0) {
    throw RunError("gnuplot failed: " + content_of(streams[STDERR_FILENO]));
  }
  return content_of(streams[STDOUT_FILENO]);
}

}  // namespace carom::report

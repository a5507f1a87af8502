#include "support/program.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <system_error>

namespace carom::testing {

Process::Process(std::vector<std::string> command, const std::filesystem::path& folder) {
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, (streams_ / "out").c_str(), O_WRONLY | O_CREAT,
                                   0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, (streams_ / "err").c_str(), O_WRONLY | O_CREAT,
                                   0600);
  posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  const int error = posix_spawnp(&id_, words[0], &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), command[0]);
}

Process::~Process() {
  signal(SIGKILL);
  reap(0);
}

void Process::reap(int options) {
  int raw = 0;
  if (!status_ && waitpid(id_, &raw, options) == id_) {
    status_ = WIFEXITED(raw) ? WEXITSTATUS(raw) : 128 + WTERMSIG(raw);
  }
}

bool Process::running() {
  reap(WNOHANG);
  return !status_;
}

void Process::signal(int number) {
  if (running()) kill(id_, number);
}

Finished Process::wait() {
  reap(0);
  return {status_.value(), read_file(streams_ / "out"), read_file(streams_ / "err")};
}

std::string program() {
  const char* given = std::getenv("CAROM_PROGRAM");
  return std::filesystem::absolute(given != nullptr ? given : CAROM_BUILT_PROGRAM);
}

std::string python() {
  const char* given = std::getenv("CAROM_PYTHON");
  return given != nullptr ? given : "/usr/bin/python3";
}

Finished run_carom(std::vector<std::string> arguments, const std::filesystem::path& folder) {
  arguments.insert(arguments.begin(), program());
  return Process(std::move(arguments), folder).wait();
}

}  // namespace carom::testing

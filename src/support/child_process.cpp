// SPDX-License-Identifier: MIT
#include "support/child_process.h"

#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <system_error>

namespace halfwave::support {
namespace {

std::vector<char*> pointers_to(const Words& words) {
  std::vector<char*> pointers(words.size() + 1);
  for (size_t n = 0; n < words.size(); n++) pointers[n] = const_cast<char*>(words[n].c_str());
  return pointers;
}

// If SIGCHLD is inherited as ignored, exit statuses are lost.
void keep_exit_statuses() { std::signal(SIGCHLD, SIG_DFL); }

}  // namespace

void execute(const Words& command) { execvp(command.at(0).c_str(), pointers_to(command).data()); }

pid_t fork_child(const std::function<int()>& body) {
  keep_exit_statuses();
  std::fflush(nullptr);
  const pid_t process = fork();
  if (process < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
  // Exit handlers belong to the parent.
  if (process == 0) _exit(body());
  return process;
}

pid_t spawn_child(const Words& command, Words variables, int input, int output) {
  keep_exit_statuses();
  // The first of two with one name counts.
  for (char** variable = environ; *variable != nullptr; variable++) variables.emplace_back(*variable);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
  pid_t process = 0;
  const int error = posix_spawn(&process, command.at(0).c_str(), &actions, nullptr, pointers_to(command).data(),
                                pointers_to(variables).data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start " + command[0]);
  return process;
}

std::string Ending::describe(std::string_view who) const {
  if (WIFSIGNALED(status)) return fmt::format("{} crashed: {}", who, strsignal(WTERMSIG(status)));
  return fmt::format("{} exited with status {}", who, WEXITSTATUS(status));
}

Ending wait_for_child(pid_t process) {
  Ending ending{};
  while ((ending.process = waitpid(process, &ending.status, 0)) < 0) {
    if (errno != EINTR) throw std::system_error(errno, std::generic_category(), "cannot wait for a process");
  }
  return ending;
}

}  // namespace halfwave::support

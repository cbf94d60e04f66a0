// SPDX-License-Identifier: MIT
// Starts other processes, and says how they ended.
#pragma once

#include <sys/types.h>

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace halfwave::support {

using Words = std::vector<std::string>;

// Replaces this process. Returns only if that fails, with errno set.
void execute(const Words& command);

// A copy of this process runs `body`, and exits with what it returns. Throws std::system_error.
pid_t fork_child(const std::function<int()>& body);

// Starts a program with `input` as its standard input, and `output` as its other two streams. `variables` are
// NAME=VALUE, on top of this process's environment. Throws std::system_error.
pid_t spawn_child(const Words& command, Words variables, int input, int output);

struct Ending {
  // As in "the driver crashed: Aborted", where `who` is "the driver".
  std::string describe(std::string_view who) const;

  pid_t process;
  int status;  // As waitpid gives it.
};

inline constexpr pid_t kAnyChild = -1;
Ending wait_for_child(pid_t process);

}  // namespace halfwave::support

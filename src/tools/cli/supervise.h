// SPDX-License-Identifier: MIT
// Runs a user's command so that there is still something to do when it ends, however it ends.
#pragma once

#include <string>
#include <vector>

namespace halfwave::cli {

// Replaces this process with the command. If it cannot start, says why and returns the status that a shell would.
int become(const std::vector<std::string>& command);

// Runs the command as a child, passing signals on, and waits for it and for the processes that it leaves
// running. Returns its wait status. Those signals stay blocked afterwards, so that what follows is not cut short.
int supervise(const std::vector<std::string>& command);

// Ends as the child did: dies of the same signal, or returns the same exit status.
int imitate(int wait_status);

}  // namespace halfwave::cli

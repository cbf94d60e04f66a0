// SPDX-License-Identifier: MIT
#include "support/isolate.h"

#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <map>
#include <stdexcept>

#include "support/child_process.h"
#include "support/memory_file.h"

namespace halfwave::support {
namespace {

constexpr int kJobThrew = 86;  // no library exits with this

struct Child {
  size_t index;
  MemoryFile output;
};

int job_output = -1;  // set in a child

[[noreturn]] void end_job(const std::string& text, int status) {
  // Exit handlers belong to the parent.
  std::fflush(nullptr);
  _exit(write_all(job_output, text) ? status : EXIT_FAILURE);
}

[[noreturn]] int be_child(const MemoryFile& output, uint32_t seconds, const std::function<std::string()>& job) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  alarm(seconds);
  job_output = output.descriptor();
  try {
    end_job(job(), 0);
  } catch (const std::exception& error) {
    fail_job(error.what());
  }
}

Outcome outcome_of(const Ending& ending, const MemoryFile& output, uint32_t seconds) {
  const int status = ending.status;
  if (WIFEXITED(status) && (WEXITSTATUS(status) == 0 || WEXITSTATUS(status) == kJobThrew)) {
    return {WEXITSTATUS(status) == 0, output.contents()};
  }
  const bool timed_out = WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM;
  return {false, timed_out ? fmt::format("gave up after {} s; --timeout sets the limit", seconds)
                           : ending.describe("the compiler")};
}

}  // namespace

void run_isolated(size_t count, JobLimits limits, const std::function<std::string(size_t)>& job,
                  const std::function<void(size_t, Outcome)>& finished) {
  std::map<pid_t, Child> running;
  for (size_t next = 0; next < count || !running.empty();) {
    if (next < count && running.size() < limits.at_once) {
      Child child{next++, {}};
      const pid_t pid =
          fork_child([&] { return be_child(child.output, limits.seconds_each, [&] { return job(child.index); }); });
      running.emplace(pid, std::move(child));
      continue;
    }
    const Ending ending = wait_for_child(kAnyChild);
    if (const auto child = running.extract(ending.process)) {
      finished(child.mapped().index, outcome_of(ending, child.mapped().output, limits.seconds_each));
    }
  }
}

std::string run_isolated(uint32_t seconds, const std::function<std::string()>& job) {
  Outcome result{};
  run_isolated(
      1, {.seconds_each = seconds}, [&](size_t) { return job(); },
      [&](size_t, Outcome outcome) { result = std::move(outcome); });
  if (!result.succeeded) throw std::runtime_error(result.text);
  return result.text;
}

void fail_job(const std::string& message) { end_job(message, kJobThrew); }

}  // namespace halfwave::support

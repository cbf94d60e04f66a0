// SPDX-License-Identifier: MIT
#include "tools/cli/isolate.h"

#include <fmt/core.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <map>
#include <system_error>

#include "tools/cli/files.h"
#include "tools/cli/terminal.h"

namespace halfwave::cli {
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

[[noreturn]] void be_child(const MemoryFile& output, uint32_t seconds, const std::function<std::string()>& job) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  alarm(seconds);
  job_output = output.descriptor();
  try {
    end_job(job(), 0);
  } catch (const std::exception& error) {
    fail_job(describe(error));
  }
}

Outcome outcome_of(int status, const MemoryFile& output, uint32_t seconds) {
  if (WIFSIGNALED(status)) {
    if (WTERMSIG(status) == SIGALRM)
      return {false, fmt::format("gave up after {} s; --timeout sets the limit", seconds)};
    return {false, fmt::format("the compiler crashed: {}", strsignal(WTERMSIG(status)))};
  }
  if (WEXITSTATUS(status) != 0 && WEXITSTATUS(status) != kJobThrew) {
    return {false, fmt::format("the compiler exited with status {}", WEXITSTATUS(status))};
  }
  return {WEXITSTATUS(status) == 0, output.contents()};
}

}  // namespace

void run_isolated(size_t count, JobLimits limits, const std::function<std::string(size_t)>& job,
                  const std::function<void(size_t, Outcome)>& finished) {
  std::signal(SIGCHLD, SIG_DFL);  // if it is inherited as ignored, statuses are lost
  std::map<pid_t, Child> running;
  for (size_t next = 0; next < count || !running.empty();) {
    if (next < count && running.size() < limits.at_once) {
      Child child{next++};
      std::fflush(nullptr);
      const pid_t pid = fork();
      if (pid < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
      if (pid == 0) be_child(child.output, limits.seconds_each, [&] { return job(child.index); });
      running.emplace(pid, std::move(child));
      continue;
    }
    int status = 0;
    const pid_t pid = wait(&status);
    if (pid < 0 && errno != EINTR) throw std::system_error(errno, std::generic_category(), "cannot wait for a process");
    if (const auto child = running.extract(pid)) {
      finished(child.mapped().index, outcome_of(status, child.mapped().output, limits.seconds_each));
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

uint32_t usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : sysconf(_SC_NPROCESSORS_ONLN);
}

}  // namespace halfwave::cli

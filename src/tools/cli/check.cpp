// SPDX-License-Identifier: MIT
// halfwave check: the conformance suite.
#include <fmt/core.h>

#include <memory>

#include "support/shard.h"
#include "tools/check/report/report.h"
#include "tools/check/run/in_order.h"
#include "tools/check/suite/results.h"
#include "tools/cli/files.h"
#include "tools/cli/terminal.h"
#include "tools/cli/worker_launch.h"

namespace halfwave::cli {
namespace {

using check::CaseResult;
using check::Status;

class Check : public Subcommand {
 public:
  std::vector<Option> options() override {
    std::vector<Option> all = {
        {"PATTERN", &patterns_, "", "Cases or groups to run, as in 'halfwave.med3.*.clamp'; by default all"},
        driver_.gpu_option(),
        driver_.mode_option(),
    };
    std::ranges::move(workers_.options(), std::back_inserter(all));
    all.push_back({"--exclude", &excluded_, "PATTERN", "Leave these cases out"});
    all.push_back({"--list", &list_, "", "Print the cases' names and run nothing"});
    all.push_back({"--shard", &shard_, "I/N", "Take every Nth case, starting with the Ith"});
    all.push_back({"-q,--quiet", &quiet_, "", "Print only failures and the totals"});
    all.push_back({"--show", &show_, "", "Print each case's SPIR-V and machine code"});
    all.push_back({"--junit", &junit_path_, "FILE", "Write the results as JUnit XML"});
    all.push_back(
        {"--report", &report_path_, "FILE", "Write the results, probes and timings, to attach to a bug report"});
    return all;
  }

  int run() override {
    const std::vector<check::Case> cases = support::Shard::parse(shard_).of(check::select_cases(patterns_, excluded_));
    if (list_) {
      for (const check::Case& test : cases) fmt::print("{}\n", test.name);
      return 0;
    }
    const auto junit = junit_path_.empty() ? std::nullopt : std::optional<OutputFile>(junit_path_);
    const auto report = report_path_.empty() ? std::nullopt : std::optional<OutputFile>(report_path_);

    disable_shader_caches();
    const check::DeviceInfo device = check::Worker(workers_.launch(driver_)).device();
    fmt::print("Device: {}{}\nDriver: {}\n", printable(device.name), driver_.is_virtual() ? ", virtual" : "",
               printable(device.driver));
    if (!device.lowers())
      fmt::print("Halfwave's lowering is not in use, or is eager, so instructions are not checked.\n");
    fmt::print("\n");

    const std::vector<CaseResult> results = run_cases(cases);
    fmt::print("\n{}", check::format_totals(results));
    if (junit) junit->write(check::format_junit(fmt::format("{}; {}", device.name, device.driver), results));
    if (report) {
      std::fflush(stdout);
      report->write(check::make_report(subject(device), results));
      fmt::print("\nThe report is in {}\n", printable(report_path_));
    }
    return check::count_with(results, Status::Fail) > 0 ? kExitFailed : 0;
  }

 private:
  check::Subject subject(const check::DeviceInfo& device) const {
    const auto in_mode = [this](const std::string& mode) {
      return workers_.launch({driver_.gpu, workers_.system_driver ? "" : mode});
    };
    const auto on_chip = [this](const std::string& chip, const std::string& mode) {
      return WorkerOptions{.timeout = workers_.timeout}.launch({chip, mode});
    };
    return {device, driver_.is_virtual(), in_mode, on_chip};
  }

  std::vector<CaseResult> run_cases(const std::vector<check::Case>& cases) const {
    std::vector<CaseResult> results(cases.size());
    Progress progress(cases.size());
    // The cases test the passes, which a second attempt may leave out.
    const check::Launch launch = without_pass(workers_.launch(driver_), "retry");
    check::run_in_order(cases.size(), workers_.threads(), [&]() -> check::Job {
      return [&, worker = std::make_shared<check::Worker>(launch)](size_t index) {
        results[index] = check::run_case(cases[index], *worker, show_);
        return [&, index] {
          progress.clear();
          print(results[index]);
          progress.advance();
        };
      };
    });
    return results;
  }

  void print(CaseResult& result) const {
    if (result.status == Status::Fail) {
      result.details += fmt::format("{}To repeat: {} {}", result.details.empty() ? "" : "\n",
                                    workers_.command_line("check", driver_), result.name);
    }
    fmt::print(stderr, "{}", printable(result.log));
    if (quiet_ && result.status != Status::Fail) return;
    fmt::print("{}", printable(check::format_result(result)));
    std::fflush(stdout);
  }

  std::vector<std::string> patterns_;
  std::vector<std::string> excluded_;
  DriverChoice driver_;
  WorkerOptions workers_;
  std::string shard_ = "1/1";
  std::string junit_path_;
  std::string report_path_;
  bool list_ = false;
  bool quiet_ = false;
  bool show_ = false;
};

Registration<Check> registration("check", "Run the conformance suite on a real or a virtual GPU");

}  // namespace
}  // namespace halfwave::cli

// SPDX-License-Identifier: MIT
// halfwave fuzz: random shaders in every mode, against the CPU reference.
#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <memory>
#include <span>

#include "tools/check/fuzz/trial.h"
#include "tools/check/program/random.h"
#include "tools/check/program/spirv.h"
#include "tools/check/program/text.h"
#include "tools/check/run/in_order.h"
#include "tools/cli/files.h"
#include "tools/cli/terminal.h"
#include "tools/cli/worker_launch.h"
#include "tools/vulkan/files.h"
#include "vgpu/chips.h"

namespace halfwave::cli {
namespace {

constexpr char kAllChips[] = "all";
constexpr char kIdioms[] = "idioms";
constexpr char kOrdinary[] = "ordinary";
constexpr char kMemory[] = "memory";

// A seed, or a file that is replayed.
struct Subject {
  uint64_t seed = 0;
  std::string path;
  check::Program program;
  bool is_exact = false;  // So are ordinary programs.
  bool walks_memory = false;
};

struct Totals {
  size_t shaders = 0;
  size_t unsupported = 0;
  size_t failed = 0;
  size_t repaired = 0;
  size_t on_other_device = 0;
  size_t results = 0;
  size_t defined_results = 0;
  struct Firings {
    size_t times = 0;
    size_t shaders = 0;
  };
  std::map<std::string, Firings> rewrites;
};

class Fuzz : public Subcommand {
 public:
  std::vector<Option> options() override {
    Option gpu = driver_.gpu_option();
    gpu.choices.emplace_back(kAllChips);
    gpu.help += "; with 'all', the seeds go to one chip of each instruction set in turn";
    Option mode = driver_.mode_option();
    mode.help = "Test this mode alone; by default all three run, and faults of mode off are only counted";
    std::vector<Option> all = {
        {"FILE", &paths_, "", "Saved shaders to run again, in place of random ones"},
        gpu,
        mode,
        {"--kind",
         &kind_,
         "KIND",
         "Write only the lowering's idioms, ordinary programs, or loops over memory; by default some of each",
         {kIdioms, kOrdinary, kMemory}},
        {"--also", &other_device_, "NAME",
         "Also run each shader on this device of the system's drivers, such as llvmpipe"},
        {"--seed", &first_seed_, "N", "The first shader's seed; the others count up from it"},
        {"--count", &count_, "N", "How many shaders to generate"},
        {"--max-faults", &max_faults_, "N", "Stop after this many failing shaders"},
        {"--save", &save_folder_, "FOLDER", "Write each shrunk shader there, with its SPIR-V assembly"},
    };
    std::ranges::move(workers_.options(), std::back_inserter(all));
    return all;
  }

  int run() override {
    if (count_ == 0 || max_faults_ == 0) throw std::runtime_error("--count and --max-faults must be at least 1");
    const std::vector<Subject> files = read_files();
    const std::vector<std::string> chips = chosen_chips();
    if (!save_folder_.empty()) std::filesystem::create_directories(save_folder_);
    disable_shader_caches();
    {
      Progress progress(files.empty() ? count_ : files.size() * chips.size());
      for (size_t n = 0; n < chips.size() && !stopped_; n++) {
        std::vector<Subject> subjects = files.empty() ? seeds_for(n, chips.size()) : files;
        const auto exact = std::ranges::stable_partition(subjects, std::not_fn(&Subject::is_exact)).begin();
        run_on(chips[n], {subjects.begin(), exact}, progress);
        run_on(chips[n], {exact, subjects.end()}, progress);
      }
    }
    print_totals();
    if (totals_.shaders == 0) throw std::runtime_error("the device supports none of the shaders");
    return totals_.failed > 0 ? kExitFailed : 0;
  }

 private:
  std::vector<Subject> read_files() const {
    std::vector<Subject> files;
    for (const std::string& path : paths_) {
      try {
        files.push_back({0, path, check::parse_program(vulkan::read_file(path, vulkan::kMaxShaderBytes))});
        files.back().is_exact = files.back().program.is_exact;
      } catch (const std::runtime_error& error) {
        throw std::runtime_error(path + ": " + error.what());
      }
    }
    return files;
  }

  std::vector<std::string> chosen_chips() const {
    if (driver_.gpu != kAllChips) return {driver_.gpu};
    std::vector<std::string> chips;
    for (const vgpu::Chip& chip : vgpu::kChips) {
      if (stands_for_its_set(chip)) chips.emplace_back(chip.name);
    }
    return chips;
  }

  std::vector<Subject> seeds_for(size_t chip, size_t chip_count) const {
    std::vector<Subject> seeds;
    for (uint64_t n = 0; n < count_; n++) {
      const uint64_t seed = first_seed_ + n;
      const std::string kind =
          kind_.empty() ? check::Random(seed).pick({kIdioms, kIdioms, kOrdinary, kOrdinary, kMemory}) : kind_;
      if (seed % chip_count == chip)
        seeds.push_back({.seed = seed, .is_exact = kind == kOrdinary, .walks_memory = kind == kMemory});
    }
    return seeds;
  }

  std::vector<check::ModeLaunch> launches(const std::string& chip, bool is_exact) const {
    const bool every_mode = driver_.mode.empty() && !workers_.system_driver;
    std::vector<check::ModeLaunch> modes;
    for (const std::string& mode :
         every_mode ? std::vector<std::string>{"off", "safe", "fast"} : std::vector{driver_.mode}) {
      modes.push_back({mode, workers_.launch({chip, mode}), !every_mode || mode != "off"});
      modes.back().launch.count_rewrites = paths_.empty() && mode != "off";
      // dot2 is inexact even for small whole numbers.
      if (is_exact) modes.back().launch = without_pass(modes.back().launch, "dot2");
    }
    if (!other_device_.empty()) {
      const WorkerOptions other{.device = other_device_, .system_driver = true, .timeout = workers_.timeout};
      modes.push_back({other_device_, other.launch({}), true, true});
    }
    return modes;
  }

  void run_on(const std::string& chip, std::span<const Subject> subjects, Progress& progress) {
    check::run_in_order(subjects.size(), workers_.threads(), [&]() -> check::Job {
      return [&, bench = std::make_shared<check::Bench>(launches(chip, subjects[0].is_exact))](
                 size_t index) -> std::function<void()> {
        if (stopped_) return [] {};
        const Subject& subject = subjects[index];
        const bool is_random = subject.path.empty();
        const auto generate = subject.is_exact       ? check::generate_ordinary_program
                              : subject.walks_memory ? check::generate_memory_program
                                                     : check::generate_program;
        check::Trial trial =
            bench->try_program(is_random ? generate(subject.seed, bench->features()) : subject.program, is_random);
        return [&, trial = std::move(trial), rules = bench->rules()] {
          if (stopped_) return;
          for (const std::string& rule : rules) totals_.rewrites[rule];
          progress.clear();
          record(chip, subject, trial);
          progress.advance();
        };
      };
    });
  }

  void record(const std::string& chip, const Subject& subject, const check::Trial& trial) {
    fmt::print(stderr, "{}", printable(trial.log));
    (trial.supported ? totals_.shaders : totals_.unsupported)++;
    totals_.on_other_device += trial.ran_on_other_device ? 1 : 0;
    totals_.results += trial.results;
    totals_.defined_results += trial.defined_results;
    for (const auto& [rule, times] : trial.rewrites) {
      totals_.rewrites[rule].times += times;
      totals_.rewrites[rule].shaders++;
    }
    if (trial.faults.empty()) {
      totals_.repaired += trial.baseline_is_wrong ? 1 : 0;
      return;
    }
    report(chip, subject, trial);
    stopped_ = ++totals_.failed >= max_faults_;
  }

  void report(const std::string& chip, const Subject& subject, const check::Trial& trial) const {
    const check::Fault& fault = trial.faults.front();
    std::string heading = subject.path.empty() ? fmt::format("Seed {}", subject.seed) : subject.path;
    heading += chip.empty() ? " fails" : " fails on " + chip;
    for (const check::Fault& each : trial.faults) {
      const char* place = each.mode == other_device_ ? "on " : &each == &fault ? "in mode " : "";
      if (!each.mode.empty()) heading += fmt::format(" {}{}{}", &each == &fault ? "" : "and ", place, each.mode);
    }
    if (trial.baseline_is_wrong) heading += ", and in mode off too";
    fmt::print("{}: {}\n", printable(heading), printable(fault.description));
    if (!subject.path.empty()) return;

    const std::string text = check::to_text(fault.program);
    const bool is_elsewhere = !other_device_.empty() && fault.mode == other_device_;
    std::string command = workers_.command_line("fuzz", {chip, is_elsewhere ? driver_.mode : fault.mode});
    if (is_elsewhere) command += " --also " + shell_word(other_device_);
    if (!kind_.empty()) command += " --kind " + kind_;
    fmt::print("\n{}\nTo repeat: {} --seed {} --count 1\n\n", text, command, subject.seed);
    std::fflush(stdout);
    if (save_folder_.empty()) return;
    const std::string stem = fmt::format("{}/{}-{}", save_folder_, chip.empty() ? "gpu" : chip, subject.seed);
    OutputFile(stem + ".shader").write(fmt::format("# {}\n{}", heading, text));
    OutputFile(stem + ".spvasm").write(check::to_spirv_assembly(fault.program));
  }

  void print_totals() const {
    if (!totals_.rewrites.empty()) fmt::print("{:<28}{:>10}{:>10}\n", "Rewrite", "Fired", "Shaders");
    for (const auto& [rule, fired] : totals_.rewrites) {
      fmt::print("{:<28}{:>10}{:>10}{}\n", printable(rule), fired.times, fired.shaders,
                 fired.times == 0 ? "  untested" : "");
    }
    fmt::print("{}{} ran, {} failed{}\n", totals_.rewrites.empty() ? "" : "\n", count_of(totals_.shaders, "shader"),
               totals_.failed, stopped_ ? "; stopped at --max-faults" : "");
    if (totals_.unsupported > 0) fmt::print("Not supported by the device: {}\n", totals_.unsupported);
    if (!other_device_.empty()) fmt::print("Also run on {}: {}\n", printable(other_device_), totals_.on_other_device);
    if (totals_.repaired > 0) fmt::print("Wrong in mode off only: {}\n", totals_.repaired);
    fmt::print("Results checked: {}; left undefined by Vulkan: {}\n", totals_.defined_results,
               totals_.results - totals_.defined_results);
  }

  std::vector<std::string> paths_;
  DriverChoice driver_;
  WorkerOptions workers_;
  std::string kind_;
  std::string other_device_;
  uint64_t first_seed_ = 1;
  uint32_t count_ = 1000;
  uint32_t max_faults_ = 10;
  std::string save_folder_;
  Totals totals_;
  std::atomic<bool> stopped_ = false;
};

Registration<Fuzz> registration("fuzz", "Run random shaders against a CPU reference, and shrink any that fail");

}  // namespace
}  // namespace halfwave::cli

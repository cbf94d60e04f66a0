// SPDX-License-Identifier: MIT
// halfwave compile: one shader's machine code and statistics, and the reasons for them.
#include <fmt/core.h>

#include <algorithm>

#include "support/isolate.h"
#include "support/memory_file.h"
#include "tools/cli/diff.h"
#include "tools/cli/explain.h"
#include "tools/cli/shader_job.h"
#include "tools/cli/terminal.h"

namespace halfwave::cli {
namespace {

void require_constants(const vulkan::Shader& shader, const std::vector<ConstantSetting>& settings) {
  for (const ConstantSetting& setting : settings) {
    if (setting.applies_to(shader)) continue;
    std::string known;
    for (const vulkan::SpecConstant& constant : shader.constants) {
      known += fmt::format("{}{}", known.empty() ? "" : ", ", constant.id);
      if (!constant.name.empty()) known += fmt::format(" ({})", constant.name);
    }
    throw std::runtime_error(fmt::format("no specialization constant is called '{}'; the shader has {}", setting.key,
                                         known.empty() ? "none" : known));
  }
}

std::string format_listing(const vulkan::Executable& executable) {
  std::string text = executable.assembly;
  text.erase(text.find_last_not_of('\n') + 1);
  text += "\n\n";
  for (const vulkan::Statistic& statistic : executable.statistics) {
    if (statistic.name != "Driver pipeline hash") text += fmt::format("{}: {}\n", statistic.name, statistic.value);
  }
  return text;
}

// The driver reads its variables again for each Device.
class ScopedVariable {
 public:
  ScopedVariable(const char* name, const std::string& value) : name_(name) {
    if (const char* current = std::getenv(name)) saved_ = current;
    setenv(name, value.c_str(), true);
  }
  ~ScopedVariable() { saved_ ? setenv(name_, saved_->c_str(), true) : unsetenv(name_); }
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;

 private:
  const char* name_;
  std::optional<std::string> saved_;
};

class Compile : public Subcommand {
 public:
  std::vector<Option> options() override {
    std::vector<Option> all = {
        {"SHADER", &path_, "", "GLSL, SPIR-V or SPIR-V assembly; compute, vertex or fragment", {}, true}};
    std::ranges::move(job_.options(), std::back_inserter(all));
    all.push_back({"--explain", &explain_, "", "List each rewrite and each near miss in place of the code"});
    all.push_back({"--diff", &diff_, "", "Show stock RADV's code beside ours"});
    return all;
  }

  int run() override {
    job_.prepare();
    const auto loaded_driver = vulkan::create_instance();
    const std::string gpu = job_.probe();
    try {
      fmt::print("{}", printable(support::run_isolated(job_.timeout(), [&] { return describe_file(gpu); })));
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(path_ + ": " + error.what());
    }
    return 0;
  }

 private:
  std::string describe_file(const std::string& gpu) const {
    std::string text;
    for (const vulkan::Shader& shader : job_.load(path_, /*line_info=*/explain_)) {
      require_constants(shader, job_.constants());
      text += (text.empty() ? "" : "\n") + describe_shader(shader, gpu);
    }
    return text;
  }

  std::string describe_shader(const vulkan::Shader& shader, const std::string& gpu) const {
    const vulkan::Executable ours = compile(shader);
    std::string text =
        fmt::format("; {}: {} shader {}, wave{}\n; {}\n\n", path_, ours.name, shader.entry_point, ours.wave_size, gpu);
    if (!diff_ && !explain_) return text + format_listing(ours);

    const vulkan::Executable stock = compile_with("HALFWAVE", "off", shader);
    if (diff_) text += format_code_diff(stock.assembly, ours.assembly) + "\n";
    if (explain_) {
      text += explain(shader, stock, ours, gpu.ends_with("(mode safe)")) + "\n";
    }
    return text + format_statistics_diff(stock, ours);
  }

  std::string explain(const vulkan::Shader& shader, const vulkan::Executable& stock, const vulkan::Executable& ours,
                      bool is_safe) const {
    support::Remarks remarks = remarks_on(shader);
    std::string gain;
    if (is_safe) {
      const ScopedVariable mode("HALFWAVE", "fast");
      const support::Remarks in_fast = remarks_on(shader);
      check_advice(remarks, in_fast);
      gain = format_gain_of_fast(ours, compile(shader), remarks, in_fast);
    }
    return format_remarks(remarks, path_, /*is_changed=*/stock.assembly != ours.assembly) + gain;
  }

  // A compilation of its own, since ACO counts its markers of source lines as instructions.
  support::Remarks remarks_on(const vulkan::Shader& shader) const {
    const support::MemoryFile remarks;
    compile_with("HALFWAVE_EXPLAIN", remarks.path(), shader);
    return support::Remarks::parse(remarks.contents());
  }

  vulkan::Executable compile(const vulkan::Shader& shader) const {
    return job_.compile(open_device(), shader, path_, vulkan::Capture::StatisticsAndAssembly).executable;
  }

  vulkan::Executable compile_with(const char* variable, const std::string& value, const vulkan::Shader& shader) const {
    const ScopedVariable setting(variable, value);
    return compile(shader);
  }

  ShaderJob job_;
  std::string path_;
  bool explain_ = false;
  bool diff_ = false;
};

Registration<Compile> registration("compile", "Print one shader's machine code and statistics");

}  // namespace
}  // namespace halfwave::cli

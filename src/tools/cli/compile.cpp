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

class Compile : public Subcommand {
 public:
  std::vector<Option> options() override {
    std::vector<Option> all = {
        {"SHADER", &path_, "", "GLSL, SPIR-V or SPIR-V assembly; compute or fragment", {}, true}};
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
      // A compilation of its own, since ACO counts its markers of source lines as instructions.
      const support::MemoryFile remarks;
      compile_with("HALFWAVE_EXPLAIN", remarks.path(), shader);
      text += format_remarks(remarks.contents(), path_) + "\n";
    }
    return text + format_statistics_diff(stock, ours);
  }

  vulkan::Executable compile(const vulkan::Shader& shader) const {
    return job_.compile(open_device(), shader, path_, vulkan::Capture::StatisticsAndAssembly).executable;
  }

  // The driver reads its variables again for each Device.
  vulkan::Executable compile_with(const char* variable, const std::string& value, const vulkan::Shader& shader) const {
    const char* current = std::getenv(variable);
    const std::optional<std::string> saved = current ? std::optional<std::string>(current) : std::nullopt;
    setenv(variable, value.c_str(), true);
    vulkan::Executable executable = compile(shader);
    saved ? setenv(variable, saved->c_str(), true) : unsetenv(variable);
    return executable;
  }

  ShaderJob job_;
  std::string path_;
  bool explain_ = false;
  bool diff_ = false;
};

Registration<Compile> registration("compile", "Print one shader's machine code and statistics");

}  // namespace
}  // namespace halfwave::cli

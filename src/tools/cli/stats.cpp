// SPDX-License-Identifier: MIT
// halfwave stats: many shaders' statistics, as one CSV file.
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "support/cores.h"
#include "support/isolate.h"
#include "support/memory_file.h"
#include "support/shard.h"
#include "tools/cli/files.h"
#include "tools/cli/shader_job.h"
#include "tools/cli/terminal.h"
#include "tools/vulkan/files.h"

namespace halfwave::cli {
namespace {

namespace fs = std::filesystem;

constexpr uint32_t kMaxJobs = 256;

// Sorted, so that the rows and the shards are the same on every machine.
std::vector<std::string> find_shaders(const std::vector<std::string>& paths) {
  std::set<std::string> files;
  for (const fs::path path : paths) {
    if (!fs::exists(path)) throw std::runtime_error(path.string() + ": no such file or folder");
    if (!fs::is_directory(path)) {
      files.insert(path);
      continue;
    }
    bool found = false;
    for (fs::recursive_directory_iterator entry(path), end; entry != end; ++entry) {
      // Hidden names are version control, editors' locks and macOS's "._" files.
      if (entry->path().filename().string().starts_with('.')) {
        entry.disable_recursion_pending();
      } else if (vulkan::has_shader_extension(entry->path()) && !entry->is_directory() && !entry->is_other()) {
        files.insert(entry->path());
        found = true;
      }
    }
    if (!found)
      throw std::runtime_error(path.string() + ": the folder has no .spv, .spvasm, .comp, .vert or .frag files");
  }
  return {files.begin(), files.end()};
}

class Stats : public Subcommand {
 public:
  std::vector<Option> options() override {
    std::vector<Option> all = {
        {"PATH",
         &paths_,
         "",
         "Shaders, and folders to search for .spv, .spvasm, .comp, .vert and .frag files",
         {},
         true},
        {"-o,--output", &output_, "FILE", "The CSV file to write", {}, true},
    };
    std::ranges::move(job_.options(), std::back_inserter(all));
    all.push_back({"-j,--jobs", &jobs_, "N", "How many shaders to compile at once; by default, one for each core"});
    all.push_back({"--shard", &shard_, "I/N", "Compile only the I-th of N parts, counting from 1"});
    return all;
  }

  int run() override {
    job_.prepare();
    const std::vector<std::string> found = find_shaders(paths_);
    const std::vector<std::string> files = support::Shard::parse(shard_).of(found);
    if (vulkan::has_shader_extension(output_))
      throw std::runtime_error("will not write a CSV to the shader " + output_);
    const OutputFile output(output_, found);

    // The children inherit the driver already loaded, which takes longer than most shaders do.
    const auto loaded_driver = vulkan::create_instance();
    const std::string gpu = job_.probe();

    used_constants_.emplace();
    size_t failures = 0;
    const std::vector<stats::Row> rows = compile_all(files, failures);
    if (failures > 0 && rows.empty()) throw std::runtime_error("no shader compiled, so nothing was written");
    warn_of_unused_constants();
    output.write(stats::to_csv(rows));
    complain(fmt::format("wrote {} to {} ({})", count_of(rows.size(), "shader"), output_, gpu));
    if (failures == 0) return 0;
    complain(count_of(failures, "file") + " failed");
    return kExitFailed;
  }

 private:
  void mark_used_constants(const vulkan::Shader& shader) const {
    for (size_t i = 0; i < job_.constants().size(); i++) {
      if (job_.constants()[i].applies_to(shader) && pwrite(used_constants_->descriptor(), "y", 1, i) < 0) return;
    }
  }

  // Each shader takes the constants that it has, but one that none takes is probably misspelt.
  void warn_of_unused_constants() const {
    std::string used = used_constants_->contents();
    used.resize(job_.constants().size());
    for (size_t i = 0; i < used.size(); i++) {
      if (!used[i]) complain(fmt::format("warning: no shader has the constant '{}'", job_.constants()[i].key));
    }
  }

  std::string compile_file(const std::string& path) const {
    const std::vector<vulkan::Shader> shaders = job_.load(path);
    const vulkan::Device device = open_device();
    std::vector<stats::Row> rows;
    for (const vulkan::Shader& shader : shaders) {
      mark_used_constants(shader);
      const std::string name = shaders.size() == 1 ? path : path + ":" + shader.entry_point;
      rows.push_back(job_.compile(device, shader, name, vulkan::Capture::Statistics));
    }
    return stats::to_csv(rows);
  }

  std::vector<stats::Row> compile_all(const std::vector<std::string>& files, size_t& failures) const {
    std::vector<stats::Row> rows;
    Progress progress(files.size());
    const support::JobLimits limits{std::min(jobs_ > 0 ? jobs_ : support::usable_cores(), kMaxJobs), job_.timeout()};
    support::run_isolated(
        files.size(), limits, [&](size_t index) { return compile_file(files[index]); },
        [&](size_t index, const support::Outcome& outcome) {
          if (outcome.succeeded) {
            std::ranges::move(stats::parse_csv(outcome.text), std::back_inserter(rows));
          } else {
            progress.clear();
            complain(files[index] + ": " + outcome.text);
            failures++;
          }
          progress.advance();
        });
    std::ranges::sort(rows, {}, [](const stats::Row& row) { return std::tie(row.database, row.type); });
    return rows;
  }

  ShaderJob job_;
  std::vector<std::string> paths_;
  std::string output_;
  std::string shard_ = "1/1";
  uint32_t jobs_ = 0;
  std::optional<support::MemoryFile> used_constants_;  // a byte for each --spec, which the child processes set
};

Registration<Stats> registration("stats", "Compile files and folders of shaders, and write their statistics as CSV");

}  // namespace
}  // namespace halfwave::cli

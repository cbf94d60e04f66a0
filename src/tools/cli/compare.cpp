// SPDX-License-Identifier: MIT
// halfwave compare: a report on two statistics files.
#include <fmt/core.h>

#include "tools/cli/files.h"
#include "tools/cli/report.h"
#include "tools/cli/subcommand.h"
#include "tools/cli/terminal.h"
#include "tools/vulkan/files.h"

namespace halfwave::cli {
namespace {

std::vector<stats::Row> read_rows(const std::string& path) {
  try {
    std::vector<stats::Row> rows = stats::parse_csv(vulkan::as_text(vulkan::read_file(path, stats::kMaxCsvBytes)));
    if (rows.empty()) throw std::runtime_error("the file lists no shaders");
    return rows;
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(path + ": " + error.what());
  }
}

const stats::Summary& find_metric(const stats::Comparison& comparison, const std::string& name) {
  if (const stats::Summary* metric = comparison.find(name)) return *metric;
  std::string shared;
  for (const stats::Summary& summary : comparison.summaries) shared += (shared.empty() ? "" : ", ") + summary.name;
  throw std::runtime_error(fmt::format("the files do not both have the statistic '{}'; --metric can be one of: {}",
                                       name, shared.empty() ? "none" : shared));
}

class Compare : public Subcommand {
 public:
  std::vector<Option> options() override {
    return {
        {"BEFORE", &before_, "", "A CSV from stats, run --stats or fossilize-replay", {}, true},
        {"AFTER", &after_, "", "Another, of the same shaders", {}, true},
        {"--metric", &metric_, "NAME", "The statistic that ranks shaders and defines a regression"},
        {"--top", &top_, "N", "How many of the best and of the worst shaders to list"},
        {"--html", &html_, "FILE", "Also write the report as one self-contained page"},
        {"--fail-on-regression", &fail_, "", "Exit with 1 if a shader got worse, spills more or is missing from AFTER"},
        {"--tolerance", &tolerance_, "PERCENT", "How much worse a shader may get under --fail-on-regression"},
    };
  }

  int run() override {
    if (tolerance_ > 0 && !fail_) throw std::runtime_error("--tolerance has no effect without --fail-on-regression");
    const std::vector<stats::Row> before = read_rows(before_);
    const std::vector<stats::Row> after = read_rows(after_);
    const stats::Comparison comparison(before, after);
    if (comparison.shaders.empty()) {
      throw std::runtime_error(fmt::format("the files have no shader in common: {} starts with {}, and {} with {}",
                                           before_, comparison.only_before.front(), after_,
                                           comparison.only_after.front()));
    }

    for (const std::string& statistic : comparison.one_sided_statistics) {
      complain(fmt::format("warning: '{}' is left out for the shaders that have it in only one file", statistic));
    }
    const Report report{before_, after_, comparison, find_metric(comparison, metric_), top_};
    if (!html_.empty()) OutputFile(html_, {before_, after_}).write(format_html(report));
    fmt::print("{}", printable(format_text(report)));
    if (!fail_) return 0;

    const std::vector<std::string> regressions = stats::find_regressions(comparison, report.metric, tolerance_);
    std::fflush(stdout);
    for (const std::string& regression : regressions) complain("regression: " + regression);
    return regressions.empty() ? 0 : kExitFailed;
  }

 private:
  std::string before_;
  std::string after_;
  std::string metric_ = "Inverse Throughput";
  uint32_t top_ = 10;
  std::string html_;
  bool fail_ = false;
  double tolerance_ = 0;
};

Registration<Compare> registration("compare", "Report what changed between two statistics files");

}  // namespace
}  // namespace halfwave::cli

// SPDX-License-Identifier: MIT
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <list>

#include "support/csv_records.h"
#include "tools/check/report/kernels.h"
#include "tools/check/report/report.h"

namespace halfwave::check {
namespace {

using namespace std::chrono_literals;

constexpr uint32_t kLargestKernelSize = 2048;
constexpr auto kLongEnoughDispatch = 2ms;  // Starting one takes a few microseconds.
constexpr auto kSampleTime = 50ms;
constexpr int64_t kMaxRepeats = 1000;
constexpr unsigned kSamples = 5;

// Each figure after the first has its change against the first.
std::string format_row(std::string_view label, const std::vector<double>& figures, int decimals) {
  std::string row = fmt::format("{:<48}", label);
  for (const double& figure : figures) {
    row += fmt::format("{:>12.{}f}", figure, decimals);
    if (&figure != figures.data()) row += fmt::format(" {:>+6.1f}%", (figure / figures[0] - 1) * 100);
  }
  return row + "\n";
}

std::string time_on_device(const Subject& subject, const std::vector<std::string>& modes, std::string_view kernel) {
  std::list<Worker> workers;
  for (const std::string& mode : modes) workers.emplace_back(subject.in_mode(mode));

  uint32_t size = kSmallestKernelSize;
  std::chrono::nanoseconds once = 0ns;
  workers.front().time_kernel(kernel, size, 1);  // The first dispatch also wakes the GPU.
  while ((once = workers.front().time_kernel(kernel, size, 1)) < kLongEnoughDispatch && size < kLargestKernelSize)
    size *= 2;
  const int64_t repeats = std::clamp<int64_t>(kSampleTime / std::max(once, 1ns), 1, kMaxRepeats);

  // The modes take turns, so that a change of clock speed reaches all of them.
  std::vector<double> best(modes.size(), INFINITY);
  for (unsigned sample = 0; sample < kSamples; sample++) {
    auto figure = best.begin();
    for (Worker& worker : workers) {
      const std::chrono::duration<double, std::micro> time = worker.time_kernel(kernel, size, repeats);
      *figure = std::min(*figure, time.count() / repeats);
      ++figure;
    }
  }
  return format_row(fmt::format("{0}, {1}x{1}", kernel, size), best, 1);
}

double column_total(const std::string& csv, std::string_view column) {
  std::optional<size_t> position;
  double total = 0;
  support::for_each_record(csv, ',', [&](const support::Cells& cells) {
    if (position) total += std::stod(cells.at(*position));
    if (!position) position = std::ranges::find(cells, column) - cells.begin();
  });
  if (!position) throw std::runtime_error("the virtual GPU wrote no profile");
  return total;
}

std::string count_on_virtual_gpu(const Subject& subject, const std::vector<std::string>& modes,
                                 std::string_view kernel) {
  std::vector<double> all;
  std::vector<double> vector_alu;
  for (const std::string& mode : modes) {
    const support::MemoryFile profile;
    Launch launch = subject.in_mode(mode);
    launch.variables = {"HALFWAVE_PROFILE=" + profile.path()};
    Worker(launch).time_kernel(kernel, kSmallestKernelSize, 1);
    const std::string csv = profile.contents();
    all.push_back(column_total(csv, "Instructions"));
    vector_alu.push_back(column_total(csv, "VALU"));
  }
  return format_row(fmt::format("{0}, {1}x{1}", kernel, kSmallestKernelSize), all, 0) +
         format_row("  of which vector ALU", vector_alu, 0);
}

}  // namespace

std::string measure_speed(const Subject& subject) {
  std::vector<std::string> modes = {""};
  std::string text =
      subject.is_virtual
          ? "Instructions executed, summed over the waves. A virtual GPU has no times.\n"
          : fmt::format("Microseconds per dispatch by the GPU's timestamps, the best of {} samples.\n", kSamples);
  if (subject.device.is_halfwave()) {
    modes = {"off", "safe", "fast"};
    text += fmt::format("{:>60}{:>12}{:>20}\n", "off", "safe", "fast");
  }
  for (std::string_view kernel : {kMatmul, kMedian}) {
    if (kernel == kMatmul && !subject.device.has("shaderFloat16")) {
      text += fmt::format("{}: the device lacks shaderFloat16\n", kernel);
    } else {
      text += (subject.is_virtual ? count_on_virtual_gpu : time_on_device)(subject, modes, kernel);
    }
  }
  return text;
}

}  // namespace halfwave::check

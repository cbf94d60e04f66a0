// SPDX-License-Identifier: MIT
#include "tools/check/fuzz/trial.h"

#include <algorithm>
#include <stdexcept>

#include "tools/check/fuzz/shrink.h"
#include "tools/check/reference/mismatch.h"

namespace halfwave::check {
namespace {

std::optional<std::string> describe_fault(const Execution& execution, const Records& inputs,
                                          const std::vector<Allowed>& allowed) {
  if (execution.outcome == Outcome::Failed) return execution.reason;
  return describe_mismatch(inputs, execution.outputs, allowed);
}

// A crash must stay a crash, and a wrong result a wrong result.
void shrink_fault(Fault& fault, Outcome outcome, Worker& worker) {
  const Contract contract = worker.device().contract();
  fault.program = shrink(fault.program, [&](const Program& candidate) {
    const Records inputs = draw_inputs(candidate);
    const auto allowed = evaluate(candidate, inputs, contract);
    if (!allowed) return false;
    const Execution execution = worker.run(candidate, inputs);
    const auto description = execution.outcome == outcome ? describe_fault(execution, inputs, *allowed) : std::nullopt;
    if (description) fault.description = *description;
    return description.has_value();
  });
}

}  // namespace

Bench::Bench(const std::vector<ModeLaunch>& modes) : modes_(modes.begin(), modes.end()) {}

Features Bench::features() const {
  const DeviceInfo& device = modes_.front().worker.device();
  return {device.has("shaderFloat16"),
          device.has(kWave32),
          device.has(kWave64),
          device.has("VK_AMD_shader_trinary_minmax"),
          device.has("shaderFloatControls2"),
          device.has("shaderMaximalReconvergence") && device.has("shaderSubgroupExtendedTypes"),
          device.has("VK_EXT_robustness2") && device.has("pipelineRobustness")};
}

std::vector<std::string> Bench::rules() const {
  const auto counts = std::ranges::find_if(modes_, [](const Mode& mode) { return mode.launch.count_rewrites; });
  return counts == modes_.end() ? std::vector<std::string>{} : counts->worker.device().rules;
}

Trial Bench::try_program(const Program& written, bool shrinks) {
  Trial trial;
  const Records inputs = draw_inputs(written);
  std::optional<Contract> contract;
  std::optional<std::vector<Allowed>> allowed;
  for (Mode& mode : modes_) {
    Program program = written;
    if (mode.is_other_device) program.wave_size = 0;
    if (mode.is_other_device || contract != mode.worker.device().contract()) {
      contract = mode.worker.device().contract();
      allowed = evaluate(program, inputs, *contract);
    }
    if (!allowed) throw std::runtime_error("an undefined value steers control, or a float is not exact");

    const Execution execution = mode.worker.run(program, inputs);
    trial.log += execution.log;
    if (execution.outcome == Outcome::Unsupported) {
      trial.supported = mode.is_other_device;
      break;
    }
    trial.ran_on_other_device = mode.is_other_device;
    trial.results += allowed->size();
    trial.defined_results += count_defined(*allowed);
    for (const std::string& rule : execution.rewrites) trial.rewrites[rule]++;

    const std::optional<std::string> description = describe_fault(execution, inputs, *allowed);
    if (!description) continue;
    if (!mode.is_under_test) {
      trial.baseline_is_wrong = true;
      continue;
    }
    trial.faults.push_back({mode.mode, *description, program});
    if (shrinks && trial.faults.size() == 1) shrink_fault(trial.faults[0], execution.outcome, mode.worker);
  }
  return trial;
}

}  // namespace halfwave::check

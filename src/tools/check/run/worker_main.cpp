// SPDX-License-Identifier: MIT
// halfwave-worker DEVICE_NAME [count-rewrites]: runs the programs that arrive on the socket at standard input.
#include <fmt/core.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <deque>

#include "support/memory_file.h"
#include "support/remarks.h"
#include "tools/check/program/records.h"
#include "tools/check/program/spirv.h"
#include "tools/check/program/text.h"
#include "tools/check/report/kernels.h"
#include "tools/check/run/protocol.h"
#include "tools/vulkan/dispatch.h"
#include "tools/vulkan/error.h"

namespace halfwave::check {
namespace {

// One to a line.
std::string rules_of(const std::vector<support::Remark>& remarks) {
  std::string rules;
  for (const support::Remark& remark : remarks) rules.append(remark.rule).append("\n");
  return rules;
}

Message greet(const vulkan::Device& device, const std::string& remarks) {
  const VkPhysicalDeviceProperties& properties = device.properties();
  Message greeting(kGreetingSize);
  greeting[kDeviceName] = device.name();
  greeting[kDriverInfo] = fmt::format("{}, {}", device.vulkan12().driverName, device.driver_info());
  greeting[kDeviceDetails] =
      fmt::format("PCI {:04x}:{:04x}, Vulkan {}.{}.{}", properties.vendorID, properties.deviceID,
                  VK_API_VERSION_MAJOR(properties.apiVersion), VK_API_VERSION_MINOR(properties.apiVersion),
                  VK_API_VERSION_PATCH(properties.apiVersion));
  greeting[kSubgroupSize] = std::to_string(device.vulkan11().subgroupSize);
  for (const std::string& feature : device.supported()) greeting[kFeatures].append(feature).append("\n");
  if (device.supports_wave_size(32)) greeting[kFeatures].append(kWave32).append("\n");
  if (device.supports_wave_size(64)) greeting[kFeatures].append(kWave64).append("\n");
  greeting[kRules] = rules_of(support::Remarks::parse(remarks).rules);
  return greeting;
}

// The client checks capabilities, but a float control is supported per type.
void require_features(const vulkan::Device& device, const Program& program) {
  for (const std::string& feature : features_beyond_capabilities(program)) {
    if (!device.supports(feature)) throw vulkan::Unsupported(fmt::format("{} lacks {}", device.name(), feature));
  }
  if (!program.uses(Scalar::F32) || !(program.uses(Scalar::F16) || program.uses(Scalar::F64))) return;
  const auto require_independence = [&](VkShaderFloatControlsIndependence independence, auto f16, auto f32) {
    if (independence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE && f16 != f32) {
      throw vulkan::Unsupported(fmt::format("{} cannot control f16 and f32 separately", device.name()));
    }
  };
  require_independence(device.vulkan12().roundingModeIndependence, program.f16_controls.rounding,
                       program.f32_controls.rounding);
  require_independence(device.vulkan12().denormBehaviorIndependence, program.f16_controls.denormals,
                       program.f32_controls.denormals);
}

void run(const vulkan::Device& device, const Message& request, Message& reply) {
  const Program program = parse_program(request[kProgram]);
  require_features(device, program);
  const bool disassemble = !request[kWantsDisassembly].empty();
  const vulkan::Pipeline pipeline(
      device, vulkan::make_shader(vulkan::assemble_spirv(to_spirv_assembly(program))),
      {.wave_size = program.wave_size,
       .capture = disassemble ? vulkan::Capture::StatisticsAndAssembly : vulkan::Capture::Nothing,
       .is_robust = program.is_robust});
  if (disassemble) reply[kDisassembly] = pipeline.executables().at(0).assembly;

  const vulkan::Buffer inputs(device, request[kInputs].size());
  std::memcpy(inputs.bytes().data(), request[kInputs].data(), request[kInputs].size());
  const auto outputs = vulkan::Buffer::holding(device, Records(output_layout(program), program.invocations).bytes);
  vulkan::Dispatch work{.buffers = {&inputs, &outputs},
                        .workgroups = {program.invocations / program.workgroup_size, 1, 1}};
  if (program.inputs.empty()) work.buffers = {&outputs};
  if (program.uses_alias()) work.buffers.push_back(&outputs);
  std::deque<vulkan::Buffer> scratch;
  for (const Node& node : program.nodes) {
    if (node.op != Op::Transpose) continue;
    const vulkan::Buffer& buffer = scratch.emplace_back(device, sizeof(uint32_t) * kScratchWords * program.invocations);
    std::ranges::fill(buffer.bytes(), std::byte{});
    work.buffers.push_back(&buffer);
  }
  vulkan::dispatch(pipeline, work);
  reply[kOutputs].assign(outputs.as<char>().begin(), outputs.as<char>().end());
}

Message answer(const vulkan::Device& device, const Message& request) {
  Message reply(kReplySize);
  Outcome outcome = Outcome::Ran;
  try {
    if (request[kKernel].empty()) {
      run(device, request, reply);
    } else {
      const auto time =
          time_kernel(device, request[kKernel], std::stoul(request[kKernelSize]), std::stoul(request[kRepeats]));
      reply[kNanoseconds] = std::to_string(time.count());
    }
  } catch (const std::exception& error) {
    outcome = dynamic_cast<const vulkan::Unsupported*>(&error) != nullptr ? Outcome::Unsupported : Outcome::Failed;
    reply[kReason] = error.what();
  }
  reply[kOutcome].push_back(static_cast<char>(outcome));
  return reply;
}

int serve(const char* device_name, bool count_rewrites) {
  setenv("MESA_VK_IGNORE_CONFORMANCE_WARNING", "true", 0);  // Each worker would print it again.
  support::MemoryFile remarks;
  if (count_rewrites) setenv("HALFWAVE_EXPLAIN", remarks.path().c_str(), 1);
  Message refusal(kGreetingSize);
  try {
    // Validation layers object to any extension that is newer than they are.
    const vulkan::Device device(device_name,
                                {"VK_AMD_shader_trinary_minmax", "VK_EXT_pipeline_robustness", "VK_EXT_robustness2",
                                 "VK_KHR_cooperative_matrix", "VK_KHR_pipeline_executable_properties",
                                 "VK_KHR_shader_float_controls2", "VK_KHR_shader_maximal_reconvergence"});
    send_message(STDIN_FILENO, greet(device, remarks.take()));
    while (const std::optional<Message> request = receive_message(STDIN_FILENO)) {
      Message reply = answer(device, *request);
      reply[kRewrites] = rules_of(support::Remarks::parse(remarks.take()).rewrites);
      send_message(STDIN_FILENO, reply);
    }
    return 0;
  } catch (const vulkan::NoGpu&) {
    refusal[kGreetingError] = "no GPU was found; to use a virtual one, name a chip, as in --gpu navi21";
  } catch (const std::exception& error) {
    refusal[kGreetingError] = error.what();
  }
  send_message(STDIN_FILENO, refusal);
  return 1;
}

}  // namespace
}  // namespace halfwave::check

int main(int argc, char** argv) {
  if (argc < 2) {
    fmt::print(stderr, "halfwave-worker is a part of 'halfwave check' and 'halfwave fuzz'\n");
    return 2;
  }
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  return halfwave::check::serve(argv[1], argc > 2);
}

// SPDX-License-Identifier: MIT

// usage: run_cases WAVE_SIZE OUTPUT_FOLDER SHADER...
//
// Runs one workgroup of each shader on the buffer in the .in file beside it. Writes NAME.out (the buffer
// afterwards), NAME.asm, NAME.stats and NAME.remarks, or NAME.unsupported.

#include <cstdlib>
#include <fstream>
#include <iostream>

#include "tools/vulkan/dispatch.h"
#include "tools/vulkan/error.h"
#include "tools/vulkan/files.h"

namespace {

namespace fs = std::filesystem;
using namespace halfwave::vulkan;

constexpr std::array<uint32_t, 32> kPushConstants = {3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3, 2, 3, 8, 4};

void write(const fs::path& path, std::span<const std::byte> bytes) {
  std::ofstream(path, std::ios::binary).write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
}

// GLSL is translated once, for all the runs that follow.
Spirv load_cached(const fs::path& source) {
  const fs::path binary = fs::path(source).replace_extension(".spv");
  if (!fs::exists(binary)) write(binary, std::as_bytes(std::span<const uint32_t>(load_spirv(source))));
  return load_spirv(binary);
}

void run(const Device& device, uint32_t wave_size, const fs::path& source, const std::string& output) {
  const bool is_halfwave = device.driver_info().find("Halfwave") != std::string_view::npos;
  const Pipeline pipeline(
      device, make_shader(load_cached(source)),
      {.wave_size = wave_size, .capture = is_halfwave ? Capture::StatisticsAndAssembly : Capture::Nothing});
  if (is_halfwave) {
    const Executable executable = pipeline.executables().at(0);
    std::ofstream(output + ".asm") << executable.assembly;
    std::ofstream statistics(output + ".stats");
    for (const Statistic& statistic : executable.statistics)
      statistics << statistic.name << '=' << statistic.value << '\n';
  }
  if (const char* remarks = std::getenv("HALFWAVE_EXPLAIN"); remarks && fs::exists(remarks)) {
    fs::rename(remarks, output + ".remarks");
  }

  const std::string input = read_file(fs::path(source).replace_extension(".in"), kMaxShaderBytes);
  const Buffer buffer = Buffer::holding(device, std::vector(input.begin(), input.end()));
  dispatch(pipeline, {.buffers = {&buffer}, .push_constants = std::as_bytes(std::span(kPushConstants))});
  write(output + ".out", buffer.bytes());
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  const Device device;
  for (const fs::path source : std::span(arguments).subspan(2)) {
    const std::string output = fs::path(arguments[1]) / source.stem();
    try {
      run(device, std::stoi(arguments[0]), source, output);
    } catch (const Unsupported& error) {
      std::ofstream(output + ".unsupported") << error.what();
    } catch (const Error& error) {
      std::cerr << source << ": " << error.what() << '\n';
      return 1;
    }
  }
}

// SPDX-License-Identifier: MIT
#include "tools/cli/driver.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <cstring>
#include <fstream>

#include "support/child_process.h"
#include "vgpu/chips.h"

namespace halfwave::cli {
namespace {

namespace fs = std::filesystem;

constexpr char kVirtualGpuLibrary[] = "libhalfwave_vgpu.so";

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

// Both loaders split their lists of paths at colons, and have no way to escape one.
std::string listable(const fs::path& path) {
  if (path.string().find(':') != std::string::npos) {
    throw std::runtime_error(fmt::format("{}: a driver cannot be loaded from a path with a colon", path.string()));
  }
  return path;
}

fs::path driver_manifest() {
  const fs::path chosen = variable("HALFWAVE_DRIVER");
  if (chosen.empty()) return product_file("halfwave_icd.json");
  if (!fs::is_regular_file(chosen)) {
    throw std::runtime_error(fmt::format("HALFWAVE_DRIVER is '{}', which is not a file", chosen.string()));
  }
  return fs::absolute(chosen);
}

void preload(const fs::path& library) {
  std::string entry = listable(library);
  // LD_PRELOAD also splits at spaces, but LD_LIBRARY_PATH does not.
  if (entry.find(' ') != std::string::npos) {
    prepend_to_variable("LD_LIBRARY_PATH", library.parent_path(), ':');
    entry = library.filename();
  }
  prepend_to_variable("LD_PRELOAD", entry, ':');
}

std::vector<std::string> own_command_line() {
  std::vector<std::string> arguments;
  std::ifstream file("/proc/self/cmdline");
  for (std::string argument; std::getline(file, argument, '\0');) arguments.push_back(argument);
  arguments.at(0) = fs::read_symlink("/proc/self/exe");
  return arguments;
}

}  // namespace

Option DriverChoice::gpu_option() {
  Option option{"--gpu", &gpu, "CHIP", "Use a virtual GPU in place of the real one"};
  for (const vgpu::Chip& chip : vgpu::kChips) option.choices.emplace_back(chip.name);
  return option;
}

Option DriverChoice::mode_option() {
  return {"--mode",
          &mode,
          "MODE",
          "The driver's mode; by default $HALFWAVE, else drirc, else safe",
          {"off", "safe", "fast"}};
}

fs::path product_file(std::string_view name) {
  fs::path path = fs::read_symlink("/proc/self/exe").parent_path() / name;
  if (!fs::exists(path)) throw std::runtime_error(path.string() + " is missing; build or install Halfwave again");
  return path;
}

void export_driver(const DriverChoice& choice) {
  const std::string manifest = listable(driver_manifest());
  setenv("VK_DRIVER_FILES", manifest.c_str(), true);
  setenv("VK_ICD_FILENAMES", manifest.c_str(), true);  // for loaders before 1.3.207
  if (!choice.mode.empty()) setenv("HALFWAVE", choice.mode.c_str(), true);
  if (!choice.gpu.empty()) {
    setenv("HALFWAVE_GPU", choice.gpu.c_str(), true);
    preload(product_file(kVirtualGpuLibrary));
  }
}

void use_driver(const DriverChoice& choice) {
  const std::string preloads(variable("LD_PRELOAD"));
  const bool same_chip = variable("HALFWAVE_GPU") == choice.gpu;
  export_driver(choice);
  if (choice.gpu.empty()) return;
  if (!same_chip || preloads != variable("LD_PRELOAD")) {
    support::execute(own_command_line());
    throw std::runtime_error(fmt::format("cannot restart with the virtual GPU: {}", std::strerror(errno)));
  }
  // The dynamic linker only warns about a preload that fails, and a real GPU would then be used.
  if (!dlopen(product_file(kVirtualGpuLibrary).c_str(), RTLD_LAZY | RTLD_NOLOAD)) {
    throw std::runtime_error("the virtual GPU could not be preloaded");
  }
}

void disable_shader_caches() {
  setenv("MESA_SHADER_CACHE_DISABLE", "true", true);
  prepend_to_variable("RADV_DEBUG", "nocache", ',');
}

void prepend_to_variable(const char* name, const std::string& item, char separator) {
  const std::string_view list = variable(name);
  if (list.substr(0, list.find(separator)) == item) return;
  setenv(name, (list.empty() ? item : item + separator + std::string(list)).c_str(), true);
}

}  // namespace halfwave::cli

// SPDX-License-Identifier: MIT
#include "tools/cli/shader_job.h"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "support/isolate.h"
#include "support/number.h"
#include "support/table.h"
#include "tools/cli/terminal.h"
#include "tools/vulkan/error.h"
#include "tools/vulkan/files.h"
#include "tools/vulkan/requirements.h"

namespace halfwave::cli {
namespace {

using support::parse_number;
using Kind = vulkan::SpecConstant::Kind;

template <typename Float, typename Bits>
std::optional<uint64_t> float_bits(std::string_view text) {
  const std::optional<double> value = parse_number<double>(text);
  if (!value) return std::nullopt;
  const auto rounded = static_cast<Float>(*value);
  if (std::isfinite(*value) && !std::isfinite(static_cast<double>(rounded))) return std::nullopt;
  return std::bit_cast<Bits>(rounded);
}

std::optional<uint64_t> constant_bits(const vulkan::SpecConstant& constant, std::string_view text) {
  const uint64_t all_ones = ~uint64_t{0} >> (64 - 8 * constant.bytes);
  const auto fitting = [&](std::optional<uint64_t> bits) { return bits <= all_ones ? bits : std::nullopt; };
  if (constant.kind == Kind::Bool) {
    if (text == "true" || text == "1") return 1;
    if (text == "false" || text == "0") return 0;
    return std::nullopt;
  }
  if (text.starts_with("0x")) return fitting(parse_number<uint64_t>(text.substr(2), 16));
  if (constant.kind == Kind::Unsigned) return fitting(parse_number<uint64_t>(text));
  if (constant.kind == Kind::Signed) {
    const std::optional<int64_t> value = parse_number<int64_t>(text);
    const auto largest = static_cast<int64_t>(all_ones >> 1);
    if (!value || *value > largest || *value < -largest - 1) return std::nullopt;
    return *value & all_ones;
  }
  if (constant.bytes == 2) return float_bits<_Float16, uint16_t>(text);
  return constant.bytes == 4 ? float_bits<float, uint32_t>(text) : float_bits<double, uint64_t>(text);
}

std::string type_name(const vulkan::SpecConstant& constant) {
  if (constant.kind == Kind::Bool) return "bool";
  const char* kind = constant.kind == Kind::Float ? "float" : constant.kind == Kind::Signed ? "int" : "uint";
  return fmt::format("{}{}_t", kind, 8 * constant.bytes);
}

vulkan::Specialization specialize(const vulkan::Shader& shader, const std::vector<ConstantSetting>& settings) {
  vulkan::Specialization values;
  for (const ConstantSetting& setting : settings) {
    for (const vulkan::SpecConstant& constant : shader.constants) {
      if (!setting.names(constant)) continue;
      const std::optional<uint64_t> bits = constant_bits(constant, setting.value);
      if (!bits) {
        throw std::runtime_error(
            fmt::format("--spec {}: '{}' is not a value of type {}", setting.key, setting.value, type_name(constant)));
      }
      values[constant.id] = *bits;
    }
  }
  return values;
}

// The same in every mode and on every chip, so that reports can pair rows by it.
uint64_t pipeline_hash(const vulkan::Shader& shader, const vulkan::Specialization& specialization) {
  uint64_t hash = XXH64(shader.spirv.data(), shader.spirv.size() * sizeof(uint32_t), 0);
  hash = XXH64(shader.entry_point.data(), shader.entry_point.size(), hash);
  for (const auto& [id, bits] : specialization) hash = XXH64(&bits, sizeof bits, hash + id);
  return support::spreadsheet_safe_hash(hash);
}

}  // namespace

bool ConstantSetting::names(const vulkan::SpecConstant& constant) const {
  return key == constant.name || parse_number<uint32_t>(key) == constant.id;
}

bool ConstantSetting::applies_to(const vulkan::Shader& shader) const {
  return std::ranges::any_of(shader.constants, [&](const vulkan::SpecConstant& constant) { return names(constant); });
}

std::vector<Option> ShaderJob::options() {
  return {
      driver_.gpu_option(),
      driver_.mode_option(),
      {"--wave", &wave_size_, "SIZE", "The wave size; by default the driver chooses", {"32", "64"}},
      {"-D,--define", &defines_, "NAME[=VALUE]", "Define a GLSL macro"},
      {"-I,--include", &include_folders_, "FOLDER", "Search this folder for #include files"},
      {"-s,--spec", &constant_arguments_, "ID=VALUE", "Set a specialization constant, by constant_id or by name"},
      {"--stage", &stage_, "STAGE", "The stage of GLSL whose name does not tell", {"compute", "fragment", "vertex"}},
      {"--entry", &entry_point_, "NAME", "Compile only this entry point"},
      {"--timeout", &timeout_, "SECONDS", "Give up on a shader after this long; 0 for never"},
  };
}

void ShaderJob::prepare() {
  for (const std::string& argument : constant_arguments_) {
    const size_t equals = argument.find('=');
    if (equals == 0 || equals == std::string::npos) {
      throw std::runtime_error(fmt::format("--spec takes ID=VALUE or NAME=VALUE, not '{}'", argument));
    }
    constants_.push_back({argument.substr(0, equals), argument.substr(equals + 1)});
  }
  use_driver(driver_);
  disable_shader_caches();
}

std::string ShaderJob::probe() const {
  return support::run_isolated(timeout_, [&] {
    try {
      const vulkan::Device device;
      vulkan::require_wave_size(device, wave_size_);
      return fmt::format("{}, {}", device.name(), device.driver_info());
    } catch (const vulkan::NoGpu& error) {
      throw std::runtime_error(describe(error));
    }
  });
}

std::vector<vulkan::Shader> ShaderJob::load(const std::string& path, bool line_info) const {
  vulkan::GlslOptions glsl{
      .defines = defines_,
      .include_folders = {include_folders_.begin(), include_folders_.end()},
      .line_info = line_info,
  };
  if (!stage_.empty())
    glsl.stage = stage_ == "compute"  ? vulkan::Stage::Compute
                 : stage_ == "vertex" ? vulkan::Stage::Vertex
                                      : vulkan::Stage::Fragment;
  const vulkan::Spirv spirv = vulkan::load_spirv(path, glsl);
  if (entry_point_.empty()) return vulkan::reflect(spirv);
  return {vulkan::make_shader(spirv, entry_point_)};
}

stats::Row ShaderJob::compile(const vulkan::Device& device, const vulkan::Shader& shader, const std::string& name,
                              vulkan::Capture capture) const {
  const vulkan::PipelineOptions options{wave_size_, specialize(shader, constants_), capture};
  const vulkan::Pipeline pipeline(device, shader, options);
  std::vector<vulkan::Executable> executables = pipeline.executables();
  if (executables.size() != 1) {
    throw std::runtime_error(fmt::format("the driver reports {} executables for one shader", executables.size()));
  }
  return {
      .database = name,
      .type = shader.stage == vulkan::Stage::Compute ? "COMPUTE" : "GRAPHICS",
      .hash = pipeline_hash(shader, options.specialization),
      .wall_ns = static_cast<uint64_t>(pipeline.compile_time().wall.count()),
      .pipeline_ns = static_cast<uint64_t>(pipeline.compile_time().pipeline.count()),
      .stage_ns = static_cast<uint64_t>(pipeline.compile_time().stage.count()),
      .executable = std::move(executables.front()),
  };
}

vulkan::Device open_device() {
  vulkan::Device device;
  device.on_invalid_spirv(
      [](const std::string& cause) { support::fail_job("invalid SPIR-V, says the driver: " + cause); });
  return device;
}

}  // namespace halfwave::cli

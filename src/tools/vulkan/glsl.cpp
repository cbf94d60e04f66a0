// SPDX-License-Identifier: MIT
#include <fmt/core.h>
#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>

#include <algorithm>
#include <array>
#include <list>

#include "tools/vulkan/error.h"
#include "tools/vulkan/files.h"
#include "tools/vulkan/spirv.h"

namespace halfwave::vulkan {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxIncludeDepth = 64;
constexpr size_t kMaxIncludes = 10000;

class Includer : public glslang::TShader::Includer {
 public:
  explicit Includer(const std::vector<fs::path>& folders) : folders_(folders) {}

  // glslang goes on to includeSystem when this finds nothing.
  IncludeResult* includeLocal(const char* name, const char* includer, size_t depth) override {
    return include(fs::path(includer).parent_path() / name, depth);
  }

  IncludeResult* includeSystem(const char* name, const char*, size_t depth) override {
    for (const fs::path& folder : folders_) {
      if (IncludeResult* result = include(folder / name, depth)) return result;
    }
    return keep("", "not found; -I adds a folder to search");
  }

  void releaseInclude(IncludeResult*) override {}

  // Why an include that exists was refused. glslang would report it as missing.
  std::string failure;

 private:
  IncludeResult* include(const fs::path& path, size_t depth) {
    if (std::error_code error; !failure.empty() || !fs::exists(path, error)) return nullptr;
    try {
      if (depth > kMaxIncludeDepth) throw Error(fmt::format("includes nest deeper than {}", kMaxIncludeDepth));
      const std::string bytes = read_file(path, kMaxShaderBytes);
      total_bytes_ += bytes.size();
      if (total_bytes_ > kMaxShaderBytes || results_.size() > kMaxIncludes) {
        throw Error(
            fmt::format("includes exceed the limit of {} files or {} MiB", kMaxIncludes, kMaxShaderBytes >> 20));
      }
      return keep(path.lexically_normal(), as_text(bytes));
    } catch (const Error& error) {
      failure = fmt::format("{}: {}", path.string(), error.what());
      return nullptr;
    }
  }

  // An empty name marks the text as an error message.
  IncludeResult* keep(const std::string& name, std::string_view text) {
    const std::string& kept = texts_.emplace_back(text);
    return &results_.emplace_back(name, kept.data(), kept.size(), nullptr);
  }

  const std::vector<fs::path>& folders_;
  std::list<std::string> texts_;
  std::list<IncludeResult> results_;
  size_t total_bytes_ = 0;
};

Stage guess_stage(std::string_view source, const fs::path& path) {
  const auto contains = [&](std::string_view text) { return source.find(text) != std::string_view::npos; };
  const fs::path extension = (path.extension() == ".glsl" ? path.stem() : path).extension();
  if (extension == ".comp") return Stage::Compute;
  if (extension == ".frag") return Stage::Fragment;
  if (extension == ".vert") return Stage::Vertex;
  for (const char* other : {".tesc", ".tese", ".geom", ".task", ".mesh", ".rgen", ".rchit", ".rmiss"}) {
    if (extension == other)
      throw Error(fmt::format("only compute, vertex and fragment shaders compile alone, not {}", other));
  }
  if (contains("shader_stage(fragment)")) return Stage::Fragment;
  if (contains("shader_stage(vertex)")) return Stage::Vertex;
  if (contains("shader_stage(compute)") || contains("local_size_")) return Stage::Compute;
  throw Error("cannot tell the shader's stage; name it .comp, .vert or .frag, or pass --stage");
}

std::string make_preamble(const std::vector<std::string>& defines) {
  std::string preamble = "#extension GL_GOOGLE_include_directive : enable\n";
  for (const std::string& define : defines) {
    const size_t equals = define.find('=');
    const std::string value = equals == std::string::npos ? "1" : define.substr(equals + 1);
    preamble += fmt::format("#define {} {}\n", define.substr(0, equals), value);
  }
  return preamble;
}

[[noreturn]] void fail(std::string log) {
  log.erase(log.find_last_not_of(" \n") + 1);
  throw Error("invalid GLSL:\n" + log);
}

}  // namespace

Spirv compile_glsl(std::string_view source, const fs::path& path, const GlslOptions& options) {
  [[maybe_unused]] static const bool initialized = glslang::InitializeProcess();

  const Stage stage = options.stage ? *options.stage : guess_stage(source, path);
  const EShLanguage language = std::array{EShLangCompute, EShLangFragment, EShLangVertex}[static_cast<int>(stage)];
  const char* text = source.data();
  const int length = static_cast<int>(source.size());
  const char* name = path.c_str();
  const std::string preamble = make_preamble(options.defines);

  glslang::TShader shader(language);
  shader.setStringsWithLengthsAndNames(&text, &length, &name, 1);
  shader.setPreamble(preamble.c_str());
  shader.setEnvInput(glslang::EShSourceGlsl, language, glslang::EShClientVulkan, 100);
  // SPIR-V 1.6 would let the wave size vary, which changes what gl_SubgroupSize means.
  shader.setEnvClient(glslang::EShClientVulkan, glslang::EShTargetVulkan_1_2);
  shader.setEnvTarget(glslang::EShTargetSpv, glslang::EShTargetSpv_1_5);

  const auto messages = static_cast<EShMessages>(EShMsgSpvRules | EShMsgVulkanRules);
  Includer includer(options.include_folders);
  const bool parsed = shader.parse(GetDefaultResources(), 450, false, messages, includer);
  if (!includer.failure.empty()) throw Error("cannot include " + includer.failure);
  if (!parsed) fail(shader.getInfoLog());

  glslang::TProgram program;
  program.addShader(&shader);
  if (!program.link(messages)) fail(program.getInfoLog());

  Spirv spirv;
  glslang::SpvOptions output{.generateDebugInfo = options.line_info};
  glslang::GlslangToSpv(*program.getIntermediate(language), spirv, &output);
  return spirv;
}

}  // namespace halfwave::vulkan

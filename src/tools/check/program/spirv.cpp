// SPDX-License-Identifier: MIT
#include "tools/check/program/spirv.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>
#include <set>

#include "tools/check/program/records.h"
#include "tools/check/program/spirv_names.h"

namespace halfwave::check {
namespace {

using fmt::format;

// SPIR-V's memory semantics.
constexpr uint32_t kBufferMemory = 0x40;
constexpr uint32_t kWorkgroupMemory = 0x100;

constexpr unsigned kFirstScratchBinding = 3;

struct ExecutionMode {
  std::string_view name;  // Its capability has the same name.
  unsigned bits;
};

std::vector<ExecutionMode> float_modes(const Program& program) {
  std::vector<ExecutionMode> modes;
  for (Scalar scalar : {Scalar::F16, Scalar::F32, Scalar::F64}) {
    if (!program.uses(scalar)) continue;
    const FloatControls& controls = program.controls(scalar);
    const unsigned bits = bit_size(scalar);
    if (controls.rounding == Rounding::NearestEven) modes.push_back({"RoundingModeRTE", bits});
    if (controls.rounding == Rounding::TowardZero) modes.push_back({"RoundingModeRTZ", bits});
    if (controls.denormals == Denormals::Preserve) modes.push_back({"DenormPreserve", bits});
    if (controls.denormals == Denormals::Flush) modes.push_back({"DenormFlushToZero", bits});
    if (controls.preserve_specials) modes.push_back({"SignedZeroInfNanPreserve", bits});
  }
  return modes;
}

bool uses_trinary_minmax(const Program& program) {
  return program.uses(Op::Min3) || program.uses(Op::Max3) || program.uses(Op::Mid3);
}

std::set<std::string> capabilities_of(const Program& program) {
  std::set<std::string> names = {"Shader"};
  if (program.computes_with(Scalar::F16)) names.insert("Float16");
  if (program.computes_with(Scalar::I16) || program.computes_with(Scalar::U16)) names.insert("Int16");
  if (program.computes_with(Scalar::I8) || program.computes_with(Scalar::U8)) names.insert("Int8");
  if (program.uses(Scalar::F64)) names.insert("Float64");
  if (program.uses(Scalar::F16) || program.uses(Scalar::I16) || program.uses(Scalar::U16)) {
    names.insert("StorageBuffer16BitAccess");
  }
  if (program.uses(Scalar::I8) || program.uses(Scalar::U8)) names.insert("StorageBuffer8BitAccess");
  if (program.fast_math) names.insert("FloatControls2");
  if (program.uses(Op::DotBytes)) names.insert({"DotProduct", "DotProductInput4x8BitPacked"});
  for (const Node& node : program.nodes) {
    if (is_group_arithmetic(node.op))
      names.insert(node.literals[1] > 0 ? "GroupNonUniformClustered" : "GroupNonUniformArithmetic");
    if (node.op == Op::GroupFirst) names.insert("GroupNonUniformBallot");
    if (node.op == Op::GroupShuffle) names.insert("GroupNonUniformShuffle");
    if (node.op == Op::QuadSwap) names.insert("GroupNonUniformQuad");
  }
  for (const ExecutionMode& mode : float_modes(program)) names.emplace(mode.name);
  return names;
}

class Emitter {
 public:
  explicit Emitter(const Program& program) : program_(program) {}

  std::string emit() {
    declare_builtin("global", "GlobalInvocationId");
    declare_builtin("local", "LocalInvocationId");
    declare_builtin("group", "WorkgroupId");
    if (!program_.inputs.empty()) declare_buffer("inputs", 0, input_layout(program_));
    declare_buffer("outputs", 1, output_layout(program_));
    if (program_.uses_alias()) declare_alias();
    for (Id id = 0; id < program_.nodes.size(); id++) emit_node(id);
    for (size_t field = 0; field < program_.outputs.size(); field++) {
      const Id output = program_.outputs[field];
      if (program_.nodes[output].op == Op::Variable) continue;
      const std::string address = output_field(field);
      code_ += format("OpStore {} %v{}\n", address, output);
    }
    // The preamble may declare constants of its own.
    const std::string start = preamble();
    return start + decorations_ + declarations_ +
           "%void = OpTypeVoid\n%signature = OpTypeFunction %void\n%main = OpFunction %void None %signature\n"
           "%entry = OpLabel\n" +
           variables_ + code_ + "OpReturn\nOpFunctionEnd\n";
  }

 private:
  std::string preamble() {
    std::string text;
    for (const std::string& capability : capabilities_of(program_)) text += format("OpCapability {}\n", capability);
    if (program_.fast_math) text += "OpExtension \"SPV_KHR_float_controls2\"\n";
    if (program_.uses_subgroups()) text += "OpExtension \"SPV_KHR_maximal_reconvergence\"\n";
    if (uses_trinary_minmax(program_)) {
      text += "OpExtension \"SPV_AMD_shader_trinary_minmax\"\n";
      text += "%amd = OpExtInstImport \"SPV_AMD_shader_trinary_minmax\"\n";
    }
    text += "%glsl = OpExtInstImport \"GLSL.std.450\"\nOpMemoryModel Logical GLSL450\n";
    text += format("OpEntryPoint GLCompute %main \"main\"{}\n", interface_);
    text += format("OpExecutionMode %main LocalSize {} 1 1\n", program_.workgroup_size);
    if (program_.uses_subgroups()) text += "OpExecutionMode %main MaximallyReconvergesKHR\n";
    for (const auto& [name, bits] : float_modes(program_)) text += format("OpExecutionMode %main {} {}\n", name, bits);
    for (Scalar scalar : {Scalar::F16, Scalar::F32, Scalar::F64}) {
      if (!program_.fast_math || !program_.uses(scalar)) continue;
      text += format("OpExecutionModeId %main FPFastMathDefault {} {}\n", type(scalar), u32(*program_.fast_math));
    }
    return text;
  }

  std::string declare(std::string name, std::string_view definition) {
    if (declared_.insert(name).second) declarations_ += format("{} = {}\n", name, definition);
    return name;
  }

  std::string type(Type of) {
    std::string name = format("%{}", name_of(of));
    if (declared_.contains(name)) return name;
    if (of.width > 1) return declare(name, format("OpTypeVector {} {}", type(of.scalar), of.width));
    if (of.scalar == Scalar::Bool) return declare(name, "OpTypeBool");
    if (is_float(of.scalar)) return declare(name, format("OpTypeFloat {}", of.bits()));
    return declare(name, format("OpTypeInt {} {:d}", of.bits(), is_signed_integer(of.scalar)));
  }

  std::string pointer(std::string_view storage, std::string_view pointee) {
    return declare(format("{}_in_{}", pointee, storage), format("OpTypePointer {} {}", storage, pointee));
  }

  std::string scalar_constant(Scalar scalar, uint64_t bits) {
    if (scalar == Scalar::Bool) return format("OpConstant{} {}", bits != 0 ? "True" : "False", type(scalar));
    return format("OpConstant {} {}", type(scalar), literal_text(scalar, bits));
  }

  std::string constant(Scalar scalar, uint64_t bits) {
    return declare(format("%{}_{:x}", name_of(scalar), bits), scalar_constant(scalar, bits));
  }
  std::string u32(uint64_t value) { return constant(Scalar::U32, value); }

  void declare_variable(const std::string& name, std::string_view storage, std::string_view pointee) {
    declare(name, format("OpVariable {} {}", pointer(storage, pointee), storage));
    interface_ += format(" {}", name);
  }

  void declare_builtin(std::string_view name, std::string_view builtin) {
    const std::string triple = type({Scalar::U32, 3});
    declare_variable(format("%{}", builtin), "Input", triple);
    decorations_ += format("OpDecorate %{0} BuiltIn {0}\n", builtin);
    const std::string loaded = compute(format("OpLoad {} %{}", triple, builtin));
    code_ += format("%{} = OpCompositeExtract %u32 {} 0\n", name, loaded);
  }

  void declare_buffer(std::string_view name, unsigned binding, const RecordLayout& layout) {
    std::string members;
    for (size_t field = 0; field < layout.fields.size(); field++) {
      members += format(" {}", type(layout.fields[field]));
      decorations_ += format("OpMemberDecorate %{}_record {} Offset {}\n", name, field, layout.offsets[field]);
    }
    declarations_ += format(
        "%{0}_record = OpTypeStruct{1}\n%{0}_array = OpTypeRuntimeArray %{0}_record\n"
        "%{0}_block = OpTypeStruct %{0}_array\n",
        name, members);
    declare_variable(format("%{}", name), "StorageBuffer", format("%{}_block", name));
    decorations_ += format(
        "OpDecorate %{0}_array ArrayStride {1}\nOpDecorate %{0}_block Block\nOpMemberDecorate %{0}_block 0 Offset 0\n"
        "OpDecorate %{0} DescriptorSet 0\nOpDecorate %{0} Binding {2}\n",
        name, layout.stride, binding);
    if (binding == 0 || (binding == 1 && !program_.uses(Op::Variable))) {
      decorations_ += format("OpMemberDecorate %{}_block 0 {}\n", name, binding == 0 ? "NonWritable" : "NonReadable");
    }
  }

  void declare_alias() {
    declare_variable("%alias", "StorageBuffer", "%outputs_block");
    decorations_ +=
        "OpDecorate %alias DescriptorSet 0\nOpDecorate %alias Binding 2\nOpDecorate %alias Aliased\nOpDecorate "
        "%outputs Aliased\n";
  }

  std::string compute(std::string_view instruction) {
    std::string name = format("%t{}", temporaries_++);
    code_ += format("{} = {}\n", name, instruction);
    return name;
  }

  std::string access(std::string_view storage, Type pointee, std::string_view chain) {
    return compute(format("OpAccessChain {} {}", pointer(storage, type(pointee)), chain));
  }

  std::string output_field(size_t field, std::string_view buffer = "%outputs") {
    const std::string block = u32(0);
    return access("StorageBuffer", program_.type_of(program_.outputs[field]),
                  format("{} {} %global {}", buffer, block, u32(field)));
  }

  std::string array_of(std::string_view element, uint64_t length) {
    return declare(format("{}_array{}", element, length), format("OpTypeArray {} {}", element, u32(length)));
  }

  std::string wrapped(Id index, uint64_t length) {
    const Node& node = program_.nodes[index];
    if (node.op == Op::Constant) return u32(node.literals[0] % length);
    return compute(format("OpBitwiseAnd %u32 %v{} {}", index, u32(length - 1)));
  }

  void define(Id id, std::string_view opcode, std::string_view operands) {
    const std::string result = type(program_.type_of(id));
    code_ += opcode.starts_with('%') ? format("%v{} = OpExtInst {} {} {}\n", id, result, opcode, operands)
                                     : format("%v{} = {} {} {}\n", id, opcode, result, operands);
  }

  void start_block(std::string label) {
    code_ += format("{} = OpLabel\n", label);
    block_ = std::move(label);
  }

  void emit_node(Id id) {
    const Node& node = program_.nodes[id];
    decorate(id, node);
    switch (node.op) {
      case Op::Invocation: return define(id, "OpCopyObject", "%global");
      case Op::GroupStart: return define(id, "OpIMul", format("%group {}", u32(program_.workgroup_size)));
      case Op::Length: return define(id, "OpArrayLength", "%alias 0");
      case Op::Load: return emit_load(id, node);
      case Op::Fetch: return emit_fetch(id, node);
      case Op::DotBytes: return emit_dot_of_bytes(id, node);
      case Op::ReadAlias: return emit_aliased_read(id, node);
      case Op::Constant: return emit_constant(id, node);
      case Op::Convert: return emit_conversion(id, node);
      case Op::Swizzle: return emit_swizzle(id, node);
      case Op::Exchange: return emit_exchange(id, node);
      case Op::Lookup: return emit_lookup(id, node);
      case Op::Transpose: return emit_transposition(id, node);
      case Op::Variable: return emit_variable(id, node);
      case Op::Read: return define(id, "OpLoad", element_of(node));
      case Op::Write: return store(element_of(node), node.operands[2]);
      case Op::Loop:
      case Op::While: return begin_loop(id);
      case Op::Carry: return;  // The loop's header has it.
      case Op::EndLoop: return end_loop();
      case Op::If: return begin_branch(id, node);
      case Op::Switch: return begin_switch(id, node);
      case Op::Else: return begin_arm(id, false);
      case Op::Case: return begin_arm(id, node.literals[1] != 0);
      case Op::EndIf:
      case Op::EndSwitch: return end_branch();
      case Op::Break: return emit_jump(id, node, "%exit");
      case Op::Continue: return emit_jump(id, node, "%latch");
      case Op::Merge:
        return define(id, "OpPhi", format("%v{} {} %v{} {}", node.operands[0], taken_, node.operands[1], skipped_));
      default: break;
    }
    if (is_subgroup_operation(node.op)) return emit_subgroup_operation(id, node);
    std::string operands;
    for (Id operand : node.operands) operands += format("{}%v{}", operands.empty() ? "" : " ", operand);
    for (uint64_t literal : node.literals) operands += format(" {}", u32(literal));
    define(id, opcode_of(node.op, program_.type_of(node.operands[0]).scalar), operands);
  }

  void decorate(Id id, const Node& node) {
    if (node.relaxed) decorations_ += format("OpDecorate %v{} RelaxedPrecision\n", id);
    if (!program_.fast_math) {
      if (node.precise) decorations_ += format("OpDecorate %v{} NoContraction\n", id);
    } else if (node.precise || node.fast_math) {
      // FPFastMathDefault excludes NoContraction.
      const FastMath flags = node.fast_math.value_or(*program_.fast_math) & ~(node.precise ? kRearrange : 0);
      decorations_ += format("OpDecorate %v{} FPFastMathMode {}\n", id, fast_math_operand(flags));
    }
  }

  void emit_load(Id id, const Node& node) {
    std::string record = format("%v{}", node.operands[0]);
    const Op source = program_.nodes[node.operands[0]].op;
    if (source != Op::Invocation && source != Op::GroupStart) {
      record = compute(format("OpBitwiseAnd %u32 {} {}", record, u32(program_.invocations - 1)));
    }
    const std::string block = u32(0);
    define(id, "OpLoad",
           access("StorageBuffer", node.type, format("%inputs {} {} {}", block, record, u32(node.literals[0]))));
  }

  void emit_fetch(Id id, const Node& node) {
    RecordLayout layout({node.type});
    layout.stride = node.literals[0];
    layout.offsets[0] = node.literals[1];
    const std::string name = format("view_{}_{}_{}", name_of(node.type), layout.stride, layout.offsets[0]);
    if (!declared_.contains("%" + name)) declare_buffer(name, 0, layout);
    define(id, "OpLoad",
           access("StorageBuffer", node.type, format("%{0} {1} %v{2} {1}", name, u32(0), node.operands[0])));
  }

  void emit_dot_of_bytes(Id id, const Node& node) {
    constexpr std::array kOpcodes = {"OpUDot", "OpSUDot", "OpSDot"};
    define(id, kOpcodes[node.literals[0]],
           format("%v{} %v{} PackedVectorFormat4x8Bit", node.operands[0], node.operands[1]));
  }

  void emit_aliased_read(Id id, const Node& node) {
    const auto output = std::ranges::find(program_.outputs, node.operands[0]);
    define(id, "OpLoad",
           output == program_.outputs.end() ? element_of(node)
                                            : output_field(output - program_.outputs.begin(), "%alias"));
  }

  void emit_constant(Id id, const Node& node) {
    std::string definition = scalar_constant(node.type.scalar, node.literals[0]);
    if (node.type.width > 1) {
      definition = format("OpConstantComposite {}", type(node.type));
      for (uint64_t bits : node.literals) definition += format(" {}", constant(node.type.scalar, bits));
    }
    declare(format("%v{}", id), definition);
  }

  void emit_conversion(Id id, const Node& node) {
    const Scalar from = program_.type_of(node.operands[0]).scalar;
    const std::string_view opcode = conversion_opcode(from, node.type.scalar);
    const std::string operand = format("%v{}", node.operands[0]);
    if (opcode != "OpUConvert" || !is_signed_integer(node.type.scalar)) return define(id, opcode, operand);
    // OpUConvert has unsigned results only.
    const Scalar twin = with_other_sign(node.type.scalar);
    define(id, "OpBitcast", compute(format("OpUConvert {} {}", type(node.type.with(twin)), operand)));
  }

  void emit_swizzle(Id id, const Node& node) {
    std::string operands = format("%v{}", node.operands[0]);
    if (node.type.width > 1) operands += format(" {}", operands);
    for (uint64_t component : node.literals) operands += format(" {}", component);
    define(id, node.type.width > 1 ? "OpVectorShuffle" : "OpCompositeExtract", operands);
  }

  void emit_exchange(Id id, const Node& node) {
    const std::string array = array_of(type(node.type), program_.workgroup_size);
    const std::string shared = format("%shared{}", id);
    declare_variable(shared, "Workgroup", array);

    const std::string own = access("Workgroup", node.type, format("{} %local", shared));
    store(own, node.operands[0]);
    barrier(kWorkgroupMemory);
    const std::string partner = wrapped(node.operands[1], program_.workgroup_size);
    define(id, "OpLoad", access("Workgroup", node.type, format("{} {}", shared, partner)));
    if (!open_.empty()) barrier(kWorkgroupMemory);  // The next pass writes the array again.
  }

  void emit_lookup(Id id, const Node& node) {
    const std::string table = format("%shared{}", id);
    declare_variable(table, "Workgroup", array_of(type(Scalar::U8), kLookupEntries));
    std::string words = format("OpConstantComposite {}", type({Scalar::U32, 4}));
    for (uint64_t word : node.literals) words += " " + u32(word);
    words = declare(format("%entries{}", id), words);
    if_below("%local", u32(kLookupEntries), [&] {
      const std::string word = integer("VectorExtractDynamic", words, integer("UDiv", "%local", u32(4)));
      const std::string shift = integer("IMul", integer("UMod", "%local", u32(4)), u32(8));
      const std::string entry = compute(format("OpUConvert %u8 {}", integer("ShiftRightLogical", word, shift)));
      const std::string place = access("Workgroup", Scalar::U8, table + " %local");
      code_ += format("OpStore {} {}\n", place, entry);
    });
    barrier(kWorkgroupMemory);
    std::string bytes;
    for (unsigned shift = 0; shift < 32; shift += 8) {
      const std::string field = integer("ShiftRightLogical", format("%v{}", node.operands[0]), u32(shift));
      const std::string index = integer("BitwiseAnd", field, u32(kLookupEntries - 1));
      bytes += " " + compute(format("OpLoad %u8 {}", access("Workgroup", Scalar::U8, format("{} {}", table, index))));
    }
    define(id, "OpCompositeConstruct", bytes);
  }

  void emit_transposition(Id id, const Node& node) {
    const uint64_t rows = node.literals[0];
    const std::string buffer = format("scratch{}", id);
    declare_buffer(buffer, kFirstScratchBinding + id, RecordLayout({Scalar::U32}));
    decorations_ += format("OpMemberDecorate %{}_block 0 Coherent\n", buffer);
    const std::string row = integer("UMod", integer("UDiv", "%local", u32(kTransposedRow)), u32(rows));
    const std::string first = integer("ISub", "%global", integer("IMul", row, u32(kTransposedRow)));
    const std::string start = integer("IMul", first, u32(kScratchWords));
    const auto word_at = [&](std::string_view place) {
      return access("StorageBuffer", Scalar::U32,
                    format("%{0} {1} {2} {1}", buffer, u32(0), integer("IAdd", start, place)));
    };
    for (unsigned n = 0; n < node.type.width; n++) {
      const std::string place = integer("IAdd", row, u32(rows * n));
      if_below(place, format("%v{}", node.operands[1]), [&] {
        const std::string address = word_at(place);
        const std::string word = compute(format("OpCompositeExtract %u32 %v{} {}", node.operands[0], n));
        code_ += format("OpStore {} {}\n", address, word);
      });
    }
    barrier(kBufferMemory);
    std::string words;
    for (unsigned n = 0; n < node.type.width; n++)
      words += " " + compute("OpLoad %u32 " + word_at(integer("IAdd", integer("IMul", row, u32(4)), u32(n))));
    define(id, "OpCompositeConstruct", words);
  }

  std::string integer(std::string_view operation, std::string_view a, std::string_view b) {
    return compute(format("Op{} %u32 {} {}", operation, a, b));
  }

  void if_below(std::string_view value, std::string_view limit, const std::function<void()>& body) {
    const std::string is_below = compute(format("OpULessThan {} {} {}", type(Scalar::Bool), value, limit));
    code_ += format("OpSelectionMerge {0}_end None\nOpBranchConditional {0} {0}_then {0}_end\n", is_below);
    start_block(is_below + "_then");
    body();
    code_ += format("OpBranch {}_end\n", is_below);
    start_block(is_below + "_end");
  }

  void barrier(uint32_t memory) {
    constexpr uint32_t kWorkgroupScope = 2;
    constexpr uint32_t kAcquireRelease = 0x8;
    const std::string scope = u32(kWorkgroupScope);
    code_ += format("OpControlBarrier {0} {0} {1}\n", scope, u32(kAcquireRelease | memory));
  }

  void store(std::string_view address, Id value) { code_ += format("OpStore {} %v{}\n", address, value); }

  std::string element_of(Id id, std::string_view index) {
    const Node& variable = program_.nodes[id];
    if (program_.is_output(id)) return output_field(std::ranges::find(program_.outputs, id) - program_.outputs.begin());
    const bool is_shared = variable.literals[1] != 0;
    return access(is_shared ? "Workgroup" : "Function", variable.type,
                  format("%v{} {}{}", id, index, is_shared ? " %local" : ""));
  }

  std::string element_of(const Node& access) {
    return element_of(access.operands[0], wrapped(access.operands[1], program_.nodes[access.operands[0]].literals[0]));
  }

  void emit_variable(Id id, const Node& node) {
    const uint64_t length = node.literals[0];
    if (node.literals[1] != 0) {
      declare_variable(format("%v{}", id), "Workgroup",
                       array_of(array_of(type(node.type), program_.workgroup_size), length));
    } else if (!program_.is_output(id)) {
      variables_ +=
          format("%v{} = OpVariable {} Function\n", id, pointer("Function", array_of(type(node.type), length)));
    }
    for (uint64_t index = 0; index < length; index++) store(element_of(id, u32(index)), node.operands[0]);
  }

  void emit_subgroup_operation(Id id, const Node& node) {
    constexpr uint32_t kSubgroupScope = 3;
    constexpr uint64_t kQuad = 4;
    constexpr std::array kScans = {"Reduce", "InclusiveScan", "ExclusiveScan"};
    std::string operands = format("%v{}", node.operands[0]);
    if (node.op == Op::GroupShuffle) operands += " " + wrapped(node.operands[1], kQuad);
    if (node.op == Op::QuadSwap) operands += " " + u32(node.literals[0] - 1);
    if (is_group_arithmetic(node.op)) {
      operands = node.literals[1] > 0 ? format("ClusteredReduce {} {}", operands, u32(node.literals[1]))
                                      : format("{} {}", kScans[node.literals[0]], operands);
    }
    define(id, opcode_of(node.op, node.type.scalar), format("{} {}", u32(kSubgroupScope), operands));
  }

  void begin_loop(Id id) {
    const std::string before = block_;
    open_.emplace_back(id, before);
    code_ += format("OpBranch %header{}\n", id);
    start_block(format("%header{}", id));
    define(id, "OpPhi", format("{0} {1} %next{2} %latch{2}", u32(0), before, id));
    for (Id carry = id + 1; program_.nodes[carry].op == Op::Carry; carry++) {
      const std::vector<Id>& sources = program_.nodes[carry].operands;
      define(carry, "OpPhi", format("%v{} {} %v{} %latch{}", sources[0], before, sources[1], id));
    }
    const std::string branch = program_.nodes[id].op == Op::While
                                   ? format("OpBranchConditional {0} %body{1} %exit{1}", has_pass(id, "%v"), id)
                                   : format("OpBranch %body{}", id);
    code_ += format("OpLoopMerge %exit{0} %latch{0} {1}\n{2}\n", id,
                    program_.nodes[id].unhinted ? "None" : "DontUnroll", branch);
    start_block(format("%body{}", id));
  }

  // Whether the loop runs the pass whose number is in its value of that prefix.
  std::string has_pass(Id id, std::string_view prefix) {
    const Node& loop = program_.nodes[id];
    const std::string count =
        compute(format("OpExtInst %u32 %glsl UMin %v{} {}", loop.operands[0], u32(loop.literals[0])));
    return compute(format("OpULessThan {} {}{} {}", type(Scalar::Bool), prefix, id, count));
  }

  void end_loop() {
    const Id id = open_.back().first;
    open_.pop_back();
    code_ += format("OpBranch %latch{}\n", id);
    start_block(format("%latch{}", id));
    code_ += format("%next{0} = OpIAdd %u32 %v{0} {1}\n", id, u32(1));
    const std::string branch = program_.nodes[id].op == Op::While
                                   ? format("OpBranch %header{}\n", id)
                                   : format("OpBranchConditional {0} %header{1} %exit{1}\n", has_pass(id, "%next"), id);
    code_ += branch;
    start_block(format("%exit{}", id));
  }

  void begin_branch(Id id, const Node& node) {
    open_.emplace_back(id, block_);
    const std::vector<Id> arms = arms_of(program_, id);
    code_ += format("OpSelectionMerge %merge{0} {1}\nOpBranchConditional %v{2} %arm{0} {3}\n", id,
                    node.unhinted ? "None" : "DontFlatten", node.operands[0],
                    arms.empty() ? format("%merge{}", id) : format("%arm{}", arms[0]));
    start_block(format("%arm{}", id));
  }

  void begin_switch(Id id, const Node& node) {
    open_.emplace_back(id, block_);
    code_ += format("OpSelectionMerge %merge{0} None\nOpSwitch %v{1} %arm{0}", id, node.operands[0]);
    for (Id arm : arms_of(program_, id)) code_ += format(" {} %arm{}", program_.nodes[arm].literals[0], arm);
    code_ += '\n';
    start_block(format("%arm{}", id));
  }

  void begin_arm(Id id, bool is_fallen_into) {
    code_ += is_fallen_into ? format("OpBranch %arm{}\n", id) : format("OpBranch %merge{}\n", open_.back().first);
    start_block(format("%arm{}", id));
  }

  void emit_jump(Id id, const Node& node, std::string_view target) {
    const auto loop = std::find_if(open_.rbegin(), open_.rend(),
                                   [&](const auto& open) { return is_loop(program_.nodes[open.first].op); });
    code_ += format(
        "OpSelectionMerge %merge{0} None\nOpBranchConditional %v{1} %arm{0} %merge{0}\n%arm{0} = OpLabel\nOpBranch "
        "{2}{3}\n",
        id, node.operands[0], target, loop->first);
    start_block(format("%merge{}", id));
  }

  void end_branch() {
    const Id id = open_.back().first;
    taken_ = block_;
    skipped_ = open_.back().second;
    open_.pop_back();
    code_ += format("OpBranch %merge{}\n", id);
    start_block(format("%merge{}", id));
  }

  const Program& program_;
  std::string decorations_, declarations_, variables_, code_, interface_;
  std::set<std::string> declared_;
  unsigned temporaries_ = 0;
  std::string block_ = "%entry";
  std::vector<std::pair<Id, std::string>> open_;  // Each open loop or branch, with the block before it.
  std::string taken_, skipped_;                   // The two blocks that lead to the latest merge.
};

}  // namespace

std::vector<std::string> features_beyond_capabilities(const Program& program) {
  std::vector<std::string> names;
  for (const auto& [name, bits] : float_modes(program)) names.push_back(format("shader{}Float{}", name, bits));
  if (uses_trinary_minmax(program)) names.emplace_back("VK_AMD_shader_trinary_minmax");
  if (program.is_robust) names.insert(names.end(), {"VK_EXT_robustness2", "pipelineRobustness"});
  if (program.uses_subgroups())
    names.insert(names.end(), {"shaderSubgroupExtendedTypes", "shaderMaximalReconvergence"});
  return names;
}

std::string to_spirv_assembly(const Program& program) { return Emitter(program).emit(); }

}  // namespace halfwave::check

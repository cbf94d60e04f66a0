// SPDX-License-Identifier: MIT
#include "vgpu/isa/disassemble.h"

#include <fmt/format.h>

#include "vgpu/isa/operation.h"

namespace halfwave::vgpu {
namespace {

std::string register_range(std::string_view file, unsigned first, unsigned count) {
  return count == 1 ? fmt::format("{}{}", file, first) : fmt::format("{}[{}:{}]", file, first, first + count - 1);
}

std::string scalar_name(unsigned index, unsigned count) {
  switch (index) {
    case kVcc: return count == 1 ? "vcc_lo" : "vcc";
    case kVcc + 1: return "vcc_hi";
    case kM0: return "m0";
    case kExec: return count == 1 ? "exec_lo" : "exec";
    case kExec + 1: return "exec_hi";
    case kScc: return "src_scc";
    case kNull: return "null";
    default: break;
  }
  if (index >= kTrapTemporaries) return register_range("ttmp", index - kTrapTemporaries, count);
  return register_range("s", index, count);
}

std::string location(const Operand& operand) {
  if (operand.kind == Operand::Kind::Vector) return register_range("v", operand.index, operand.dwords);
  if (operand.kind == Operand::Kind::Scalar) return scalar_name(operand.index, operand.dwords);
  return fmt::format("{:#x}", operand.value);
}

std::string selected(std::string text, Select select) {
  if (select.width == 16) text += select.offset == 0 ? ".l" : ".h";
  if (select.width == 8) text += fmt::format(".b{}", select.offset / 8);
  if (select.sign_extend) text = fmt::format("sext({})", text);
  if (select.abs) text = fmt::format("|{}|", text);
  return select.neg ? "-" + text : text;
}

std::string source_text(const Instruction& instruction, const Operand& source) {
  std::string text = selected(location(source), source.select);
  // Only VOP3P sets a width for the upper half.
  if (source.high.width == 32 || instruction.operation->has(kMixed)) return text;
  return fmt::format("({} {})", text, selected(location(source), source.high));
}

std::string dpp_text(const Dpp& dpp) {
  if (dpp.kind == Dpp::Kind::None) return "";
  const char* fetch_inactive = dpp.fetch_inactive ? " fi:1" : "";
  if (dpp.kind == Dpp::Kind::Eight) return fmt::format(" dpp8:{:#x}{}", dpp.control, fetch_inactive);
  return fmt::format(" dpp:{:#x} row_mask:{:#x} bank_mask:{:#x}{}{}", dpp.control, dpp.row_mask, dpp.bank_mask,
                     dpp.bound_control ? " bound_ctrl:1" : "", fetch_inactive);
}

std::string image_text(const ImageFields& fields) {
  std::string text = fmt::format(" address:{} dmask:{:#x}", fmt::join(fields.address_vgprs, ","), fields.components);
  if (fields.dimension) text += fmt::format(" dim:{}", *fields.dimension);
  if (fields.has_layer) text += " da";
  if (fields.is_unnormalized) text += " unorm";
  if (fields.has_16_bit_addresses) text += " a16";
  if (fields.has_16_bit_data) text += " d16";
  return fields.reports_residency ? text + " tfe" : text;
}

std::string modifier_text(const Instruction& instruction) {
  constexpr std::array kScales = {"", " mul:2", " mul:4", " div:2"};
  std::string text = instruction.image ? image_text(*instruction.image) : "";
  if (instruction.indexed) text += " idxen";
  if (instruction.offset_in_vgpr) text += " offen";
  if (instruction.immediate != 0) text += fmt::format(" imm:{}", instruction.immediate);
  if (instruction.variant != 0) text += fmt::format(" variant:{}", instruction.variant);
  if (instruction.dst.select.preserve) text += " preserve";
  if (instruction.clamp) text += " clamp";
  return text + kScales[instruction.output_scale] + dpp_text(instruction.dpp);
}

}  // namespace

std::string disassemble(const Instruction& instruction) {
  if (instruction.name.empty()) return fmt::format(".long {:#010x}", static_cast<u32>(instruction.immediate));
  std::string text(instruction.name);
  // Without an operation, the number and widths of the operands are unknown.
  if (!instruction.operation || !instruction.operation->execute) return text;

  const char* separator = " ";
  const auto append = [&](const std::string& operand) {
    text += separator + operand;
    separator = ", ";
  };
  if (instruction.dst) append(selected(location(instruction.dst), instruction.dst.select));
  if (instruction.mask_dst) append(location(instruction.mask_dst));
  for (const Operand& source : instruction.src) {
    if (source) append(source_text(instruction, source));
  }
  text += modifier_text(instruction);
  return instruction.second ? text + " :: " + disassemble(*instruction.second) : text;
}

Fault fault_at(const Instruction& instruction, std::string_view cause) {
  return Fault("{}\n  at {:#x}: {}", cause, instruction.address, disassemble(instruction));
}

}  // namespace halfwave::vgpu

// SPDX-License-Identifier: MIT
#include "vgpu/isa/decode/opcodes.h"

#include <mutex>
#include <vector>

#include "vgpu/isa/operation.h"

namespace halfwave::vgpu {
namespace {

struct ListedOpcode {
  const char* name;
  Format format;
  std::array<i16, 5> numbers;  // GFX8 to GFX12, or -1.
};

constexpr ListedOpcode kListedOpcodes[] = {
#include "opcode_table.inc"
};

int number_on(Gfx gfx, const ListedOpcode& opcode) {
  constexpr std::array kColumns = {0, 1, 2, 2, 3, 3, 4};
  return opcode.numbers[kColumns[static_cast<unsigned>(gfx) - static_cast<unsigned>(Gfx::V8)]];
}

bool is_unfused_f32(std::string_view name) {
  return name == "v_mad_f32" || name == "v_mac_f32" || name == "v_madak_f32" || name == "v_madmk_f32" ||
         name == "v_mad_legacy_f32" || name == "v_mac_legacy_f32";
}

// ACO's columns are whole generations, within which chips differ.
bool exists_on(const Chip& chip, std::string_view name) {
  if (name.starts_with("v_dot2c") || name.starts_with("v_dot4c")) return chip.has_dot_products() && chip.gfx > Gfx::V9;
  if (name.starts_with("v_dot")) return chip.has_dot_products();
  if (is_unfused_f32(name)) return chip.gfx < Gfx::V10_3;
  if (name == "v_fma_legacy_f32" || name == "v_fmac_legacy_f32") return chip.gfx >= Gfx::V10_3;
  if (name.ends_with("_atomic_csub")) return chip.gfx >= Gfx::V10_3;
  if (name.starts_with("global_") || name.starts_with("scratch_")) return chip.gfx >= Gfx::V9;
  if (name.starts_with("flat_") && name.find("_d16") != name.npos) return chip.gfx >= Gfx::V9;
  if (name.starts_with("s_") && (name.find("_f16") != name.npos || name.find("_f32") != name.npos)) {
    return chip.gfx >= Gfx::V11_5;
  }
  return true;
}

std::string_view name_on(const Chip& chip, std::string_view name) {
  if (chip.has_fused_mix()) return name;
  if (name == "v_fma_mix_f32") return "v_mad_mix_f32";
  if (name == "v_fma_mixlo_f16") return "v_mad_mixlo_f16";
  if (name == "v_fma_mixhi_f16") return "v_mad_mixhi_f16";
  return name;
}

struct OpcodeTable {
  std::once_flag filled;
  std::array<std::vector<Opcode>, kFormatCount> formats;

  void fill(const Chip& chip) {
    for (const ListedOpcode& listed : kListedOpcodes) {
      const int number = number_on(chip.gfx, listed);
      if (number < 0 || !exists_on(chip, listed.name)) continue;
      std::vector<Opcode>& opcodes = formats[static_cast<unsigned>(listed.format)];
      if (opcodes.size() <= static_cast<size_t>(number)) opcodes.resize(number + 1);
      const std::string_view name = name_on(chip, listed.name);
      opcodes[number] = {name, find_operation(name)};
    }
  }
};

}  // namespace

Opcode find_opcode(const Chip& chip, Format format, unsigned number) {
  // Never destroyed: the program's other threads may still be submitting while it exits.
  static auto& tables = *new std::array<OpcodeTable, kChips.size()>;
  OpcodeTable& table = tables[&chip - kChips.data()];
  std::call_once(table.filled, [&] { table.fill(chip); });
  const std::vector<Opcode>& opcodes = table.formats[static_cast<unsigned>(format)];
  return number < opcodes.size() ? opcodes[number] : Opcode{};
}

}  // namespace halfwave::vgpu

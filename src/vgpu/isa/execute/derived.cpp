// SPDX-License-Identifier: MIT
// Operations that run another's kernel: packed, dual, legacy and scalar float.
#include <fmt/core.h>

#include "vgpu/isa/execute/catalogue.h"
#include "vgpu/isa/execute/vector_alu.h"

namespace halfwave::vgpu {
namespace {

const Operation& vector_form(const Catalogue& catalogue, std::string_view name) {
  return catalogue[fmt::format("v_{}", name)];
}

void add_packed(Catalogue& catalogue) {
  for (const char* name :
       {"add_f16", "mul_f16", "fma_f16", "fmac_f16",    "min_f16",     "max_f16",    "minimum_f16", "maximum_f16",
        "add_u16", "add_i16", "sub_u16", "sub_i16",     "mul_lo_u16",  "mad_u16",    "mad_i16",     "min_u16",
        "min_i16", "max_u16", "max_i16", "lshlrev_b16", "lshrrev_b16", "ashrrev_i16"}) {
    catalogue.add("v_pk_*", name, vector_form(catalogue, name).with(kPacked, vector_handlers().packed));
  }
}

void add_dual(Catalogue& catalogue) {
  for (const char* name : {"add_f32", "sub_f32", "subrev_f32", "mul_f32", "fmac_f32", "fmaak_f32", "fmamk_f32",
                           "min_f32", "max_f32", "mov_b32", "cndmask_b32", "and_b32", "lshlrev_b32"}) {
    catalogue.add("v_dual_*", name, vector_form(catalogue, name));
  }
  catalogue.add("v_dual_add_nc_u32", catalogue["v_add_u32"]);
  catalogue.add("v_dual_mul_dx9_zero_f32", catalogue["v_mul_legacy_f32"]);
  catalogue.add("v_dual_dot2acc_f32_f16", catalogue["v_dot2c_f32_f16"]);
  catalogue.add("v_dual_dot2acc_f32_bf16", catalogue["v_dot2_f32_bf16"].with(kAccumulates));
}

// GFX8's opcodes, which GFX9 kept beside new ones that preserve the upper half.
void add_legacy(Catalogue& catalogue) {
  catalogue.add("v_fma_legacy_f16", catalogue["v_fma_f16"].with(kZeroesHighHalf));
  for (const char* type : {"f16", "u16", "i16"}) {
    catalogue.add("v_mad_legacy_*", type, catalogue[fmt::format("v_mad_{}", type)].with(kZeroesHighHalf));
  }
}

void add_scalar_floats(Catalogue& catalogue) {
  const auto on_sgprs = [&](std::string_view name) {
    return vector_form(catalogue, name).with(kScalarResult, vector_handlers().scalar_float);
  };
  for (const char* type : {"f16", "f32"}) {
    for (const char* stem : {"add", "sub", "mul", "fmac", "fmaak", "fmamk", "min", "max", "minimum", "maximum", "ceil",
                             "floor", "trunc", "rndne"}) {
      const std::string name = fmt::format("{}_{}", stem, type);
      catalogue.add("s_*", name, on_sgprs(name));
    }
    for (const char* stem : {"exp", "log", "rcp", "rsq", "sqrt"}) {
      const std::string name = fmt::format("{}_{}", stem, type);
      catalogue.add("v_s_*", name, on_sgprs(name));
    }
  }
  for (const char* name : {"cvt_f32_i32", "cvt_f32_u32", "cvt_i32_f32", "cvt_u32_f32", "cvt_f16_f32", "cvt_f32_f16"}) {
    catalogue.add("s_*", name, on_sgprs(name));
  }
  catalogue.add("s_cvt_hi_f32_f16", on_sgprs("cvt_f32_f16").with(kReadsHighHalf));
  catalogue.add("s_cvt_pk_rtz_f16_f32", on_sgprs("cvt_pkrtz_f16_f32"));
}

}  // namespace

void add_derived_operations(Catalogue& catalogue) {
  add_packed(catalogue);
  add_dual(catalogue);
  add_legacy(catalogue);
  add_scalar_floats(catalogue);
}

}  // namespace halfwave::vgpu

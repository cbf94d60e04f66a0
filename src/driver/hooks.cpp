#include "halfwave/hooks.h"
#include "halfwave/aco_hooks.h"
struct halfwave_options {};
halfwave_options* halfwave_options_create(const char*) { return new halfwave_options; }
void halfwave_options_destroy(halfwave_options* o) { delete o; }
uint64_t halfwave_cache_key(const halfwave_options*) { return 0; }
const char* halfwave_driver_info(const halfwave_options*) { return "Halfwave"; }
const char* halfwave_drirc_directory() { return "/usr/share/drirc.d"; }
bool halfwave_explains(const halfwave_options*) { return false; }
const halfwave_options* halfwave_options_for_chip(const halfwave_options*, unsigned, bool) { return nullptr; }
nir_def* halfwave_clamp_bound(const halfwave_options*, nir_builder*, unsigned, nir_def** src) { return src[2]; }
bool halfwave_may_relax(const halfwave_options*, const nir_builder*, const glsl_type*, unsigned, unsigned) { return false; }
void halfwave_after_spirv(const halfwave_options*, nir_shader*) {}
void halfwave_before_algebraic(const halfwave_stage*) {}
void halfwave_after_algebraic(const halfwave_stage*) {}
void halfwave_after_vectorize(const halfwave_stage*) {}
namespace halfwave {
bool needs_vgpr(const nir_alu_instr*) { return false; }
bool select_alu(aco::isel_context*, nir_alu_instr*) { return false; }
bool must_round_apart(const aco::Program*, const aco::Instruction*, const aco::Instruction*) { return false; }
void after_optimizer(aco::Program*) {}
void after_hardware_lowering(aco::Program*) {}
}

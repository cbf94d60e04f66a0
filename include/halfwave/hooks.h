/* SPDX-License-Identifier: MIT */

/* What the patches to RADV and NIR call. */

#ifndef HALFWAVE_HOOKS_H
#define HALFWAVE_HOOKS_H

#ifdef __cplusplus
#include <cstddef>
#include <cstdint>
extern "C" {
#else
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#endif

struct ac_compiler_info;
struct glsl_type;
struct nir_builder;
struct nir_def;
struct nir_loop;
struct nir_shader;

/* The mode and debug settings of one VkInstance. */
struct halfwave_instance;

/* Returns NULL, having said why, if a setting is invalid. The environment overrides drirc. */
struct halfwave_instance* halfwave_instance_create(const char* drirc_mode);
void halfwave_instance_destroy(struct halfwave_instance* instance);

/* Differs between any two settings that may give different code. */
uint64_t halfwave_cache_key(const struct halfwave_instance* instance);
const char* halfwave_drirc_directory(void);
/* The virtual GPU has neither draws nor compressed render targets. */
bool halfwave_gpu_is_virtual(void);
/* While the virtual GPU writes a profile, a NOP packet of this many dwords names each pipeline. Otherwise zero. */
unsigned halfwave_marker_dwords(void);
void halfwave_write_marker(uint32_t* packet, uint64_t pipeline_hash, uint64_t code_address, const char* name);
/* For an explanation, of a SPIR-V module that has them. ACO's markers for them can change its code. */
bool halfwave_wants_source_lines(const struct halfwave_instance* instance, const uint32_t* words, size_t word_count);

/* What to compile with on one GPU. NULL stands for stock code: every hook accepts it, and then does nothing. */
struct halfwave_options;

/* For an `enum radeon_family`. They live as long as the instance. */
const struct halfwave_options* halfwave_options_for_chip(struct halfwave_instance* instance, unsigned family,
                                                         const struct ac_compiler_info* info);
const char* halfwave_driver_info(const struct halfwave_instance* instance, const struct halfwave_options* options);

/* For the next five hooks, which see one `mesa_shader_stage` of a SPIR-V module. */
const struct halfwave_options* halfwave_options_for_module(const struct halfwave_options* options,
                                                           const uint32_t* words, size_t word_count, unsigned stage,
                                                           bool invariant_geometry);

/* Returns the upper bound of clamp(src[0], src[1], src[2]), marked with the `nir_op` given. */
struct nir_def* halfwave_clamp_bound(const struct halfwave_options* options, struct nir_builder* builder,
                                     unsigned marker, struct nir_def** src);

/* Whether a RelaxedPrecision instruction is to be translated in 16 bits. */
bool halfwave_may_relax(const struct halfwave_options* options, const struct nir_builder* builder,
                        const struct glsl_type* result_type, unsigned spirv_opcode, unsigned extended_opcode);

void halfwave_before_matrix_product(const struct halfwave_options* options, struct nir_builder* builder);

void halfwave_after_spirv(const struct halfwave_options* options, struct nir_shader* nir, const uint32_t* words,
                          size_t word_count);

/* Once its variables are values, and before any constant is folded. */
void halfwave_after_ssa(const struct halfwave_options* options, struct nir_shader* nir);

/* For NIR's unsigned range analysis: our `nir_op`s, bounded by their sources' bounds. */
bool halfwave_has_upper_bound(unsigned op);
uint32_t halfwave_upper_bound(unsigned op, const uint32_t* source_bounds);

struct halfwave_stage {
  const struct halfwave_options* options;
  struct nir_shader* nir;
  unsigned wave_size;
  bool optimize;
};

/* Before and after RADV last unrolls the loops of a compute shader. */
void halfwave_before_unrolling(const struct halfwave_options* options, struct nir_shader* nir, bool optimize);
void halfwave_after_unrolling(const struct halfwave_options* options, struct nir_shader* nir, bool optimize);

/* The four points of radv_postprocess_nir at which our passes run. */
void halfwave_before_algebraic(const struct halfwave_stage* stage);
void halfwave_after_algebraic(const struct halfwave_stage* stage);
void halfwave_after_vectorize(const struct halfwave_stage* stage);
void halfwave_after_moves(const struct halfwave_stage* stage);

/* One shader, compiled with our last passes and then perhaps without. NULL stands for a single attempt. */
struct halfwave_attempts;

/* Before halfwave_before_algebraic. The last two are each a `mesa_shader_stage`. */
struct halfwave_attempts* halfwave_attempts_create(const struct halfwave_options* options, const struct nir_shader* nir,
                                                   int stage, int next_stage);
const struct halfwave_options* halfwave_attempt_options(const struct halfwave_attempts* attempts,
                                                        const struct halfwave_options* otherwise);
/* Once the first is compiled. Returns the NIR of the second, if one is worth making. */
struct nir_shader* halfwave_next_attempt(struct halfwave_attempts* attempts);
/* Once the second is compiled. If it is the better one, its NIR replaces the first's. */
bool halfwave_keep_second_attempt(struct halfwave_attempts* attempts, struct nir_shader* first);
void halfwave_attempts_destroy(struct halfwave_attempts* attempts);

/* The one call the other way: nir_opt_loop's rotation, without its test of profit. It leaves register intrinsics. */
bool nir_loop_peel_initial_break(struct nir_loop* loop);

#ifdef __cplusplus
}
#endif

#endif

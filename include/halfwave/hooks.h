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

struct glsl_type;
struct nir_builder;
struct nir_def;
struct nir_shader;

/* The mode and debug settings of one VkInstance. */
struct halfwave_options;

/* Returns NULL, having said why, if a setting is invalid. The environment overrides drirc. */
struct halfwave_options* halfwave_options_create(const char* drirc_mode);
void halfwave_options_destroy(struct halfwave_options* options);

/* Differs between any two settings that may give different code. */
uint64_t halfwave_cache_key(const struct halfwave_options* options);
const char* halfwave_driver_info(const struct halfwave_options* options, unsigned family, bool use_llvm);
const char* halfwave_drirc_directory(void);
bool halfwave_explains(const struct halfwave_options* options);

/* The options to compile with for an `enum radeon_family`, or NULL for stock code. Every hook
 * below that takes options accepts NULL, and then does nothing. */
const struct halfwave_options* halfwave_options_for_chip(const struct halfwave_options* options, unsigned family,
                                                         bool use_llvm);

/* Returns the upper bound of clamp(src[0], src[1], src[2]), marked with the `nir_op` given. */
struct nir_def* halfwave_clamp_bound(const struct halfwave_options* options, struct nir_builder* builder,
                                     unsigned marker, struct nir_def** src);

/* Whether a RelaxedPrecision instruction is to be translated in 16 bits. */
bool halfwave_may_relax(const struct halfwave_options* options, const struct nir_builder* builder,
                        const struct glsl_type* result_type, unsigned spirv_opcode, unsigned extended_opcode);

void halfwave_after_spirv(const struct halfwave_options* options, struct nir_shader* nir, const uint32_t* words,
                          size_t word_count);

/* For NIR's unsigned range analysis: our `nir_op`s, bounded by their sources' bounds. */
bool halfwave_has_upper_bound(unsigned op);
uint32_t halfwave_upper_bound(unsigned op, const uint32_t* source_bounds);

struct halfwave_stage {
  const struct halfwave_options* options;
  struct nir_shader* nir;
  unsigned wave_size;
  bool optimize;
};

/* The three points of radv_postprocess_nir at which our passes run. */
void halfwave_before_algebraic(const struct halfwave_stage* stage);
void halfwave_after_algebraic(const struct halfwave_stage* stage);
void halfwave_after_vectorize(const struct halfwave_stage* stage);

#ifdef __cplusplus
}
#endif

#endif

// SPDX-License-Identifier: MIT

// What the patches to ACO call. ACO compiles this header as C++17.

#pragma once

struct nir_alu_instr;
struct nir_block;

namespace aco {
struct Block;
struct Instruction;
struct isel_context;
class Program;
}  // namespace aco

namespace halfwave {

// Whether the result lives in a VGPR even when it is uniform.
bool needs_vgpr(const nir_alu_instr* alu);

void begin_block(aco::isel_context* ctx, const nir_block* block);

// Returns false to leave the instruction to ACO.
bool select_alu(aco::isel_context* ctx, nir_alu_instr* alu);

// Whether `arithmetic` must round to f32 before `conversion` rounds it to f16.
bool must_round_apart(const aco::Program* program, const aco::Instruction* arithmetic,
                      const aco::Instruction* conversion);

// Whether a product with a power of two may be fused although contraction is forbidden.
bool may_fuse_exact_product(const aco::Program* program);

void after_optimizer(aco::Program* program);

void after_last_pass(aco::Program* program);

// ACO takes every branch for a toss of a coin. This undoes that for those which Halfwave has added.
double frequency_correction(const aco::Block* block);

// Whether the result is best kept in the register of the third operand.
bool accumulates(const aco::Program* program, const aco::Instruction* instr);

}  // namespace halfwave

// SPDX-License-Identifier: MIT
#include "vgpu/isa/execute/atomics.h"

#include <atomic>

#include "vgpu/isa/execute/transfer.h"
#include "vgpu/isa/float/exact.h"
#include "vgpu/isa/float/min_max.h"

namespace halfwave::vgpu {
namespace {

// Float atomics round to nearest and keep denormals, whatever the wave's mode.
constexpr Env kAtomicEnv = {.mode = kModeDenormals, .gfx = Gfx::V12};

u64 exchange(u64 /*old*/, u64 data, u64 /*second*/) { return data; }
u64 compare_and_swap(u64 old, u64 data, u64 expected) { return old == expected ? data : old; }
u64 sum(u64 old, u64 data, u64 /*second*/) { return old + data; }
u64 difference(u64 old, u64 data, u64 /*second*/) { return old - data; }
u64 reversed_difference(u64 old, u64 data, u64 /*second*/) { return data - old; }
u64 clamped_difference(u64 old, u64 data, u64 /*second*/) { return old < data ? 0 : old - data; }
u64 bitwise_and(u64 old, u64 data, u64 /*second*/) { return old & data; }
u64 bitwise_or(u64 old, u64 data, u64 /*second*/) { return old | data; }
u64 bitwise_xor(u64 old, u64 data, u64 /*second*/) { return old ^ data; }
u64 masked_or(u64 old, u64 mask, u64 second) { return (old & ~mask) | second; }
u64 increment(u64 old, u64 limit, u64 /*second*/) { return old >= limit ? 0 : old + 1; }
u64 decrement(u64 old, u64 limit, u64 /*second*/) { return old == 0 || old > limit ? limit : old - 1; }

template <typename T, bool Greater>
u64 pick(u64 old, u64 data, u64 /*second*/) {
  return (static_cast<T>(old) < static_cast<T>(data)) == Greater ? data : old;
}

template <typename F, F (*Function)(F, F, Env)>
u64 on_floats(u64 old, u64 data, u64 /*second*/) {
  using Bits = typename F::Bits;
  return Function({static_cast<Bits>(old)}, {static_cast<Bits>(data)}, kAtomicEnv).bits;
}

u64 packed_sum(u64 old, u64 data, u64 /*second*/) {
  return join_halves(add(low_half(old), low_half(data), kAtomicEnv).bits,
                     add(high_half(old), high_half(data), kAtomicEnv).bits);
}

constexpr Atomic kAtomics[] = {
    {"swap", "wrxchg", "b32", 1, false, exchange},
    {"swap_x2", "wrxchg", "b64", 2, false, exchange},
    {"cmpswap", "cmpst", "b32", 1, true, compare_and_swap},
    {"cmpswap_x2", "cmpst", "b64", 2, true, compare_and_swap},
    {"add", "add", "u32", 1, false, sum},
    {"add_x2", "add", "u64", 2, false, sum},
    {"sub", "sub", "u32", 1, false, difference},
    {"sub_x2", "sub", "u64", 2, false, difference},
    {nullptr, "rsub", "u32", 1, false, reversed_difference},
    {nullptr, "rsub", "u64", 2, false, reversed_difference},
    {"csub", "sub_clamp", "u32", 1, false, clamped_difference},
    {"and", "and", "b32", 1, false, bitwise_and},
    {"and_x2", "and", "b64", 2, false, bitwise_and},
    {"or", "or", "b32", 1, false, bitwise_or},
    {"or_x2", "or", "b64", 2, false, bitwise_or},
    {"xor", "xor", "b32", 1, false, bitwise_xor},
    {"xor_x2", "xor", "b64", 2, false, bitwise_xor},
    {nullptr, "mskor", "b32", 1, true, masked_or},
    {nullptr, "mskor", "b64", 2, true, masked_or},
    {"inc", "inc", "u32", 1, false, increment},
    {"inc_x2", "inc", "u64", 2, false, increment},
    {"dec", "dec", "u32", 1, false, decrement},
    {"dec_x2", "dec", "u64", 2, false, decrement},
    {"smin", "min", "i32", 1, false, pick<i32, false>},
    {"smin_x2", "min", "i64", 2, false, pick<i64, false>},
    {"smax", "max", "i32", 1, false, pick<i32, true>},
    {"smax_x2", "max", "i64", 2, false, pick<i64, true>},
    {"umin", "min", "u32", 1, false, pick<u32, false>},
    {"umin_x2", "min", "u64", 2, false, pick<u64, false>},
    {"umax", "max", "u32", 1, false, pick<u32, true>},
    {"umax_x2", "max", "u64", 2, false, pick<u64, true>},
    {"fmin", "min", "f32", 1, false, on_floats<F32, pick_number<false>>},
    {"fmin_x2", "min", "f64", 2, false, on_floats<F64, pick_number<false>>},
    {"fmax", "max", "f32", 1, false, on_floats<F32, pick_number<true>>},
    {"fmax_x2", "max", "f64", 2, false, on_floats<F64, pick_number<true>>},
    {"add_f32", "add", "f32", 1, false, on_floats<F32, add>},
    {"pk_add_f16", "pk_add", "f16", 1, false, packed_sum},
};

template <typename T>
u64 update(std::byte* location, AtomicKernel kernel, u64 data, u64 second) {
  const std::atomic_ref<T> cell(*reinterpret_cast<T*>(location));
  T old = cell.load();
  while (!cell.compare_exchange_weak(old, kernel(old, data, second))) {
  }
  return old;
}

}  // namespace

std::span<const Atomic> all_atomics() { return kAtomics; }

Access access_of(const Atomic& atomic, bool returns) {
  Access access;
  access.bytes = 4 * atomic.dwords;
  access.result_dwords = returns ? atomic.dwords : 0;
  access.data_dwords = atomic.dwords;
  access.second_dwords = atomic.has_second_operand ? atomic.dwords : 0;
  access.atomic = atomic.kernel;
  return access;
}

u64 apply_atomic(const Access& access, std::byte* location, u64 data, u64 second) {
  return (access.bytes == 8 ? update<u64> : update<u32>)(location, access.atomic, data, second);
}

// ThreadSanitizer does not understand a bare fence.
void run_atomic(Wave& wave, const Instruction& instruction, const Access& access, unsigned lane,
                std::optional<u64> address) {
  const unsigned data = instruction.src[kData].index;
  std::byte* location = address ? wave.memory->locate_atomic(*address, access.bytes) : nullptr;
  const u64 first = read_wide(wave, data, access.data_dwords, lane);
  const u64 second = read_wide(wave, data + access.data_dwords, access.second_dwords, lane);
  write_wide(wave, instruction.dst, lane, location ? apply_atomic(access, location, first, second) : 0);
}

void full_fence() {
  static std::atomic<unsigned> fences;
  ++fences;
}

}  // namespace halfwave::vgpu

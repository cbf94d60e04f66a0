// SPDX-License-Identifier: MIT
// WMMA: D = A * B + C for 16x16 matrices that lie across a wave, whatever EXEC says.
//
// Within each group of 16 lanes, a lane holds a row of A and a column of B, C and D. On GFX11 every group has all of A
// and B, and computes its own rows from its own copy. On GFX12 each group has a part of every row.
#include <algorithm>

#include "vgpu/isa/execute/catalogue.h"
#include "vgpu/isa/execute/host_vectors.h"
#include "vgpu/isa/execute/integer.h"
#include "vgpu/isa/float/dot_unit.h"
#include "vgpu/isa/wave.h"

namespace halfwave::vgpu {
namespace {

constexpr unsigned kSize = 16;

template <typename T>
using Matrix = std::array<std::array<T, kSize>, kSize>;

// The factors by their turn in the sum, and then by lane.
Matrix<u32> read_factors(const Wave& wave, const Operand& source, unsigned width, unsigned own_group) {
  const unsigned groups = wave.lanes / kSize;
  Matrix<u32> factors;
  for (unsigned k = 0; k < kSize; ++k) {
    unsigned group = own_group;
    unsigned element = k;
    if (wave.gfx >= Gfx::V12) {
      // Four at a time. 16-bit ones go round the groups, and bytes use up one half of a wave32 first.
      const unsigned quarter = width == 16 ? k / 4 : k / 8 | (k & 4) >> 1;
      group = quarter % groups;
      element = quarter / groups * 4 + k % 4;
    }
    const u32* words = &wave.vgprs[source.index + element * width / 32][kSize * group];
    const u32 sign = (k % 2 == 0 ? source.select : source.high).neg ? 1 << (width - 1) : 0;
    const unsigned shift = element * width % 32;
    for (unsigned lane = 0; lane < kSize; ++lane)
      factors[k][lane] = ((words[lane] >> shift) & ((1 << width) - 1)) ^ sign;
  }
  return factors;
}

// Where a row of C or D lies.
struct Place {
  unsigned vgpr;
  unsigned group;
  unsigned shift;
};

Place place_of(const Wave& wave, const Operand& matrix, unsigned row) {
  const unsigned groups = wave.lanes / kSize;
  if (wave.gfx < Gfx::V12) return {matrix.index + row / groups, row % groups, matrix.select.offset};
  const unsigned bit_offset = row % (kSize / groups) * matrix.select.width;
  return {matrix.index + bit_offset / 32, row / 8 | (groups == 4 ? (row & 4) >> 1 : 0), bit_offset % 32};
}

Matrix<u32> read_addend(const Wave& wave, const Operand& c) {
  const u32 sign = 1U << (c.select.width - 1);
  const u32 kept = low_mask(c.select.width) & ~(c.select.abs ? sign : 0);
  const u32 flipped = c.select.neg ? sign : 0;
  Matrix<u32> values;
  for (unsigned row = 0; row < kSize; ++row) {
    if (c.kind == Operand::Kind::Constant) {
      values[row].fill((c.value & kept) ^ flipped);
      continue;
    }
    const Place place = place_of(wave, c, row);
    const u32* words = &wave.vgprs[place.vgpr][kSize * place.group];
    for (unsigned column = 0; column < kSize; ++column)
      values[row][column] = ((words[column] >> place.shift) & kept) ^ flipped;
  }
  return values;
}

void write_row(Wave& wave, const Operand& d, unsigned row, const std::array<u32, kSize>& values) {
  const Place place = place_of(wave, d, row);
  const u32 kept = ~(low_mask(d.select.width) << place.shift);
  u32* words = &wave.vgprs[place.vgpr][kSize * place.group];
  for (unsigned column = 0; column < kSize; ++column)
    words[column] = (words[column] & kept) | values[column] << place.shift;
}

struct Job {
  Matrix<u32> a;
  Matrix<u32> b;
  Matrix<u32> sums;
  Env env;
};

using Kernel = void (*)(Job&);

// Bit 0 of the parameter makes A signed, and bit 1 B. Saturation follows every two products on GFX11, and every
// eight on GFX12.
void multiply_bytes(Job& job) {
  const auto value = [&](u32 byte, unsigned source) {
    const u32 sign = bit(job.env.parameter, source) ? 0x80 : 0;
    return static_cast<i32>((byte ^ sign) - sign);
  };
  const unsigned step = !job.env.clamp ? kSize : job.env.gfx >= Gfx::V12 ? 8 : 2;
  for (unsigned row = 0; row < kSize; ++row) {
    for (unsigned first = 0; first < kSize; first += step) {
      std::array<i32, kSize> products{};
      for (unsigned k = first; k < first + step; ++k) {
        for (unsigned column = 0; column < kSize; ++column)
          products[column] += value(job.a[k][row], 0) * value(job.b[k][column], 1);
      }
      for (unsigned column = 0; column < kSize; ++column) {
        const i64 total = i64{static_cast<i32>(job.sums[row][column])} + products[column];
        job.sums[row][column] = choose<u32>(job.env.clamp, saturate_to<i32>(total), total);
      }
    }
  }
}

struct Factors {
  template <typename Decode>
  Factors(const Matrix<u32>& words, Decode decode) {
    for (unsigned k = 0; k < kSize; ++k) {
      for (unsigned lane = 0; lane < kSize; ++lane) {
        const dot::Factor factor = decode(words[k][lane]);
        values[k][lane] = factor.value;
        exponents[k][lane] = factor.exponent;
      }
    }
  }

  dot::Factor at(unsigned k, unsigned lane) const { return {values[k][lane], exponents[k][lane]}; }

  Matrix<double> values;
  Matrix<int> exponents;
};

template <typename Unit>
[[gnu::noinline]] u32 sum_with_specials(const Factors& a, const Factors& b, unsigned row, unsigned column,
                                        const Job& job) {
  typename Unit::Result sum = {job.sums[row][column]};
  for (unsigned first = 0; first < kSize; first += Unit::kLength) {
    typename Unit::Factors x, y;
    for (unsigned i = 0; i < Unit::kLength; ++i) {
      x[i] = a.at(first + i, row);
      y[i] = b.at(first + i, column);
    }
    sum = Unit::add(x, y, sum, job.env.mode);
  }
  return sum.bits;
}

// The sum is rounded to the result's type after each step of the dot unit.
template <typename Unit>
void multiply_floats(const Factors& a, const Factors& b, Job& job) {
  Matrix<double> sums;
  for (unsigned row = 0; row < kSize; ++row) {
    for (unsigned column = 0; column < kSize; ++column) sums[row][column] = Unit::accumulator({job.sums[row][column]});
  }
  for (unsigned first = 0; first < kSize; first += Unit::kLength) {
    for (unsigned row = 0; row < kSize; ++row) {
      for (unsigned column = 0; column < kSize; ++column) {
        typename Unit::Terms terms;
#pragma GCC unroll 8
        for (unsigned i = 0; i < Unit::kLength; ++i) terms[i] = a.at(first + i, row) * b.at(first + i, column);
        sums[row][column] = Unit::add_numbers(terms, sums[row][column]);
      }
    }
  }
  for (unsigned row = 0; row < kSize; ++row) {
    std::array<u32, kSize> results;
    u32 specials = 0;
    for (unsigned column = 0; column < kSize; ++column) {
      results[column] = Unit::bits_of(sums[row][column]).bits;
      specials |= (dot::exponent_of(sums[row][column]) > F64::kBias ? 1U : 0U) << column;
    }
    for (const unsigned column : SetBits(specials)) results[column] = sum_with_specials<Unit>(a, b, row, column, job);
    job.sums[row] = results;
  }
}

template <typename R, typename F, bool Gfx11>
void multiply_halves(Job& job) {
  const auto decode = [](u32 word) { return dot::factor_of<F, Gfx11>(word); };
  multiply_floats<dot::Unit<R, Gfx11, Gfx11 ? 2 : 4>>({job.a, decode}, {job.b, decode}, job);
}

// Bit 0 of the parameter makes A's format E5M2, and bit 1 B's.
void multiply_float8(Job& job) {
  const auto decoder = [&](unsigned source) {
    return [kind = bit(job.env.parameter, source) ? Float8::E5M2 : Float8::E4M3](u32 byte) {
      return dot::factor_of(kind, byte);
    };
  };
  multiply_floats<dot::Unit<F32, false, 8, 4>>({job.a, decoder(0)}, {job.b, decoder(1)}, job);
}

bool groups_agree(const Wave& wave, const Operand& source) {
  return std::all_of(&wave.vgprs[source.index], &wave.vgprs[source.index] + source.dwords,
                     [&](const Row& row) { return std::equal(&row[kSize], row.data() + wave.lanes, row.data()); });
}

template <Kernel OnGfx11, Kernel OnGfx12 = OnGfx11>
void multiply(Wave& wave, const Instruction& instruction) {
  static const std::array<Kernel, 2> kernels = {vectorized<OnGfx11>(), vectorized<OnGfx12>()};
  const Operation& operation = *instruction.operation;
  const auto& [a, b, c, unused] = instruction.src;
  const unsigned width = 8 * operation.access.bytes;
  const Env env = {wave.mode, operation.parameter | instruction.variant, wave.gfx, instruction.clamp};

  // D may overlap the sources, so it is written last.
  Matrix<u32> d;
  const bool is_one_product = wave.gfx >= Gfx::V12 || (groups_agree(wave, a) && groups_agree(wave, b));
  for (unsigned group = 0, groups = is_one_product ? 1 : wave.lanes / kSize; group < groups; ++group) {
    Job job = {read_factors(wave, a, width, group), read_factors(wave, b, width, group), read_addend(wave, c), env};
    kernels[wave.gfx >= Gfx::V12](job);
    for (unsigned row = group; row < kSize; row += groups) d[row] = job.sums[row];
  }
  for (unsigned row = 0; row < kSize; ++row) write_row(wave, instruction.dst, row, d[row]);
}

Operation matrix_operation(Handler handler, Type result, u8 factor_bytes) {
  return {.execute = handler, .result = result, .traits = kMatrix, .access = {.bytes = factor_bytes}};
}

template <typename R, typename F>
Operation of_halves(Type result) {
  return matrix_operation(multiply<multiply_halves<R, F, true>, multiply_halves<R, F, false>>, result, 2);
}

}  // namespace

void add_matrix_operations(Catalogue& catalogue) {
  catalogue.add("v_wmma_f32_16x16x16_f16", of_halves<F32, F16>(Type::Float32));
  catalogue.add("v_wmma_f32_16x16x16_bf16", of_halves<F32, Bf16>(Type::Float32));
  catalogue.add("v_wmma_f16_16x16x16_f16", of_halves<F16, F16>(Type::Float16));
  catalogue.add("v_wmma_bf16_16x16x16_bf16", of_halves<Bf16, Bf16>(Type::Int16));
  catalogue.add("v_wmma_i32_16x16x16_iu8",
                matrix_operation(multiply<multiply_bytes>, Type::Int32, 1).with(kSaturates | kNegIsVariant));
  for (u32 kinds = 0; kinds < kFloat8Pairs.size(); ++kinds) {
    catalogue.add("v_wmma_f32_16x16x16_*", kFloat8Pairs[kinds],
                  matrix_operation(multiply<multiply_float8>, Type::Float32, 1).with_parameter(kinds));
  }
}

}  // namespace halfwave::vgpu

// SPDX-License-Identifier: MIT
// Float arithmetic against MPFR, under every rounding and denormal mode.
#include <fmt/format.h>
#include <gtest/gtest.h>
#include <mpfr.h>

#include <random>

#include "test_wave.h"

namespace halfwave::vgpu::test {
namespace {

// The reference has its own idea of the formats, so that it shares nothing with the code under test.
struct Layout {
  int exponent_bits;
  int mantissa_bits;

  int width() const { return 1 + exponent_bits + mantissa_bits; }
  int bias() const { return (1 << (exponent_bits - 1)) - 1; }
  u64 sign() const { return u64{1} << (width() - 1); }
  u64 infinity() const { return low_mask(exponent_bits) << mantissa_bits; }
  bool is_nan(u64 pattern) const { return (pattern & ~sign()) > infinity(); }
  unsigned mode_shift() const { return width() == 32 ? 0 : 2; }
};

constexpr Layout kHalf = {5, 10};
constexpr Layout kSingle = {8, 23};
constexpr Layout kDouble = {11, 52};
constexpr Layout kInteger = {0, 31};

class Number {
 public:
  explicit Number(int precision = 64) { mpfr_init2(value_, precision); }
  Number(const Number&) = delete;
  Number& operator=(const Number&) = delete;
  ~Number() { mpfr_clear(value_); }
  operator mpfr_ptr() { return value_; }

 private:
  mpfr_t value_;
};

void decode(mpfr_ptr number, u64 pattern, Layout layout, u32 mode) {
  if (layout.exponent_bits == 0) return void(mpfr_set_si(number, static_cast<i32>(pattern), MPFR_RNDN));
  const int field = (pattern & ~layout.sign()) >> layout.mantissa_bits;
  u64 mantissa = pattern & low_mask(layout.mantissa_bits);
  if (field != 0) mantissa |= u64{1} << layout.mantissa_bits;
  if (field == 0 && !bit(mode, 4 + layout.mode_shift())) mantissa = 0;
  mpfr_set_ui_2exp(number, mantissa, std::max(field, 1) - layout.bias() - layout.mantissa_bits, MPFR_RNDN);
  if ((pattern & layout.infinity()) == layout.infinity()) mpfr_set_inf(number, 1);
  if (layout.is_nan(pattern)) return mpfr_set_nan(number);
  mpfr_setsign(number, number, (pattern & layout.sign()) != 0, MPFR_RNDN);
}

u64 encode(mpfr_ptr number, Layout layout, u32 mode) {
  if (mpfr_nan_p(number)) return layout.infinity() | 1;
  const u64 sign = mpfr_signbit(number) ? layout.sign() : 0;
  if (mpfr_inf_p(number)) return sign | layout.infinity();
  if (mpfr_zero_p(number)) return sign;
  const long exponent = std::max<long>(mpfr_get_exp(number) - 1, 1 - layout.bias());
  mpfr_mul_2si(number, number, layout.mantissa_bits - exponent, MPFR_RNDN);
  const u64 mantissa = std::abs(mpfr_get_si(number, MPFR_RNDN));
  if (mantissa >> layout.mantissa_bits == 0 && !bit(mode, 5 + layout.mode_shift())) return sign;
  return sign | ((static_cast<u64>(exponent + layout.bias() - 1) << layout.mantissa_bits) + mantissa);
}

using Reference = int (*)(mpfr_ptr result, mpfr_ptr a, mpfr_ptr b, mpfr_ptr c, mpfr_rnd_t);

struct Case {
  const char* name;
  const char* instruction;  // Reads v0, v2 and v4, and writes v6.
  Layout result;
  std::array<Layout, 3> sources;
  Reference reference;
  bool packed = false;
};

u64 expected_result(const Case& tested, const std::array<u64, 3>& inputs, u32 mode) {
  constexpr std::array kRoundings = {MPFR_RNDN, MPFR_RNDU, MPFR_RNDD, MPFR_RNDZ};
  std::array<Number, 3> numbers{Number(), Number(), Number()};
  for (unsigned i = 0; i < 3; ++i) decode(numbers[i], inputs[i], tested.sources[i], mode);
  const Layout layout = tested.result;
  const mpfr_rnd_t rounding = kRoundings[(mode >> layout.mode_shift()) & 3];
  Number result(layout.mantissa_bits + 1);
  const int direction = tested.reference(result, numbers[0], numbers[1], numbers[2], rounding);

  mpfr_set_emin(2 - layout.bias() - layout.mantissa_bits);
  mpfr_set_emax(layout.bias() + 1);
  mpfr_subnormalize(result, mpfr_check_range(result, direction, rounding), rounding);
  mpfr_set_emin(mpfr_get_emin_min());
  mpfr_set_emax(mpfr_get_emax_max());
  return encode(result, layout, mode);
}

// Favours short mantissas, which make ties, and the ends of the exponent range.
u64 random_pattern(std::mt19937_64& random, Layout layout, Layout result) {
  if (layout.exponent_bits == 0) return static_cast<u32>(static_cast<i32>(random()) >> random() % 32);
  u64 mantissa = random() & low_mask(layout.mantissa_bits);
  if (random() % 2 == 0) mantissa &= ~low_mask(random() % (layout.mantissa_bits + 1));
  if (random() % 8 == 0) mantissa ^= low_mask(layout.mantissa_bits);
  const int top = low_mask(layout.exponent_bits);
  const int reach = std::min(layout.bias(), result.bias());
  const std::array<int, 8> centres = {0,
                                      top,
                                      layout.bias() - reach,
                                      layout.bias() - reach - result.mantissa_bits,
                                      layout.bias() + reach,
                                      layout.bias() - reach / 2,
                                      layout.bias(),
                                      layout.bias()};
  const int spread = random() % 2 == 0 ? 2 : layout.mantissa_bits + 3;
  const u64 field =
      std::clamp<int>(centres[random() % 8] + static_cast<int>(random() % (2 * spread + 1)) - spread, 0, top);
  if (field == static_cast<u64>(top) && random() % 4 != 0) mantissa = 0;
  return (random() & layout.sign()) | field << layout.mantissa_bits | mantissa;
}

class Arithmetic : public testing::TestWithParam<Case> {
 protected:
  void compare_one_wave(const Program& program, u32 mode) {
    const Case& tested = GetParam();
    const unsigned shift = tested.packed && random_() % 2 == 0 ? 16 : 0;
    std::array<std::array<u64, 3>, kMaxLanes> inputs{};
    for (unsigned lane = 0; lane < kMaxLanes; ++lane) {
      for (unsigned i = 0; i < 3; ++i) {
        const u64 input = inputs[lane][i] = random_pattern(random_, tested.sources[i], tested.result);
        const u64 junk = tested.sources[i].width() == 16 ? random_() & ~(u64{0xffff} << shift) : 0;
        wave_.vgprs[2 * i][lane] = input << shift | junk;
        wave_.vgprs[2 * i + 1][lane] = input >> 32;
      }
    }
    wave_.mode = mode;
    wave_.execute(program);
    for (unsigned lane = 0; lane < kMaxLanes; ++lane) {
      const u64 got = (join(wave_.vgprs[6][lane], wave_.vgprs[7][lane]) >> shift) & low_mask(tested.result.width());
      const u64 wanted = expected_result(tested, inputs[lane], mode);
      if (got == wanted || (tested.result.is_nan(got) && tested.result.is_nan(wanted))) continue;
      FAIL() << fmt::format("MODE={:#x} inputs {:#x}: got {:#x}, wanted {:#x}", mode, fmt::join(inputs[lane], " "), got,
                            wanted);
    }
  }

  TestWave wave_{"navi21"};
  std::mt19937_64 random_{1};  // NOLINT(bugprone-random-generator-seed)
};

TEST_P(Arithmetic, MatchesMpfrInEveryMode) {
  // Rounding to nearest has a fast path of its own, and so gets more inputs.
  constexpr int kWavesToNearest = 24;
  const Program program = wave_.compile(GetParam().instruction);
  for (u32 mode = 0; mode < 256; ++mode) {
    for (int wave = 0; wave < (mode % 16 == 0 ? kWavesToNearest : 1); ++wave) {
      ASSERT_NO_FATAL_FAILURE(compare_one_wave(program, mode));
    }
  }
}

int sum(mpfr_ptr r, mpfr_ptr a, mpfr_ptr b, mpfr_ptr /*c*/, mpfr_rnd_t mode) { return mpfr_add(r, a, b, mode); }
int difference(mpfr_ptr r, mpfr_ptr a, mpfr_ptr b, mpfr_ptr /*c*/, mpfr_rnd_t mode) { return mpfr_sub(r, a, b, mode); }
int product(mpfr_ptr r, mpfr_ptr a, mpfr_ptr b, mpfr_ptr /*c*/, mpfr_rnd_t mode) { return mpfr_mul(r, a, b, mode); }
int fused(mpfr_ptr r, mpfr_ptr a, mpfr_ptr b, mpfr_ptr c, mpfr_rnd_t mode) { return mpfr_fma(r, a, b, c, mode); }
int copy(mpfr_ptr r, mpfr_ptr a, mpfr_ptr /*b*/, mpfr_ptr /*c*/, mpfr_rnd_t mode) { return mpfr_set(r, a, mode); }

int scaled(mpfr_ptr r, mpfr_ptr a, mpfr_ptr b, mpfr_ptr /*c*/, mpfr_rnd_t mode) {
  return mpfr_mul_2si(r, a, std::clamp(mpfr_get_si(b, MPFR_RNDN), -10'000L, 10'000L), mode);
}

int floored(mpfr_ptr r, mpfr_ptr a, mpfr_ptr /*b*/, mpfr_ptr /*c*/, mpfr_rnd_t /*mode*/) {
  return mpfr_rint_floor(r, a, MPFR_RNDN);
}

constexpr std::array<Layout, 3> kHalves = {kHalf, kHalf, kHalf};
constexpr std::array<Layout, 3> kSingles = {kSingle, kSingle, kSingle};
constexpr std::array<Layout, 3> kDoubles = {kDouble, kDouble, kDouble};

constexpr Case kCases[] = {
    {"add_f16", "v_add_f16 v6, v0, v2", kHalf, kHalves, sum},
    {"sub_f16", "v_sub_f16 v6, v0, v2", kHalf, kHalves, difference},
    {"mul_f16", "v_mul_f16 v6, v0, v2", kHalf, kHalves, product},
    {"fma_f16", "v_fma_f16 v6, v0, v2, v4", kHalf, kHalves, fused},
    {"pk_add_f16", "v_pk_add_f16 v6, v0, v2", kHalf, kHalves, sum, true},
    {"pk_fma_f16", "v_pk_fma_f16 v6, v0, v2, v4", kHalf, kHalves, fused, true},
    {"add_f32", "v_add_f32 v6, v0, v2", kSingle, kSingles, sum},
    {"subrev_f32", "v_subrev_f32 v6, v2, v0", kSingle, kSingles, difference},
    {"mul_f32", "v_mul_f32 v6, v0, v2", kSingle, kSingles, product},
    {"fma_f32", "v_fma_f32 v6, v0, v2, v4", kSingle, kSingles, fused},
    {"add_f64", "v_add_f64 v[6:7], v[0:1], v[2:3]", kDouble, kDoubles, sum},
    {"mul_f64", "v_mul_f64 v[6:7], v[0:1], v[2:3]", kDouble, kDoubles, product},
    {"fma_f64", "v_fma_f64 v[6:7], v[0:1], v[2:3], v[4:5]", kDouble, kDoubles, fused},
    {"mix_f32", "v_fma_mix_f32 v6, v0, v2, v4 op_sel_hi:[1,1,0]", kSingle, {kHalf, kHalf, kSingle}, fused},
    {"mixlo_of_f32", "v_fma_mixlo_f16 v6, v0, v2, v4", kHalf, kSingles, fused},
    {"mixlo_of_both", "v_fma_mixlo_f16 v6, v0, v2, v4 op_sel_hi:[1,0,1]", kHalf, {kHalf, kSingle, kHalf}, fused},
    {"f16_from_f32", "v_cvt_f16_f32 v6, v0", kHalf, kSingles, copy},
    {"f32_from_f16", "v_cvt_f32_f16 v6, v0", kSingle, kHalves, copy},
    {"f32_from_f64", "v_cvt_f32_f64 v6, v[0:1]", kSingle, kDoubles, copy},
    {"f64_from_f32", "v_cvt_f64_f32 v[6:7], v0", kDouble, kSingles, copy},
    {"f32_from_i32", "v_cvt_f32_i32 v6, v0", kSingle, {kInteger, kSingle, kSingle}, copy},
    {"ldexp_f32", "v_ldexp_f32 v6, v0, v2", kSingle, {kSingle, kInteger, kSingle}, scaled},
    {"ldexp_f64", "v_ldexp_f64 v[6:7], v[0:1], v2", kDouble, {kDouble, kInteger, kDouble}, scaled},
    {"floor_f16", "v_floor_f16 v6, v0", kHalf, kHalves, floored},
};

INSTANTIATE_TEST_SUITE_P(Instructions, Arithmetic, testing::ValuesIn(kCases),
                         [](const auto& test) { return test.param.name; });

}  // namespace
}  // namespace halfwave::vgpu::test

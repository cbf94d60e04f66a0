// SPDX-License-Identifier: MIT
#include <gtest/gtest.h>
#include <mpfr.h>

#include <cmath>
#include <set>

#include "tools/check/program/float_format.h"
#include "tools/check/program/random.h"
#include "tools/check/program/records.h"
#include "tools/check/program/text.h"

namespace halfwave::check {
namespace {

double round_with_mpfr(double value, const FloatFormat& format, mpfr_rnd_t mode) {
  const mpfr_exp_t least = mpfr_get_emin();
  const mpfr_exp_t most = mpfr_get_emax();
  mpfr_t number;
  mpfr_init2(number, format.precision);
  int inexact = mpfr_set_d(number, value, mode);
  mpfr_set_emin(format.min_exponent - format.precision + 2);
  mpfr_set_emax(2 - format.min_exponent);
  inexact = mpfr_check_range(number, inexact, mode);
  mpfr_subnormalize(number, inexact, mode);
  mpfr_set_emin(least);
  mpfr_set_emax(most);
  const double rounded = mpfr_get_d(number, MPFR_RNDN);
  mpfr_clear(number);
  return rounded;
}

TEST(FloatFormat, RoundsAsMpfrDoes) {
  Random random(1);
  for (const FloatFormat* format : {&kHalf, &kSingle}) {
    for (int n = 0; n < 20000; n++) {
      // Two bits more than the format holds, so a quarter of the values are ties.
      const double significand = random.below(4 << format->precision);
      const int exponent = random.between(format->min_exponent - 2 * format->precision - 4, 3 - format->min_exponent);
      const double value = std::ldexp(random.percent(50) ? significand : -significand, exponent);
      for (const auto& [direction, mode] : {std::pair{Direction::Down, MPFR_RNDD},
                                            {Direction::Up, MPFR_RNDU},
                                            {Direction::NearestEven, MPFR_RNDN},
                                            {Direction::TowardZero, MPFR_RNDZ}}) {
        ASSERT_EQ(kDouble.encode(format->round(value, direction)),
                  kDouble.encode(round_with_mpfr(value, *format, mode)))
            << std::hexfloat << value << " in mode " << mode;
      }
    }
  }
}

TEST(FloatFormat, EncodesEveryHalf) {
  EXPECT_EQ(kHalf.decode(0x3c00), 1);
  EXPECT_EQ(kHalf.decode(0xfbff), -65504);
  EXPECT_EQ(kHalf.decode(0x0001), 0x1p-24);
  for (uint64_t bits = 0; bits < 0x10000; bits++) {
    const bool is_nan = (bits & 0x7fff) > 0x7c00;
    ASSERT_EQ(kHalf.encode(kHalf.decode(bits)), is_nan ? 0x7e00 : bits);
  }
}

std::set<uint64_t> drawn_values(Input input, uint32_t invocations) {
  Program program;
  program.inputs = {input};
  program.invocations = invocations;
  const Records records = draw_inputs(program);
  std::set<uint64_t> values;
  for (uint32_t record = 0; record < invocations; record++) {
    for (unsigned n = 0; n < input.type.width; n++) values.insert(records.get(record, 0, n));
  }
  return values;
}

TEST(Inputs, HoldTheAwkwardValues) {
  const auto expect_all = [](Scalar scalar, std::initializer_list<uint64_t> wanted) {
    const std::set<uint64_t> values = drawn_values({{scalar, 4}}, 512);
    for (uint64_t bits : wanted) EXPECT_TRUE(values.contains(bits)) << name_of(scalar) << " " << std::hex << bits;
  };
  expect_all(Scalar::F16, {0x0000, 0x8000, 0x0001, 0x03ff, 0x0400, 0x7bff, 0x7c00, 0xfc00, 0x7e00, 0x7c01});
  expect_all(Scalar::F32, {0, 0x80000000, 1, 0x007fffff, 0x7f7fffff, 0x7f800000, 0xff800000, 0x7fc00000, 0x477ff000});
  expect_all(Scalar::I16, {0, 0x7fff, 0x8000, 0xffff});
  expect_all(Scalar::U32, {0, 0x7fffffff, 0x80000000, 0xffffffff});

  size_t ties = 0;
  for (uint64_t bits : drawn_values({Scalar::F32}, 512)) ties += (bits & 0x1fff) == 0x1000 ? 1 : 0;
  EXPECT_GE(ties, 10U);
}

TEST(Inputs, ExhaustiveOnesHoldEveryPattern) {
  EXPECT_EQ(drawn_values({Scalar::F16, 0, Draw::Exhaustive}, 65536).size(), 65536U);
  EXPECT_EQ(drawn_values({{Scalar::F16, 3}, 0, Draw::Exhaustive}, 32768).size(), 65536U);
  EXPECT_EQ(drawn_values({{Scalar::F16, 4}, 0, Draw::Exhaustive}, 16384).size(), 65536U);
}

TEST(Records, FollowStd430) {
  const RecordLayout layout({Scalar::U8, {Scalar::F16, 3}, Scalar::F16, {Scalar::F64, 2}, Scalar::U8});
  EXPECT_EQ(layout.offsets, (std::vector<uint32_t>{0, 8, 14, 16, 32}));
  EXPECT_EQ(layout.stride, 48U);
}

std::string parse_error(const std::string& text) {
  try {
    parse_program("input f16 0\n%0 = u32 invocation\n%1 = f16 load %0 0\n" + text);
  } catch (const std::runtime_error& error) {
    return error.what();
  }
  return "no error";
}

TEST(Text, NamesWhatIsWrong) {
  const std::pair<std::string, std::string> kCases[] = {
      {"output %1", "no error"},
      {"", "there is no output"},
      {"%2 = f17 add %1 %1", "line 4: unknown type 'f17'"},
      {"%2 = f16 div %1 %1", "line 4: unknown operation 'div'"},
      {"%3 = f16 add %1 %1", "line 4: values are numbered in order, so this one is %2"},
      {"output %99999999999", "line 4: expected a number, not '99999999999'"},
      {"%2 = f16 add %1 %7\noutput %2", "%2 (add) uses a value that does not exist"},
      {"%2 = f16 add %1 %0\noutput %2", "%2 (add) has the wrong operands, literals or type"},
      {"%2 = f16 add %1 %2\noutput %2", "%2 (add) is out of place, or uses a value that is out of scope"},
      {"%2 = f16 min %1 %1 precise\noutput %2", "%2 (min) cannot have that decoration"},
      {"%2 = u32 loop %0 3\noutput %1", "a loop or branch does not end"},
      {"%2 = u32 loop %0 3\n%3 = f16 exchange %1 %0\n%4 = u32 end_loop\noutput %3",
       "%3 (exchange) is out of place, or uses a value that is out of scope"},
      {"%2 = bool less %1 %1\n%3 = u32 if %2\n%4 = f16 neg %1\n%5 = u32 end_if\noutput %4", "%4 cannot be an output"},
      {"dispatch 100 4 0\noutput %1", "the number of invocations must be a power of two up to 65536"},
  };
  for (const auto& [text, error] : kCases) EXPECT_EQ(parse_error(text), error) << text;
}

}  // namespace
}  // namespace halfwave::check

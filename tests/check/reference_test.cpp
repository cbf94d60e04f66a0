// SPDX-License-Identifier: MIT
// The reference must allow all that Vulkan allows, and little else.
#include <gtest/gtest.h>

#include <algorithm>

#include "tools/check/program/builder.h"
#include "tools/check/program/random.h"
#include "tools/check/reference/mismatch.h"

namespace halfwave::check {
namespace {

using enum Scalar;

constexpr FloatControls kIeee{Rounding::NearestEven, Denormals::Preserve, true};

class Reference : public testing::Test {
 protected:
  Value half(double number) { return b.constant(F16, number); }
  Value half_bits(uint64_t bits) { return b.add({Op::Constant, F16, {}, {bits}}); }
  Value single(double number) { return b.constant(F32, number); }
  void declare(FloatControls controls) { b.program.f16_controls = b.program.f32_controls = controls; }

  Allowed allowed(Value value) const {
    Program program = b.program;
    program.invocations = program.workgroup_size = 1;
    program.outputs = {value.id};
    EXPECT_EQ(why_malformed(program), std::nullopt);
    return evaluate(program, draw_inputs(program), contract).value().at(0);
  }

  // The lowest and the highest bits, or "any", or "nan".
  std::string range(Value value) const {
    const Allowed result = allowed(value);
    if (!result.defined) return "any";
    std::ostringstream text;
    const uint64_t lowest = to_bits(value.type().scalar, result.values.lo);
    const uint64_t highest = to_bits(value.type().scalar, result.values.hi);
    if (!result.values.is_empty()) text << std::hex << lowest;
    if (!result.values.is_empty() && lowest != highest) text << ".." << highest;
    if (result.may_be_nan) text << (result.values.is_empty() ? "nan" : " or nan");
    return text.str();
  }

  Builder b;
  Contract contract = kSafeContract;
};

TEST_F(Reference, RoundsToEitherNeighbourUnlessDeclared) {
  const Value sum = half(1) + half(0x1.8p-11);
  EXPECT_EQ(range(sum), "3c00..3c01");
  declare({.rounding = Rounding::NearestEven});
  EXPECT_EQ(range(sum), "3c01");
  declare({.rounding = Rounding::TowardZero});
  EXPECT_EQ(range(sum), "3c00");
}

TEST_F(Reference, PreciseRoundsTwice) {
  declare(kIeee);
  const Value x = convert(half_bits(0x45af), F32);
  EXPECT_EQ(range(convert(x * 1.1, F16)), "4640..4641");
  b.precise = true;
  EXPECT_EQ(range(convert(x * 1.1, F16)), "4640");
}

TEST_F(Reference, PreciseFmaMayBeFusedOrNot) {
  declare(kIeee);
  b.precise = true;
  const Value x = half(1 + 0x1p-6);
  EXPECT_EQ(range(x * x - 1), "2800");
  EXPECT_EQ(range(fma(x, x, -1)), "2800..2808");
  // Rounding the exact sum to a double first would make this a tie.
  EXPECT_EQ(range(fma(single(1 + 0x1p-12), single(1 + 0x1p-12), single(0x1p-100))), "3f801000..3f801001");
}

TEST_F(Reference, SpecialsAreUndefinedUnlessPreserved) {
  const Value overflow = half(65504) * half(2);
  const Value invalid = half(INFINITY) * half(0);
  const Value zero = half(-1) * half(0);
  EXPECT_EQ(range(overflow), "any");
  EXPECT_EQ(range(invalid), "any");
  EXPECT_EQ(range(zero), "8000..0");
  EXPECT_EQ(range(bitcast(zero, U16)), "any");
  declare(kIeee);
  EXPECT_EQ(range(overflow), "7c00");
  EXPECT_EQ(range(invalid), "nan");
  EXPECT_EQ(range(zero), "8000");
}

TEST_F(Reference, APhiKeepsTheSignOfZeroOnlyIfDeclared) {
  const Value zero = half(-0.0);
  const Value merged = b.branch(less(zero, 0), {zero}, [&] { return Values{half(1)}; })[0];
  EXPECT_EQ(range(merged), "8000..0");
  declare(kIeee);
  EXPECT_EQ(range(merged), "8000");
}

TEST_F(Reference, DenormalsFollowTheirMode) {
  const Value product = half(0x1p-14) * half(0.5);
  const Value moved = vec({half_bits(1), half(1)})[0];
  EXPECT_EQ(range(product), "8000..200");
  declare({.denormals = Denormals::Preserve});
  EXPECT_EQ(range(product), "200");
  declare({.denormals = Denormals::Flush});
  EXPECT_EQ(range(product), "8000..0");
  EXPECT_EQ(range(moved), "1");
}

TEST_F(Reference, OnlyModeSafeDefinesAReversedClampAndAComparisonWithNan) {
  const Value reversed = clamp(half(3), 4, 2), chosen = select(less(half(NAN), 3), half(1), half(3));
  EXPECT_EQ(range(reversed), "4000");
  EXPECT_EQ(range(chosen), "4200");
  contract = kFastContract;
  EXPECT_EQ(range(reversed), "any");
  EXPECT_EQ(range(chosen), "any");
}

TEST_F(Reference, MinAndMaxTreatNanByTheirKind) {
  EXPECT_EQ(range(min(half(NAN), 2)), "any");
  EXPECT_EQ(range(nmin(half(NAN), 2)), "4000");
  EXPECT_EQ(range(nmax(half(NAN), half(NAN))), "nan");
  declare(kIeee);
  EXPECT_EQ(range(min(half(NAN), 2)), "4000 or nan");
  EXPECT_EQ(range(min(half(0), -0.0)), "8000");
  contract = kVulkanContract;
  EXPECT_EQ(range(min(half(0), -0.0)), "8000..0");
}

TEST_F(Reference, FastMathFlagsSeparateContractionFromReassociation) {
  declare({Rounding::NearestEven, Denormals::Preserve});
  const Value sum = (half(0.25) + half(2048)) + half(-2048);
  b.program.fast_math = 0;
  EXPECT_EQ(range(sum), "0");
  b.program.fast_math = kAllowContract;
  EXPECT_EQ(range(sum), "0..3400");
  b.program.fast_math = kRearrange;
  EXPECT_LT(allowed(sum).values.lo, 0);
}

TEST_F(Reference, SmallNumbersHaveOneResultInAnyOrder) {
  EXPECT_EQ(range(half(1.5) * half(3) + half(-2) * half(0.5) + half(4)), "4780");
}

TEST_F(Reference, OnlyModeFastMayUseDot2OrNarrow) {
  const Value one = convert(half(1), F32);
  const Value cancelled = one * one + (one * one - 2);
  b.relaxed = true;
  const Value relaxed = single(1 + 0x1p-20) * single(2);
  EXPECT_FALSE(allowed(cancelled).admits(0x1p-23));
  EXPECT_FALSE(allowed(relaxed).admits(2));
  contract = kFastContract;
  EXPECT_TRUE(allowed(cancelled).admits(0x1p-23));
  EXPECT_FALSE(allowed(cancelled).admits(0x1p-16));
  EXPECT_TRUE(allowed(relaxed).admits(2));
  EXPECT_FALSE(allowed(relaxed).admits(2.1));
}

TEST_F(Reference, IntegersWrapAndKnowTheirSign) {
  EXPECT_EQ(range(b.constant(U8, 200) + 100), "2c");
  EXPECT_EQ(range(max(b.constant(I16, -1), 1)), "1");
  EXPECT_EQ(range(max(b.constant(U16, 0xffff), 1)), "ffff");
  EXPECT_EQ(range(extract_bits(b.constant(I32, 0x8000), 8, 8)), "ffffff80");
  EXPECT_EQ(range(b.constant(U16, 1) << 16), "any");
  EXPECT_EQ(range(convert(half(-3.5), I8)), "fd");
  EXPECT_EQ(range(convert(half(300), U8)), "any");
}

// a0 b0 + a1 b1 + a2 b2 + a3 b3, summed in every order, fused and not, in each rounding direction.
TEST_F(Reference, AllowsEveryArrangementOfASum) {
  Random random(7);
  for (int round = 0; round < 200; round++) {
    std::vector<double> products;
    Value sum;
    for (int n = 0; n < 4; n++) {
      const double x = kHalf.decode(0x2000 + random.below(0x2800));
      const double y = kHalf.decode((random.percent(50) ? 0x8000 : 0) + random.below(0x4800));
      products.push_back(x * y);
      sum = n == 0 ? half(x) * y : sum + half(x) * y;
    }
    const Allowed result = allowed(sum);
    ASSERT_TRUE(result.defined);
    std::ranges::sort(products);
    do {
      for (Direction direction : {Direction::Down, Direction::Up, Direction::NearestEven}) {
        double fused = 0;
        double unfused = 0;
        for (double product : products) {
          fused = kHalf.round(fused + product, direction);
          unfused = kHalf.round(unfused + kHalf.round(product, direction), direction);
        }
        ASSERT_TRUE(result.admits(fused) && result.admits(unfused)) << "round " << round;
      }
    } while (std::ranges::next_permutation(products).found);
    b = {};
  }
}

TEST(Mismatch, ShowsInputsAndBothResultsInHex) {
  Builder b;
  b.program.invocations = b.program.workgroup_size = 1;
  b.output(b.input(F16) + 1);
  Records inputs(input_layout(b.program), 1);
  Records outputs(output_layout(b.program), 1);
  inputs.set(0, 0, 0, 0x4000);
  const std::vector<Allowed> allowed = evaluate(b.program, inputs, kVulkanContract).value();
  outputs.set(0, 0, 0, 0x4200);
  EXPECT_EQ(describe_mismatch(inputs, outputs, allowed), std::nullopt);
  outputs.set(0, 0, 0, 0x4201);
  EXPECT_EQ(describe_mismatch(inputs, outputs, allowed),
            "1 of 1 results are wrong\n"
            "invocation 0, output 0, component 0: expected 0x4200 (3), got 0x4201 (3.002)\n"
            "  input 0 (f16): 0x4000 (2)");
}

}  // namespace
}  // namespace halfwave::check

// SPDX-License-Identifier: MIT
// What the two files of med3 cases share.
#pragma once

#include "tools/check/program/networks.h"
#include "tools/check/suite/case.h"

namespace halfwave::check {

inline constexpr char kAnyMinMax[] = "v_min*|v_max*|v_med3*|v_pk_min*|v_pk_max*";

// Exactly `count` med3 instructions, where the chip has them for the type.
void expect_med3(CaseBuilder& c, Scalar scalar, unsigned count = 1);
// A clamp's med3, which from GFX11 only ties with maxmin or with a min and a max.
void expect_clamp(CaseBuilder& c, Scalar scalar);
// Min and max instructions, none of them a med3.
void expect_no_med3(CaseBuilder& c);

}  // namespace halfwave::check

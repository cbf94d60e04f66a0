// SPDX-License-Identifier: MIT
// Indices that are divided into blocks, loops over tiles, rows of stores, tables of bytes and integer dot products.
#include <array>
#include <bit>

#include "tools/check/suite/case.h"

namespace halfwave::check {
namespace {

using enum Scalar;

constexpr unsigned kSteps = 6;
constexpr unsigned kPasses = 4;

// With one workgroup for each set of sizes, and a buffer that some of them overrun.
Value set_up(CaseBuilder& c) {
  c.program.is_robust = true;
  c.program.invocations = 2048;
  c.output(c.input({U32, 4}));
  return c.invocation() & (c.program.workgroup_size - 1);
}

// As a matrix-vector product reads its blocks. Some sizes make the sum wrap, and some leave a row with a part of a
// block.
void add_blocks(const Group& group, unsigned bytes) {
  group.add_per_wave(numbered("blocks_of", bytes), [=](CaseBuilder& c) {
    const Value lane = set_up(c), start = (c.group_start() >> 6 & 1) * c.size() + c.size();
    const auto body = [&](Value pass, const Values& carried) {
      Value sum = carried[0];
      for (unsigned step = 0; step < kSteps; step++) {
        const Value column = start + lane * 8 + pass * 4096 + 512 * step;
        sum = sum * 3 + convert(c.fetch(U16, column >> 5, bytes), U32) + (column >> 5 & 7);
      }
      return Values{sum};
    };
    c.output(c.while_loop(c.divergent_count(kPasses), kPasses, {lane}, body)[0]);
    c.expect("buffer_load* offset:" + std::to_string(16 * bytes) + "*");
  });
}

void add_tiles(const Group& group, bool is_conditional) {
  group.add_per_wave(is_conditional ? "conditional_loads" : "plain_loads", [=](CaseBuilder& c) {
    const Value lane = set_up(c), stride = c.size(), end = c.size();
    const auto body = [&](Value pass, const Values& carried) {
      Value tile = c.fetch(U32, lane + pass * 64, 4);
      for (unsigned step = 1; step < kSteps; step++) {
        const auto load = [&] {
          return Values{tile * 3 + c.fetch(U32, (lane + pass * 64 + stride * step) & 0xfffff, 4)};
        };
        tile = is_conditional ? c.branch(less(lane + pass * step, end), {tile}, load)[0] : load()[0];
      }
      return Values{carried[0] * 5 + exchange(tile, 1)};
    };
    c.output(c.while_loop(c.uniform_input(U32), kPasses, {lane}, body)[0]);
    c.expect("buffer_load_dword|buffer_load_b32", kSteps, UINT_MAX);
  });
}

// No load is certain, so each needs its descriptor emptied for the waves in which no lane wants it.
void add_optional_tiles(const Group& group) {
  group.add_per_wave("only_conditional_loads", [](CaseBuilder& c) {
    c.program.invocations = 2048;
    const Value lane = c.invocation() & (c.program.workgroup_size - 1), end = c.group_start() >> 4;
    const auto body = [&](Value pass, const Values& carried) {
      Value tile = lane;
      for (unsigned step = 0; step < kSteps; step++) {
        const auto load = [&] { return Values{tile * 3 + c.fetch(U32, lane + pass * 64 + 256 * step, 4)}; };
        tile = c.branch(less(lane + pass + 8 * step, end), {tile}, load)[0];
      }
      return Values{carried[0] * 5 + tile};
    };
    c.output(c.while_loop(end >> 2 & 3, kPasses, {lane}, body)[0]);
    c.output(c.input({U32, 4}));
    c.expect("buffer_load_dword|buffer_load_b32", kSteps, UINT_MAX);
  });
}

// Some workgroups lie within the limit, some across it, and the last ones have indices that wrap.
void add_stores(const Group& group) {
  group.add_per_wave("bounds_checked", [](CaseBuilder& c) {
    const Value data = c.input({U32, 4});
    Values fields(8);
    for (Value& field : fields) c.output(field = c.variable(data[0]));
    c.output(exchange(data[1], 1));
    const Value first = c.invocation() - (c.group_start() >> 8) * 452, limit = (c.group_start() & 64) + 100;
    for (unsigned n = 0; n < fields.size(); n++) {
      c.branch(less(first + n, limit), {}, [&] {
        c.write(fields[n], c.constant(U32, 0), data[n % 4] + n + 1);
        return Values{};
      });
    }
    c.expect("buffer_store_dwordx4|buffer_store_b128", 4, UINT_MAX);
  });
}

// Most of the time goes to bank conflicts.
void add_columns(const Group& group) {
  group.add_per_wave("transposed", [](CaseBuilder& c) {
    c.program.workgroup_size = 128;
    const Value lane = c.invocation() & 127;
    c.output(exchange(c.input({U32, 2}), lane * 16 + (lane >> 3)));
    c.expect("ds_read*|ds_load*");
  });
}

// Four rows of products on the sums of quads. The lanes of a quad may differ in what they carry, or in a factor.
void add_rows_of_sums(const Group& group, std::string_view name, bool splits_once, unsigned lanes_per_factor) {
  group.add_per_wave(name, [=](CaseBuilder& c) {
    const Value data = c.input({U32, 4}), own = c.invocation() - c.group_start();
    const Value factor = own >> std::countr_zero(lanes_per_factor) | 0x10000000, skips = splits_once ? own : own >> 2;
    const auto body = [&](Value pass, const Values& carried) {
      return c.branch(less_equal(skips & 1, pass + (c.group_start() >> 8)), carried, [&] {
        Values rows;
        for (unsigned n = 0; n < 4; n++)
          rows.push_back(c.add({Op::GroupAdd, U32, {(data[n] + pass).id}, {kReduce, 4}}));
        for (unsigned n = 0; n < 4; n++) rows[n] = ((rows[n] * factor ^ carried[n]) * rows[n] ^ pass) * rows[n] >> 1;
        return rows;
      });
    };
    const Value first = c.group_start();
    const Value passes = c.constant(U32, kPasses);
    const Values starts = {first, first + 1, first + 2, first + 3};
    for (const Value row : c.while_loop(passes, kPasses, starts, body)) c.output(row);
    c.expect("v_mul_lo_u32");
  });
}

// A table's words are only read as nibbles, or once also whole.
void add_packed_table(const Group& group, bool is_also_read_whole) {
  group.add(is_also_read_whole ? "nibbles_and_words" : "nibbles", [=](CaseBuilder& c) {
    const Value data = c.input({U32, 4}), table = c.variable(data[0], 2, true);
    c.write(table, c.constant(U32, 1), data[1]);
    Value sum = is_also_read_whole ? c.read(table, data[3]) : data[3];
    for (unsigned n = 0; n < 12; n++) {
      const Value word = c.read(table, data[2] >> n);
      for (const unsigned shift : {0, 4}) sum = sum + dot_bytes(word >> shift & 0x0f0f0f0f, sum, 2);
    }
    c.output(sum);
    c.expect("ds_read*|ds_load*");
  });
}

void add_dots(const Group& group, unsigned length) {
  for (const unsigned signed_words : {0U, 1U, 2U}) {
    (group / std::array{"unsigned", "mixed", "signed"}[signed_words])
        .add(numbered("length", length), [=](CaseBuilder& c) {
          const Value a = c.input(U32), b = c.input(U32);
          Value sum = dot_bytes(a, b, signed_words);
          for (unsigned n = 1; n < length; n++) sum = sum + dot_bytes(a ^ n, b, signed_words);
          c.output(convert(bitcast(sum, I32), F32));
          const unsigned longest = std::array{16, 32, 63}[signed_words];
          if (c.chip.gfx < Gfx::V11 || length > longest) return c.expect("v_cvt_f32_i32*");
          c.expect("v_dot4*");
          c.forbid("v_cvt_f32_i32*");
        });
  }
}

}  // namespace

void add_memory_cases(const Group& group) {
  for (const unsigned bytes : {18, 34, 64}) add_blocks(group / "strided", bytes);
  for (const bool is_conditional : {false, true}) add_tiles(group / "tiled", is_conditional);
  add_optional_tiles(group / "tiled");
  add_stores(group / "stores");
  (group / "shared").add_per_wave("sixteen_bytes", [](CaseBuilder& c) {
    c.output(exchange(c.input({U32, 4}), 1));
    c.expect(c.chip.gfx >= Gfx::V11 ? "ds_load_b128" : "ds_read_b64");
  });
  add_columns(group / "shared");
  for (const bool is_also_read_whole : {false, true}) add_packed_table(group / "shared", is_also_read_whole);
  add_rows_of_sums(group / "quads", "whole", false, 4);
  add_rows_of_sums(group / "quads", "split_once", true, 4);
  add_rows_of_sums(group / "quads", "factors_of_pairs", false, 2);
  for (const unsigned length : {1, 8, 24, 70}) add_dots(group / "dot4", length);
  (group / "table").add("four_nibbles", [](CaseBuilder& c) {
    const Value word = c.input(U32), entries = c.input({U32, 4});
    const Value table = c.variable(convert(word, U8), 16, true);
    for (unsigned n = 0; n < 16; n++) c.write(table, c.constant(U32, n), convert(entries[n / 4] >> 8 * (n % 4), U8));
    c.output(bitcast(
        vec({c.read(table, word), c.read(table, word >> 8), c.read(table, word >> 16), c.read(table, word >> 24)}),
        U32));
    c.expect(c.chip.gfx >= Gfx::V9 ? "v_lshl_or_b32" : "ds_read_u8");
  });
}

}  // namespace halfwave::check

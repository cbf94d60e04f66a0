// SPDX-License-Identifier: MIT
#include "tools/check/fuzz/kernel.h"

#include <array>
#include <bit>

#include "tools/check/program/records.h"

namespace halfwave::check {

using enum Scalar;

constexpr unsigned kSizes = 4;

Kernel::Kernel(uint64_t seed, const Features& features)
    : random_(Random(seed).next()), has_subgroups_(features.subgroups) {
  Program& program = b_.program;
  program.workgroup_size = random_.pick({32, 32, 64, 128});
  program.invocations = 8 * program.workgroup_size;
  program.wave_size = features.wave32 && random_.percent(50) ? 32 : features.wave64 ? 64 : 0;
  program.is_robust = features.robustness && random_.percent(50);
  lane_ = b_.invocation() & (program.workgroup_size - 1);
  row_ = b_.group_start() >> std::countr_zero(program.workgroup_size);
  for (unsigned n = 0; n < kSizes; n++) sizes_.push_back(b_.size());
  passes_ = b_.uniform_input(U32);
  data_ = b_.input({U32, 4});
  bytes_ = input_layout(program).stride * program.invocations;
}

// The rows of a wave hold words that lie between each other's. At times an edge cuts the tile in some workgroups.
void Kernel::tile_of_results() {
  const Program& program = b_.program;
  const unsigned rows =
      std::min(program.workgroup_size, random_.percent(85) && program.wave_size == 32 ? 32U : 64U) / kTransposedRow;
  const Value limit = random_.pick({number(4 * rows), row_ * 4, (data_[0] & 63) + row_ * 4}) + (sizes_[0] & 1);
  b_.output(b_.add({Op::Transpose, data_.type(), {data_.id, limit.id}, {rows}}));
}

// A uniform branch, and only it, needs what a scalar load gives.
void Kernel::option() {
  const auto body = [&] {
    const Value length = b_.add({Op::Length, U32});
    return b_.branch(less(passes_, random_.pick(sizes_)), {data_[2]}, [&] { return Values{mix(data_[0], length)}; });
  };
  b_.output(b_.branch(less(random_.pick(sizes_), row_ * 512), {data_[1]}, body)[0]);
}

// Both halves of 16 bytes of shared memory are read, at times with a write between them.
void Kernel::halves() {
  const Value table = b_.variable(data_, 2, true), place = passes_;
  b_.write(table, number(1), data_ * 3);
  const Value low = b_.read(table, place);
  if (random_.percent(50)) b_.write(table, data_[3], data_ + 1);
  const Value high = b_.read(table, place);
  b_.output(mix(mix(low[0], low[1]), mix(high[2], high[3])));
}

// A tile is written by rows and read by columns, and little else is done.
void Kernel::turned_tile() {
  const unsigned bits = random_.pick({2, 3, 3, 3});
  const Value partner = lane_ * (b_.program.workgroup_size >> bits) + (lane_ >> bits);
  Value value = random_.pick({data_, swizzle(data_, {0, 1})});
  for (int count = random_.between(1, 4); count > 0; count--) value = exchange(value, partner);
  b_.output(value);
}

// Lanes read shared memory at a stride, where they meet in its banks.
void Kernel::columns() {
  const Value value = random_.pick({data_, data_[0], swizzle(data_, {0, 1}), swizzle(data_, {1, 2, 3})});
  const Value table = b_.variable(value, 4, true);
  b_.write(table, data_[1], value + 1);
  for (int count = random_.between(1, 4); count > 0; count--)
    b_.output(exchange(b_.read(table, data_[2] + count), lane_ * power(3, 5) + (lane_ >> 2) + count));
}

// A loop reads a table that was filled before a barrier. At times it also writes there.
void Kernel::settled_table() {
  const Value table = b_.variable(data_[0], 2, true), other = b_.variable(data_[1], 2, true);
  b_.write(table, number(1), data_[2]);
  const Value first = exchange(data_[3], 1), written = random_.pick({table, other, other});
  const auto body = [&](Value pass, const Values& carried) {
    const Value hash = mix(carried[0], b_.read(table, random_.pick({data_[3], number(1)})));
    b_.write(written, random_.pick({pass, number(0), number(1)}), hash);
    return Values{hash};
  };
  b_.output(b_.while_loop(divergent_count(), kMaxPasses, {first}, body)[0] + b_.read(other, data_[2]));
}

// Fields of several words are moved to their places in each byte, spread by a product, and centred.
void Kernel::packed_weights() {
  const Value count = data_[3] & random_.pick({3, 7, 7, 15});
  const double mask = random_.pick({0x01010101, 0x03030303, 0x0f0f0f0f}), left = random_.between(1, 4);
  for (unsigned n = 0; n < 2; n++) {
    const Value word = (data_[n] >> count & mask) << left | (data_[2] & 0x01010101);
    const Value bytes = bitcast(word, U8), offset = b_.constant({U8, 4}, random_.below(256));
    b_.output(bitcast(random_.percent(50) ? bytes + offset : bytes - offset, U32));
  }
  b_.output((data_[0] & random_.pick({15, 0xffffff, 0x1ffffff})) * random_.pick({0x02040810, 0x02040818}));
}

// Several in a row. Some need the result before them, or an entry of a table that has changed since.
void Kernel::reductions() {
  if (!has_subgroups_) return dots();
  const Op op = random_.pick({Op::GroupAdd, Op::GroupMin, Op::GroupMax, Op::GroupXor});
  const Value table = b_.variable(data_[0], 2, true);
  Value result = lane_;
  for (int n = random_.between(1, 10); n > 0; n--) {
    if (random_.percent(15)) b_.write(table, data_[1], data_[2] + n);
    Value value = random_.percent(30) ? b_.read(table, data_[3]) : data_[n % 4] * n;
    if (random_.percent(15)) value = value ^ result;
    b_.output(result = b_.add({op, U32, {value.id}, {kReduce, 0}}));
  }
}

Value Kernel::constant_table() {
  const unsigned length = random_.pick({8, 16, 16});
  const Value table = b_.variable(b_.constant(U8, 0), length);
  for (unsigned entry = 0; entry < length; entry++) b_.write(table, number(entry), b_.constant(U8, random_.below(256)));
  return b_.read(table, data_[3]);
}

// Four fields of a word index a table of bytes in shared memory.
void Kernel::lookups() {
  if (random_.percent(40)) {
    std::vector<uint64_t> entries(4);
    for (uint64_t& word : entries) word = static_cast<uint32_t>(random_.next());
    return b_.output(bitcast(b_.add({Op::Lookup, {U8, 4}, {(data_[0] >> random_.below(5)).id}, entries}), U32));
  }
  const unsigned bits = random_.between(1, 4);
  const Value table = b_.variable(convert(data_[1], U8), 1 << bits, true);
  for (unsigned entry = 0; entry < 1U << bits; entry++)
    b_.write(table, number(entry), convert(data_[entry % 4] >> entry, U8));
  if (random_.percent(50)) b_.output(convert(constant_table(), U32));
  Values bytes;
  for (unsigned shift = random_.below(5); shift < 32; shift += 8) bytes.push_back(b_.read(table, data_[0] >> shift));
  b_.output(bitcast(vec(bytes), U32));
}

// Long enough, at times, to pass the range in which a float's bits can count.
void Kernel::dots() {
  const unsigned signed_words = random_.below(3);
  const bool is_extreme = random_.percent(40);
  const Value x = is_extreme ? (data_[0] & 0x01010101) | (signed_words > 0 ? 0x80808080 : 0xfefefefe) : data_[0];
  const Value y = is_extreme ? (data_[1] & 0x01010101) | (signed_words > 1 ? 0x80808080 : 0xfefefefe) : data_[1];
  Value sum = dot_bytes(x, y, signed_words);
  for (int n = random_.pick({0, 1, 7, 15, 20, 36, 70}); n > 0; n--)
    sum = sum + dot_bytes(x ^ (n & 1) ^ (n & 2) << 7 ^ (n & 4) << 14 ^ (n & 8) << 21, y ^ (n >> 4), signed_words);
  b_.output(convert(bitcast(sum, I32), F32));
}

// Rows of like arithmetic on the sums of quads, carried through a loop. At times a branch splits the quads.
void Kernel::rows_of_sums() {
  if (!has_subgroups_) return dots();
  const uint64_t seed = random_.next();
  const unsigned rows = random_.pick({2, 3, 4, 4, 4, 6, 8});
  const auto step = [&](Value pass, const Values& carried) {
    const bool swaps = random_.percent(30);
    Values sums;
    for (unsigned row = 0; row < rows; row++) {
      Value sum = data_[row % 4] + pass * (row + 1);
      for (unsigned mask = 1; swaps && mask <= 2; mask++) sum = sum + b_.add({Op::QuadSwap, U32, {sum.id}, {mask}});
      sums.push_back(swaps ? sum : b_.add({Op::GroupAdd, U32, {sum.id}, {kReduce, random_.percent(95) ? 4U : 2U}}));
    }
    Values next = sums;
    Random choices(seed);
    for (int length = choices.between(2, 6); length > 0; length--) {
      const unsigned kind = choices.below(6), neighbour = choices.percent(80) ? 0 : choices.below(rows);
      const Value own = lane_ >> choices.pick({1, 2, 2, 3, 5});
      const Values before = next;
      for (unsigned row = 0; row < rows; row++) {
        const std::array others = {sums[row], carried[row], carried[row], before[(row + neighbour) % rows], pass, own};
        next[row] = before[row] * (others[kind] | 1) ^ before[row] >> 7;
      }
    }
    return next;
  };
  const auto body = [&](Value pass, const Values& carried) {
    if (random_.percent(30)) return step(pass, carried);
    const Value pattern = random_.pick({data_[0], lane_ >> 2, (lane_ >> 2) + (row_ & pass & 1) * lane_});
    return b_.branch(less((pattern + pass) & 3, 3), carried, [&] { return step(pass, carried); });
  };
  const Values first(rows, random_.percent(90) ? row_ : data_[1]);
  for (const Value result : b_.while_loop(passes_, kMaxPasses, first, body)) b_.output(result);
}

// Fields of the words in a table go into dot products. At times something else reads or writes those words too.
void Kernel::packed_table() {
  const Value table = b_.variable(data_[0], 2, true);
  b_.write(table, number(1), data_[1]);
  const unsigned width = random_.pick({4, 4, 2}), mask = ((1U << width) - 1) * 0x01010101;
  const auto body = [&](Value pass, const Values& carried) {
    Value sum = carried[0];
    for (int count = random_.between(1, 6); count > 0; count--) {
      const Value word = b_.read(table, (data_[2] >> count) + pass);
      for (unsigned shift = 0; shift < 2 * width; shift += width) sum = sum + dot_bytes(word >> shift & mask, sum, 2);
      if (random_.percent(3)) sum = sum ^ word;
    }
    if (random_.percent(25)) b_.write(table, pass, sum);
    return Values{sum};
  };
  b_.output(b_.while_loop(passes_, kMaxPasses, {data_[3]}, body)[0]);
}

// A flag says which value a selection took, or at times another one's.
void Kernel::flag() {
  const Value fresh = mix(data_[0], row_), old = data_[1];
  const Values merged = b_.branch(less(lane_, random_.pick(sizes_)), {b_.constant(Bool, random_.below(2)), old}, [&] {
    const Value skips = less(data_[2], data_[3]), other = random_.percent(60) ? skips : less(data_[0], data_[3]);
    return Values{skips, random_.percent(50) ? select(other, old, fresh) : select(other, fresh, old)};
  });
  const Value takes = random_.percent(50) ? merged[0] : merged[0] ^ b_.constant(Bool, 1);
  b_.output(b_.branch(takes, {lane_}, [&] { return Values{merged[1] * data_[2]}; })[0] + merged[1]);
}

// The whole passes over a row, and one more for the lanes within its rest. At times the sum wraps.
void Kernel::count_of_passes() {
  const unsigned bits = random_.between(5, 9);
  const Value length = random_.pick({sizes_[0], passes_, ~row_}), own = lane_ * power(0, 3);
  const Value whole = random_.pick({length, length, sizes_[1]}) >> bits, more = whole + random_.pick({1, 1, 1, 2});
  const Value index = (whole << bits) + own,
              has_rest = random_.percent(50) ? less(index, length) : less_equal(length, index);
  b_.output(mix(random_.percent(50) ? select(has_rest, more, whole) : select(has_rest, whole, more), own));
}

}  // namespace halfwave::check

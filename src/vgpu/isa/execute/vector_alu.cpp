// SPDX-License-Identifier: MIT
#include "vgpu/isa/execute/vector_alu.h"

#include "vgpu/isa/execute/dpp.h"
#include "vgpu/isa/float/exact.h"

namespace halfwave::vgpu {
namespace {

using Temporary = std::array<Row, 2>;

// A Select as shifts and masks.
class Extractor {
 public:
  Extractor(Select select, Type type)
      : left_(32 - select.offset - select.width),
        right_(32 - select.width),
        keep_(select.sign_extend ? ~0U : low_mask(select.width)) {
    u32 sign = width_of(type) == 16 ? F16::kSign : F32::kSign;
    if (type == Type::PackedF16) sign |= F16::kSign;
    if (select.abs) keep_ &= ~sign;
    if (select.neg) flip_ = sign;
  }

  u32 operator()(u32 value) const { return ((static_cast<i32>(value << left_) >> right_) & keep_) ^ flip_; }

 private:
  unsigned left_;
  unsigned right_;
  u32 keep_;
  u32 flip_ = 0;
};

void broadcast(Row& row, u32 value, unsigned lanes) {
  for_each_lane(lanes, [&](size_t lane) { row[lane] = value; });
}

const Row* extract(const Row& from, const Extractor extractor, Row& to, unsigned lanes) {
  for_each_lane(lanes, [&](size_t lane) { to[lane] = extractor(from[lane]); });
  return &to;
}

// The modifiers of a 64-bit source act on its upper dword.
[[gnu::noinline]] const Row* fetch_wide(const Wave& wave, const Operand& source, Temporary& temporary) {
  if (source.kind == Operand::Kind::Vector) {
    temporary = {wave.vgprs[source.index], wave.vgprs[source.index + 1]};
  } else {
    temporary[0].fill(wave.read(source));
    temporary[1].fill(wave.read(source) >> 32);
  }
  extract(temporary[1], Extractor(source.select, source.type), temporary[1], kMaxLanes);
  return temporary.data();
}

// The factors of a dot2 choose and negate each half on its own.
[[gnu::noinline]] const Row* fetch_halves(const Wave& wave, const Operand& source, const Row* rows, Row& temporary) {
  const Extractor low(source.select, Type::Float16);
  const Extractor high(source.high, Type::Float16);
  if (!rows) {
    temporary.fill(wave.read(source));
    rows = &temporary;
  }
  for_each_lane(kMaxLanes,
                [&](size_t lane) { temporary[lane] = join_halves(low((*rows)[lane]), high((*rows)[lane])); });
  return &temporary;
}

// `rows` holds the source if it is a vector.
const Row* fetch(const Wave& wave, const Operand& source, Select select, const Row* rows, Temporary& temporary,
                 unsigned lanes) {
  if (rows && select.is_plain()) [[likely]]
    return rows;
  if (width_of(source.type) == 64) return fetch_wide(wave, source, temporary);
  if (source.type == Type::PackedF16 && source.high.width == 16) return fetch_halves(wave, source, rows, temporary[0]);
  if (rows) return extract(*rows, Extractor(select, source.type), temporary[0], lanes);
  if (source.type == Type::Mask) {
    for_each_mask_bit(lanes, wave.read(source), [&](size_t lane, u32 set) { temporary[0][lane] = set & 1; });
  } else {
    broadcast(temporary[0], Extractor(select, source.type)(wave.read(source)), lanes);
  }
  return temporary.data();
}

template <typename F>
void modify_output(const LaneJob& job, unsigned output_scale) {
  Temporary& rows = job.result->value;
  for (const unsigned lane : SetBits(job.active)) {
    F value = {static_cast<typename F::Bits>(F::kWidth == 64 ? join(rows[0][lane], rows[1][lane]) : rows[0][lane])};
    value = apply_output_scale(value, output_scale, job.env);
    if (job.env.clamp) value = saturate(value, job.env);
    rows[0][lane] = value.bits;
    rows[1][lane] = u64{value.bits} >> 32;
  }
}

[[gnu::noinline]] void modify_output(const LaneJob& job, const Instruction& instruction) {
  switch (instruction.operation->result) {
    case Type::Float16: return modify_output<F16>(job, instruction.output_scale);
    case Type::Float32: return modify_output<F32>(job, instruction.output_scale);
    case Type::Float64: return modify_output<F64>(job, instruction.output_scale);
    default: return;
  }
}

// An f16 source of a mix is never flushed once it has become an f32.
const Row* widen_row(const Row& halves, Env env, Row& to, unsigned lanes) {
  for_each_lane(lanes, [&](size_t lane) { to[lane] = widen(env.input(low_half(halves[lane]))).bits; });
  return &to;
}

// Returns the lanes to write, which DPP may make fewer than the active ones.
u64 compute(const Wave& wave, const Instruction& instruction, Select Operand::* half, u64 active, LaneResult& result) {
  const Operation& operation = *instruction.operation;
  LaneJob job;
  job.result = &result;
  job.lanes = lanes_covering(active);
  job.env = {wave.mode, operation.parameter | instruction.variant, wave.gfx, instruction.clamp};
  std::array<Temporary, 3> temporaries;
  for (unsigned i = 0; i < 3; ++i) {
    const Operand& source = instruction.src[i];
    if (!source) {
      job.sources[i] = nullptr;
      continue;
    }
    const Row* rows = source.kind == Operand::Kind::Vector ? &wave.vgprs[source.index] : nullptr;
    if (i == 0 && instruction.dpp.kind != Dpp::Kind::None) [[unlikely]] {
      active = permute_lanes(wave, instruction.dpp, *rows, temporaries[0][0]);
      rows = temporaries[0].data();
    }
    rows = fetch(wave, source, source.*half, rows, temporaries[i], job.lanes);
    if (operation.has(kMixed) && source.type == Type::Float16)
      rows = widen_row(*rows, job.env, temporaries[i][0], job.lanes);
    job.sources[i] = rows;
  }
  job.active = active;
  operation.lanes(job);
  if (instruction.clamp || instruction.output_scale != 0) modify_output(job, instruction);
  return active;
}

void write_row(Row& to, const Row& from, u64 written) {
  const unsigned lanes = lanes_covering(written);
  if (written == low_mask(lanes)) [[likely]] {
    for_each_lane(lanes, [&](size_t lane) { to[lane] = from[lane]; });
  } else {
    for_each_mask_bit(lanes, written, [&](size_t lane, u32 set) { to[lane] ^= (to[lane] ^ from[lane]) & set; });
  }
}

void write_part(Row& to, const Row& from, Select select, u64 written) {
  const u32 field = low_mask(select.width) << select.offset;
  const u32 changed = select.preserve ? field : ~0U;
  const u32 filled = select.sign_extend ? ~0U << select.offset : field;
  const unsigned left = 32 - select.width;
  const unsigned right = left - select.offset;
  for_each_mask_bit(lanes_covering(written), written, [&](size_t lane, u32 set) {
    const u32 placed = (static_cast<i32>(from[lane] << left) >> right) & filled;
    to[lane] ^= (to[lane] ^ placed) & changed & set;
  });
}

void write_back(Wave& wave, const Instruction& instruction, const LaneResult& result, u64 written) {
  const Operand& dst = instruction.dst;
  if (dst.select.width != 32) {
    write_part(wave.vgprs[dst.index], result.value[0], dst.select, written);
  } else {
    for (unsigned i = 0; i < dst.dwords; ++i) write_row(wave.vgprs[dst.index + i], result.value[i], written);
  }
  if (!instruction.operation->has(kWritesMask)) return;
  const u64 mask = written & mask_where(lanes_covering(written), [&](size_t lane) { return result.flags[lane] != 0; });
  wave.write(instruction.mask_dst, mask);
  if (instruction.operation->has(kWritesExec)) wave.set_pair(kExec, mask);
}

void execute_plain(Wave& wave, const Instruction& instruction) {
  LaneResult result;
  write_back(wave, instruction, result, compute(wave, instruction, &Operand::select, wave.exec(), result));
}

void execute_packed(Wave& wave, const Instruction& instruction) {
  constexpr std::array kHalves = {&Operand::select, &Operand::high};
  std::array<LaneResult, 2> halves;
  u64 written = 0;
  for (unsigned i = 0; i < 2; ++i) written = compute(wave, instruction, kHalves[i], wave.exec(), halves[i]);
  Row& low = halves[0].value[0];
  for_each_lane(lanes_covering(written),
                [&](size_t lane) { low[lane] = join_halves(low[lane], halves[1].value[0][lane]); });
  write_row(wave.vgprs[instruction.dst.index], low, written);
}

// Both halves read their sources before either writes.
void execute_dual(Wave& wave, const Instruction& x) {
  const std::array pair = {&x, static_cast<const Instruction*>(x.second.get())};
  std::array<LaneResult, 2> results;
  for (unsigned i = 0; i < 2; ++i) compute(wave, *pair[i], &Operand::select, wave.exec(), results[i]);
  for (unsigned i = 0; i < 2; ++i) write_row(wave.vgprs[pair[i]->dst.index], results[i].value[0], wave.exec());
}

void execute_scalar_float(Wave& wave, const Instruction& instruction) {
  LaneResult result;
  compute(wave, instruction, &Operand::select, 1, result);
  if (instruction.dst) {
    wave.write(instruction.dst, result.value[0][0]);
  } else {
    wave.sgprs[kScc] = result.flags[0];
  }
}

}  // namespace

const VectorHandlers& vector_handlers() {
  static const VectorHandlers handlers = {vectorized<execute_plain>(), vectorized<execute_packed>(),
                                          vectorized<execute_dual>(), execute_scalar_float};
  return handlers;
}

bool can_permute(const Operation& operation) {
  return operation.lanes && !operation.has(kScalarResult) && operation.sources[0] != Type::None &&
         width_of(operation.sources[0]) <= 32;
}

}  // namespace halfwave::vgpu

// SPDX-License-Identifier: MIT
// Shaders that walk through a buffer as kernels do. All that they load, and some of the indices, are mixed into hashes.
#include <array>

#include "tools/check/fuzz/generate.h"
#include "tools/check/fuzz/kernel.h"
#include "tools/check/fuzz/shrink.h"

namespace halfwave::check {
namespace {

using enum Scalar;

class MemoryGenerator : public Kernel {
 public:
  using Kernel::Kernel;

  Program generate() {
    static constexpr auto kPhases = std::to_array<void (MemoryGenerator::*)()>(
        {&MemoryGenerator::straight,        &MemoryGenerator::strided_loop, &MemoryGenerator::strided_loop,
         &MemoryGenerator::tiled_loop,      &MemoryGenerator::tiled_loop,   &MemoryGenerator::short_loop,
         &MemoryGenerator::pipelined_loop,  &MemoryGenerator::lookups,      &MemoryGenerator::dots,
         &MemoryGenerator::row_of_stores,   &MemoryGenerator::halves,       &MemoryGenerator::reductions,
         &MemoryGenerator::packed_weights,  &MemoryGenerator::columns,      &MemoryGenerator::settled_table,
         &MemoryGenerator::tile_of_results, &MemoryGenerator::option,       &MemoryGenerator::turned_tile,
         &MemoryGenerator::rows_of_sums,    &MemoryGenerator::packed_table, &MemoryGenerator::flag,
         &MemoryGenerator::count_of_passes});
    for (int count = random_.between(1, 2); count > 0; count--) (this->*random_.pick(kPhases))();
    return std::move(b_.program);
  }

 private:
  // Gives an index for each step of an unrolled loop. Siblings differ in a constant.
  using Index = std::function<Value(unsigned step)>;
  using Load = std::function<Value(unsigned step)>;

  // As `row * stride + 8 * lane + 512 * pass`, with any of the terms, and some odd ones.
  Value start(const Values& passes) {
    Value sum = random_.percent(85) ? lane_ * power(0, 5) : (lane_ >> random_.between(1, 3)) * random_.pick(sizes_);
    if (random_.percent(25)) sum = sum + (lane_ & random_.pick({1, 3, 7, 12}));
    if (random_.percent(70)) sum = sum + (row_ + random_.below(2)) * random_.pick(sizes_);
    if (random_.percent(30)) sum = random_.percent(80) ? sum + random_.pick(sizes_) : sum - random_.pick(sizes_);
    if (random_.percent(8)) sum = sum + min(lane_, random_.pick(sizes_));
    if (random_.percent(5)) sum = sum + data_[0];
    for (const Value pass : passes)
      sum = sum + (random_.percent(85) ? pass * power(0, 9) : pass * random_.pick(sizes_));
    return sum;
  }

  // Divides an index into blocks, and the blocks again, as quantised tensors do.
  Index index(const Values& passes) {
    const Value first = start(passes);
    const double distance = random_.percent(80) ? power(3, 9) : random_.pick({1.0, 3.0, 34.0, 4294967264.0});
    const uint64_t seed = random_.next();
    return [=, this](unsigned step) {
      Random choices(seed);
      Value value = first + number(distance) * step;
      for (int levels = choices.between(0, 2); levels > 0; levels--) {
        const unsigned bits = choices.between(1, 5), unit = 1 << bits;
        const Value block = value >> bits, within = value & (unit - 1);
        switch (choices.below(9)) {
          case 0: value = block * choices.pick({9, 17, 36}) + within; break;
          case 1: value = value - within + (within >> 1); break;
          case 2: value = (value & ~(unit - 1)) | (lane_ & (choices.percent(80) ? unit - 1 : unit)); break;
          case 3: value = block + extract_bits(value, choices.below(bits), choices.between(1, 3)); break;
          case 4: value = b_.apply(Op::Divide, {value, choices.pick({3.0, 24.0})}); break;
          case 5: value = block + choices.pick(sizes_); break;
          case 6: value = block + (value & choices.pick({0x18, 0x30, 0x55, 0xf0})); break;
          default: value = block;
        }
      }
      return value;
    };
  }

  Value word(Type type, bool is_two_halves, Value at, unsigned stride, unsigned offset) {
    const Value value = b_.fetch(type, at, stride, offset);
    if (is_two_halves) return bitcast(vec({value, b_.fetch(type, at, stride, offset + 2)}), U32);
    if (type.scalar != U32) return convert(value, U32);
    Value all = type.width == 1 ? value : value[0];
    for (unsigned n = 1; n < type.width; n++) all = mix(all, value[n]);
    return all;
  }

  // Without robustness, a branch or a minimum keeps it within the buffer.
  Load load(const Values& passes, bool may_branch = true) {
    const Index where = index(passes);
    const Type type = random_.pick<Type>({U8, U16, U16, U32, U32, {U32, 2}, {U32, 4}});
    const bool is_two_halves = type == U16 && random_.percent(70);
    const unsigned bytes = type.bits() / 8, elements = random_.pick({2, 3, 9, 17});
    const unsigned stride = bytes * elements, offset = bytes * random_.below(elements - 1);
    const bool branches = may_branch && random_.percent(b_.program.is_robust ? 30 : 70),
               hashes_index = may_branch && random_.percent(30);
    const unsigned last = bytes_ / stride - 1;
    const Value limit = min(random_.pick(sizes_) + 256, last);
    return [=, this](unsigned step) {
      const Value at = where(step);
      const auto read = [&](Value from) { return word(type, is_two_halves, from, stride, offset); };
      Value value = branches ? b_.branch(less(at, limit), {number(7)}, [&] { return Values{read(at)}; })[0]
                             : read(b_.program.is_robust ? at : min(at, limit));
      return hashes_index ? value + at : value;
    };
  }

  Value unrolled(Value hash, const Values& passes) {
    const int steps = random_.between(1, 6);
    for (int count = random_.between(1, 3); count > 0; count--) {
      const Load next = load(passes);
      for (int step = 0; step < steps; step++) hash = mix(hash, next(step));
    }
    return hash;
  }

  void straight() { b_.output(unrolled(data_[1], {})); }

  // The column is carried, and read again behind the loop.
  void strided_loop() {
    const Value step = random_.percent(80) ? number(power(5, 11)) : random_.pick(sizes_);
    const auto body = [&](Value pass, const Values& carried) {
      const Value outer = random_.percent(50) ? pass : carried[1];
      const auto inner = [&](Value inner_pass, const Values& hash) {
        return Values{unrolled(hash[0], {outer, inner_pass})};
      };
      const Value hash = random_.percent(20) ? b_.while_loop(divergent_count(), 2, {carried[0]}, inner)[0]
                                             : unrolled(carried[0], {outer});
      return Values{hash, carried[1] + step};
    };
    const Values first = {data_[1], start({})};
    const Value count = divergent_count();
    const Values last =
        random_.percent(70) ? b_.while_loop(count, kMaxPasses, first, body) : b_.loop(count, kMaxPasses, first, body);
    b_.output(random_.percent(50) ? unrolled(last[0], {last[1]}) : last[0]);
  }

  // Each pass fills shared memory and waits at a barrier. Some also write a buffer, and read it back by another name.
  void tiled_loop() {
    const Value written = random_.percent(25) ? b_.variable(data_[2]) : Value{};
    if (written.builder) b_.output(written);
    const auto body = [&](Value pass, const Values& carried) {
      Value tile = unrolled(number(1), {pass});
      if (written.builder) {
        b_.write(written, number(0), mix(tile, carried[0]));
        tile = tile + b_.branch(less(lane_, random_.pick(sizes_)), {pass},
                                [&] { return Values{b_.add({Op::ReadAlias, U32, {written.id, pass.id}})}; })[0];
      }
      Value hash = mix(carried[0], exchange(tile, random_.between(1, 31)));
      return Values{random_.percent(30) ? unrolled(hash, {pass}) : hash};
    };
    b_.output(b_.while_loop(passes_, kMaxPasses, {data_[1]}, body)[0]);
  }

  // Only the range of the lane says how often it runs.
  void short_loop() {
    const Value hash = b_.variable(data_[1]), zero = number(0);
    const Value first = lane_ >> random_.below(4);
    const unsigned step = b_.program.workgroup_size >> random_.below(3),
                   end = step * random_.between(1, 4) + random_.pick({0, 0, 1, 5});
    const Value pass = b_.add({.op = Op::Loop, .operands = {passes_.id}, .literals = {kMaxPasses}, .unhinted = true});
    const Value position = first + pass * step;
    b_.add({Op::Break, {}, {less_equal(end, position).id}});
    b_.write(hash, zero, unrolled(b_.read(hash, zero), {position}));
    b_.add({Op::EndLoop});
    const Value limit =
        number(random_.pick({1, 1, 1, 2}) * (b_.program.workgroup_size >> random_.below(2)) - random_.below(2));
    b_.output(b_.branch(less(lane_ * 3 + 2, limit * 3), {first}, [&] { return Values{unrolled(first, {})}; })[0] +
              b_.read(hash, zero));
  }

  // Each pass loads what the next one uses. At times it keeps the old value, which is then needed or not.
  void pipelined_loop() {
    const uint64_t seed = random_.next();
    const unsigned condition = random_.below(4), ahead = random_.pick({1, 1, 2});
    const Value loads_at_all = less(lane_, random_.pick({number(20), sizes_[0]}));
    const Value uses_at_all = random_.percent(60) ? loads_at_all : less(lane_, number(24));
    const auto load_for = [&](Value pass) {
      random_ = Random(seed);
      return load({pass}, false)(0);
    };
    const Value first = load_for(number(0));
    const auto body = [&](Value pass, const Values& carried) {
      const Value used =
          condition == 3 ? b_.branch(uses_at_all, {pass}, [&] { return Values{carried[1] * 3}; })[0] : carried[1];
      const Value hash = mix(carried[0], exchange(used, 1));
      const auto next = [&] { return Values{load_for(pass + 1)}; };
      const Value loads = condition == 1   ? less(lane_ + pass, sizes_[0])
                          : condition == 2 ? less(pass + ahead, min(passes_, kMaxPasses))
                                           : loads_at_all;
      const Value loaded = condition == 0 ? next()[0] : b_.branch(loads, {carried[1]}, next)[0];
      return Values{exchange(hash, 2), loaded};
    };
    b_.output(b_.while_loop(passes_, kMaxPasses, {data_[1], first}, body)[0]);
  }

  // Neighbouring results, each behind its own bounds check. The indices may wrap on the way.
  void row_of_stores() {
    Values fields(random_.between(4, 9));
    for (Value& field : fields) b_.output(field = b_.variable(data_[0]));
    const Scalar type = random_.pick({U32, U32, I32});
    const Value first = random_.percent(50) ? start({}) : number(random_.pick({2147483644.0, 4294967292.0})) - row_;
    const Value limit = random_.percent(50) ? random_.pick(sizes_) : first + (random_.pick(sizes_) >> 7) + row_;
    const bool is_below = random_.percent(85);
    // A barrier ends the run of the first stores.
    b_.output(exchange(data_[0], 1));
    for (unsigned n = 0; n < fields.size(); n++) {
      const Value at = bitcast(first + n, type), end = bitcast(limit, type);
      b_.branch(is_below ? less(at, end) : less_equal(end, at), {}, [&] {
        b_.write(fields[random_.percent(95) ? n : 0], number(0), data_[n % 4] + n);
        return Values{};
      });
    }
  }
};

}  // namespace

Program generate_memory_program(uint64_t seed, const Features& features) {
  return without_dead_code(MemoryGenerator(seed, features).generate());
}

}  // namespace halfwave::check

// SPDX-License-Identifier: MIT

#include "semantics.h"

#include <algorithm>
#include <map>
#include <stdexcept>
#include <utility>

#include "floats.h"

namespace halfwave::proofs {
namespace {

z3::expr resized(const z3::expr& value, unsigned bits, bool is_signed) {
  const unsigned size = value.get_sort().bv_size();
  return size >= bits ? value.extract(bits - 1, 0)
         : is_signed  ? z3::sext(value, bits - size)
                      : z3::zext(value, bits - size);
}

z3::expr field(const z3::expr& value, unsigned offset, unsigned width, bool is_signed) {
  return resized(value.extract(offset + width - 1, offset), value.get_sort().bv_size(), is_signed);
}

z3::expr permute(const z3::expr& high, const z3::expr& low, unsigned selector) {
  z3::expr_vector bytes(high.ctx());
  for (int i = 3; i >= 0; i--) {
    const unsigned choice = selector >> (8 * i) & 0xff;
    if (choice >= 8 && choice != 12) throw std::runtime_error("no semantics for this v_perm selector");
    bytes.push_back(choice == 12 ? high.ctx().bv_val(0, 8) : z3::concat(high, low).extract(8 * choice + 7, 8 * choice));
  }
  return z3::concat(bytes);
}

z3::expr part(const z3::expr& word, unsigned offset, unsigned bits, bool is_signed) {
  return resized(word.extract(offset + bits - 1, offset), 32, is_signed);
}

z3::expr add_products(const z3::expr& a, const z3::expr& b, z3::expr sum, unsigned bits, unsigned signed_operands) {
  for (unsigned at = 0; at < a.get_sort().bv_size(); at += bits)
    sum = sum + part(a, at, bits, signed_operands > 0) * part(b, at, bits, signed_operands > 1);
  return sum;
}

z3::expr add_distances(const z3::expr& a, const z3::expr& b, z3::expr sum, unsigned bits) {
  for (unsigned at = 0; at < 32; at += bits) {
    const z3::expr x = part(a, at, bits, false), y = part(b, at, bits, false);
    sum = sum + z3::ite(z3::ult(x, y), y - x, x - y);
  }
  return sum;
}

z3::expr average_bytes(const z3::expr& a, const z3::expr& b, const z3::expr& roundings) {
  z3::expr_vector bytes(a.ctx());
  for (int at = 24; at >= 0; at -= 8)
    bytes.push_back((part(a, at, 8, false) + part(b, at, 8, false) + part(roundings, at, 1, false)).extract(8, 1));
  return z3::concat(bytes);
}

z3::expr saturated(const z3::expr& x, int low, int high, unsigned bits) {
  const auto number = [&](int value) { return x.ctx().bv_val(value, x.get_sort().bv_size()); };
  return z3::ite(x < low, number(low), z3::ite(x > high, number(high), x)).extract(bits - 1, 0);
}

z3::expr apply_to_integers(nir_op op, unsigned bits, unsigned component, std::span<const z3::expr> sources) {
  const auto x = [&](unsigned index) { return as_bits(sources[index]); };
  const auto number = [&](unsigned index) { return x(index).simplify().get_numeral_uint(); };
  const auto count = [&] { return resized(x(1), bits, false) & static_cast<int>(bits - 1); };
  const bool is_signed = nir_op_infos[op].name[0] == 'i';
  const auto less = [&](const z3::expr& a, const z3::expr& b) { return is_signed ? a < b : z3::ult(a, b); };
  const auto min = [&](const z3::expr& a, const z3::expr& b) { return z3::ite(less(a, b), a, b); };
  const auto max = [&](const z3::expr& a, const z3::expr& b) { return z3::ite(less(a, b), b, a); };
  switch (op) {
    case nir_op_usub_sat: return z3::ite(z3::ult(x(0), x(1)), x(0) - x(0), x(0) - x(1));
    case nir_op_b2i32: return z3::ite(x(0), x(0).ctx().bv_val(1, 32), x(0).ctx().bv_val(0, 32));
    case nir_op_ineg: return -x(0);
    case nir_op_iabs: return z3::ite(x(0) < 0, -x(0), x(0));
    case nir_op_inot: return ~x(0);
    case nir_op_iadd: return x(0) + x(1);
    case nir_op_isub: return x(0) - x(1);
    case nir_op_imul: return x(0) * x(1);
    case nir_op_imul24_relaxed: return field(x(0), 0, 24, true) * field(x(1), 0, 24, true);
    case nir_op_iand: return x(0) & x(1);
    case nir_op_ior: return x(0) | x(1);
    case nir_op_ixor: return x(0) ^ x(1);
    case nir_op_bitfield_select: return (x(0) & x(1)) | (~x(0) & x(2));
    case nir_op_ishl: return z3::shl(x(0), count());
    case nir_op_ushr: return z3::lshr(x(0), count());
    case nir_op_ishr: return z3::ashr(x(0), count());
    case nir_op_shfr: return z3::lshr(z3::concat(x(0), x(1)), z3::zext(x(2).extract(4, 0), 59)).extract(31, 0);
    case nir_op_ubfe:
    case nir_op_ibfe: return field(x(0), number(1), number(2), is_signed);
    case nir_op_extract_u8:
    case nir_op_extract_i8: return field(x(0), 8 * number(1), 8, op == nir_op_extract_i8);
    case nir_op_insert_u8: return z3::shl(field(x(0), 0, 8, false), static_cast<int>(8 * number(1)));
    case nir_op_insert_u16: return z3::shl(field(x(0), 0, 16, false), static_cast<int>(16 * number(1)));
    case nir_op_byte_perm_amd: return permute(x(0), x(1), number(2));
    case nir_op_u2u8:
    case nir_op_i2i16:
    case nir_op_u2u16:
    case nir_op_u2u32:
    case nir_op_i2i32: return resized(x(0), bits, is_signed);
    case nir_op_unpack_32_2x16:
    case nir_op_unpack_32_4x8: return x(0).extract(bits * component + bits - 1, bits * component);
    case nir_op_pack_32_2x16_split: return z3::concat(x(1), x(0));
    case nir_op_pack_32_4x8: return z3::concat(z3::concat(x(3), x(2)), z3::concat(x(1), x(0)));
    case nir_op_ieq: return x(0) == x(1);
    case nir_op_ine: return x(0) != x(1);
    case nir_op_udot_8x4_amd: return add_products(x(0), x(1), x(2), 4, 0);
    case nir_op_sudot_8x4_amd: return add_products(x(0), x(1), x(2), 4, 1);
    case nir_op_sdot_8x4_amd: return add_products(x(0), x(1), x(2), 4, 2);
    case nir_op_udot_4x8_uadd: return add_products(x(0), x(1), x(2), 8, 0);
    case nir_op_sudot_4x8_iadd: return add_products(x(0), x(1), x(2), 8, 1);
    case nir_op_sdot_4x8_iadd: return add_products(x(0), x(1), x(2), 8, 2);
    case nir_op_umad_1x16_amd:
    case nir_op_udot_2x16_uadd: return add_products(x(0), x(1), x(2), 16, 0);
    case nir_op_imad_1x16_amd:
    case nir_op_sdot_2x16_iadd: return add_products(x(0), x(1), x(2), 16, 2);
    case nir_op_sad_4x8_amd: return add_distances(x(0), x(1), x(2), 8);
    case nir_op_sad_2x16_amd: return add_distances(x(0), x(1), x(2), 16);
    case nir_op_sad_1x32_amd: return add_distances(x(0), x(1), x(2), 32);
    case nir_op_average_4x8_amd: return average_bytes(x(0), x(1), x(2));
    case nir_op_saturate_2x8_amd:
      return z3::concat(saturated(field(x(0), 16, 16, true), 0, 255, 8),
                        saturated(field(x(0), 0, 16, true), 0, 255, 8));
    case nir_op_pack_sint_2x16:
      return z3::concat(saturated(x(1), INT16_MIN, INT16_MAX, 16), saturated(x(0), INT16_MIN, INT16_MAX, 16));
    case nir_op_pack_uint_2x16:
      return z3::concat(saturated(z3::zext(x(1), 1), 0, UINT16_MAX, 16),
                        saturated(z3::zext(x(0), 1), 0, UINT16_MAX, 16));
    case nir_op_ige:
    case nir_op_uge: return !less(x(0), x(1));
    case nir_op_ilt:
    case nir_op_ult: return less(x(0), x(1));
    case nir_op_imin:
    case nir_op_umin: return min(x(0), x(1));
    case nir_op_imax:
    case nir_op_umax: return max(x(0), x(1));
    case nir_op_imin3_amd:
    case nir_op_umin3_amd: return min(min(x(0), x(1)), x(2));
    case nir_op_imax3_amd:
    case nir_op_umax3_amd: return max(max(x(0), x(1)), x(2));
    case nir_op_imed3_amd:
    case nir_op_umed3_amd: return max(min(max(x(1), x(2)), x(0)), min(x(1), x(2)));
    default: throw std::runtime_error(std::string("no semantics for ") + nir_op_infos[op].name);
  }
}

bool is_float_min_or_max(nir_op op) {
  return op == nir_op_fmin || op == nir_op_fmax || op == nir_op_fmin3_amd || op == nir_op_fmax3_amd ||
         op == nir_op_fmed3_amd;
}

class Translator {
 public:
  Translator(z3::context& z, nir_shader* nir, const Semantics& semantics, const Assumptions& assumptions)
      : z_(z),
        semantics_(semantics),
        assumptions_(assumptions),
        floats_(z, nir->info.float_controls_execution_mode, semantics),
        meaning_{{}, {}, z.bool_val(true)} {}

  Meaning run(nir_function_impl* impl) {
    run_from(nir_start_block(impl));
    return meaning_;
  }

 private:
  void run_from(nir_block* first) {
    for (nir_cf_node* node = &first->cf_node; node; node = nir_cf_node_next(node)) {
      if (node->type == nir_cf_node_loop) run_loop(nir_cf_node_as_loop(node));
      if (node->type == nir_cf_node_if) run_branch(nir_cf_node_as_if(node));
      if (node->type == nir_cf_node_block) run_block(nir_cf_node_as_block(node));
    }
  }

  // Both sides must give as many outputs.
  void run_branch(nir_if* branch) {
    const z3::expr taken = values_.at(branch->condition.ssa)[0].value;
    const auto either = [&](const Value& a, const Value& b) {
      return Value{z3::ite(taken, a.value, b.value), z3::ite(taken, a.met_nan, b.met_nan)};
    };
    std::vector<Value> outputs = std::exchange(meaning_.outputs, {});
    run_from(nir_if_first_then_block(branch));
    const std::vector<Value> if_taken = std::exchange(meaning_.outputs, {});
    run_from(nir_if_first_else_block(branch));
    if (if_taken.size() != meaning_.outputs.size())
      throw std::runtime_error("a branch's sides have different numbers of outputs");
    std::ranges::transform(if_taken, meaning_.outputs, std::back_inserter(outputs), either);
    meaning_.outputs = outputs;
    nir_foreach_phi (phi, nir_cf_node_cf_tree_next(&branch->cf_node)) {
      const auto from = [&](nir_block* block) {
        return values_.at(nir_phi_get_src_from_block(phi, block)->src.ssa)[0];
      };
      values_.insert_or_assign(
          &phi->def, std::vector{either(from(nir_if_last_then_block(branch)), from(nir_if_last_else_block(branch)))});
    }
  }

  // A header, an `if` that breaks, and a body.
  void run_loop(nir_loop* loop) {
    nir_block* header = nir_loop_first_block(loop);
    nir_block* from = nir_cf_node_as_block(nir_cf_node_prev(&loop->cf_node));
    for (int i = 0;; i++, from = nir_loop_last_block(loop)) {
      const auto before = values_;
      nir_foreach_phi (phi, header)
        values_.insert_or_assign(&phi->def, before.at(nir_phi_get_src_from_block(phi, from)->src.ssa));
      run_block(header);
      if (i == kIterations) return run_block(nir_if_first_then_block(nir_block_get_following_if(header)));
      run_from(nir_cf_node_cf_tree_next(&nir_block_get_following_if(header)->cf_node));
    }
  }

  void run_block(nir_block* block) {
    nir_foreach_instr (instr, block) {
      nir_def* def = nir_instr_def(instr);
      if (instr->type == nir_instr_type_phi || instr->type == nir_instr_type_jump) continue;
      if (!def) {
        const nir_src* address = nir_get_io_offset_src(nir_instr_as_intrinsic(instr));
        for (const Value& lane : values_.at((address ? address : &nir_instr_as_intrinsic(instr)->src[0])->ssa))
          meaning_.outputs.push_back(lane);
        continue;
      }
      std::vector<Value> lanes;
      lanes.reserve(def->num_components);
      for (unsigned c = 0; c < def->num_components; c++) lanes.push_back(evaluate(def, c));
      values_.insert_or_assign(def, lanes);
    }
  }

  void require(const z3::expr& fact) { meaning_.defined = meaning_.defined && fact; }

  z3::expr input(nir_def* def, unsigned component) {
    const std::string name =
        "in" + std::to_string(nir_intrinsic_base(nir_def_as_intrinsic(def))) + "." + "xyzw"[component];
    if (def->bit_size == 1) return z_.bool_const(name.c_str());
    z3::expr bits = z_.bv_const(name.c_str(), def->bit_size);
    if (semantics_.finite_inputs) require(!as_float(bits).mk_is_nan() && !as_float(bits).mk_is_inf());
    return bits;
  }

  z3::expr has_nan(std::span<const z3::expr> values) {
    z3::expr found = z_.bool_val(false);
    for (const z3::expr& value : values) found = found || as_float(value).mk_is_nan();
    return found;
  }

  void take_for_granted(nir_op op, std::span<const z3::expr> x) {
    if (assumptions_.comparisons_meet_no_nan && (op == nir_op_flt || op == nir_op_fge)) require(!has_nan(x));
    if (!assumptions_.clamp_bounds_are_ordered) return;
    if (op == nir_op_fclamp_bound_amd) require(!(as_float(x[0]) < as_float(x[1])));
    if (op == nir_op_iclamp_bound_amd) require(x[0] >= x[1]);
    if (op == nir_op_uclamp_bound_amd) require(z3::uge(x[0], x[1]));
  }

  Value evaluate(nir_def* def, unsigned component) {
    z3::expr met_nan = z_.bool_val(false);
    if (nir_def_is_const(def)) {
      return {z_.bv_val(nir_scalar_as_uint({def, component}), def->bit_size), met_nan};
    }
    if (nir_def_is_intrinsic(def) && nir_def_as_intrinsic(def)->intrinsic == nir_intrinsic_vote_any) {
      const z3::expr in_other_lanes = z_.bool_const(("vote" + std::to_string(def->index)).c_str());
      return {values_.at(nir_def_as_intrinsic(def)->src[0].ssa)[0].value || in_other_lanes, met_nan};
    }
    if (nir_def_is_undef(def))
      return {z_.bv_const(("undefined" + std::to_string(def->index)).c_str(), def->bit_size), met_nan};
    if (!nir_def_is_alu(def)) return {input(def, component), met_nan};

    const nir_alu_instr* alu = nir_def_as_alu(def);
    const nir_op_info& info = nir_op_infos[alu->op];
    if (nir_op_is_vec(alu->op)) return values_.at(alu->src[component].src.ssa)[alu->src[component].swizzle[0]];
    std::vector<z3::expr> x;
    for (unsigned i = 0; i < info.num_inputs; i++) {
      for (unsigned c = 0; c < std::max<unsigned>(info.input_sizes[i], 1); c++) {
        const Value& source = values_.at(alu->src[i].src.ssa)[alu->src[i].swizzle[info.input_sizes[i] ? c : component]];
        x.push_back(source.value);
        met_nan = met_nan || source.met_nan;
      }
    }
    take_for_granted(alu->op, x);
    if (is_float_min_or_max(alu->op)) {
      for (const z3::expr& each : x) meaning_.compared.push_back(floats_.flushed(as_float(each)));
      if (!(alu->fp_math_ctrl & nir_fp_preserve_nan)) {
        met_nan = met_nan || has_nan(x);
        if (assumptions_.minima_meet_no_nan) require(!has_nan(x));
      }
    }
    return {apply(alu->op, def->bit_size, component, x), met_nan};
  }

  z3::expr apply(nir_op op, unsigned bits, unsigned component, std::span<const z3::expr> x) const {
    if (op == nir_op_mov || std::string_view(nir_op_infos[op].name).ends_with("clamp_bound_amd")) return x[0];
    if (op == nir_op_bcsel) {
      return x[1].is_bv() && x[2].is_bv() ? z3::ite(x[0], x[1], x[2]) : z3::ite(x[0], as_float(x[1]), as_float(x[2]));
    }
    if (op == nir_op_ior && bits == 1) return x[0] || x[1];
    if (op == nir_op_iand && bits == 1) return x[0] && x[1];
    const std::optional<z3::expr> result = floats_.apply(op, bits, x);
    return result ? *result : apply_to_integers(op, bits, component, x);
  }

  z3::context& z_;
  Semantics semantics_;
  Assumptions assumptions_;
  Floats floats_;
  Meaning meaning_;
  std::map<const nir_def*, std::vector<Value>> values_;
};

}  // namespace

Meaning translate(z3::context& z, nir_shader* nir, const Semantics& semantics, const Assumptions& assumptions) {
  return Translator(z, nir, semantics, assumptions).run(nir_shader_get_entrypoint(nir));
}

}  // namespace halfwave::proofs

// What the scalar and vector integer instructions compute, over any domain of bits.h.
//
// Each function calls `visit` with the opcode's meaning, a lambda without captures, and returns whether there is one.
// A meaning takes the row's sources in order, a tied one included, and returns the result, a flag or both:
// - A Bool is scc for a scalar instruction, and one lane's bit of a mask for a vector one. scc comes last.
// - A 16-bit source arrives extended to a Word as its OperandType says, and a 16-bit result is the Word's low half.
// - A packed instruction has the meaning of one half. Modifiers, SDWA and DPP are applied outside.
#pragma once

#include "target/amdgpu/isa/instr_table.h"
#include "target/amdgpu/sim/meanings/bits.h"

namespace gcnisel::amdgpu::sim {

// One step of the generator behind v_prng_b32 and stochastic rounding.
template <typename Domain>
typename Bits<Domain>::Word next_random(typename Bits<Domain>::Word state) {
  return state << 1 ^ (state >> 31) * 197;
}

template <typename Domain>
class IntegerMeanings : Bits<Domain> {
  using B = Bits<Domain>;
  using B::high, B::low, B::select, B::widen, B::widen_signed;
  using B::max, B::min, B::signed_less, B::signed_max, B::signed_min;
  using B::shift_left, B::shift_right, B::shift_right_signed, B::sign_extend, B::zero_extend;
  using Word = typename B::Word;
  using Wide = typename B::Wide;
  using Bool = typename B::Bool;
  template <typename T>
  using Flagged = WithFlag<T, Bool>;

 public:
  // An s_*_saveexec_b64 takes exec as its last source, and its meaning is the new exec.
  template <typename Visit>
  static bool scalar(unsigned opcode, Visit visit) {
    auto is = [&](auto meaning) { return visit(meaning), true; };
    if (row(opcode).relation != 0) return comparison(opcode, is);
    bool is_wide = is_64_bit(row(opcode).types[0]) || is_64_bit(row(opcode).types[1]);
    return (is_wide ? scalar_bits<Wide>(opcode, is) : scalar_bits<Word>(opcode, is)) || scalar_arithmetic(opcode, is);
  }

  // v_mbcnt takes a third source: its half of the mask of the lanes below this one.
  template <typename Visit>
  static bool vector(unsigned opcode, bool clamp, Visit visit) {
    auto is = [&](auto meaning) { return visit(meaning), true; };
    if (clamp) return saturating(opcode, is);
    if (row(opcode).relation != 0) return !is_float(source_type(opcode, 0)) && comparison(opcode, is);
    return vector_bits(opcode, is) || vector_sums(opcode, is) || vector_products(opcode, is) ||
           vector_orders(opcode, is);
  }

 private:
  template <typename T>
  static Flagged<T> nonzero(T x) {
    return {x, x != 0};
  }

  static Word look_up_bits(Word a, Word b, Word c, Word table) {
    Word result = 0;
    for (unsigned row = 0; row < 8; ++row) {
      const Word matches = (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
      result = result | select((table >> row & 1) != 0, matches, Word(0));
    }
    return result;
  }

  // Clamped to the 256 numbers from `least` on.
  static Word shifted_byte(Word x, Word amount, int least) {
    return signed_min(signed_max(shift_right_signed(x, amount), Word(least)), Word(least + 255)) & 0xff;
  }

  template <typename T, bool kSigned>
  static Bool less(T a, T b) {
    if constexpr (kSigned) return signed_less(a, b);
    return a < b;
  }

  template <typename T, bool kSigned>
  static bool comparison_of(unsigned relation, auto is) {
    switch (relation) {
      case kEqual: return is([](T a, T b) { return a == b; });
      case kLess | kGreater: return is([](T a, T b) { return a != b; });
      case kLess: return is([](T a, T b) { return less<T, kSigned>(a, b); });
      case kGreater: return is([](T a, T b) { return less<T, kSigned>(b, a); });
      case kLess | kEqual: return is([](T a, T b) { return !less<T, kSigned>(b, a); });
      default: return is([](T a, T b) { return !less<T, kSigned>(a, b); });
    }
  }

  static bool comparison(unsigned opcode, auto is) {
    OperandType type = source_type(opcode, 0);
    unsigned relation = row(opcode).relation;
    if (type == OperandType::I64) return comparison_of<Wide, true>(relation, is);
    if (type == OperandType::B64) return comparison_of<Wide, false>(relation, is);
    return is_signed(type) ? comparison_of<Word, true>(relation, is) : comparison_of<Word, false>(relation, is);
  }

  // The scalar instructions that come in both widths.
  template <typename T>
  static bool scalar_bits(unsigned opcode, auto is) {
    using namespace op;
    switch (opcode) {
      case s_mov_b32:
      case s_mov_b64:
      case s_movk_i32:
      case s_movrels_b32:
      case s_movrels_b64:
      case s_movreld_b32:
      case s_movreld_b64: return is([](T a) { return a; });
      case s_cmov_b32:
      case s_cmov_b64:
      case s_cselect_b32:
      case s_cselect_b64: return is([](T a, T b, Bool scc) { return select(scc, a, b); });
      case s_not_b32:
      case s_not_b64: return is([](T a) { return nonzero<T>(~a); });
      case s_and_b32:
      case s_and_b64:
      case s_and_saveexec_b64: return is([](T a, T b) { return nonzero<T>(a & b); });
      case s_or_b32:
      case s_or_b64:
      case s_or_saveexec_b64: return is([](T a, T b) { return nonzero<T>(a | b); });
      case s_xor_b32:
      case s_xor_b64:
      case s_xor_saveexec_b64: return is([](T a, T b) { return nonzero<T>(a ^ b); });
      case s_nand_b32:
      case s_nand_b64: return is([](T a, T b) { return nonzero<T>(~(a & b)); });
      case s_nor_b32:
      case s_nor_b64: return is([](T a, T b) { return nonzero<T>(~(a | b)); });
      case s_xnor_b32:
      case s_xnor_b64: return is([](T a, T b) { return nonzero<T>(~(a ^ b)); });
      case s_andn1_saveexec_b64: return is([](T a, T b) { return nonzero<T>(~a & b); });
      case s_andn2_b32:
      case s_andn2_b64:
      case s_andn2_saveexec_b64: return is([](T a, T b) { return nonzero<T>(a & ~b); });
      case s_orn2_b32:
      case s_orn2_b64:
      case s_orn2_saveexec_b64: return is([](T a, T b) { return nonzero<T>(a | ~b); });
      case s_lshl_b32:
      case s_lshl_b64: return is([](T a, Word b) { return nonzero(shift_left(a, b)); });
      case s_lshr_b32:
      case s_lshr_b64: return is([](T a, Word b) { return nonzero(shift_right(a, b)); });
      case s_ashr_i32:
      case s_ashr_i64: return is([](T a, Word b) { return nonzero(shift_right_signed(a, b)); });
      case s_bfe_u32:
      case s_bfe_u64: return is([](T a, Word b) { return nonzero(B::field(a, b, b >> 16 & 127)); });
      case s_bfe_i32:
      case s_bfe_i64: return is([](T a, Word b) { return nonzero(B::signed_field(a, b, b >> 16 & 127)); });
      case s_bfm_b32:
      case s_bfm_b64: return is([](Word a, Word b) { return B::template field_mask<T>(a, b); });
      case s_brev_b32:
      case s_brev_b64: return is([](T a) { return B::reverse(a); });
      case s_bcnt0_i32_b32:
      case s_bcnt0_i32_b64: return is([](T a) { return nonzero(B::count_ones(~a)); });
      case s_bcnt1_i32_b32:
      case s_bcnt1_i32_b64: return is([](T a) { return nonzero(B::count_ones(a)); });
      case s_ff0_i32_b32:
      case s_ff0_i32_b64: return is([](T a) { return B::lowest_one(~a); });
      case s_ff1_i32_b32:
      case s_ff1_i32_b64: return is([](T a) { return B::lowest_one(a); });
      case s_flbit_i32_b32:
      case s_flbit_i32_b64: return is([](T a) { return B::leading_zeros(a); });
      case s_flbit_i32:
      case s_flbit_i32_i64: return is([](T a) { return B::leading_sign_bits(a); });
      case s_bitset0_b32:
      case s_bitset0_b64: return is([](Word a, T old) { return old & ~shift_left(T(1), a); });
      case s_bitset1_b32:
      case s_bitset1_b64: return is([](Word a, T old) { return old | shift_left(T(1), a); });
      case s_bitcmp0_b32:
      case s_bitcmp0_b64: return is([](T a, Word b) { return (shift_right(a, b) & 1) == 0; });
      case s_bitcmp1_b32:
      case s_bitcmp1_b64: return is([](T a, Word b) { return (shift_right(a, b) & 1) != 0; });
      default: return false;
    }
  }

  static Flagged<Word> shift_and_add(Word a, unsigned amount, Word b) {
    Wide sum = (widen(a) << amount) + widen(b);
    return {low(sum), high(sum) != 0};
  }

  static bool scalar_arithmetic(unsigned opcode, auto is) {
    using namespace op;
    switch (opcode) {
      case s_add_u32: return is([](Word a, Word b) { return B::add(a, b, false); });
      case s_sub_u32: return is([](Word a, Word b) { return B::subtract(a, b, false); });
      case s_addc_u32: return is([](Word a, Word b, Bool scc) { return B::add(a, b, scc); });
      case s_subb_u32: return is([](Word a, Word b, Bool scc) { return B::subtract(a, b, scc); });
      case s_add_i32:
      case s_addk_i32: return is([](Word a, Word b) { return B::add_signed(a, b); });
      case s_sub_i32: return is([](Word a, Word b) { return B::subtract_signed(a, b); });
      case s_mul_i32:
      case s_mulk_i32: return is([](Word a, Word b) { return a * b; });
      case s_mul_hi_u32: return is([](Word a, Word b) { return high(B::product(a, b)); });
      case s_mul_hi_i32: return is([](Word a, Word b) { return high(B::signed_product(a, b)); });
      case s_min_u32: return is([](Word a, Word b) { return Flagged<Word>{min(a, b), a < b}; });
      case s_max_u32: return is([](Word a, Word b) { return Flagged<Word>{max(a, b), b < a}; });
      case s_min_i32: return is([](Word a, Word b) { return Flagged<Word>{signed_min(a, b), signed_less(a, b)}; });
      case s_max_i32: return is([](Word a, Word b) { return Flagged<Word>{signed_max(a, b), signed_less(b, a)}; });
      case s_abs_i32: return is([](Word a) { return nonzero(B::absolute(a)); });
      case s_absdiff_i32: return is([](Word a, Word b) { return nonzero(B::absolute(a - b)); });
      case s_lshl1_add_u32: return is([](Word a, Word b) { return shift_and_add(a, 1, b); });
      case s_lshl2_add_u32: return is([](Word a, Word b) { return shift_and_add(a, 2, b); });
      case s_lshl3_add_u32: return is([](Word a, Word b) { return shift_and_add(a, 3, b); });
      case s_lshl4_add_u32: return is([](Word a, Word b) { return shift_and_add(a, 4, b); });
      case s_sext_i32_i8: return is([](Word a) { return sign_extend(a, 8); });
      case s_sext_i32_i16: return is([](Word a) { return sign_extend(a, 16); });
      case s_pack_ll_b32_b16: return is([](Word a, Word b) { return (a & 0xffff) | b << 16; });
      case s_add_nc_u64: return is([](Wide a, Wide b) { return a + b; });
      case s_sub_nc_u64: return is([](Wide a, Wide b) { return a - b; });
      case s_mul_u64: return is([](Wide a, Wide b) { return a * b; });
      case s_pack_hl_b32_b16: return is([](Word a, Word b) { return a >> 16 | b << 16; });
      case s_pack_lh_b32_b16: return is([](Word a, Word b) { return (a & 0xffff) | (b & 0xffff0000); });
      case s_pack_hh_b32_b16: return is([](Word a, Word b) { return a >> 16 | (b & 0xffff0000); });
      default: return false;
    }
  }

  // A selector up to 7 takes that byte, 8 to 11 spread the sign of a half, 12 gives zeros and the rest ones.
  static Word permute_bytes(Wide bytes, Word selectors) {
    Word result = 0;
    for (unsigned i = 0; i < 4; ++i) {
      Word selector = B::element(selectors, i, 8);
      Word chosen = low(shift_right(bytes, selector << 3));
      Word sign = B::sign_fill(low(shift_right(bytes, selector << 4)) << 16);
      Word byte = select(selector < 8, chosen, select(selector < 12, sign, select(selector == 12, Word(0), Word(255))));
      result = result | (byte & 255) << 8 * i;
    }
    return result;
  }

  static bool vector_bits(unsigned opcode, auto is) {
    using namespace op;
    switch (opcode) {
      case v_mov_b32:
      case v_mov_b32_dpp:
      case v_movrels_b32:
      case v_movreld_b32:
      case v_accvgpr_read_b32:
      case v_accvgpr_write_b32:
      case v_accvgpr_mov_b32: return is([](Word a) { return a; });
      case v_mov_b64: return is([](Wide a) { return a; });
      case v_cndmask_b32: return is([](Word a, Word b, Bool mask) { return select(mask, b, a); });
      case v_not_b32: return is([](Word a) { return ~a; });
      case v_and_b32: return is([](Word a, Word b) { return a & b; });
      case v_or_b32: return is([](Word a, Word b) { return a | b; });
      case v_xor_b32: return is([](Word a, Word b) { return a ^ b; });
      case v_xnor_b32: return is([](Word a, Word b) { return ~(a ^ b); });
      case v_and_or_b32: return is([](Word a, Word b, Word c) { return (a & b) | c; });
      case v_xor3_b32: return is([](Word a, Word b, Word c) { return a ^ b ^ c; });
      case v_or3_b32: return is([](Word a, Word b, Word c) { return a | b | c; });
      case v_bitop3_b16:
      case v_bitop3_b32: return is([](Word a, Word b, Word c, Word table) { return look_up_bits(a, b, c, table); });
      case v_bfi_b32: return is([](Word a, Word b, Word c) { return (a & b) | (~a & c); });
      case v_lshl_or_b32: return is([](Word a, Word b, Word c) { return shift_left(a, b) | c; });
      case v_lshl_b32: return is([](Word a, Word b) { return shift_left(a, b); });
      case v_lshr_b32: return is([](Word a, Word b) { return shift_right(a, b); });
      case v_ashr_i32: return is([](Word a, Word b) { return shift_right_signed(a, b); });
      case v_lshl_b64: return is([](Wide a, Word b) { return shift_left(a, b); });
      case v_lshr_b64: return is([](Wide a, Word b) { return shift_right(a, b); });
      case v_ashr_i64: return is([](Wide a, Word b) { return shift_right_signed(a, b); });
      case v_lshlrev_b32: return is([](Word a, Word b) { return shift_left(b, a); });
      case v_lshrrev_b32: return is([](Word a, Word b) { return shift_right(b, a); });
      case v_ashrrev_i32: return is([](Word a, Word b) { return shift_right_signed(b, a); });
      case v_lshlrev_b64: return is([](Word a, Wide b) { return shift_left(b, a); });
      case v_lshrrev_b64: return is([](Word a, Wide b) { return shift_right(b, a); });
      case v_ashrrev_i64: return is([](Word a, Wide b) { return shift_right_signed(b, a); });
      case v_lshlrev_b16:
      case v_pk_lshlrev_b16: return is([](Word a, Word b) { return b << (a & 15); });
      case v_lshrrev_b16:
      case v_pk_lshrrev_b16: return is([](Word a, Word b) { return b >> (a & 15); });
      case v_ashrrev_i16:
      case v_pk_ashrrev_i16: return is([](Word a, Word b) { return sign_extend(b, 16) >> (a & 15); });
      case v_bfe_u32: return is([](Word a, Word b, Word c) { return B::field(a, b, c & 31); });
      case v_bfe_i32: return is([](Word a, Word b, Word c) { return B::signed_field(a, b, c & 31); });
      case v_bfm_b32: return is([](Word a, Word b) { return B::template field_mask<Word>(a, b); });
      case v_alignbit_b32: return is([](Word a, Word b, Word c) { return low(shift_right(B::join(a, b), c & 31)); });
      case v_alignbyte_b32:
        return is([](Word a, Word b, Word c) { return low(shift_right(B::join(a, b), (c & 3) << 3)); });
      case v_perm_b32: return is([](Word a, Word b, Word c) { return permute_bytes(B::join(a, b), c); });
      case v_bfrev_b32: return is([](Word a) { return B::reverse(a); });
      case v_ffbh_u32: return is([](Word a) { return B::leading_zeros(a); });
      case v_ffbh_i32: return is([](Word a) { return B::leading_sign_bits(a); });
      case v_ffbl_b32: return is([](Word a) { return B::lowest_one(a); });
      case v_bcnt_u32_b32: return is([](Word a, Word b) { return B::count_ones(a) + b; });
      case v_mbcnt_lo_u32_b32:
      case v_mbcnt_hi_u32_b32:
        return is([](Word a, Word b, Word lanes_below) { return B::count_ones(a & lanes_below) + b; });
      default: return false;
    }
  }

  // Sums the distances of the elements; if masked, only where the element of b is not zero.
  static Word sum_distances(Word a, Word b, unsigned bits, bool masked = false) {
    Word sum = 0;
    for (unsigned i = 0; i < 32 / bits; ++i) {
      Word reference = B::element(b, i, bits);
      sum = sum + select(reference == 0 && Bool(masked), Word(0), B::distance(B::element(a, i, bits), reference));
    }
    return sum;
  }

  static Word average_bytes(Word a, Word b, Word rounding) {
    Word result = 0;
    for (unsigned i = 0; i < 4; ++i) {
      result = result | (B::element(a, i, 8) + B::element(b, i, 8) + (rounding >> 8 * i & 1)) >> 1 << 8 * i;
    }
    return result;
  }

  static bool vector_sums(unsigned opcode, auto is) {
    using namespace op;
    switch (opcode) {
      case v_add_u32:
      case v_add_i32:
      case v_add_u16:
      case v_add_i16:
      case v_pk_add_u16:
      case v_pk_add_i16: return is([](Word a, Word b) { return a + b; });
      case v_sub_u32:
      case v_sub_i32:
      case v_sub_u16:
      case v_sub_i16:
      case v_pk_sub_u16:
      case v_pk_sub_i16: return is([](Word a, Word b) { return a - b; });
      case v_subrev_u32:
      case v_subrev_u16: return is([](Word a, Word b) { return b - a; });
      case v_add_co_u32: return is([](Word a, Word b) { return B::add(a, b, false); });
      case v_sub_co_u32: return is([](Word a, Word b) { return B::subtract(a, b, false); });
      case v_subrev_co_u32: return is([](Word a, Word b) { return B::subtract(b, a, false); });
      case v_addc_co_u32: return is([](Word a, Word b, Bool carry) { return B::add(a, b, carry); });
      case v_subb_co_u32: return is([](Word a, Word b, Bool borrow) { return B::subtract(a, b, borrow); });
      case v_subbrev_co_u32: return is([](Word a, Word b, Bool borrow) { return B::subtract(b, a, borrow); });
      case v_add3_u32: return is([](Word a, Word b, Word c) { return a + b + c; });
      case v_prng_b32: return is([](Word a) { return next_random<Domain>(a); });
      case v_xad_u32: return is([](Word a, Word b, Word c) { return (a ^ b) + c; });
      case v_add_lshl_u32: return is([](Word a, Word b, Word c) { return shift_left(a + b, c); });
      case v_lshl_add_u32: return is([](Word a, Word b, Word c) { return shift_left(a, b) + c; });
      case v_lshl_add_u64:  // An amount above 4 counts as 0.
        return is([](Wide a, Word b, Wide c) { return shift_left(a, select((b & 7) < 5, b & 7, Word(0))) + c; });
      case v_sad_u32: return is([](Word a, Word b, Word c) { return B::distance(a, b) + c; });
      case v_sad_u16: return is([](Word a, Word b, Word c) { return sum_distances(a, b, 16) + c; });
      case v_sad_u8: return is([](Word a, Word b, Word c) { return sum_distances(a, b, 8) + c; });
      case v_sad_hi_u8: return is([](Word a, Word b, Word c) { return (sum_distances(a, b, 8) << 16) + c; });
      case v_msad_u8: return is([](Word a, Word b, Word c) { return sum_distances(a, b, 8, true) + c; });
      case v_lerp_u8: return is([](Word a, Word b, Word c) { return average_bytes(a, b, c); });
      default: return false;
    }
  }

  template <unsigned kBits, bool kSigned, bool kSaturates>
  static bool dot_product(auto is) {
    return is([](Word a, Word b, Word c) {
      auto extend = [](Word x) { return kSigned ? widen_signed(sign_extend(x, kBits)) : widen(zero_extend(x, kBits)); };
      Wide sum = kSigned ? widen_signed(c) : widen(c);
      for (unsigned shift = 0; shift < 32; shift += kBits) sum = sum + extend(a >> shift) * extend(b >> shift);
      return kSaturates ? B::saturate(sum, kSigned ? INT32_MIN : 0, kSigned ? INT32_MAX : UINT32_MAX) : low(sum);
    });
  }

  // The last source has a bit for each of the first two, which says that its elements are signed.
  template <unsigned kBits, bool kSaturates>
  static bool mixed_dot_product(auto is) {
    return is([](Word a, Word b, Word c, Word signs) {
      auto extend = [](Word x, Word is_signed) {
        return widen_signed(select(is_signed != 0, sign_extend(x, kBits), zero_extend(x, kBits)));
      };
      Wide sum = widen_signed(c);
      for (unsigned shift = 0; shift < 32; shift += kBits)
        sum = sum + extend(a >> shift, signs & 1) * extend(b >> shift, signs & 2);
      return kSaturates ? B::saturate(sum, INT32_MIN, INT32_MAX) : low(sum);
    });
  }

  template <bool kSaturates>
  static bool dot_products(unsigned opcode, auto is) {
    using namespace op;
    switch (opcode) {
      case v_dot2_i32_i16:
      case v_dot2c_i32_i16: return dot_product<16, true, kSaturates>(is);
      case v_dot4_i32_i8:
      case v_dot4c_i32_i8: return dot_product<8, true, kSaturates>(is);
      case v_dot8_i32_i4:
      case v_dot8c_i32_i4: return dot_product<4, true, kSaturates>(is);
      case v_dot4_i32_iu8: return mixed_dot_product<8, kSaturates>(is);
      case v_dot8_i32_iu4: return mixed_dot_product<4, kSaturates>(is);
      case v_dot2_u32_u16: return dot_product<16, false, kSaturates>(is);
      case v_dot4_u32_u8: return dot_product<8, false, kSaturates>(is);
      case v_dot8_u32_u4: return dot_product<4, false, kSaturates>(is);
      default: return false;
    }
  }

  static bool vector_products(unsigned opcode, auto is) {
    using namespace op;
    switch (opcode) {
      case v_mul_lo_u32:
      case v_mul_lo_u16:
      case v_pk_mul_lo_u16: return is([](Word a, Word b) { return a * b; });
      case v_mul_hi_u32: return is([](Word a, Word b) { return high(B::product(a, b)); });
      case v_mul_hi_i32: return is([](Word a, Word b) { return high(B::signed_product(a, b)); });
      case v_mul_u32_u24: return is([](Word a, Word b) { return zero_extend(a, 24) * zero_extend(b, 24); });
      case v_mul_i32_i24: return is([](Word a, Word b) { return sign_extend(a, 24) * sign_extend(b, 24); });
      case v_mul_hi_u32_u24:
        return is([](Word a, Word b) { return high(B::product(zero_extend(a, 24), zero_extend(b, 24))); });
      case v_mul_hi_i32_i24:
        return is([](Word a, Word b) { return high(B::signed_product(sign_extend(a, 24), sign_extend(b, 24))); });
      case v_mad_u32_u24: return is([](Word a, Word b, Word c) { return zero_extend(a, 24) * zero_extend(b, 24) + c; });
      case v_mad_i32_i24: return is([](Word a, Word b, Word c) { return sign_extend(a, 24) * sign_extend(b, 24) + c; });
      case v_mad_u16:
      case v_mad_i16:
      case v_mad_legacy_u16:
      case v_mad_legacy_i16:
      case v_pk_mad_u16:
      case v_pk_mad_i16:
      case v_mad_u32_u16:
      case v_mad_i32_i16: return is([](Word a, Word b, Word c) { return a * b + c; });
      case v_mad_u64_u32:
        return is([](Word a, Word b, Wide c) {
          Wide sum = B::product(a, b) + c;
          return Flagged<Wide>{sum, sum < c};
        });
      case v_mad_i64_i32:  // The flag is the sign of the 65-bit sum.
        return is([](Word a, Word b, Wide c) {
          Wide product = B::signed_product(a, b);
          Wide sum = product + c;
          return Flagged<Wide>{sum, B::is_negative((product & c) | ((product ^ c) & sum))};
        });
      default: return dot_products<false>(opcode, is);
    }
  }

  static Word saturate_u16(Word x) { return B::saturate(widen_signed(x), 0, UINT16_MAX); }
  static Word saturate_i16(Word x) { return B::saturate(widen_signed(x), INT16_MIN, INT16_MAX) & 0xffff; }

  static bool vector_orders(unsigned opcode, auto is) {
    using namespace op;
    switch (opcode) {
      case v_min_u32:
      case v_min_u16:
      case v_pk_min_u16: return is([](Word a, Word b) { return min(a, b); });
      case v_max_u32:
      case v_max_u16:
      case v_pk_max_u16: return is([](Word a, Word b) { return max(a, b); });
      case v_min_i32: return is([](Word a, Word b) { return signed_min(a, b); });
      case v_max_i32: return is([](Word a, Word b) { return signed_max(a, b); });
      case v_min_i16:
      case v_pk_min_i16: return is([](Word a, Word b) { return signed_min(sign_extend(a, 16), sign_extend(b, 16)); });
      case v_max_i16:
      case v_pk_max_i16: return is([](Word a, Word b) { return signed_max(sign_extend(a, 16), sign_extend(b, 16)); });
      case v_min3_u32:
      case v_min3_u16: return is([](Word a, Word b, Word c) { return min(min(a, b), c); });
      case v_max3_u32:
      case v_max3_u16: return is([](Word a, Word b, Word c) { return max(max(a, b), c); });
      case v_med3_u32:
      case v_med3_u16: return is([](Word a, Word b, Word c) { return max(min(a, b), min(max(a, b), c)); });
      case v_min3_i32:
      case v_min3_i16: return is([](Word a, Word b, Word c) { return signed_min(signed_min(a, b), c); });
      case v_max3_i32:
      case v_max3_i16: return is([](Word a, Word b, Word c) { return signed_max(signed_max(a, b), c); });
      case v_med3_i32:
      case v_med3_i16:
        return is([](Word a, Word b, Word c) { return signed_max(signed_min(a, b), signed_min(signed_max(a, b), c)); });
      case v_minmax_u32: return is([](Word a, Word b, Word c) { return max(min(a, b), c); });
      case v_maxmin_u32: return is([](Word a, Word b, Word c) { return min(max(a, b), c); });
      case v_minmax_i32: return is([](Word a, Word b, Word c) { return signed_max(signed_min(a, b), c); });
      case v_maxmin_i32: return is([](Word a, Word b, Word c) { return signed_min(signed_max(a, b), c); });
      case v_cvt_pk_u16_u32: return is([](Word a, Word b) { return min(a, 0xffff) | min(b, 0xffff) << 16; });
      case v_ashr_pk_i8_i32:
        return is([](Word a, Word b, Word c) { return shifted_byte(a, c, -128) | shifted_byte(b, c, -128) << 8; });
      case v_ashr_pk_u8_i32:
        return is([](Word a, Word b, Word c) { return shifted_byte(a, c, 0) | shifted_byte(b, c, 0) << 8; });
      case v_cvt_pk_i16_i32: return is([](Word a, Word b) { return saturate_i16(a) | saturate_i16(b) << 16; });
      default: return false;
    }
  }

  static Flagged<Word> at_most_ones(Flagged<Word> sum) { return {select(sum.flag, ~Word(0), sum.value), sum.flag}; }
  static Flagged<Word> at_least_zero(Flagged<Word> rest) { return {select(rest.flag, Word(0), rest.value), rest.flag}; }
  static Word saturate_i32(Wide x) { return B::saturate(x, INT32_MIN, INT32_MAX); }

  static bool saturating(unsigned opcode, auto is) {
    using namespace op;
    switch (opcode) {
      case v_add_co_u32:
      case v_add_u32: return is([](Word a, Word b) { return at_most_ones(B::add(a, b, false)); });
      case v_sub_co_u32:
      case v_sub_u32: return is([](Word a, Word b) { return at_least_zero(B::subtract(a, b, false)); });
      case v_subrev_co_u32:
      case v_subrev_u32: return is([](Word a, Word b) { return at_least_zero(B::subtract(b, a, false)); });
      case v_addc_co_u32: return is([](Word a, Word b, Bool c) { return at_most_ones(B::add(a, b, c)); });
      case v_subb_co_u32: return is([](Word a, Word b, Bool c) { return at_least_zero(B::subtract(a, b, c)); });
      case v_subbrev_co_u32: return is([](Word a, Word b, Bool c) { return at_least_zero(B::subtract(b, a, c)); });
      case v_add_i32: return is([](Word a, Word b) { return saturate_i32(widen_signed(a) + widen_signed(b)); });
      case v_sub_i32: return is([](Word a, Word b) { return saturate_i32(widen_signed(a) - widen_signed(b)); });
      case v_add_u16:
      case v_pk_add_u16: return is([](Word a, Word b) { return saturate_u16(a + b); });
      case v_sub_u16:
      case v_pk_sub_u16: return is([](Word a, Word b) { return saturate_u16(a - b); });
      case v_subrev_u16: return is([](Word a, Word b) { return saturate_u16(b - a); });
      case v_add_i16:
      case v_pk_add_i16:
        return is([](Word a, Word b) { return saturate_i16(sign_extend(a, 16) + sign_extend(b, 16)); });
      case v_sub_i16:
      case v_pk_sub_i16:
        return is([](Word a, Word b) { return saturate_i16(sign_extend(a, 16) - sign_extend(b, 16)); });
      default: return dot_products<true>(opcode, is);
    }
  }
};

}  // namespace gcnisel::amdgpu::sim

// What the hardware does with a base and an offset field is restated here, from sim/core/memory_unit.cc and the
// encoder. It is by instruction set, not by the features that the guards read, so a wrong feature is refuted too.
#include "prove/claims/address_claims.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "target/amdgpu/select/offsets.h"

namespace gcnisel::prove {
namespace {

using amdgpu::Gpu;
using amdgpu::InstructionSet;
using Guards = amdgpu::OffsetGuards<SymbolicFacts>;
using Offset = Symbolic<int64_t>;

Term guard_holds(const std::function<Truth()>& guard) {
  return merge_paths([&] { return std::vector{guard().term}; })[0];
}

struct Field {
  unsigned bits = 0;
  bool is_signed = false;

  // What it makes of an offset.
  Term operator()(const Term& offset) const {
    return bits == 0 ? number(0, width_of(offset)) : resize(resize(offset, bits), width_of(offset), is_signed);
  }
};

// The offset fields. A scalar load's and a buffer's must not be negative, so their sign bits don't count.
struct Addressing {
  InstructionSet since;
  Field scalar, global, flat, buffer;
  bool adds_scalar_register;  // To a scalar load's field.
  bool has_buffer_scratch;    // Otherwise a private access has the global field.
  bool takes_negative_private_base;
};

// clang-format off
constexpr Addressing kAddressing[] = {
    {InstructionSet::Gfx1200, {23}, {24, true}, {24, true}, {23}, true,  false, true},
    {InstructionSet::Gfx1100, {20}, {13, true}, {12},       {12}, true,  false, false},
    {InstructionSet::Gfx1030, {20}, {12, true}, {11},       {12}, true,  true,  true},
    {InstructionSet::Gfx942,  {20}, {13, true}, {12},       {12}, true,  false, false},
    {InstructionSet::Gfx900,  {20}, {13, true}, {12},       {12}, true,  true,  true},
    {InstructionSet::Gfx8,    {20}, {12},       {},         {12}, false, true,  false},
    {InstructionSet::Gfx6,    {10}, {12},       {},         {12}, false, true,  false},
};
// clang-format on

const Addressing& addressing_of(const Gpu& gpu) {
  return *std::ranges::find_if(kAddressing,
                               [&](const Addressing& row) { return descends_from(gpu.instruction_set, row.since); });
}

// GPUs that get the same query share a case.
Statement on_each_gpu(const std::vector<unsigned>& variants,
                      const std::function<std::optional<Case>(const Gpu&, unsigned)>& state) {
  Statement statement;
  for (const Gpu& gpu : amdgpu::all_gpus()) {
    for (const unsigned variant : variants) {
      restart_names();
      std::optional<Case> query = state(gpu, variant);
      const auto is_same = [&](const Case& other) {
        return z3::eq(other.premise, query->premise) && z3::eq(other.goal, query->goal);
      };
      if (!query || std::ranges::any_of(statement.cases, is_same)) continue;
      absl::StrAppend(&query->label, " on ", std::string(gpu.name));
      query->group = static_cast<unsigned>(statement.cases.size());
      statement.cases.push_back(*std::move(query));
    }
  }
  return statement;
}

// ---- LDS

const std::vector<unsigned>& pair_elements() {
  static const std::vector<unsigned> sizes = {0, 4, 8};
  return sizes;
}

Case lds_case(const Gpu& gpu, unsigned pair_element, const Value& base, const Offset& offset, const Term& guard) {
  const Term field = resize(Guards::lds_field(offset, pair_element).term, 16);
  const Term address = base.bits + resize(offset.term, 32);
  const auto reaches = [&](const Term& bytes, const Term& wanted) {
    const Term goes_wrong = truth(gpu.instruction_set == InstructionSet::Gfx6) && bytes != 0 && is_negative(base.bits);
    return !goes_wrong && base.bits + bytes == wanted;
  };
  const Term element = number(pair_element, 32);
  const Term goal = pair_element == 0 ? reaches(resize(field, 32), address)
                                      : reaches(resize(piece(field, 0, 8), 32) * element, address) &&
                                            reaches(resize(piece(field, 1, 8), 32) * element, address + element);
  const std::string label =
      pair_element == 0 ? "an LDS access" : absl::StrCat("an LDS access of twice ", pair_element, " bytes");
  return {label, guard && !base.poison, goal, {{"the offset", offset.term}, {"the address", address}}};
}

Statement state_lds_difference() {
  return on_each_gpu(pair_elements(), [](const Gpu& gpu, unsigned pair_element) {
    const Described x("x", 32);
    const Offset constant(resize(any_bits("constant", 32), 64));
    const Term guard = guard_holds([&] { return Guards{gpu}.fits_lds_difference(constant, x.facts, pair_element); });
    Case query = lds_case(gpu, pair_element, {-x.value.bits, x.value.poison}, constant, guard && x.is_consistent());
    x.show_in(query);
    return query;
  });
}

// ---- Global memory

Term aligned_down(const Term& part) { return part & ~number(3, width_of(part)); }

// The base may be a sum of two registers. The hardware drops the low two bits of each part.
Statement state_scalar_offset() {
  return on_each_gpu({0, 8}, [](const Gpu& gpu, unsigned reach) {
    const Term base = any_bits("base", 64), has_term = any_truth("has-term");
    const Described term("the term", 64);
    const Offset offset(any_bits("offset", 64));
    const Guards guards{gpu};
    const Term guard = guards.fits_scalar(offset, reach).term &&
                       z3::implies(has_term, guards.fits_scalar_register(term.facts, offset, reach).term);
    const Term added = z3::ite(has_term, term.value.bits, number(0, 64));
    const Term address = base + added + offset.term;
    const auto reaches = [&](unsigned further) {
      const Term bytes = (offset + further).term;
      const Term field = addressing_of(gpu).scalar(bytes);
      const Term takes_both = truth(addressing_of(gpu).adds_scalar_register);
      return (takes_both || !has_term || bytes == 0) &&
             aligned_down(base) + aligned_down(added) + aligned_down(field) == address + number(further, 64);
    };
    Case query{"a scalar load",
               guard && term.is_consistent() && !term.value.poison && aligned_down(address) == address,
               reaches(0) && reaches(reach),
               {{"the base", base}, {"the offset", offset.term}, {"has a term", has_term}}};
    term.show_in(query);
    return query;
  });
}

Statement state_global_offset() {
  return on_each_gpu({0}, [](const Gpu& gpu, unsigned) -> std::optional<Case> {
    if (gpu.global_access == amdgpu::GlobalAccess::Flat) return std::nullopt;
    const Term offset = any_bits("offset", 64);
    const Term field = addressing_of(gpu).global(offset);
    return Case{
        "a global access", Guards{gpu}.fits_global(Offset(offset)).term, field == offset, {{"the offset", offset}}};
  });
}

// An object lies within one kind of memory, and the hardware tells the kind from the register.
Statement state_flat_offset() {
  return on_each_gpu({0}, [](const Gpu& gpu, unsigned) -> std::optional<Case> {
    if (!gpu.has_flat) return std::nullopt;
    const Term base = any_bits("base", 64), offset = any_bits("offset", 64), is_in_bounds = any_truth("in-bounds");
    const Term same_memory = uninterpreted("memory", {base}, 2) == uninterpreted("memory", {base + offset}, 2);
    const Term field = addressing_of(gpu).flat(offset);
    return Case{
        "a flat access",
        Guards{gpu}.fits_flat(Offset(offset), Truth(is_in_bounds)).term && z3::implies(is_in_bounds, same_memory),
        field == offset && same_memory,
        {{"the base", base}, {"the offset", offset}, {"in bounds", is_in_bounds}}};
  });
}

// ---- Private memory

// An address that may be accessed is far below 2^31.
Statement state_private_offset() {
  return on_each_gpu({0}, [](const Gpu& gpu, unsigned) {
    const Described base("the base", 32);
    const Term constant = any_bits("offset", 32), no_wrap = any_truth("no-unsigned-wrap");
    const Term address = base.value.bits + constant;
    const Term guard = Guards{gpu}.fits_private(base.facts, Offset(resize(constant, 64, true)), Truth(no_wrap)).term;
    const Term is_defined =
        !base.value.poison && !is_negative(address) && z3::implies(no_wrap, z3::uge(address, constant));
    const Addressing& fields = addressing_of(gpu);
    const Term field = (fields.has_buffer_scratch ? fields.buffer : fields.global)(constant);
    const Term takes_any_base = truth(fields.takes_negative_private_base);
    Case query{"a private access",
               guard && base.is_consistent() && is_defined,
               field == constant && (takes_any_base || !is_negative(base.value.bits)),
               {{"the offset", constant}, {"without unsigned wrap", no_wrap}}};
    base.show_in(query);
    return query;
  });
}

// The range check and the address both take the sum of the register and the field as a number that doesn't wrap.
Statement state_buffer_offset() {
  return on_each_gpu({0}, [](const Gpu& gpu, unsigned) {
    const Described base("the base", 32);
    const Term constant = any_bits("offset", 32), no_wrap = any_truth("no-unsigned-wrap");
    const Term sum = base.value.bits + constant;
    const Term guard = Guards{gpu}.fits_buffer(base.facts, Offset(resize(constant, 64, true)), Truth(no_wrap)).term;
    const Term is_defined = !base.value.poison && z3::implies(no_wrap, z3::uge(sum, constant));
    Case query{"an access to a buffer",
               guard && base.is_consistent() && is_defined,
               resize(base.value.bits, 64, false) + resize(addressing_of(gpu).buffer(constant), 64, false) ==
                   resize(sum, 64, false),
               {{"the offset", constant}, {"without unsigned wrap", no_wrap}}};
    base.show_in(query);
    return query;
  });
}

}  // namespace

Statement state_lds_offset(const LdsGuard& guard) {
  return on_each_gpu(pair_elements(), [&](const Gpu& gpu, unsigned pair_element) {
    const Described base("the base", 32);
    const Offset offset(resize(any_bits("offset", 32), 64, true));
    const Term holds = guard_holds([&] { return guard(gpu, base.facts, offset, pair_element); });
    Case query = lds_case(gpu, pair_element, base.value, offset, holds && base.is_consistent());
    base.show_in(query);
    return query;
  });
}

std::vector<Claim> address_claims() {
  const auto lds_sum = [] {
    return state_lds_offset([](const Gpu& gpu, const SymbolicFacts& base, const Offset& offset, unsigned pair_element) {
      return Guards{gpu}.fits_lds(base, offset, pair_element);
    });
  };
  const std::string place = "target/amdgpu/select/offsets.h";
  return {{Subject::Address, "lds-offset", place, lds_sum},
          {Subject::Address, "lds-offset-of-difference", place, state_lds_difference},
          {Subject::Address, "scalar-offset", place, state_scalar_offset},
          {Subject::Address, "global-offset", place, state_global_offset},
          {Subject::Address, "flat-offset", place, state_flat_offset},
          {Subject::Address, "buffer-offset", place, state_buffer_offset},
          {Subject::Address, "private-offset", place, state_private_offset}};
}

}  // namespace gcnisel::prove

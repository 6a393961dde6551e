// The statements that touch memory.
#include <algorithm>
#include <bit>

#include "absl/strings/str_cat.h"
#include "tools/random_programs/kernel_writer.h"

namespace gcnisel::random_programs {

using absl::StrCat;
using ir::AddressSpace, ir::Type;
using ir::kI1, ir::kI8, ir::kI16, ir::kI32, ir::kI64;

Term KernelWriter::offset(const Term& pointer, const Term& index, unsigned stride) {
  const char* flags = random_.pick({"", "inbounds ", "inbounds ", "inbounds nuw "});
  return e_.emit(pointer.type, StrCat("getelementptr ", flags, "[", stride, " x i8], ", e_.typed({pointer, index})),
                 {pointer, index});
}

// The same 32-bit address, some multiple of 2^32 bytes further on.
Term KernelWriter::wrap_around(const Term& pointer) {
  const unsigned stride = random_.pick({4u, 8u, 16u});
  const Term turns = random_.percent(70) ? e_.any(kI32, uniformly(), 0) : word(random_.between(1, 3));
  const Term index = e_.binary("shl", turns, word(32 - std::countr_zero(stride)));
  return e_.emit(pointer.type, StrCat("getelementptr [", stride, " x i8], ", e_.typed({pointer, index})),
                 {pointer, index});
}

Term KernelWriter::own_area() {
  if (random_.percent(hidden_percent_)) return e_.variables[kArea];
  Term area = random_.pick(own_areas_), other = random_.pick(own_areas_);
  if (random_.percent(4)) {  // As unoptimised code has it.
    store(area, {pointer_slot_, 4});
    return load(area.type, {pointer_slot_, 4});
  }
  if (random_.percent(80) || (area.type != other.type && !features_.has_generic_pointers)) return area;
  if (area.type != other.type || (features_.has_generic_pointers && random_.percent(50))) {
    area = e_.cast("addrspacecast", area, Type::pointer(AddressSpace::Generic));
    other = e_.cast("addrspacecast", other, area.type);
  }
  return e_.select(condition(), area, other);
}

// How far the counter has come. What is left of its start is what address arithmetic gets to take apart.
Term KernelWriter::affine_index(const Counter& counter) {
  const Term& value = e_.variables[counter.variable];
  const std::string flags = e_.flags({"nuw", "nsw"});
  const Term index = counter.step > 0 ? e_.binary("add" + flags, value,
                                                  e_.number(value.type, -static_cast<ir::Uint128>(counter.start)))
                                      : e_.binary("sub" + flags, e_.number(value.type, counter.start), value);
  return e_.convert(index, random_.pick({kI32, kI64}));
}

// A variable part and a constant one. The first may lead out of the area, if the second leads back.
Address KernelWriter::address_in(Term area, unsigned size, unsigned least_alignment) {
  const unsigned natural = std::min(std::bit_ceil(size), kAreaAlignment);
  const unsigned alignment =
      std::max(least_alignment, is_tidy_ ? natural : random_.pick({natural, natural, 4u, 2u, 1u}));
  unsigned steps = ((area.text == input_.text ? kInputBytes : kAreaBytes) - size) / alignment;
  unsigned detour = random_.percent(15) ? random_.pick({1u, 8u, 300u, 5000u, -1u, -70u}) : 0;
  if (detour != 0) area = offset(area, word(-detour), alignment);
  if (area.type.bits() == 32 && random_.percent(12)) area = wrap_around(area);
  for (const Counter& counter : counters_) {
    const unsigned reach = kMaxIterations * std::abs(counter.step);
    if (reach > steps || random_.percent(40)) continue;
    area = offset(area, affine_index(counter), alignment);
    steps -= reach;
  }
  if (random_.percent(50)) {
    const unsigned mask = std::bit_floor(random_.between(0, steps) + 1) - 1;
    const Type type = random_.pick({kI32, kI32, kI64});
    const Term source = random_.percent(30) ? e_.convert(item_, type) : e_.any(type, uniformly(), 1);
    const Term index = e_.binary("and", source, e_.number(type, mask));
    const int bias = random_.pick({0, 0, 0, 1, 40, -1, -9});
    const bool mirrors = random_.percent(15);
    const std::string op = (mirrors ? "sub" : "add") + e_.flags({"nuw", "nsw"});
    area = offset(area, e_.binary(op, e_.number(type, bias + static_cast<int>(mirrors ? mask : 0)), index), alignment);
    steps -= mask;
    detour -= bias;
  }
  return {offset(area, word(random_.between(0, steps) + detour), alignment), alignment};
}

Type KernelWriter::memory_type() {
  if (is_tidy_ && random_.percent(90)) return kI32;
  const Type type = e_.any_type();
  if (type.element_bits() % 8 == 0 && (!type.is_vector() || std::has_single_bit(type.element_bits()))) return type;
  return random_.pick({kI8, kI16, kI32, kI32, kI64});
}

Term KernelWriter::load(Type type, const Address& address) {
  const std::string operands = StrCat(e_.name(type), ", ", e_.typed(address.pointer), ", align ", address.alignment);
  return e_.canonical(e_.emit(type, (random_.percent(3) ? "load volatile " : "load ") + operands, {address.pointer}));
}

void KernelWriter::store(const Term& value, const Address& address) {
  const std::string operands = e_.typed({e_.canonical(value), address.pointer});
  line(StrCat(random_.percent(3) ? "store volatile " : "store ", operands, ", align ", address.alignment));
}

// Loads and stores near each other, which invite merging and must keep their order.
void KernelWriter::access_run(const Scope& scope) {
  if (random_.percent(15)) return narrow_runs(scope);
  const bool reads_input = random_.percent(25);
  const Type type = memory_type();
  const unsigned size = type.bits() / 8, count = std::min(random_.pick({1u, 1u, 2u, 3u, 4u}), kAreaBytes / size);
  const Term area = !reads_input ? own_area() : random_.percent(40) ? table_ : input_;
  const Address first = address_in(area, size * count);
  const unsigned store_percent = reads_input ? 0 : random_.pick({0u, 50u, 100u});
  for (unsigned i = 0; i < count; ++i) {
    const unsigned start = (random_.percent(80) ? i : random_.below(count)) * size;
    const Address address = {offset(first.pointer, word(start), 1), 1u << std::countr_zero(start | first.alignment)};
    if (random_.percent(store_percent)) {
      store(e_.any(type, uniformly(), 1), address);
    } else {
      const Term value = load(type, address);
      assign(scope, &value);
    }
  }
}

// Bytes and halves side by side in two places, which may overlap.
void KernelWriter::narrow_runs(const Scope& scope) {
  const Type type = random_.pick({kI8, kI8, kI16});
  const unsigned size = type.bits() / 8, count = random_.between(2, 8);
  const Term area = own_area();
  const Address firsts[] = {address_in(area, size * count),
                            address_in(random_.percent(60) ? area : own_area(), size * count)};
  const unsigned store_percents[] = {random_.pick({0u, 0u, 70u, 100u}), random_.pick({0u, 100u})};
  Term sum = e_.any(type, uniformly(), 1);
  for (unsigned i = 0; i < 2 * count; ++i) {
    const Address& first = firsts[i % 2];
    const unsigned start = (random_.percent(90) ? i / 2 : random_.below(count)) * size;
    const Address address = {offset(first.pointer, word(start), 1), 1u << std::countr_zero(start | first.alignment)};
    if (random_.percent(store_percents[i % 2])) {
      store(e_.binary("xor", sum, e_.number(type, i)), address);
    } else {
      const Term tripled = e_.binary("mul", sum, e_.number(type, 3));
      sum = e_.binary("add", tripled, load(type, address));
    }
  }
  assign(scope, &sum);
}

void KernelWriter::transfer(const Term& to, const Term& from) {
  const unsigned size = random_.between(1, 40);
  const auto operand = [&](const Term& area) {
    const Address address = address_in(area, size);
    return StrCat(e_.name(area.type), " align ", address.alignment, " ", address.pointer.text);
  };
  const std::string destination = operand(to);
  const bool fills = random_.percent(35);
  const std::string source = fills ? e_.typed(e_.any(kI8, uniformly(), 1)) : operand(from);
  const Term length = random_.percent(60) ? word(size) : e_.binary("and", e_.any(kI32, uniformly(), 1), word(size));
  line(StrCat("call void @llvm.", fills ? "memset(" : "memmove(", destination, ", ", source, ", ", e_.typed(length),
              ", i1 false)"));
}

void KernelWriter::masked_access(const Scope& scope) {
  const Type element = random_.pick({kI8, kI16, kI32, kI64});
  const Type type = Type::vector(element, random_.between(2, 4));
  const Address address = address_in(own_area(), type.bits() / 8);
  const std::string pointer =
      StrCat(e_.name(address.pointer.type), " align ", address.alignment, " ", address.pointer.text);
  const std::string mask = e_.typed(e_.any(type.with_element(kI1), uniformly(), 1));
  const std::string vector = e_.typed(e_.any(type, uniformly(), 1));
  if (random_.percent(50)) {
    return line(StrCat("call void @llvm.masked.", random_.pick({"store(", "compressstore("}), vector, ", ", pointer,
                       ", ", mask, ")"));
  }
  const char* name = random_.pick({"load(", "expandload("});
  const Term value = e_.emit(
      type, StrCat("call ", e_.name(type), " @llvm.masked.", name, pointer, ", ", mask, ", ", vector, ")"), {item_});
  assign(scope, &value);
}

// Two pointers from one area. A generic one may also be null, or lie far outside.
void KernelWriter::compare_pointers(const Scope& scope) {
  Term area = random_.pick(own_areas_);
  const bool is_generic = features_.has_generic_pointers && random_.percent(80);
  if (is_generic) area = e_.cast("addrspacecast", area, Type::pointer(AddressSpace::Generic));
  const auto any_index = [&] { return e_.binary("and", e_.any(kI64, uniformly(), 0), e_.number(kI64, 31)); };
  const Term common = any_index();
  const auto draw = [&] {
    Term index = random_.percent(60) ? common : any_index();
    if (is_generic && random_.percent(40)) {
      index = e_.binary("add", index,
                        e_.number(kI64, random_.pick<int64_t>({-16, -2000, int64_t{1} << 32, int64_t{3} << 32})));
    }
    const Term pointer = offset(area, index, 1);
    return is_generic && random_.percent(30) ? e_.select(condition(), pointer, {"null", area.type}) : pointer;
  };
  const Term first = draw(), second = draw();
  const Term result = e_.compare(random_.pick({"eq", "ne", "ult", "ule", "ugt", "uge"}), first, second);
  assign(scope, &result);
}

std::string KernelWriter::ordering() {
  const std::string scope = random_.pick({" ", " syncscope(\"agent\") ", " syncscope(\"workgroup\") "});
  return scope + random_.pick({"monotonic", "monotonic", "acquire", "release", "seq_cst"});
}

void KernelWriter::own_atomic(const Scope& scope) {
  const Type type = random_.pick({kI32, kI32, kI32, kI64, kI64, kI16, kI8});
  const unsigned size = type.bits() / 8;
  const Address address = address_in(own_area(), size, size);
  const Term value = e_.any(type, uniformly(), 1);
  Term old;
  if (random_.percent(25)) {
    const Term expected = random_.percent(60) ? load(type, address) : e_.any(type, false, 0);
    const std::string operands = e_.typed({address.pointer, expected, value});
    const Term pair = e_.emit(type, StrCat("cmpxchg ", operands, ordering(), " monotonic"), {item_});
    old = random_.percent(50) ? e_.field(pair, 0, type) : e_.field(pair, 1, kI1);
  } else {
    const std::string op(name_of(static_cast<ir::AtomicOp>(random_.below(static_cast<unsigned>(ir::AtomicOp::FAdd)))));
    const char* promise = random_.pick({"", ", !amdgpu.no.remote.memory !{}", ", !amdgpu.no.fine.grained.memory !{}"});
    old =
        e_.emit(type, StrCat("atomicrmw ", op, " ", e_.typed({address.pointer, value}), ordering(), promise), {item_});
  }
  if (random_.percent(70)) assign(scope, &old);
}

// On whole numbers, so that no NaN reaches memory.
void KernelWriter::float_atomic(const Scope& scope) {
  const Type type = random_.pick({ir::kF32, ir::kF32, ir::kF64, ir::kF16});
  const Address address = address_in(own_area(), type.bits() / 8, type.bits() / 8);
  const auto whole_number = [&] { return e_.cast("sitofp", e_.any(kI16, uniformly(), 1), type); };
  store(whole_number(), address);
  const std::string operands = e_.typed({address.pointer, whole_number()});
  const char* op = random_.pick({"fadd ", "fadd ", "fsub ", "fmax ", "fmin ", "fmaximum ", "fminimum "});
  const char* permission = random_.pick({"", ", !amdgpu.no.fine.grained.memory !{}, !amdgpu.ignore.denormal.mode !{}"});
  const Term old = e_.emit(type, StrCat("atomicrmw ", op, operands, ordering(), permission), {item_});
  if (random_.percent(50)) assign(scope, &old);
}

void KernelWriter::shared_atomic() {
  const unsigned op = random_.below(std::size(kCommutingAtomics));
  const Type type = random_.pick({kI32, kI64});
  const Term cell = offset(shared_cells_, word(op * kCounterBytes + (type == kI32 ? 8 : 0)), 1);
  const Term value = e_.any(type, uniformly(), 1);
  e_.emit(type,
          StrCat("atomicrmw ", kCommutingAtomics[op], " ", e_.typed({cell, value}), " syncscope(\"agent\") monotonic",
                 random_.pick({"", ", !amdgpu.no.remote.memory !{}"})),
          {});
}

void KernelWriter::barrier() {
  line("fence syncscope(\"workgroup\") release");
  line("call void @llvm.amdgcn.s.barrier()");
  line("fence syncscope(\"workgroup\") acquire");
}

// Reads what another work-item has written.
void KernelWriter::exchange(const Scope& scope) {
  barrier();
  const Term other = e_.binary("urem", e_.any(kI32, uniformly(), 1), word(group_size_));
  const Type type = memory_type();
  const Term area = random_.pick(group_areas_);
  const Term value = load(type, address_in(offset(area, other, kAreaBytes), type.bits() / 8));
  barrier();
  assign(scope, &value);
}

}  // namespace gcnisel::random_programs

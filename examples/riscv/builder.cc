#include "examples/riscv/builder.h"

#include <algorithm>
#include <array>
#include <bit>

#include "examples/riscv/isa.h"
#include "examples/riscv/target_ops.h"

namespace gcnisel::riscv {

using dag::NodeId;
using dag::Op;
using dag::Type;

// The registers that carry an argument or a result.
unsigned Builder::count_registers(const ir::Parameter& parameter) {
  const ir::Type type = parameter.type;
  if (type.is_scalar() && type.is_pointer() && parameter.passing == ir::Passing::Direct) return 1;
  if (type.is_scalar() && type.is_integer() && type.bits() <= 64) return type.bits() <= 32 ? 1 : 2;
  fail("only pointers and integers of up to 64 bits can be passed and returned");
  return 0;
}

void Builder::lower_arguments() {
  alloca_bytes_ = 0;
  if (function().signature.is_kernel) return fail("a GPU kernel cannot be compiled for RISC-V");
  unsigned next = kFirstArgument;
  for (ir::ValueId argument = 0; argument < function().num_arguments(); ++argument) {
    const unsigned count = count_registers(function().signature.parameters[argument]);
    if (count == 0) return;
    if (next + count > kFirstArgument + kNumArguments) return fail("the arguments must fit the registers a0 to a7");
    // The IR's pointers may have a high word, which is zero here.
    dag::Words parts((function().type_of(argument).bits() + 31) / 32, dag_.i32(0));
    for (unsigned i = 0; i < count; ++i) parts[i] = dag_.input(Type::I32, {.place = next++});
    define_from_parts(argument, parts);
  }
}

void Builder::lower_return(ir::ValueId ret) {
  if (function()[ret].num_operands == 0) return;
  const ir::Parameter& result = function().signature.result;
  const unsigned count = count_registers(result);
  if (count == 0) return;
  const NodeId value = integers_.fill(operand(ret, 0), result.extension == ir::Extension::Sign).low;
  for (unsigned i = 0; i < count; ++i) {
    dag_.make(dag::make_node(Op::Result, Type::Chain, {dag_.word(value, i)}, 0, kFirstArgument + i));
  }
}

NodeId Builder::as_long_pointer(NodeId address) { return dag_.make(Op::Pair, Type::I64, {address, dag_.i32(0)}); }

NodeId Builder::global_address(ir::SymbolId global) {
  if (ir::is_function(global)) {
    fail("the RISC-V example takes no function's address");
  } else if (module_->globals[global].space == ir::AddressSpace::Local) {
    fail("RISC-V has no address space 3");
  }
  return as_long_pointer(dag_.make(dag::make_node(node::GlobalAddress, Type::I32, {}, 0, global)));
}

NodeId Builder::stack_address(ir::StackSlot slot) {
  constexpr uint64_t kLargestFrame = 1 << 30;
  const uint64_t offset = ir::align_up(alloca_bytes_, slot.alignment);
  if (slot.alignment > kStackAlignment) fail("an alloca can be aligned to at most 16 bytes");
  if (offset + slot.size > kLargestFrame) fail("the allocas take over 1 GiB");
  alloca_bytes_ = static_cast<uint32_t>(offset + slot.size);
  return dag_.with_constant(Op::Add, dag_.make(node::StackPointer, Type::I32, {}), offset);
}

// All address spaces are one memory. The IR's short pointers, which allocas give, have all ones for null.
NodeId Builder::cast_address(NodeId address, ir::AddressSpace from, ir::AddressSpace to) {
  if (ir::pointer_bits(from) == ir::pointer_bits(to)) return address;
  const bool widens = ir::pointer_bits(from) == 32;
  const NodeId low = dag_.word(address, 0);
  const NodeId is_null = dag_.compare(Op::Eq, low, dag_.i32(ir::null_bits(ir::Type::pointer(from))));
  const NodeId cast = dag_.select(is_null, dag_.i32(ir::null_bits(ir::Type::pointer(to))), low);
  return widens ? as_long_pointer(cast) : cast;
}

// The generic builder cuts each access into such pieces.
unsigned Builder::widest_access(const dag::Access& access) {
  if (access.ordering != ir::Ordering::NotAtomic) fail("RV32IM has no atomic accesses");
  return std::min({4u, access.alignment(), std::bit_floor<unsigned>(access.bytes)});
}

}  // namespace gcnisel::riscv

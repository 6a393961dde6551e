// Turns a prepared IR function into a graph. A target derives from it to add its ABI and its intrinsics.
//
// Needs:    all that ir::PreparedFunction promises.
// Promises: only the DAG's own types. Vectors and aggregates are taken apart, odd integers promoted or split, and
//           memory accesses cut into pieces that the target has, all as their nodes are made.
// Cost:     one walk.
#pragma once

#include <array>
#include <span>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "dag/build/scalars.h"
#include "dag/combine/rewriter.h"
#include "ir/module.h"
#include "ir/prepare/prepare.h"

namespace gcnisel::dag {

class Builder {
 public:
  // Of one function, once its vectors and divisions have been taken apart.
  static constexpr uint64_t kMaxNodes = 4 << 20;

  Builder(Graph& graph, Rewriter& rewriter) : graph_(graph), dag_(rewriter), integers_(rewriter) {}
  virtual ~Builder() = default;

  absl::Status build(const ir::Module& module, const ir::PreparedFunction& function);

 protected:
  // The target's part.
  virtual void lower_arguments() = 0;
  virtual void lower_return(ir::ValueId ret) = 0;
  virtual void lower_call(ir::ValueId call);  // Of those that were not inlined. By default it refuses them.
  virtual bool lower_target_intrinsic(ir::ValueId call) = 0;  // False if it has none such.
  virtual NodeId global_address(ir::SymbolId symbol) = 0;
  virtual NodeId stack_address(ir::StackSlot slot) = 0;
  virtual NodeId cast_address(NodeId address, ir::AddressSpace from, ir::AddressSpace to) = 0;
  // The size of the largest single access that could begin this one: 1, 2, 4, 8, 12 or 16.
  virtual unsigned widest_access(const Access& access) = 0;
  virtual bool packs(ir::Type element) const = 0;   // Whether it computes with two such lanes at once.
  virtual bool saturates() const { return false; }  // Whether it has 32-bit saturating sums for divergent values.
  virtual NodeId round_to_bfloat(NodeId value);     // Of an f32. By default with integer operations.

  const ir::Function& function() const { return prepared_->function; }
  const ir::TypeTable& types() const { return module_->types; }

  // A value's scalars, in the order of its lanes or members.
  Scalars scalars(ir::ValueId value);
  Scalar scalar(ir::ValueId value, size_t lane = 0) { return scalars_[first_scalar(value) + lane]; }
  Scalar operand(ir::ValueId instruction, size_t index, size_t lane = 0) {
    return scalar(function().operand(instruction, index), lane);
  }
  // The bits of a scalar or a vector, as words or as one node. Those past its end may be anything.
  Words words(ir::ValueId value);
  NodeId whole(ir::ValueId value);

  void define(ir::ValueId value, std::span<const Scalar> scalars);
  void define(ir::ValueId value, Scalar scalar);
  void define(ir::ValueId value, NodeId node) {
    define(value, Scalar{node, kNoNode, function().type_of(value).element_bits()});
  }
  // The bits of a scalar or a vector lie end to end in these words and tuples, with no word to spare.
  void define_from_parts(ir::ValueId value, std::span<const NodeId> parts);

  // Calls visit(type, offset) for each scalar or vector within `type`.
  template <typename Visit>
  void for_each_leaf(ir::Type type, uint64_t offset, const Visit& visit) const {
    if (!type.is_aggregate()) return visit(type, offset);
    if (types().num_scalars(type) == 0) return;
    for (uint64_t i = 0; i < types().num_members(type); ++i) {
      for_each_leaf(types().member(type, i), offset + types().member_offset(type, i), visit);
    }
  }

  NodeId float_compare(unsigned outcomes, ir::Type type, NodeId a, NodeId b);

  // `access` describes the first byte; its size is ignored.
  void load(ir::Type type, NodeId address, Access access, Scalars& loaded);
  void store(ir::Type type, NodeId address, Access access, std::span<const Scalar> stored);
  void load_value(ir::ValueId value, NodeId address, Access access);
  void store_value(ir::ValueId value, NodeId address, Access access);
  // An Atomic or a CompareExchange on a value of `type`. `data` is its operand, or the expected value and the
  // replacement.
  NodeId atomic(Op op, ir::Type type, NodeId address, Access access, std::span<const NodeId> data);
  // The address of a piece of an access.
  virtual NodeId offset_address(NodeId address, uint64_t offset);
  // No later load may take its value from an access before this point.
  void forget_memory();

  // Reports an error at the current instruction. Building stops after it.
  void fail(std::string_view message);

  Graph& graph_;
  Rewriter& dag_;
  Integers integers_;
  const ir::Module* module_ = nullptr;
  const ir::PreparedFunction* prepared_ = nullptr;

 private:
  static constexpr uint32_t kUnset = ~uint32_t{0};
  enum Chain : uint8_t { kGlobalChain, kLocalChain, kPrivateChain, kAnyChain };
  using Chains = std::array<NodeId, 4>;

  // What a value has become. A constant has neither scalars nor parts until it is used.
  struct Definition {
    uint32_t first_scalar = kUnset;
    uint32_t first_part = 0;
    uint32_t num_parts = 0;
  };

  // values.cc
  uint32_t first_scalar(ir::ValueId value) {
    if (definitions_[value].first_scalar == kUnset) make_scalars(value);
    return definitions_[value].first_scalar;
  }
  std::span<const NodeId> parts_of(ir::ValueId value) const {
    return std::span(parts_).subspan(definitions_[value].first_part, definitions_[value].num_parts);
  }
  void make_scalars(ir::ValueId value);
  void append_constant(ir::ValueId id, Scalars& out);
  Words words_in(std::span<const NodeId> parts);
  NodeId word_in(std::span<const NodeId> parts, unsigned index);

  // builder.cc
  void enter_block(BlockId block);
  void lower(ir::ValueId id);
  size_t count_mask_phis() const;
  bool carries_booleans_in_words(ir::ValueId phi) const;
  void lower_phi(ir::ValueId id);
  Words phi_parts(ir::ValueId phi, ir::ValueId value);
  void pass_phi_inputs(BlockId from, BlockId to);
  void learn_recurrence(uint32_t index, NodeId next);
  void lower_branch(ir::ValueId id);

  // operations.cc
  Scalar lower_lane(ir::ValueId id, size_t lane);
  NodeId lower_gep(ir::ValueId id, size_t lane);
  void lower_bitcast(ir::ValueId id);
  bool shuffle_words(ir::ValueId id);
  void lower_shuffle(ir::ValueId id);
  NodeId lane_index(ir::ValueId id);
  void lower_extract_element(ir::ValueId id);
  void lower_insert_element(ir::ValueId id);
  void lower_member_operation(ir::ValueId id);

  // floats.cc
  static Flags float_flags(const ir::Value& value);
  NodeId float_operation(Op op, ir::Type type, std::initializer_list<NodeId> operands, Flags flags);
  NodeId float_constant(ir::Type type, double value);
  NodeId sum_rounded_to_odd(NodeId a, NodeId b);
  NodeId convert_float(NodeId value, ir::Type from, ir::Type to);
  Scalar float_to_integer(NodeId value, ir::Type from, unsigned bits, bool is_signed);
  Scalar saturate_to_integer(NodeId value, ir::Type from, unsigned bits, bool is_signed);
  NodeId integer_to_float(Scalar value, ir::Type to, bool is_signed);
  NodeId float_extreme(ir::Intrinsic intrinsic, ir::Type type, NodeId a, NodeId b, Flags flags);
  NodeId round_directed(NodeId value, ir::Type from, ir::Type to, ir::Rounding rounding);
  NodeId real_power(ir::Type type, NodeId base, NodeId exponent, Flags flags);
  NodeId whole_power(ir::Type type, NodeId base, Scalar exponent, Flags flags);
  NodeId classify(ir::Type type, NodeId value, uint64_t classes);

  // packed.cc
  bool lower_packed(ir::ValueId id);
  bool is_packed_phi(ir::ValueId id) const;
  bool lie_together(NodeId low, NodeId high, ir::Type element) const;
  NodeId pack(NodeId low, NodeId high, ir::Type element);

  // intrinsics.cc
  void lower_intrinsic(ir::ValueId id);
  Scalar integer_intrinsic(ir::ValueId id, size_t lane);
  Scalar float_intrinsic(ir::ValueId id, size_t lane);
  std::array<Scalar, 2> with_overflow(ir::Intrinsic intrinsic, Scalar a, Scalar b);
  Scalar saturating(ir::Intrinsic intrinsic, Scalar a, Scalar b);
  Scalar reduce(ir::ValueId id);

  // memory.cc
  Access access_of(ir::ValueId id) const;
  static Chain chain_of(ir::AddressSpace space);
  void advance_chain(ir::AddressSpace space, NodeId state);
  template <typename Visit>
  void for_each_piece(const Access& access, uint64_t start, uint64_t size, const Visit& visit);
  Words load_leaf(ir::Type leaf, NodeId address, uint64_t start, Access access);
  void store_leaf(ir::Type leaf, NodeId address, uint64_t start, Access access, Words words);
  void lower_memory_access(ir::ValueId id);
  void lower_atomic(ir::ValueId id);

  std::vector<Definition> definitions_;  // By value.
  std::vector<Scalar> scalars_;
  std::vector<NodeId> parts_;
  std::vector<uint32_t> first_phi_;   // By value: in Graph::phis.
  std::vector<NodeId> phi_nodes_;     // By phi.
  std::vector<NodeId> phi_initials_;  // By phi: its first input.
  size_t num_mask_phis_ = 0;
  Chains chains_{};
  NodeId entry_chain_ = kNoNode;
  std::vector<Chains> exit_chains_;  // By block.
  uint64_t nodes_to_come_ = 0;       // An estimate of what legalizing will add.
  ir::Location location_ = ir::kNoLocation;
  absl::Status status_;
};

// The low bits that hold every value of the range, or 0 if that takes all `width`.
uint8_t value_bits_of(const ir::Range* range, unsigned width);

}  // namespace gcnisel::dag

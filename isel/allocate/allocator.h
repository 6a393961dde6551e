// Gives registers to the words of one bank.
//
// It walks the blocks in dominance order and places each word where it is defined. Only an instruction needs a tuple's
// words side by side; in between, each moves alone, so free registers are never too fragmented to use. When they run
// out, the word that is needed last gives up its register: it is stored once, where it was defined, or else is a
// constant and is made again. Moves on the edges then reconcile the blocks, and carry out the phis.
//
//   a = load      With two registers, c finds none free. Of a and b, a is read last, so it leaves: a spill goes
//   b = ...       right after the load, where it runs once however often a is evicted, and a reload before the
//   c = ...       last line.
//   use b, c
//   use a
//
// placement.cc chooses registers, spilling.cc chooses what leaves them, edges.cc makes the moves between blocks, and
// calls.cc those that a calling convention asks for. extra_operands.cc serves inline assembly.
//
// Needs:    SSA form, and the bank's liveness. A block may have one critical edge, but not to a loop's header.
// Promises: the bank's operands are physical and its phis are gone. It adds only kCopy, kSwap, kSpill and kReload, and
//           a block that ends in kJump on each critical edge whose moves have no other place.
// Cost:     two walks, and the live sets at each block's ends.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/status/statusor.h"
#include "isel/allocate/parallel_move.h"
#include "isel/allocate/register_set.h"
#include "isel/machine/target_info.h"
#include "isel/passes/liveness.h"

namespace gcnisel::isel {

struct RegisterFile {
  machine::Bank bank = 0;
  unsigned max_alignment = 1;  // See BankInfo.
  RegisterSet usable;
  RegisterSet cheap;  // Among them. Moving words about is better than touching any other, and that than spilling.
  RegisterSet preserved = {};  // Among them: those that keep their values across a call.
  // Which instructions' results must not overlap their sources on this machine, beyond the early clobbers.
  bool (*spares_sources)(const machine::Instr&) = nullptr;
};

struct Allocation {
  RegisterSet used;
  uint32_t spill_slots = 0;
};

class Allocator {
 public:
  absl::StatusOr<Allocation> run(machine::Function& function, const machine::TargetInfo& target,
                                 const Liveness& liveness, const RegisterFile& file);

 private:
  using Word = machine::Word;
  using BlockId = machine::BlockId;
  using Position = uint32_t;  // Of an instruction, counted through the function.
  static constexpr Register kNowhere = RegisterSet::kSize;
  static constexpr Word kNoWord = ~Word{0};
  static constexpr unsigned kLongTuple = 8;
  // The instructions after its definition in which moving a word may mean waiting for it. More would overlap more
  // loads, but spill words that are needed sooner.
  static constexpr uint32_t kFreshFor = 64;

  struct WordState {
    uint16_t reg = kNowhere;
    uint16_t planned = kNowhere;  // Where it was, or is meant to be, defined.
    uint16_t home = kNowhere;     // Where its definition left it.
    uint8_t tuple_size = 1;       // The widest operand that it is a part of.
    uint8_t tuple_offset = 0;
    Position last_use = 0;      // In the current block; its end for a word that lives on.
    Position wanted_until = 0;  // Until then, its planned register should be kept for it.
    Word flows_into = kNoWord;  // A phi or a copy that would like to share its register.
    BlockId defining_block = 0;
    uint32_t definition = 0;  // The index just after its instruction; the bits of a constant.
    bool is_constant = false;
    bool is_loaded = false;
    bool is_spilled = false;
    bool crosses_call = false;
  };

  // How far a word looks along the phis and copies that it flows into. More saves few moves, and costs each word.
  static constexpr unsigned kMaxFlowSteps = 6;

  // A search for `size` registers, for the words from `word` on.
  struct Request {
    Word word;
    unsigned size;
    const RegisterSet& open;
    std::array<Word, kMaxFlowSteps + 1> unplanned{};  // Those that will follow it to its register.
    size_t num_unplanned = 0;
    Word tuple = 0;  // The first word of the widest tuple among them.
    unsigned tuple_size = 0;
    unsigned offset = 0;  // In that tuple.

    bool is_part_of_tuple() const { return tuple_size > size; }
  };

  // What is inserted at one index goes in this order.
  enum class Moment : uint8_t { EnteringBlock, AfterDefinition, BeforeInstr, LeavingBlock };
  struct Insertion {
    BlockId block;
    uint32_t index;
    Moment moment;
    machine::Instr instr;
  };
  struct Resident {
    Word word;
    Register reg;
  };
  // A run in residents_. Points between which no word came, went or moved share one.
  struct Snapshot {
    uint32_t first = 0, count = 0;
    friend bool operator==(const Snapshot&, const Snapshot&) = default;
  };
  struct BlockState {
    Position start = 0;
    Snapshot at_entry;  // Only where edges need moves.
    Snapshot at_exit;
    bool hosts_moves = false;
  };

  // allocator.cc
  void survey();
  void note_tuple(const machine::Operand& operand, Position position);
  void note_sharing(const machine::Instr& instr);
  void survey_phis(BlockId block);
  bool phis_form_tuple(const machine::Block& block, size_t first, size_t edge) const;
  void allocate_block(BlockId block);
  bool allocate_plain_instr(machine::Instr& instr, OperandSet mine);
  void allocate_instr(machine::Instr& instr);
  void define_result(const machine::Instr& instr, Word word, unsigned part, Register reg);
  void spare_during_clause(const RegisterSet& sources);
  void place_results(machine::Instr& instr);
  Register place_result(machine::Instr& instr, unsigned index, const RegisterSet& sources, const RegisterSet& taken);
  bool repeats_tied_source(const machine::Instr& instr, unsigned tied) const;
  Register place_tied_result(machine::Instr& instr, Register reg, Register hint, const RegisterSet& freed);
  RegisterSet registers_of_tuples(const machine::Instr& instr) const;
  void define(Word word, Register reg, uint32_t index);
  void occupy(Word word, Register reg);
  void release(Word word);
  void insert(const machine::Instr& instr) { insertions_.push_back({block_, index_, Moment::BeforeInstr, instr}); }
  void apply_insertions();
  bool is_mine(const machine::Operand& operand) const { return operand.is_virtual(file_.bank); }
  // In instructions, and kFreshFor if it comes from another block.
  uint32_t age_of(Word word) const {
    return words_[word].defining_block == block_ ? index_ - words_[word].definition : kFreshFor;
  }
  bool is_in_flight(Word word) const { return words_[word].is_loaded && age_of(word) < kFreshFor; }
  Place place_of(Word word) const;
  Place place_of(const machine::Operand& operand, unsigned part) const;

  // placement.cc
  unsigned alignment_of(unsigned size) const { return std::min(std::bit_ceil(size), file_.max_alignment); }
  bool is_aligned(Register first, unsigned size) const { return (first & (alignment_of(size) - 1)) == 0; }
  Register choose(Word word, unsigned size, const RegisterSet& open, Register hint);
  Register choose_among(Word word, unsigned size, const RegisterSet& open, Register hint);
  bool fits(const Request& request, Register first, unsigned count) const;
  Register where_it_is_planned(Request& request) const;
  Register at_the_hint(const Request& request, Register hint) const;
  Register beside_its_tuple(const Request& request) const;
  Register in_room_for_its_tuple(const Request& request) const;
  Register in_any_room(const Request& request) const;
  void plan_followers(const Request& request, Register reg);
  Register find_high_window(unsigned size, const RegisterSet& open) const;
  Register find_cheap_window(unsigned size, const RegisterSet& open) const;
  Register choose_lone(const RegisterSet& taken, Register hint) const;
  Register find_window(unsigned size, const RegisterSet& open, bool spares_plans) const;
  void plan(Word word, Register reg);
  Register make_room(unsigned size, const RegisterSet& open, const RegisterSet& fixed, const RegisterSet& forbidden);
  Register cheapest_window_to_clear(unsigned size, const RegisterSet& open, const RegisterSet& fixed,
                                    const RegisterSet& forbidden);
  bool is_in_place(const machine::Operand& operand) const;
  void gather_sources(std::span<const machine::Operand> operands, const RegisterSet& kept_clear = {});
  void move_sources_aside(const machine::Instr& instr);
  Register choose_gathering_place(const machine::Operand& operand, const RegisterSet& fixed);
  unsigned cost_of_gathering(const machine::Operand& operand, Register first, const RegisterSet& fixed,
                             unsigned to_beat) const;
  void bring(Word word, Register to, const RegisterSet& fixed);
  void move(Word word, Register to);
  Register cheapest_of(const RegisterSet& vacant) const;

  // spilling.cc
  void index_uses();
  uint64_t distance_to_use(Word word);
  Register least_needed(const RegisterSet& among);
  void mark_spilled(Word word);
  void evict(Register reg);
  void spill_once_read(Register reg);
  void make_room_for_loop(BlockId header);

  // extra_operands.cc
  struct Run;
  uint32_t allocate_extra_operands(uint32_t first);
  void reserve_wished_registers(const Run& run);
  Register place_extra_result(const machine::Instr& definition, const Run& run);
  void finish_run(const Run& run, std::span<const Register> places, uint32_t first, uint32_t owner);

  // calls.cc
  void find_words_across_calls();
  void receive_values(uint32_t first);
  uint32_t pass_values(uint32_t first);
  void shelter_from_call();

  // edges.cc
  void enter_block(BlockId block);
  void load_exit_state(BlockId block);
  Register other_inputs_home(const machine::Block& block, const machine::Phi& phi, unsigned part) const;
  void place_phis(const machine::Block& block);
  Snapshot save_state();
  std::span<const Resident> residents(Snapshot at) const { return {residents_.data() + at.first, at.count}; }
  bool needs_edge_moves(BlockId block) const;
  void reconcile_edge(BlockId to, size_t predecessor);
  BlockId host_for_moves(BlockId from, BlockId to);
  bool hoists_moves(BlockId fork, BlockId loop);
  void split_edges();
  void place_split_edges();
  void insert_moves(BlockId block, uint32_t index, Moment moment);

  machine::Function* function_ = nullptr;
  const machine::TargetInfo* target_ = nullptr;
  const Liveness* liveness_ = nullptr;
  RegisterFile file_;
  machine::Edges edges_ = machine::kWaveEdges;
  bool is_stuck_ = false;
  bool has_long_tuples_ = false;  // In a bank of the lanes.

  BlockId block_ = 0;
  uint32_t index_ = 0;
  Position now_ = 0;
  std::array<Word, RegisterSet::kSize> occupants_{};
  std::array<Position, RegisterSet::kSize> planned_until_{};
  RegisterSet occupied_, used_;
  std::optional<Snapshot> loaded_;         // What the registers hold, unless that has changed since.
  absl::InlinedVector<Word, 16> leaving_;  // The words whose registers are free once this instruction has read them.

  std::vector<WordState> words_;
  std::vector<BlockState> blocks_;  // And one more, for the end of the last.
  std::vector<BlockId> joins_;      // The blocks whose edges need moves.
  std::vector<Resident> residents_;
  std::vector<Insertion> insertions_;
  std::vector<std::pair<BlockId, BlockId>> splits_;  // The edges that get the next new blocks, by their targets.
  std::vector<machine::Instr> scratch_;
  std::vector<Register> phi_inputs_;  // Where the inputs are that come from the chosen predecessor.
  ParallelMove moves_;
  WordSet live_;
  uint32_t next_slot_ = 0;  // A word's slot has its number; these follow.
  bool has_spills_ = false;
  bool has_evicted_ = false;  // A constant gives up its register without a spill.

  // The uses of each word in order, indexed only if the pressure is high.
  std::vector<uint32_t> first_use_, next_use_;
  std::vector<Position> uses_;
};

}  // namespace gcnisel::isel

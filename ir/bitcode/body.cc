// A function's body: its blocks, and the numbers of its values.
#include <utility>

#include "ir/bitcode/decoder.h"

namespace gcnisel::ir::bitcode {
namespace {

// The records that are no instructions.
enum BodyCode : uint8_t {
  kCountOfBlocks = 1,
  kSameDebugLocation = 33,
  kDebugLocation = 35,
  kOperandBundle = 55,
  kUsersOfBlockAddresses = 60,
  kFirstDebugRecord = 61,
  kLastDebugRecord = 65,
};

}  // namespace

// The type is written only for a value that comes later.
Decoder::Operand Decoder::take_typed_operand() {
  const uint32_t number = take_number();
  return {number, number < values_.size() ? values_[number].type : sized_type_at(record_.take())};
}

ValueId Decoder::use(const Operand& operand) {
  if (record_.is_too_short()) return fail_damaged("a record is too short");
  if (operand.number < values_.size()) {
    const ValueEntry& value = values_[operand.number];
    return value.kind == ValueEntry::Local ? value.index : make_constant(operand.number);
  }
  const auto [awaited, is_new] = awaited_values_.try_emplace(operand.number);
  if (is_new) awaited->second = builder_.placeholder(operand.type);
  return awaited->second;
}

BlockId Decoder::use_block(uint64_t number) {
  if (number >= blocks_.size()) return fail_damaged("a block doesn't exist");
  if (blocks_[number] == kNoBlock) blocks_[number] = number == 0 ? 0 : builder_.add_block();
  return blocks_[number];
}

void Decoder::define(ValueId id) {
  if (const auto awaited = awaited_values_.find(values_.size()); awaited != awaited_values_.end()) {
    builder_.resolve(awaited->second, id);
    awaited_values_.erase(awaited);
  }
  values_.push_back({ValueEntry::Local, id, importer_.function().type_of(id)});
}

void Decoder::read_statement() {
  const unsigned code = record_.code;
  Function& function = importer_.function();
  if (code == kUsersOfBlockAddresses || (code >= kFirstDebugRecord && code <= kLastDebugRecord)) return;
  if (code == kDebugLocation) last_position_ = take_position();
  // These follow their instruction.
  if (code == kDebugLocation || code == kSameDebugLocation)
    return function.lines.mark(builder_.location(), last_position_);
  if (code == kOperandBundle) return bundles_.push_back(record_.take());
  if (code == kCountOfBlocks) {
    const uint64_t count = record_.take();
    return count <= stream_.bits_left() && blocks_.empty() ? blocks_.assign(count, kNoBlock)
                                                           : void(fail_damaged("the count of blocks is wrong"));
  }

  builder_.set_location(record_.location);
  function.lines.mark(record_.location, kNoPosition);
  if (!std::exchange(is_in_block_, true)) {
    const BlockId block = use_block(num_begun_blocks_++);
    builder_.move_to(block);
    if (ok()) function.block(block).location = record_.location;
  }
  const ValueId first_new = function.num_values();
  const ValueId id = read_instruction();
  if (!ok()) return;
  // Some instructions come to nothing, or to a value that was there before.
  const bool is_new = id != kNoValue && id >= first_new && function[id].block != kNoBlock;
  instructions_.push_back(is_new ? id : kNoValue);
  if (id != kNoValue && !function.type_of(id).is_void()) define(id);
  is_in_block_ = !is_new || !is_terminator(function[id].op);
}

void Decoder::read_body_block(unsigned id) {
  constexpr unsigned kNameOfValue = 1;
  Signature& signature = importer_.function().signature;
  switch (id) {
    case kConstantBlock: return read_constants();
    case kMetadataBlock: return read_metadata();
    case kNameBlock:
      return read_records([&] {
        const uint64_t index = record_.take() - first_argument_;
        if (record_.code == kNameOfValue && index < signature.parameters.size() - signature.is_variadic)
          signature.parameters[index].name = record_.take_text();
      });
    case kAttachmentBlock:
      return read_records([&] {
        if (record_.left() % 2 == 0) return read_attachments(Place::FunctionMetadata, {.function = &signature});
        const ValueId instruction = entry_at(instructions_, record_.take());
        if (ok() && instruction != kNoValue) read_attachments(Place::InstructionMetadata, {.instruction = instruction});
      });
    default: return stream_.skip_block();
  }
}

void Decoder::read_body(FunctionId id) {
  constexpr uint64_t kBitsPerValue = 48;  // Few bodies average less.
  const size_t num_constants = constants_.size(), num_fields = constant_fields_.size(), num_nodes = metadata_.size();
  first_argument_ = values_.size();
  blocks_.clear();
  instructions_.clear();
  bundles_.clear();
  awaited_values_.clear();
  num_begun_blocks_ = 0;
  is_in_block_ = false;
  last_position_ = kNoPosition;

  Function& function = module_.functions[id];
  const auto end = static_cast<Location>(stream_.here() + stream_.bits_in_block() / 8);
  module_.source.landmarks.push_back({stream_.here(), end, spelling_of_symbol(function.signature.name)});
  function.reserve(stream_.bits_in_block() / kBitsPerValue + function.signature.parameters.size() + 8);
  builder_.set_location(stream_.here());
  importer_.begin_body(id);
  for (ValueId i = 0; i < function.signature.parameters.size() - function.signature.is_variadic; ++i) define(i);
  read_block([&] { read_statement(); }, [&](unsigned block) { read_body_block(block); });
  if (is_in_block_ || blocks_.empty() || num_begun_blocks_ != blocks_.size() || !awaited_values_.empty())
    fail_damaged("a body lacks some of its instructions");
  builder_.end_body();
  importer_.function().shrink_to_fit();

  values_.resize(first_argument_);
  constants_.resize(num_constants);
  constant_fields_.resize(num_fields);
  metadata_.resize(num_nodes);
  debug_.forget_nodes_from(static_cast<uint32_t>(num_nodes));
}

}  // namespace gcnisel::ir::bitcode

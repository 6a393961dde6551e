// Attributes and metadata. Those that mean nothing to us are skipped.
#include <algorithm>
#include <bit>
#include <charconv>

#include "ir/text/parser/parser.h"

namespace gcnisel::ir {
namespace {

constexpr uint32_t kLargestWorkGroup = 1024;

// "A" or "A,B". Without B, `second` stays as it is.
bool read_pair(std::string_view text, uint32_t& first, uint32_t& second) {
  auto result = std::from_chars(text.begin(), text.end(), first);
  if (result.ec == std::errc() && result.ptr != text.end() && *result.ptr == ',') {
    result = std::from_chars(result.ptr + 1 + (result.ptr[1] == ' '), text.end(), second);
  }
  return result.ec == std::errc() && result.ptr == text.end();
}

// "RESULTS" or "RESULTS,INPUTS".
bool read_denormal_mode(std::string_view text, DenormalMode& mode) {
  const auto read = [](std::string_view kind, bool& flush) {
    flush = kind == "preserve-sign" || kind == "positive-zero";
    return flush || kind == "ieee" || kind == "dynamic";
  };
  const size_t comma = text.find(',');
  return read(text.substr(0, comma), mode.flush_results) && read(text.substr(comma + 1), mode.flush_inputs);
}

AccessFlags access_flag_for(std::string_view attachment) {
  if (attachment == "invariant.load") return kInvariant;
  if (attachment == "nontemporal") return kNonTemporal;
  if (attachment == "amdgpu.noclobber") return kNoClobber;
  if (attachment == "amdgpu.no.fine.grained.memory") return kCoarseGrained;
  if (attachment == "amdgpu.no.remote.memory") return kNotRemote;
  return attachment == "amdgpu.ignore.denormal.mode" ? kIgnoreDenormals : 0;
}

// `bounds` are pairs, each a half-open interval of the address spaces that an access does not reach.
bool excludes_private(const std::vector<Uint128>& bounds) {
  constexpr auto kPrivate = static_cast<uint32_t>(AddressSpace::Private);
  for (size_t i = 0; i + 1 < bounds.size(); i += 2) {
    const auto lower = static_cast<uint32_t>(bounds[i]), upper = static_cast<uint32_t>(bounds[i + 1]);
    if (kPrivate - lower < upper - lower) return true;  // The interval may wrap.
  }
  return false;
}

}  // namespace

void Parser::parse_symbol_properties(Symbol& symbol, bool& is_external) {
  for (;;) {
    switch (current().token) {
      case Token::Linkage: symbol.linkage = take<Linkage>(); break;
      case Token::Visibility: symbol.visibility = take<Visibility>(); break;
      case Token::External: is_external = accept(Token::External); break;
      case Token::Hint: skip_hint(); break;
      default: return;
    }
  }
}

void Parser::parse_parameter_attributes(Parameter& parameter) {
  for (;;) {
    switch (current().token) {
      case Token::Hint: skip_hint(); break;
      case Token::Noalias: parameter.no_alias = accept(Token::Noalias); break;
      case Token::Readonly: parameter.read_only = accept(Token::Readonly); break;
      case Token::Writeonly: parameter.write_only = accept(Token::Writeonly); break;
      case Token::Inreg: parameter.in_register = accept(Token::Inreg); break;
      case Token::Extension: parameter.extension = take<Extension>(); break;
      case Token::Align:
        advance();
        parameter.alignment = parse_alignment();
        break;
      case Token::Passing:
        parameter.passing = take<Passing>();
        expect(Token::LeftParen, "'(' and the type that the argument points to");
        parameter.pointee = parse_sized_type();
        expect(Token::RightParen, "')'");
        break;
      case Token::Range: {
        advance();
        expect(Token::LeftParen, "'('");
        const Type type = parse_sized_type();
        const auto lower = static_cast<uint64_t>(parse_scalar_bits(type));
        expect(Token::Comma, "','");
        const auto upper = static_cast<uint64_t>(parse_scalar_bits(type));
        expect(Token::RightParen, "')'");
        if (type.bits() <= 64 && lower != upper) parameter.range = Range{lower, upper};
        break;
      }
      case Token::String:
        advance();
        if (accept(Token::Equal)) expect(Token::String, "a string");
        break;
      default: return;
    }
  }
}

void Parser::parse_string_attribute(FunctionAttributes& attributes, Body& body, std::optional<DenormalMode>& f32_mode) {
  const Lexeme key = current();
  advance();
  if (!accept(Token::Equal)) return;
  const Lexeme value = current();
  expect(Token::String, "a string");

  bool is_valid = true;
  uint32_t unused = 0;
  if (key.text == "target-cpu") {
    attributes.target_cpu = value.text;
  } else if (key.text == "target-features") {
    attributes.target_features = value.text;
  } else if (key.text == "denormal-fp-math") {
    is_valid = read_denormal_mode(value.text, attributes.denormals);
    attributes.states_denormals = true;
  } else if (key.text == "denormal-fp-math-f32") {
    is_valid = read_denormal_mode(value.text, f32_mode.emplace());
  } else if (key.text == "uniform-work-group-size") {
    attributes.uniform_work_group_size = value.text == "true";
  } else if (key.text == "amdgpu-flat-work-group-size") {
    uint32_t& least = attributes.min_work_group_size;
    uint32_t& most = attributes.max_work_group_size;
    is_valid = read_pair(value.text, least, most) && least >= 1 && least <= most && most <= kLargestWorkGroup;
  } else if (key.text == "amdgpu-waves-per-eu") {
    is_valid = read_pair(value.text, attributes.min_waves_per_eu, attributes.max_waves_per_eu);
  } else if (key.text == "amdgpu-num-vgpr") {
    is_valid = read_pair(value.text, attributes.max_vgprs, unused);
  } else if (key.text == "amdgpu-num-sgpr") {
    is_valid = read_pair(value.text, attributes.max_sgprs, unused);
  } else if (key.text == "amdgpu-implicitarg-num-bytes") {
    is_valid = read_pair(value.text, attributes.implicit_argument_bytes.emplace(), unused);
  } else if (key.text == "amdgpu-unsafe-fp-atomics") {
    body.has_unsafe_atomics = value.text == "true";
  } else if (key.text == "amdgpu-ieee" || key.text == "amdgpu-dx10-clamp") {
    is_valid = value.text == "true";
  }
  if (!is_valid) fail(value.location, spelling(value) + " is not a supported value of " + spelling(key));
}

// All that stands between the parameters and the body, or the entity's end.
void Parser::parse_function_attributes(Signature& signature, Body& body, Location end) {
  FunctionAttributes& attributes = signature.attributes;
  std::optional<DenormalMode> f32_mode;
  const auto parse_one = [&] {
    if (at(Token::String)) return parse_string_attribute(attributes, body, f32_mode);
    if (accept(Token::Align)) {
      accept(Token::Equal);
      signature.alignment = parse_alignment();
    } else if (accept(Token::Section)) {
      expect(Token::String, "a string");
    } else if (current().token >= Token::Word && !at(Token::ForeignAttribute)) {
      skip_hint();  // Each release of LLVM adds words here, and they only inform its optimiser.
      if (accept(Token::Equal)) advance();
    } else {
      fail_expected("an attribute or '{'");
    }
  };

  while (here() < end && !at(Token::LeftBrace) && ok()) {
    const Lexeme first = current();
    if (accept(Token::AttributeGroup)) {
      // As in LLVM, a group that is not defined is empty.
      const auto group = attribute_groups_.find(first.number);
      if (group == attribute_groups_.end()) continue;
      const Detour detour(*this, group->second);
      expect(Token::LeftBrace, "'{'");
      while (!at(Token::RightBrace) && ok()) parse_one();
    } else if (accept(Token::Metadata)) {
      const Location node = parse_node_reference();
      if (first.text != "reqd_work_group_size") continue;
      const std::vector<Uint128> sizes = read_numbers(node);
      const auto is_possible = [](Uint128 size) { return size >= 1 && size <= kLargestWorkGroup; };
      if (sizes.size() != 3 || !std::all_of(sizes.begin(), sizes.end(), is_possible) ||
          !is_possible(sizes[0] * sizes[1] * sizes[2])) {
        return fail(first.location, "a required work-group size is three numbers whose product is 1 to 1024");
      }
      std::copy(sizes.begin(), sizes.end(), attributes.required_work_group_size.begin());
    } else {
      parse_one();
    }
  }
  attributes.states_denormals_f32 = f32_mode.has_value();
  attributes.denormals_f32 = f32_mode.value_or(attributes.denormals);
  if (const auto [x, y, z] = attributes.required_work_group_size; x != 0) {
    attributes.min_work_group_size = attributes.max_work_group_size = x * y * z;
  }
}

// Goes past `!7` or a node in place, and returns where the node's own text starts.
Location Parser::parse_node_reference() {
  const Lexeme first = current();
  if (accept(Token::Metadata) && first.is_numbered) {
    const auto found = metadata_nodes_.find(first.number);
    if (found != metadata_nodes_.end()) return found->second;
    fail(first.location, spelling(first) + " is not defined");
  } else {
    if (first.token != Token::Metadata) expect(Token::Bang, "metadata");
    skip_brackets();
  }
  return first.location;
}

// Where each operand of a `!{...}` starts; nothing for any other node.
std::vector<Location> Parser::read_node_operands(Location node) {
  const Detour detour(*this, node);
  std::vector<Location> operands;
  if (!accept(Token::Bang) || !accept(Token::LeftBrace)) return operands;
  while (!at(Token::RightBrace) && !at(Token::End)) {
    operands.push_back(here());
    while (!accept(Token::Comma) && !at(Token::RightBrace) && !at(Token::End)) {
      at_opening_bracket() ? skip_brackets() : advance();
    }
  }
  return operands;
}

std::vector<Uint128> Parser::read_numbers(Location node) {
  const Detour detour(*this, node);
  std::vector<Uint128> numbers;
  expect(Token::Bang, "a list of numbers");
  expect(Token::LeftBrace, "'{'");
  do {
    numbers.push_back(parse_scalar_bits(parse_sized_type()));
  } while (accept(Token::Comma));
  expect(Token::RightBrace, "',' or '}'");
  return numbers;
}

uint32_t Parser::read_unroll_count(Location node) {
  for (Location operand : read_node_operands(node)) {
    const Detour to_operand(*this, operand);
    if (!at(Token::Metadata)) continue;
    const Detour to_property(*this, parse_node_reference());
    if (!accept(Token::Bang) || !accept(Token::LeftBrace) || !accept(Token::Bang)) continue;
    const std::string_view name = current().text;
    advance();
    if (name == "llvm.loop.unroll.disable") return 1;
    if (name == "llvm.loop.unroll.full" || name == "llvm.loop.unroll.enable") return kUnrollFully;
    if (name == "llvm.loop.unroll.count" && accept(Token::Comma)) {
      return static_cast<uint32_t>(parse_scalar_bits(parse_sized_type()));
    }
  }
  return 0;
}

void Parser::read_module_flags(Location node) {
  for (Location operand : read_node_operands(node)) {
    const Detour to_operand(*this, operand);
    const std::vector<Location> flag = read_node_operands(parse_node_reference());
    if (flag.size() != 3) continue;
    lexer_.seek(flag[1]);
    accept(Token::Bang);
    if (current().text != "amdhsa_code_object_version" && current().text != "amdgpu_code_object_version") continue;
    lexer_.seek(flag[2]);
    module_.code_object_version = static_cast<unsigned>(parse_scalar_bits(parse_sized_type()) / 100);
  }
}

// One `!name !node` after an instruction. `id` is kNoValue if the instruction left nothing behind.
void Parser::parse_attachment(ValueId id) {
  const std::string_view name = current().text;
  expect(Token::Metadata, "metadata");
  if ((name == "tbaa" || name == "dbg") && current().is_numbered && accept(Token::Metadata)) return;
  const Location node = parse_node_reference();
  if (id == kNoValue || !ok()) return;
  const Value& value = (*function_)[id];
  if (name == "range" && !value.type.is_void()) {
    // Several intervals come in rising order, so this one covers them all.
    const std::vector<Uint128> bounds = read_numbers(node);
    builder_.set_range(id, {static_cast<uint64_t>(bounds.front()), static_cast<uint64_t>(bounds.back())});
  } else if (name == "fpmath" && !value.type.is_void()) {
    builder_.set_max_ulps(id, std::bit_cast<float>(static_cast<uint32_t>(read_numbers(node).front())));
  } else if (name == "noalias.addrspace") {
    if (excludes_private(read_numbers(node))) builder_.add_access_flags(id, kNotPrivate);
  } else if (name == "llvm.loop") {
    function_->block(value.block).unroll_count = read_unroll_count(node);
  } else {
    builder_.add_access_flags(id, access_flag_for(name));
  }
}

}  // namespace gcnisel::ir

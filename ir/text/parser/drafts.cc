// Reads bodies on several threads, to the same module and the same error as on one.
//
// A body needs little but the heads of the module. So each thread has a parser and a copy of those heads to itself, and
// reads its bodies into that copy, as drafts. One thread then goes through the bodies in order, and moves each draft
// into the real module. Only the numbers of arrays and structs must change for that.
//
// A few bodies add to the module in other ways, with inline assembly for example, and the numbers that they get depend
// on all bodies before them. Those have no draft, and are read again in their turn. So is a body with an error.
#include <algorithm>
#include <utility>

#include "ir/text/parser/parser.h"
#include "ir/threads.h"
#include "ir/type_copier.h"

namespace gcnisel::ir {
namespace {

// Reading this much takes several times as long as starting a thread.
constexpr size_t kLeastBytesPerThread = 128 << 10;

// Of a module that has no bodies yet. All that a body needs of a variable is its space, and the rest may be large.
Module heads_of(const Module& module) {
  Module heads;
  heads.types = module.types;
  heads.functions = module.functions;
  heads.globals.resize(module.globals.size());
  for (size_t i = 0; i < heads.globals.size(); ++i) heads.globals[i].space = module.globals[i].space;
  return heads;
}

}  // namespace

struct Parser::Drafter {
  explicit Drafter(Parser& main)
      : module(heads_of(main.module_)), parser(module, main), types(module.types, main.types_) {}

  // It doesn't where most bodies must be read again.
  bool pays() const { return dropped_bytes <= kept_bytes + kLeastBytesPerThread; }

  Module module;
  Parser parser;
  TypeCopier types;
  size_t kept_bytes = 0;
  size_t dropped_bytes = 0;
};

struct Parser::Draft {
  Drafter* author = nullptr;  // Null if the body has no draft.
  std::vector<ValueId> aggregates;
  Lexeme highest_skipped_node;
};

Parser::Parser(Module& heads, const Parser& main) : Parser(heads, *main.module_.dialect, main.text_) {
  named_types_ = main.named_types_;
  global_names_ = main.global_names_;
  attribute_groups_ = main.attribute_groups_;
  metadata_nodes_ = main.metadata_nodes_;
}

Parser::Draft Parser::draft_body(const Body& body, Drafter& author) {
  const size_t num_functions = module_.functions.size();
  parse_body(body);
  Draft draft{.aggregates = {}, .highest_skipped_node = std::exchange(highest_skipped_node_, {})};
  if (!ok() || importer_.undo_additions(num_functions)) {
    function_->signature = std::exchange(*function_, {}).signature;
    author.dropped_bytes += body.end - body.begin;
    return draft;
  }
  author.kept_bytes += body.end - body.begin;
  draft.author = &author;
  for (ValueId id = 0; id < function_->num_values(); ++id) {
    if (function_->type_of(id).is_aggregate()) draft.aggregates.push_back(id);
  }
  return draft;
}

void Parser::adopt_body(const Body& body, const Draft& draft) {
  Function& function = module_.functions[body.function];
  function = std::move(draft.author->module.functions[body.function]);
  bool changes_constants = false;
  for (const ValueId id : draft.aggregates) {
    const Type type = draft.author->types.copy(function[id].type);
    changes_constants |= std::exchange(function[id].type, type) != type && function[id].block == kNoBlock;
  }
  if (changes_constants) function.constants_changed();
  if (draft.highest_skipped_node.token != Token::End) note_skipped_node(draft.highest_skipped_node);
}

void Parser::parse_bodies(size_t num_threads) {
  num_threads = std::min({num_threads, bodies_.size(), text_.size() / kLeastBytesPerThread});
  std::vector<std::optional<Drafter>> drafters(num_threads);
  std::vector<Draft> drafts(bodies_.size());
  if (num_threads > 1 && ok()) {
    for_each_on_threads(bodies_.size(), num_threads, [&](size_t thread, size_t i) {
      Drafter& drafter = drafters[thread] ? *drafters[thread] : drafters[thread].emplace(*this);
      drafts[i] = drafter.parser.draft_body(bodies_[i], drafter);
      return drafter.parser.ok() && drafter.pays();
    });
  }
  for (size_t i = 0; i < bodies_.size() && ok(); ++i) {
    drafts[i].author != nullptr ? adopt_body(bodies_[i], drafts[i]) : parse_body(bodies_[i]);
    if (ok()) find_positions(module_.functions[bodies_[i].function].lines);
  }
}

}  // namespace gcnisel::ir

#include "isel/rules/reader.h"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "isel/rules/elaborator.h"

namespace gcnisel::rules {
namespace {

constexpr std::array<std::string_view, 11> kTraits = {"commutative", "effect",  "convergent", "divergent",
                                                      "uniform",     "opaque",  "access",     "structural",
                                                      "comparison",  "integer", "custom"};

bool is_list_of_atoms(const Sexpr& form) { return form.is_list() && std::ranges::all_of(form.items, &Sexpr::is_atom); }

std::vector<Sexpr> tail(const Sexpr& form) { return {form.items.begin() + 1, form.items.end()}; }

class Reader {
 public:
  Reader(std::span<const machine::InstrInfo> instructions, Errors& errors) : errors_(errors) {
    declarations_.instructions = instructions;
  }

  Program read(std::span<const SourceFile> files, Reading reading) {
    std::vector<std::vector<Sexpr>> forms;
    for (const SourceFile& file : files) {
      for (const Sexpr& form : forms.emplace_back(parse_sexprs(file.path, file.text, errors_))) declare(form, file);
    }
    for (const Sexpr& form : exclusives_) read_exclusive(form);
    for (const auto& [node, copies] : meanings_) read_meaning(*node, copies);
    for (const auto& [function, condition] : promises_) read_promise(*function, condition);
    for (size_t i = 0; i < files.size(); ++i) {
      if (reading == Reading::Everything && !files[i].imported) read_rules(forms[i]);
    }
    return std::move(program_);
  }

 private:
  bool expect(bool holds, const Sexpr& form, const char* shape) {
    if (!holds) errors_.add(form.where, "expected ", shape);
    return holds;
  }

  // Patterns and expressions have separate names, but nodes are in both.
  bool claim(const Sexpr& name, std::initializer_list<std::set<std::string>*> spaces) {
    bool is_new = true;
    for (std::set<std::string>* space : spaces) is_new &= space->insert(snake_case(name.text)).second;
    if (!is_new) errors_.add(name.where, "'", name.text, "' is already declared");
    return is_new;
  }

  void declare(const Sexpr& form, const SourceFile& file) {
    const std::string head = form.head();
    if (head == "node") {
      declare_node(form, file);
    } else if (head == "predicate" || head == "function" || head == "matcher") {
      declare_external(form);
    } else if (head == "constant") {
      declare_constant(form);
    } else if (head == "define") {
      if (expect(form.size() == 3 && is_list_of_atoms(form[1]) && form[1].size() > 0, form,
                 "(define (NAME PARAMETER...) BODY)") &&
          claim(form[1][0], {&expression_names_})) {
        declarations_.macros[snake_case(form[1].head())] = {tail(form[1]), form[2]};
      }
    } else if (head == "exclusive") {
      exclusives_.push_back(form);
    } else {
      expect(head == "ruleset" || head == "rule" || head == "ordered", form, "a declaration or a rule");
    }
  }

  Type read_type(const Sexpr& form) {
    const std::optional<Type> type = parse_type(form.text);
    if (!type) errors_.add(form.where, "unknown type '", form.text, "'");
    return type.value_or(Type::Any);
  }

  // A node's declaration, once for each choice of its type parameters and without their list.
  std::vector<Sexpr> expand_node(Sexpr form) {
    if (form.size() < 3 || form[2].head() != "for") return {form};
    const std::vector<Sexpr> parameters = tail(form[2]);
    form.items.erase(form.items.begin() + 2);
    std::vector<Sexpr> copies = {form};
    for (const Sexpr& parameter : parameters) {
      if (!expect(is_list_of_atoms(parameter) && parameter.size() > 1, parameter, "(NAME TYPE...)")) continue;
      for (const Sexpr& copy : std::exchange(copies, {})) {
        for (const Sexpr& type : tail(parameter)) copies.push_back(substitute(copy, {parameter[0]}, {type}));
      }
    }
    return copies;
  }

  void declare_node(const Sexpr& written, const SourceFile& file) {
    const std::vector<Sexpr> copies = expand_node(written);
    const Sexpr& form = copies[0];
    if (!expect(form.size() >= 4 && form[1].is_atom() && is_list_of_atoms(form[2]), form,
                "(node NAME (OPERAND-TYPE...) RESULT-TYPE TRAIT...)") ||
        !claim(form[1], {&pattern_names_, &expression_names_})) {
      return;
    }
    NodeDeclaration& node = program_.nodes.emplace_back();
    declarations_.nodes[snake_case(form[1].text)] = &node;
    node.name = form[1].text;
    node.file = &file;
    for (const Sexpr& copy : copies) {
      Signature& signature = node.signatures.emplace_back();
      for (const Sexpr& operand : copy[2].items) signature.operands.push_back(read_type(operand));
      signature.result = read_type(copy[3]);
    }
    for (size_t i = 4; i < form.size(); ++i) {
      if (form[i].head() == "means" && form[i].size() == 2 && i + 1 == form.size()) {
        meanings_.emplace_back(&node, copies);
      } else if (expect(std::ranges::find(kTraits, form[i].text) != kTraits.end(), form[i],
                        "a trait, or (means EXPRESSION) at the end")) {
        node.traits.push_back(form[i].text);
        node.commutative |= form[i].text == "commutative" &&
                            expect(node.num_operands() >= 2, form[i], "two operands for a commutative node");
      }
    }
  }

  void read_meaning(NodeDeclaration& node, const std::vector<Sexpr>& copies) {
    Errors misfits;
    for (const Sexpr& copy : copies) {
      const Sexpr& means = copy.items.back();
      Sexpr pattern{Sexpr::Kind::List, means.where, {}, {}};
      const auto add = [&](const std::string& name, const Sexpr& type) {
        pattern.items.push_back({Sexpr::Kind::Atom, means.where, absl::StrCat(name, ".", type.text), {}});
      };
      add(node.name, copy[3]);
      for (size_t i = 0; i < node.num_operands(); ++i) add(std::string(1, static_cast<char>('a' + i)), copy[2][i]);
      Rule heading;
      heading.name = node.name;
      heading.where = means.where;
      auto meaning = Elaborator(declarations_, RuleSetKind::Combine, heading).run(pattern, {}, means[1], misfits);
      if (meaning) node.meanings.push_back(*std::move(meaning));
    }
    if (node.meanings.empty()) errors_.add_all(misfits);
  }

  Parameter read_parameter(const Sexpr& form) {
    if (form.text == "int") return {Sort::Int};
    if (form.text == "operand") return {Sort::Operand};
    if (form.text == "node" || form.text == "same") return {Sort::Node, Type::Any, form.text == "same"};
    return {Sort::Node, read_type(form)};
  }

  void read_promise(External& function, const Sexpr& condition) {
    auto promise = Elaborator(declarations_, RuleSetKind::Combine, {}).promise(function, condition, errors_);
    if (promise) function.promise = std::make_shared<const Rule>(*std::move(promise));
  }

  void declare_external(Sexpr form) {
    const Sexpr last = form.items.back();
    const bool has_promise = last.head() == "ensures" && last.size() == 2;
    if (has_promise) form.items.pop_back();
    const bool is_function = form.head() == "function";
    const bool is_matcher = form.head() == "matcher";
    if (!expect(form.size() == (is_function ? 4 : 3) && form[1].is_atom() && is_list_of_atoms(form[2]), form,
                is_function ? "a name, a list of kinds and a result kind" : "a name and a list of kinds") ||
        !claim(form[1], {is_matcher ? &pattern_names_ : &expression_names_})) {
      return;
    }
    const std::string name = snake_case(form[1].text);
    External& external = (is_matcher ? program_.matchers : program_.functions)[name];
    (is_matcher ? declarations_.matchers : declarations_.functions)[name] = &external;
    external.name = name;
    external.is_predicate = !is_function && !is_matcher;
    for (const Sexpr& kind : form[2].items) external.parameters.push_back(read_parameter(kind));
    if (is_function) external.result = read_parameter(form[3]);
    if (has_promise && expect(!is_matcher && external.result.sort == Sort::Int, last, "an int result, for 'ensures'")) {
      promises_.emplace_back(&external, last[1]);
    }
    if (external.result.same_type) {
      expect(!external.parameters.empty() && external.parameters[0].sort == Sort::Node, form[2],
             "a node as the first argument, for 'same' to refer to");
    }
  }

  void declare_constant(const Sexpr& form) {
    const std::optional<Literal> literal = form.size() == 3 ? parse_literal(form[2].text) : std::nullopt;
    if (!expect(form.size() == 3 && form[1].is_atom() && (literal || form[2].kind == Sexpr::Kind::String), form,
                "(constant NAME NUMBER) or (constant NAME \"C++\")") ||
        !claim(form[1], {&constant_names_})) {
      return;
    }
    Expression& value = declarations_.constants[snake_case(form[1].text)];
    value.kind = literal ? Expression::Kind::Literal : Expression::Kind::Verbatim;
    value.literal = literal.value_or(Literal{});
    value.sort = value.literal.is_float ? Sort::Float : Sort::Int;
    value.text = form[2].text;
  }

  void read_exclusive(const Sexpr& form) {
    ++num_groups_;
    for (const Sexpr& name : tail(form)) {
      const auto found = program_.functions.find(snake_case(name.text));
      if (expect(found != program_.functions.end() && found->second.is_predicate, name, "a declared predicate")) {
        found->second.exclusive_groups.push_back(num_groups_);
      }
    }
  }

  RuleSet* open_rule_set(const Sexpr& form) {
    if (!expect(form.size() == 3 && form[1].is_atom() && (form[2].text == "combine" || form[2].text == "select"), form,
                "(ruleset NAME combine) or (ruleset NAME select)")) {
      return nullptr;
    }
    const RuleSetKind kind = form[2].text == "combine" ? RuleSetKind::Combine : RuleSetKind::Select;
    const std::string name = snake_case(form[1].text);
    const auto found = std::ranges::find(program_.rule_sets, name, &RuleSet::name);
    if (found == program_.rule_sets.end()) return &program_.rule_sets.emplace_back(RuleSet{name, kind, {}});
    return expect(found->kind == kind, form[2], "the kind that this rule set was first given") ? &*found : nullptr;
  }

  void read_rules(const std::vector<Sexpr>& forms) {
    RuleSet* set = nullptr;
    for (const Sexpr& form : forms) {
      if (form.head() == "ruleset") set = open_rule_set(form);
      if (form.head() != "rule" && form.head() != "ordered") continue;
      if (!expect(set != nullptr, form, "(ruleset NAME KIND) before the first rule")) return;
      ++num_groups_;
      for (const Sexpr& rule : form.head() == "rule" ? std::vector{form} : tail(form)) {
        if (!expect(rule.head() == "rule" && rule.size() >= 4 && rule[1].is_atom(), rule, kRuleShape)) continue;
        const auto [first, is_new] = rule_places_.try_emplace(snake_case(rule[1].text), rule.where);
        if (is_new) {
          read_rows(rule, *set);
        } else {
          errors_.add(rule.where, "there is already a rule '", rule[1].text, "', at ", first->second.to_string());
        }
      }
    }
  }

  // Expands the rule's first `for`, and goes on with each row.
  void read_rows(Sexpr form, RuleSet& set) {
    const auto found = std::ranges::find(form.items, "for", &Sexpr::head);
    if (found == form.items.end()) return read_row(form, set);
    const Sexpr table = std::move(*found);
    form.items.erase(found);
    if (!expect(table.size() > 2 && is_list_of_atoms(table[1]), table, "(for (NAME...) (VALUE...)...)")) return;
    for (size_t i = 2; i < table.size(); ++i) {
      if (expect(table[i].is_list() && table[i].size() == table[1].size(), table[i], "one value for each name")) {
        Sexpr row = substitute(form, table[1].items, table[i].items);
        row.items[1] = form[1];
        read_rows(std::move(row), set);
      }
    }
  }

  void read_row(const Sexpr& form, RuleSet& set) {
    Rule heading;
    heading.name = form[1].text;
    heading.where = form.where;
    heading.group = num_groups_;
    std::span<const Sexpr> parts = std::span(form.items).subspan(2);
    if (!parts.empty() && parts[0].head() == "priority") {
      const std::optional<Literal> value = parts[0].size() == 2 ? parse_literal(parts[0][1].text) : std::nullopt;
      if (!expect(value && !value->is_float, parts[0], "(priority INTEGER)")) return;
      heading.priority = static_cast<int64_t>(value->integer);
      parts = parts.subspan(1);
    }
    const bool guarded = parts.size() > 1 && parts[1].head() == "when";
    if (!expect(parts.size() == (guarded ? 3 : 2), form, kRuleShape)) return;
    const std::vector<Sexpr> guards = guarded ? tail(parts[1]) : std::vector<Sexpr>{};
    auto rule = Elaborator(declarations_, set.kind, heading).run(parts[0], guards, parts.back(), errors_);
    if (rule) set.rules.push_back(*std::move(rule));
  }

  static constexpr const char* kRuleShape = "(rule NAME [(priority N)] [(for ...)]... PATTERN [(when ...)] RESULT)";

  Errors& errors_;
  Program program_;
  Declarations declarations_;
  std::set<std::string> pattern_names_;
  std::set<std::string> expression_names_;
  std::set<std::string> constant_names_;
  std::map<std::string, Location> rule_places_;
  std::vector<Sexpr> exclusives_;
  std::vector<std::pair<NodeDeclaration*, std::vector<Sexpr>>> meanings_;
  std::vector<std::pair<External*, Sexpr>> promises_;
  uint32_t num_groups_ = 0;
};

}  // namespace

Program read_program(std::span<const SourceFile> files, std::span<const machine::InstrInfo> instructions,
                     Reading reading, Errors& errors) {
  return Reader(instructions, errors).read(files, reading);
}

}  // namespace gcnisel::rules

#include "prove/solve/cache.h"

#include <stdexcept>
#include <unordered_map>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "prove/solve/solver.h"

namespace gcnisel::prove {
namespace {

class Hash {
 public:
  void add(uint64_t word) {
    state_ = (state_ ^ word) * 0x9e3779b97f4a7c15;
    state_ = (state_ ^ state_ >> 29) * 0xd6e8feb86659fd93;
    state_ ^= state_ >> 32;
  }
  void add_text(std::string_view text) {
    add(text.size());
    for (const char letter : text) add(static_cast<unsigned char>(letter));
  }
  uint64_t value() const { return state_; }

 private:
  uint64_t state_ = 1;
};

// Hashes the structure of terms. Z3's own text and hashes depend on the terms that were made before.
class TermHasher {
 public:
  uint64_t of(const Term& term) {
    if (const auto found = hashes_.find(term.id()); found != hashes_.end()) return found->second;
    Hash hash;
    hash.add(of_function(term.decl()));
    for (unsigned i = 0; i < term.num_args(); ++i) hash.add(of(term.arg(i)));
    return hashes_[term.id()] = hash.value();
  }

 private:
  // Z3 prints a function without its parameters, such as the value of a constant or the bits that it extracts.
  uint64_t of_function(const z3::func_decl& function) {
    const auto [entry, is_new] = hashes_.try_emplace(Z3_get_ast_id(function.ctx(), function));
    if (is_new) {
      Hash hash;
      hash.add_text(function.name().str());
      hash.add_text(function.range().to_string());
      for (unsigned i = 0; i < Z3_get_decl_num_parameters(function.ctx(), function); ++i) {
        const Z3_parameter_kind kind = Z3_get_decl_parameter_kind(function.ctx(), function, i);
        if (kind == Z3_PARAMETER_INT) {
          hash.add(Z3_get_decl_int_parameter(function.ctx(), function, i));
        } else if (kind == Z3_PARAMETER_RATIONAL) {
          hash.add_text(Z3_get_decl_rational_parameter(function.ctx(), function, i));
        } else {
          throw std::logic_error("cannot hash the parameters of " + function.to_string());
        }
      }
      entry->second = hash.value();
    }
    return entry->second;
  }

  std::unordered_map<unsigned, uint64_t> hashes_;
};

Statement statement_of(const Claim& claim) {
  try {
    return claim.state();
  } catch (const Obstacle& obstacle) {
    return {.obstacle = obstacle.reason};
  }
}

// Steps, hints and splits are left out: they change how hard a claim is, and not whether it holds. So an unproved claim
// that has gained some is tried again only with more effort.
std::string key_of(const Statement& statement) {
  TermHasher terms;
  Hash hash;
  hash.add(kSolverVersion);
  hash.add_text(statement.obstacle);
  for (const std::vector<Case>* cases : {&statement.cases, &statement.narrower}) {
    hash.add(cases->size());
    for (const Case& query : *cases) {
      hash.add(query.group);
      hash.add(terms.of(query.premise));
      hash.add(terms.of(query.goal));
      for (const Choice& choice : query.choices) hash.add(terms.of(choice.variable));
    }
  }
  return absl::StrCat(absl::Hex(hash.value(), absl::kZeroPad16));
}

}  // namespace

Cache::Cache(std::string_view text) {
  for (const auto line : absl::StrSplit(std::string(text), '\n')) {
    const std::vector<std::string> fields = absl::StrSplit(line, absl::MaxSplits(' ', 3));
    if (fields.size() == 3 && fields[2] == "proved") known_[fields[0]] = {};
    if (fields.size() == 4 && fields[2] == "unproved") known_[fields[0]] = {Verdict::Unproved, fields[3]};
  }
}

Cache::Entry Cache::look_up(const Claim& claim, unsigned effort) {
  restart_names();
  const Statement statement = statement_of(claim);
  if (statement.cases.empty()) return {"", {Verdict::Unproved, statement.obstacle}};
  const std::string key = key_of(statement);
  const auto found = known_.find(key);
  if (found != known_.end() && (found->second.verdict == Verdict::Proved || effort == 1)) return {key, found->second};
  ++num_solved_;
  return {key, known_[key] = solve(statement, effort)};
}

std::string Cache::text(std::span<const Claim> claims) {
  std::string text;
  for (const Claim& claim : claims) {
    const auto [key, answer] = look_up(claim, 1);
    if (key.empty() || answer.verdict == Verdict::Refuted) continue;
    const std::string outcome = answer.verdict == Verdict::Proved ? "proved" : "unproved " + answer.detail;
    absl::StrAppend(&text, key, " ", claim.name, " ", outcome, "\n");
  }
  return text;
}

}  // namespace gcnisel::prove

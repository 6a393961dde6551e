#include "prove/terms/paths.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace gcnisel::prove {
namespace {

// A depth-first walk of the tree of decisions.
class Walk {
 public:
  Walk() : outer_(std::exchange(innermost(), this)) {}
  Walk(const Walk&) = delete;
  Walk& operator=(const Walk&) = delete;
  ~Walk() { innermost() = outer_; }

  static Walk& current() {
    if (innermost() == nullptr) throw std::logic_error("a branch on a term, outside for_each_path");
    return *innermost();
  }

  bool decide(const Term& condition) {
    for (size_t i = 0; i < questions_.size(); ++i) {
      if (z3::eq(questions_[i], condition)) return answers_[i];
    }
    questions_.push_back(condition);
    if (answers_.size() < questions_.size()) answers_.push_back(true);
    return answers_[questions_.size() - 1];
  }

  Term condition(size_t most_answers) const {
    std::vector<Term> taken;
    for (size_t i = questions_.size() - std::min(questions_.size(), most_answers); i < questions_.size(); ++i)
      taken.push_back(answers_[i] ? questions_[i] : !questions_[i]);
    return all_of(taken);
  }

  // Returns whether a path is left.
  bool advance() {
    questions_.clear();
    while (!answers_.empty() && !answers_.back()) answers_.pop_back();
    if (!answers_.empty()) answers_.back() = false;
    return !answers_.empty();
  }

 private:
  static Walk*& innermost() {
    thread_local Walk* walk = nullptr;
    return walk;
  }

  Walk* outer_;
  std::vector<Term> questions_;
  std::vector<bool> answers_;
};

}  // namespace

bool decide(const Term& condition) {
  const Term simple = condition.simplify();
  return simple.is_true() || (!simple.is_false() && Walk::current().decide(condition));
}

Term path_condition(size_t most_answers) { return Walk::current().condition(most_answers); }

void for_each_path(const std::function<void()>& run) {
  Walk walk;
  do {
    run();
  } while (walk.advance());
}

std::vector<Term> merge_paths(const std::function<std::vector<Term>()>& run) {
  std::vector<Term> merged;
  for_each_path([&] {
    std::vector<Term> results = run();
    for (size_t i = 0; i < merged.size(); ++i) results[i] = z3::ite(path_condition(), results[i], merged[i]);
    merged = std::move(results);
  });
  return merged;
}

}  // namespace gcnisel::prove

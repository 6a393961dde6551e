#include "driver/target.h"

#include "dag/combine/rewriter.h"

namespace gcnisel::driver {

std::vector<const dag::RuleInfo*> with_generic_rules(std::initializer_list<std::span<const dag::RuleInfo>> sets) {
  std::vector<const dag::RuleInfo*> rules;
  for (const auto& some_sets : {{dag::simplify_rules, dag::narrow_rules, dag::expand_rules}, sets}) {
    for (const std::span<const dag::RuleInfo> set : some_sets) {
      for (const dag::RuleInfo& rule : set) rules.push_back(&rule);
    }
  }
  return rules;
}

}  // namespace gcnisel::driver

#include "isel/rules/generate/ordering.h"

#include <algorithm>
#include <map>
#include <set>

namespace gcnisel::rules {
namespace {

// A rule at one of its typings.
struct Instance {
  const Rule* rule;
  std::vector<Candidate> candidates;
  std::vector<size_t> after;  // The instances that overlap it and must be tried first.
};

bool overlap(const Instance& a, const Instance& b) {
  return std::ranges::any_of(a.candidates, [&](const Candidate& one) {
    return !std::ranges::all_of(b.candidates, [&](const Candidate& other) { return one.excludes(other); });
  });
}

bool covers(const Instance& general, const Candidate& special) {
  return std::ranges::any_of(general.candidates, [&](const Candidate& candidate) { return candidate.covers(special); });
}

bool covers(const Instance& general, const Instance& special) {
  return std::ranges::all_of(special.candidates,
                             [&](const Candidate& candidate) { return covers(general, candidate); });
}

// Of two rules that overlap, whether the one that is written later is tried first.
bool later_goes_first(const Instance& earlier, const Instance& later, Errors& errors) {
  if (earlier.rule->priority != later.rule->priority) return later.rule->priority > earlier.rule->priority;
  if (earlier.rule->group == later.rule->group) return false;
  const bool later_is_special = covers(earlier, later);
  if (later_is_special == covers(later, earlier)) {
    errors.add(later.rule->where, "'", later.rule->name, "' overlaps '", earlier.rule->name, "' (",
               earlier.rule->where.to_string(), "); give one a priority, or put both in one 'ordered'");
  }
  return later_is_special && !covers(later, earlier);
}

// Appends the candidates in source order, as far as the instances' `after` lists allow.
void append_sorted(std::vector<Instance>& instances, std::vector<Candidate>& out, Errors& errors) {
  std::vector<bool> placed(instances.size());
  const auto is_ready = [&](size_t i) {
    return !placed[i] && std::ranges::all_of(instances[i].after, [&](size_t other) { return bool{placed[other]}; });
  };
  for (size_t count = 0; count < instances.size(); ++count) {
    size_t next = 0;
    while (next < instances.size() && !is_ready(next)) ++next;
    if (next == instances.size()) {
      const Rule& rule = *instances[std::find(placed.begin(), placed.end(), false) - placed.begin()].rule;
      errors.add(rule.where, "'", rule.name,
                 "' follows rules whose 'ordered' and specificity disagree; add a priority");
      return;
    }
    placed[next] = true;
    std::ranges::move(instances[next].candidates, std::back_inserter(out));
  }
}

}  // namespace

std::vector<Candidate> order_candidates(const RuleSet& set, Errors& errors) {
  std::map<std::string, std::vector<Instance>> by_root;
  for (const Rule& rule : set.rules) {
    auto& instances = by_root[rule.pattern.node != nullptr ? rule.pattern.node->name : "constant"];
    for (const Typing& typing : rule.typings) instances.push_back({&rule, candidates_of(rule, typing), {}});
  }

  std::vector<Candidate> ordered;
  std::set<const Rule*> can_fire;
  std::map<const Rule*, const Rule*> shadowed_by;
  for (auto& [root, instances] : by_root) {
    for (size_t later = 0; later < instances.size(); ++later) {
      for (size_t earlier = 0; earlier < later; ++earlier) {
        if (!overlap(instances[earlier], instances[later])) continue;
        const bool swapped = later_goes_first(instances[earlier], instances[later], errors);
        instances[swapped ? earlier : later].after.push_back(swapped ? later : earlier);
      }
    }
    for (const Instance& instance : instances) {
      for (const Candidate& candidate : instance.candidates) {
        const auto shadow =
            std::ranges::find_if(instance.after, [&](size_t other) { return covers(instances[other], candidate); });
        if (shadow == instance.after.end()) {
          can_fire.insert(instance.rule);
        } else {
          shadowed_by[instance.rule] = instances[*shadow].rule;
        }
      }
    }
    append_sorted(instances, ordered, errors);
  }

  for (const Rule& rule : set.rules) {
    if (can_fire.contains(&rule)) continue;
    const Rule* shadow = shadowed_by[&rule];
    errors.add(rule.where, "'", rule.name, "' can never fire: ",
               shadow == nullptr ? "its conditions contradict each other"
                                 : absl::StrCat("'", shadow->name, "' (", shadow->where.to_string(), ") comes first"));
  }
  return ordered;
}

}  // namespace gcnisel::rules

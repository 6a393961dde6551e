// Answers by the hash of their queries. The text form has a line for each: HASH NAME proved, or HASH NAME unproved WHY.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>

#include "prove/claim.h"

namespace gcnisel::prove {

class Cache {
 public:
  // A line that makes no sense is no answer.
  explicit Cache(std::string_view text = {});

  // Calls the solver unless these very queries have been answered. More effort reopens all but a proof.
  Answer answer(const Claim& claim, unsigned effort = 1) { return look_up(claim, effort).answer; }

  // The answers to these claims, without the refutations.
  std::string text(std::span<const Claim> claims);
  unsigned num_solved() const { return num_solved_; }

 private:
  struct Entry {
    std::string key;  // Empty if nothing can be put to the solver.
    Answer answer;
  };

  Entry look_up(const Claim& claim, unsigned effort);

  std::map<std::string, Answer> known_;
  unsigned num_solved_ = 0;
};

}  // namespace gcnisel::prove

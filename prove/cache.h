// Answers by the hash of their queries. The text form has a line for each: HASH NAME proved, or HASH NAME unproved WHY.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "prove/claim.h"

namespace gcnisel::prove {

class Cache {
 public:
  // A line that makes no sense is no answer.
  explicit Cache(std::string_view text = {});

  // Calls the solver unless these very queries have been answered with this effort. A refutation is never kept.
  Answer answer(const Claim& claim, unsigned effort = 1);

  // The answers that were asked for, in that order.
  const std::string& text() const { return text_; }
  unsigned num_solved() const { return num_solved_; }

 private:
  std::map<std::string, Answer> known_;
  std::string text_;
  unsigned num_solved_ = 0;
};

}  // namespace gcnisel::prove

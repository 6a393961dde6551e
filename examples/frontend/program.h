// A small language of array expressions over floats.
//
//   input x, y                   arrays of one length
//   param alpha                  a number that comes with the launch
//   let d = x - alpha * y        + - * /, abs, sqrt, min, max, and where(a < b, then, else)
//   output z = sqrt(abs(d))      an array
//   sum squares = d * d          one number, over all elements
//   max peak = abs(d)
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace arrays {

struct Expression {
  enum Kind { kNumber, kInput, kParam, kAdd, kSub, kMul, kDiv, kNegate, kAbs, kSqrt, kMin, kMax, kWhereLess };

  Kind kind;
  size_t offset;                        // In the source.
  std::array<size_t, 4> operands = {};  // Earlier expressions, or the number of an input or a param.
  float number = 0;
};

struct Output {
  enum Kind { kArray, kSum, kMax };

  Kind kind;
  std::string name;
  size_t expression;
  size_t offset;
};

struct Program {
  std::vector<std::string> inputs;
  std::vector<std::string> params;
  std::vector<Expression> expressions;
  std::vector<Output> outputs;
};

// Throws std::runtime_error, with the line.
Program parse(std::string_view source);

// On the host: the value of each expression at one element.
std::vector<float> evaluate(const Program& program, std::span<const float> inputs, std::span<const float> params);

}  // namespace arrays

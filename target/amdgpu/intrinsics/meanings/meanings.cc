#include "target/amdgpu/intrinsics/meanings/meanings.h"

#include <bit>
#include <cmath>

namespace gcnisel::amdgpu {

using ir::interpret::Answer;
using ir::interpret::Scalar;

bool Meanings::execute(ir::interpret::Call& call) const {
  if (call.instruction().calls_any(ir::kConvergent)) return execute_across_lanes(call);
  const auto give = [&](ir::Uint128 bits) {
    call.result(0)[0] = Scalar::of(bits);
    return true;
  };
  const auto count_lanes_below = [&](unsigned first) {
    const uint64_t lanes_below = (uint64_t{1} << call.first_lane()) - 1;
    const auto counted = static_cast<uint32_t>(call.bits(0, 0) & lanes_below >> first);
    return give(static_cast<uint32_t>(call.bits(0, 1) + std::popcount(counted)));
  };
  switch (amdgcn_of(call.instruction())) {
    case Amdgcn::DispatchPtr: return give(call.runtime_object(kDispatchPacket));
    case Amdgcn::ImplicitArgPtr: return give(call.runtime_object(kHiddenArguments));
    case Amdgcn::PlainBufferFormat: return give(plain_buffer_format(subtarget_));
    case Amdgcn::WavefrontSize: return give(wave_size());
    case Amdgcn::MbcntLo: return count_lanes_below(0);
    case Amdgcn::MbcntHi: return count_lanes_below(32);
    default: return execute_on_buffer(call);
  }
}

Answer Meanings::compute(const ir::Value& call, ir::Type from, const Scalar& a, const Scalar& b,
                         const Scalar& c) const {
  constexpr Answer kUnsupported = {.problem = Answer::Problem::Unsupported};
  if (!from.is_float()) {
    return from == ir::kI32 ? compute_integer(amdgcn_of(call), call.type, a.bits, b.bits, c.bits) : kUnsupported;
  }
  const double x = decode(from, a);
  const auto approximately = [&](double exact) {
    return Answer{ir::interpret::encode(from, exact), Answer::Problem::ManyResults};
  };
  switch (amdgcn_of(call)) {
    case Amdgcn::HwSqrt: return approximately(std::sqrt(x));
    case Amdgcn::Rcp: return approximately(1 / x);
    case Amdgcn::Rsq: return approximately(1 / std::sqrt(x));
    case Amdgcn::HwExp2: return approximately(std::exp2(x));
    case Amdgcn::HwLog2: return approximately(std::log2(x));
    case Amdgcn::Class: {
      ir::Value generic = call;
      generic.call.intrinsic = ir::Intrinsic::IsFpClass;
      return ir::interpret::compute(generic, from, a, b, c);
    }
    default: return kUnsupported;
  }
}

}  // namespace gcnisel::amdgpu

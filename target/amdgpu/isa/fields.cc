#include "target/amdgpu/isa/fields.h"

namespace gcnisel::amdgpu::fields {
namespace {

// Each generation is an earlier one, with its changes.

constexpr Layout gfx6() {
  Layout layout;
  layout.has_smrd = true;
  layout.smem = {.prefix = {0xc0000000, 6}, .code = {18, 8}, .offset = {32, 21}, .glc = {16, 1}};
  layout.vop3 = {0xd0000000, 6};
  layout.vop3p = {0xd3800000, 9};
  layout.vop3_code = {17, 9};
  layout.vop3_clamp = {11, 1};
  layout.first_vop1_code = 0x180;
  layout.ds_code = {18, 8};
  layout.ds_gds = {17, 1};
  layout.mubuf = {.prefix = {0xe0000000, 6},
                  .code = {18, 7},
                  .data = {40, 8},
                  .resource = {48, 5},
                  .scalar = {56, 8},
                  .glc = {14, 1},
                  .slc = {54, 1},
                  .lds = {16, 1},
                  .accumulator = {55, 1},
                  .has_address = {12, 1},
                  .has_index = {13, 1},
                  .addr64 = {15, 1},
                  .address = {32, 8},
                  .offset = {0, 12}};
  layout.flat = {.prefix = {0xdc000000, 6},
                 .code = {18, 7},
                 .segment = {14, 2},
                 .data = {40, 8},
                 .result = {56, 8},
                 .scalar = {48, 7},
                 .glc = {16, 1},
                 .slc = {17, 1},
                 .sc1 = {25, 1},
                 .lds = {13, 1},
                 .accumulator = {55, 1},
                 .has_address = {13, 1},
                 .address = {32, 8},
                 .offset = {0, 13}};
  return layout;
}

constexpr Layout gfx8() {
  Layout layout = gfx6();
  layout.has_smrd = false;
  layout.vop3_code = {16, 10};
  layout.vop3_clamp = {15, 1};
  layout.first_vop1_code = 0x140;
  layout.ds_code = {17, 8};
  layout.ds_gds = {16, 1};
  layout.mubuf.slc = {17, 1};
  layout.mubuf.sc1 = {15, 1};
  layout.mubuf.addr64 = {};
  layout.flat_scratch_code = 102;
  return layout;
}

constexpr Layout gfx10() {
  Layout layout = gfx6();
  layout.has_smrd = false;
  layout.smem.prefix = {0xf4000000, 6};
  layout.smem.dlc = {14, 1};
  layout.vop3 = {0xd4000000, 6};
  layout.vop3p = {0xcc000000, 9};
  layout.vop3_code = {16, 10};
  layout.vop3_clamp = {15, 1};
  layout.compare_to_exec_bit = 0x10;
  layout.mubuf.sc1 = {15, 1};
  layout.mubuf.addr64 = layout.flat.has_address = {};
  layout.flat.sc1 = {12, 1};
  layout.flat.offset = {0, 12};
  layout.no_scalar_address = 0x7d;
  return layout;
}

constexpr Layout gfx11() {
  Layout layout = gfx10();
  layout.smem.glc = layout.flat.glc = {14, 1};
  layout.smem.dlc = layout.mubuf.sc1 = layout.flat.sc1 = {13, 1};
  layout.compare_to_exec_bit = 0x80;
  layout.mubuf.lds = layout.mubuf.accumulator = layout.flat.lds = layout.flat.accumulator = {};
  layout.mubuf.code = {18, 8};
  layout.mubuf.slc = {12, 1};
  layout.mubuf.has_address = {54, 1};
  layout.mubuf.has_index = layout.flat.has_address = {55, 1};
  layout.flat.segment = {16, 2};
  layout.flat.slc = {15, 1};
  layout.flat.offset = {0, 13};
  layout.no_scalar_address = 0x7c;
  layout.swaps_m0_and_null = true;
  return layout;
}

constexpr Layout gfx12() {
  Layout layout = gfx11();
  layout.smem = {.prefix = {0xf4000000, 6}, .code = {13, 6}, .offset = {32, 24}, .scope = {21, 2}};
  layout.mubuf = layout.flat = {.code = {14, 8},
                                .scalar = {0, 7},
                                .glc = {52, 1},
                                .slc = {53, 1},
                                .sc1 = {54, 1},
                                .scope = {50, 2},
                                .has_third_word = true,
                                .address = {0, 8},
                                .offset = {8, 24}};
  layout.mubuf.prefix = {0xc4000000, 6};
  layout.mubuf.data = layout.flat.result = {32, 8};
  layout.mubuf.resource = {43, 5};
  layout.mubuf.format = {55, 7};
  layout.mubuf.has_address = {62, 1};
  layout.mubuf.has_index = {63, 1};
  layout.flat.prefix = {0xec000000, 6};
  layout.flat.segment = {24, 2};
  layout.flat.has_address = {49, 1};
  layout.flat.data = {55, 8};
  return layout;
}

constexpr Layout kLayouts[] = {gfx6(), gfx8(), gfx10(), gfx11(), gfx12()};

}  // namespace

const Layout& layout_of(const Gpu& gpu) { return kLayouts[static_cast<size_t>(gpu.encodings)]; }

}  // namespace gcnisel::amdgpu::fields

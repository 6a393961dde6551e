// Products of 16 x 16 tiles of halves, on the matrix units of CDNA, RDNA 3 and RDNA 4.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

// A lane holds a part of row `lane % 16` of a factor, and SUMS elements of column `lane % 16` of the product.
#if defined(__GFX12__)
#define LANES 32
typedef half8 Factor;
typedef float8 Sums;
#define FIRST_TERM(lane) ((lane) / 16 * 8)
#define ROW_OF_SUM(lane, i) ((lane) / 16 * 8 + (i))
#define MULTIPLY_ADD(a, b, c) __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(a, b, c)
#elif defined(__GFX11__)
#define LANES 32
typedef half16 Factor;
typedef float8 Sums;
#define FIRST_TERM(lane) 0
#define ROW_OF_SUM(lane, i) ((lane) / 16 + 2 * (i))
#define MULTIPLY_ADD(a, b, c) __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(a, b, c)
#else
#define LANES 64
typedef half4 Factor;
typedef float4 Sums;
#define FIRST_TERM(lane) ((lane) / 16 * 4)
#define ROW_OF_SUM(lane, i) ((lane) / 16 * 4 + (i))
#define MULTIPLY_ADD(a, b, c) __builtin_amdgcn_mfma_f32_16x16x16f16(a, b, c, 0, 0, 0)
#endif
#define SUMS (256 / LANES)

#define GROUP 256
#define GROUP_ROWS 128
#define WAVE_TILES (GROUP_ROWS / 16 / (GROUP / LANES))
#define ALIGNED __attribute__((aligned(32)))
#define UNROLLED _Pragma("unroll") for

// Of the tile that starts at `corner`, in a matrix whose rows are `stride` apart.
#define LOAD_FACTOR(space, corner, stride, lane) (*(const space Factor *)((corner) + (lane) % 16 * (stride) + FIRST_TERM(lane)))

static void copy_block(local half *to, const global half *from, int rows, int columns, int stride)
{
    UNROLLED (int first = 0; first < rows * columns; first += 8 * GROUP) {
        int at = first + 8 * (int)get_local_id(0);
        *(local half8 *)(to + at) = *(const global half8 *)(from + at / columns * stride + at % columns);
    }
}

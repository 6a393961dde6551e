// C = A times the transpose of B, by blocks of 128 x 64 that go through LDS.
/* launches
[{"grid":[512,2],"group":[256,1],"args":[
  {"random":"f16","count":65536,"min":-2,"max":2,"step":0.25},
  {"random":"f16","count":32768,"min":-2,"max":2,"step":0.25},
  {"blank":"f16","count":32768,"out":{}},
  {"i32":128},{"i32":256}]}]
*/
#include "tiles.clh"
#define COLUMNS 64
#define DEPTH 32

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void matmul_f16(global const half *restrict a, global const half *restrict b, global half *restrict c, int n, int k)
{
    local half a_block[GROUP_ROWS * DEPTH] ALIGNED, b_block[COLUMNS * DEPTH] ALIGNED;
    int lane = get_local_id(0) % LANES, wave_row = get_local_id(0) / LANES * WAVE_TILES * 16;
    int group_row = get_group_id(0) * GROUP_ROWS, group_column = get_group_id(1) * COLUMNS;
    Sums sums[WAVE_TILES][COLUMNS / 16] = {};

    for (int base = 0; base < k; base += DEPTH) {
        copy_block(a_block, a + group_row * k + base, GROUP_ROWS, DEPTH, k);
        copy_block(b_block, b + group_column * k + base, COLUMNS, DEPTH, k);
        barrier(CLK_LOCAL_MEM_FENCE);
        UNROLLED (int term = 0; term < DEPTH; term += 16)
            UNROLLED (int i = 0; i < WAVE_TILES; i++)
                UNROLLED (int j = 0; j < COLUMNS / 16; j++)
                    sums[i][j] = MULTIPLY_ADD(LOAD_FACTOR(local, a_block + (wave_row + 16 * i) * DEPTH + term, DEPTH, lane),
                                              LOAD_FACTOR(local, b_block + 16 * j * DEPTH + term, DEPTH, lane), sums[i][j]);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    UNROLLED (int i = 0; i < WAVE_TILES; i++)
        UNROLLED (int j = 0; j < COLUMNS / 16; j++)
            UNROLLED (int s = 0; s < SUMS; s++)
                c[(group_row + wave_row + 16 * i + ROW_OF_SUM(lane, s)) * n + group_column + 16 * j + lane % 16] = sums[i][j][s];
}

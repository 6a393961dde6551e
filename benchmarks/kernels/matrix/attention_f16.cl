// Attention with a running softmax. The products are transposed, so that all of a lane's sums belong to one query.
/* launches
[{"grid":[256],"group":[256],"args":[
  {"random":"f16","count":8192,"min":-1,"max":1,"step":0.125},
  {"random":"f16","count":12288,"min":-1,"max":1,"step":0.125},
  {"random":"f16","count":12288,"min":-1,"max":1,"step":0.125},
  {"blank":"f16","count":8192,"out":{"abs":0.002}},
  {"i32":192},{"f32":0.18}]}]
*/
#include "tiles.clh"
#define HEAD 64
#define KEYS 32

static float of_lane(int lane, float value) { return as_float(__builtin_amdgcn_ds_bpermute(4 * lane, as_int(value))); }

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void attention_f16(global const half *restrict queries, global const half *restrict keys,
                   global const half *restrict transposed_values, global half *restrict out, int length, float scale)
{
    local half key_block[KEYS * HEAD] ALIGNED, value_block[HEAD * KEYS] ALIGNED, weights[GROUP_ROWS * KEYS] ALIGNED;
    int lane = get_local_id(0) % LANES, wave_row = get_local_id(0) / LANES * WAVE_TILES * 16;
    int first_query = get_group_id(0) * GROUP_ROWS + wave_row;
    Factor query[WAVE_TILES][HEAD / 16];
    Sums sums[WAVE_TILES][HEAD / 16] = {};
    float highest[WAVE_TILES], total[WAVE_TILES] = {};
    UNROLLED (int i = 0; i < WAVE_TILES; i++) {
        highest[i] = -INFINITY;
        UNROLLED (int d = 0; d < HEAD / 16; d++)
            query[i][d] = LOAD_FACTOR(global, queries + (first_query + 16 * i) * HEAD + 16 * d, HEAD, lane);
    }

    for (int base = 0; base < length; base += KEYS) {
        copy_block(key_block, keys + base * HEAD, KEYS, HEAD, HEAD);
        copy_block(value_block, transposed_values + base, HEAD, KEYS, length);
        barrier(CLK_LOCAL_MEM_FENCE);
        UNROLLED (int i = 0; i < WAVE_TILES; i++) {
            Sums scores[KEYS / 16] = {};
            float top = highest[i];
            UNROLLED (int j = 0; j < KEYS / 16; j++) {
                UNROLLED (int d = 0; d < HEAD / 16; d++)
                    scores[j] = MULTIPLY_ADD(LOAD_FACTOR(local, key_block + 16 * j * HEAD + 16 * d, HEAD, lane), query[i][d], scores[j]);
                UNROLLED (int s = 0; s < SUMS; s++)
                    top = __builtin_fmaxf(top, scores[j][s] * scale);
            }
            UNROLLED (int step = 16; step < LANES; step *= 2)
                top = __builtin_fmaxf(top, of_lane(lane ^ step, top));
            float fade = __builtin_amdgcn_exp2f(highest[i] - top);
            highest[i] = top;
            total[i] *= fade;
            UNROLLED (int d = 0; d < HEAD / 16; d++)
                sums[i][d] *= fade;
            UNROLLED (int j = 0; j < KEYS / 16; j++)
                UNROLLED (int s = 0; s < SUMS; s++) {
                    float weight = __builtin_amdgcn_exp2f(scores[j][s] * scale - top);
                    total[i] += weight;
                    weights[(wave_row + 16 * i + lane % 16) * KEYS + 16 * j + ROW_OF_SUM(lane, s)] = weight;
                }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        UNROLLED (int i = 0; i < WAVE_TILES; i++)
            UNROLLED (int j = 0; j < KEYS / 16; j++)
                UNROLLED (int d = 0; d < HEAD / 16; d++)
                    sums[i][d] = MULTIPLY_ADD(LOAD_FACTOR(local, value_block + 16 * d * KEYS + 16 * j, KEYS, lane),
                                              LOAD_FACTOR(local, weights + (wave_row + 16 * i) * KEYS + 16 * j, KEYS, lane), sums[i][d]);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    UNROLLED (int i = 0; i < WAVE_TILES; i++) {
        UNROLLED (int step = 16; step < LANES; step *= 2)
            total[i] += of_lane(lane ^ step, total[i]);
        UNROLLED (int d = 0; d < HEAD / 16; d++)
            UNROLLED (int s = 0; s < SUMS; s++)
                out[(first_query + 16 * i + lane % 16) * HEAD + 16 * d + ROW_OF_SUM(lane, s)] =
                    sums[i][d][s] * __builtin_amdgcn_rcpf(total[i]);
    }
}

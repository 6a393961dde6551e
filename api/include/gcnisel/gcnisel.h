/* The C interface of gcn-isel: compiles LLVM IR text or bitcode for AMD GPUs, and runs the code in a simulator.
 *
 * The library has no global state, and never prints or ends the process. Use each handle from one thread at a time;
 * separate ones share nothing. A function that makes a handle returns NULL only for lack of memory, and all others take
 * NULL as a handle that has failed for that reason. What a handle returns is valid until it is destroyed or run again.
 */
#ifndef GCNISEL_GCNISEL_H_
#define GCNISEL_GCNISEL_H_

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Such as "0.1.0". */
const char* gcnisel_version(void);

/* ---- Compiling ---- */

typedef struct gcnisel_compiler gcnisel_compiler;
typedef struct gcnisel_result gcnisel_result;

/* Only the library makes these two structs. Later versions add fields at their ends. */
typedef struct gcnisel_diagnostic {
  int is_error;  /* Otherwise a warning. */
  uint32_t line; /* Both count from 1, the column in bytes. They are 0 where there is no place. */
  uint32_t column;
  const char* file;
  const char* message;
  const char* text; /* All of it as the command prints it, with the source line and a caret. */
} gcnisel_diagnostic;

typedef struct gcnisel_kernel {
  const char* name;
  uint32_t vgprs; /* With the accumulators. */
  uint32_t agprs;
  uint32_t sgprs;
  uint32_t lds_bytes;
  uint32_t scratch_bytes; /* For each work-item. */
  uint32_t spilled_vgprs;
  uint32_t spilled_sgprs;
  uint32_t instructions;
  uint32_t occupancy;          /* Waves on one SIMD. */
  const char* occupancy_limit; /* "hardware", "vgprs", "sgprs", "lds" or "group-size" */
} gcnisel_kernel;

/* A compiler keeps its working memory, so later compilations are faster than the first. */
gcnisel_compiler* gcnisel_compiler_create(void);
void gcnisel_compiler_destroy(gcnisel_compiler* compiler);

/* Keeps a copy of `size` bytes of IR loaded, as -link-library does. Each later compilation takes from it what it uses
 * and doesn't define. `name` may be NULL. Returns NULL on success, and otherwise what went wrong. */
const char* gcnisel_compiler_add_library(gcnisel_compiler* compiler, const char* name, const char* data, size_t size);

/* Compiles `size` bytes of IR. Diagnostics carry `name`, which may be NULL. The options are spelled as on the command
 * line, such as "-mcpu=gfx942" and "-filetype=hsaco". The result may outlive the compiler. */
gcnisel_result* gcnisel_compile(gcnisel_compiler* compiler, const char* name, const char* text, size_t size,
                                const char* const* options, size_t num_options);
void gcnisel_result_destroy(gcnisel_result* result);

/* If 0, the last diagnostic is the error. */
int gcnisel_result_ok(const gcnisel_result* result);
/* The output, with a NUL after it that `size` doesn't count. `size` may be NULL. */
const char* gcnisel_result_output(const gcnisel_result* result, size_t* size);
/* These return NULL past the last one. */
const gcnisel_diagnostic* gcnisel_result_diagnostic(const gcnisel_result* result, size_t index);
const gcnisel_kernel* gcnisel_result_kernel(const gcnisel_result* result, size_t index);

/* ---- Simulating ---- */

typedef struct gcnisel_launch gcnisel_launch;

/* The grid counts work-items. */
gcnisel_launch* gcnisel_launch_create(const char* kernel, const uint32_t grid[3], const uint32_t group[3]);
void gcnisel_launch_destroy(gcnisel_launch* launch);

/* Add the kernel's arguments in their order. A buffer is read when the launch runs, and written if it succeeds; NULL
 * with size 0 is a null pointer. A value is copied at once. A pointer to LDS gets `size` bytes in each work-group. */
void gcnisel_launch_add_buffer(gcnisel_launch* launch, void* data, size_t size);
void gcnisel_launch_add_value(gcnisel_launch* launch, const void* data, size_t size);
void gcnisel_launch_add_local(gcnisel_launch* launch, uint32_t size);
void gcnisel_launch_set_dynamic_lds(gcnisel_launch* launch, uint32_t size);
void gcnisel_launch_set_max_instructions(gcnisel_launch* launch, uint64_t count);

/* Returns NULL on success, and otherwise what went wrong. */
const char* gcnisel_launch_run(gcnisel_launch* launch, const void* code_object, size_t size);
/* Of the last run. The cycles are those of a model. */
uint64_t gcnisel_launch_instructions(const gcnisel_launch* launch);
uint64_t gcnisel_launch_cycles(const gcnisel_launch* launch);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif /* GCNISEL_GCNISEL_H_ */

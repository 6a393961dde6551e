/* Compiles the IR on standard input to a code object on standard output, through the C library. */
#include <gcnisel/gcnisel.h>
#include <stdio.h>

int main(void) {
  static char text[1 << 20];
  const char* const options[] = {"-mcpu=gfx900", "-filetype=hsaco"};
  size_t size = fread(text, 1, sizeof text, stdin);

  gcnisel_compiler* compiler = gcnisel_compiler_create();
  gcnisel_result* result = gcnisel_compile(compiler, NULL, text, size, options, 2);
  const int ok = gcnisel_result_ok(result);
  if (ok) {
    const char* output = gcnisel_result_output(result, &size);
    fwrite(output, 1, size, stdout);
  } else {
    fprintf(stderr, "%s\n", gcnisel_result_diagnostic(result, 0)->text);
  }
  gcnisel_result_destroy(result);
  gcnisel_compiler_destroy(compiler);
  return !ok;
}

/* The C interface from C99, for host values. device/c_test.cpp has the rest. */

#include <cbank/cbank.h>
#include <stdio.h>
#include <string.h>

static int failures = 0;

static void expect(int holds, int line) {
  if (holds) return;
  ++failures;
  printf("line %d failed. The last error: %s\n", line, cbank_error_message());
}

#define EXPECT(condition) expect(condition, __LINE__)
#define OK(call) EXPECT((call) == CBANK_OK)
#define REFUSED(call, code, part) \
  EXPECT((call) == CBANK_ERROR_##code && strstr(cbank_error_message(), part) != NULL)

static const cbank_where host = {sizeof host, CBANK_HOST, NULL};

static void constants(void) {
  const int initial[3] = {1, 2, 3};
  const int nine = 9;
  int out[3] = {0};
  const cbank_constant_options options = {sizeof options, "levels", sizeof initial, 0, initial};
  cbank_constant_info info = {sizeof info, NULL, 0, 0, 0};
  cbank_constant* first = NULL;
  cbank_constant* second = NULL;
  OK(cbank_constant_declare(&options, &first));
  OK(cbank_constant_declare(&options, &second));
  OK(cbank_constant_write(first, sizeof(int), &nine, sizeof nine, &host));
  OK(cbank_constant_read(first, 0, out, sizeof out, &host));
  EXPECT(out[0] == 1 && out[1] == 9 && out[2] == 3);
  OK(cbank_constant_read(second, sizeof(int), out, sizeof(int), &host));
  EXPECT(out[0] == 2);
  OK(cbank_constant_describe(first, &host, &info));
  EXPECT(strcmp(info.name, "levels") == 0 && info.bytes == 12 && info.copies == 0);

  REFUSED(cbank_constant_write(first, 10, &nine, sizeof nine, &host), OUT_OF_RANGE, "(levels)");
  REFUSED(cbank_constant_assign(first, &nine, sizeof nine, &host), OUT_OF_RANGE, "not its 12");
  REFUSED(cbank_constant_write(first, 0, NULL, 4, &host), INVALID_ARGUMENT, "null pointer");
  REFUSED(cbank_constant_read(first, 0, NULL, 4, &host), INVALID_ARGUMENT, "null pointer");
  REFUSED(cbank_constant_find("levels", &first), UNKNOWN_NAME, "\"levels\"");
  OK(cbank_constant_forget(second));
  REFUSED(cbank_constant_forget(second), INVALID_ARGUMENT, "it has ended");
  REFUSED(cbank_constant_read(second, 0, out, 4, &host), NOT_ENROLLED, "levels");
  EXPECT(cbank_error_cuda_status() == 13);
  EXPECT(strcmp(cbank_error_name(CBANK_ERROR_LAYOUT_MISMATCH), "layout_mismatch") == 0);
  EXPECT(*cbank_error_name(CBANK_OK) == '\0' && *cbank_error_name(-1) == '\0');
}

static void tables(void) {
  const double entries[3] = {1, 2, 3};
  double last = 0;
  const cbank_constant_options options = {sizeof options, "rates", 0, sizeof(double), NULL};
  cbank_constant_info info = {sizeof info, NULL, 0, 0, 0};
  cbank_constant* table = NULL;
  OK(cbank_constant_declare(&options, &table));
  REFUSED(cbank_constant_write(table, 0, entries, 8, &host), OUT_OF_RANGE, "present length");
  REFUSED(cbank_constant_assign(table, entries, 12, &host), OUT_OF_RANGE, "whole entries of 8");
  OK(cbank_constant_assign(table, entries, sizeof entries, &host));
  OK(cbank_constant_write(table, 16, entries, 8, &host));
  OK(cbank_constant_read(table, 16, &last, sizeof last, &host));
  OK(cbank_constant_describe(table, &host, &info));
  EXPECT(last == 1 && info.bytes == 24 && info.entry_bytes == 8);
  OK(cbank_constant_forget(table));
}

static void sizes_of_structs(void) {
  cbank_constant_options options = {sizeof options, "next", 4, 0, NULL};
  const cbank_where everywhere = {sizeof everywhere, CBANK_ALL_DEVICES, NULL};
  cbank_constant* made = NULL;
  int out = 0;
  OK(cbank_constant_declare(&options, &made));
  REFUSED(cbank_constant_read(made, 0, &out, 4, &everywhere), INVALID_ARGUMENT, "the place must");
  options.size = 0;
  REFUSED(cbank_constant_declare(&options, &made), INVALID_ARGUMENT, "`size` of options");
  options.size = sizeof options;
  options.bytes = 65537;
  REFUSED(cbank_constant_declare(&options, &made), INVALID_ARGUMENT, "1 to 65,536");
  REFUSED(cbank_constant_declare(NULL, &made), INVALID_ARGUMENT, "options is a null pointer");
  REFUSED(cbank_constant_find(NULL, &made), INVALID_ARGUMENT, "name is a null pointer");
  REFUSED(cbank_constant_forget(NULL), NOT_ENROLLED, "empty");
}

int main(void) {
  constants();
  tables();
  sizes_of_structs();
  return failures != 0;
}

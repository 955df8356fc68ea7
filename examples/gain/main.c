/* Sets a constant that C++ code has declared: on the GPU if there is one, else on the host. */

#include <cbank/cbank.h>
#include <stdio.h>

float amplify_on_host(float sample);
float amplify_on_device(float sample);

int main(void) {
  const cbank_where host = {sizeof host, CBANK_HOST, NULL};
  const float louder = 2.5F;
  cbank_constant* gain = NULL;
  int status = cbank_constant_find("audio::gain", &gain);
  if (status == CBANK_OK) status = cbank_constant_assign(gain, &louder, sizeof louder, NULL);
#ifndef CBANK_HOST_ONLY
  if (status == CBANK_OK) {
    printf("%g on the GPU\n", amplify_on_device(4));
    return 0;
  }
#endif
  if (status == CBANK_ERROR_NO_DEVICE) {
    status = cbank_constant_assign(gain, &louder, sizeof louder, &host);
  }
  if (status != CBANK_OK) {
    fprintf(stderr, "%s\n", cbank_error_message());
    return 1;
  }
  printf("%g on the CPU\n", amplify_on_host(4));
  return 0;
}

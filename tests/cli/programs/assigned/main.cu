// What host code does to the stand-ins of cbank's constants and of `__device__` variables.
#include <cbank/cbank.hpp>

#include <cstring>

struct settings {
  int steps;
  float rate;
};

CBANK_CONSTANT(int[4], element);   // expect: warning host-access element
CBANK_CONSTANT(settings, member);  // expect: warning host-access member
CBANK_LOCAL(int[64], copied);      // expect: warning host-access copied
CBANK_CONSTANT(int[4], argument);  // expect: warning host-access argument
CBANK_CONSTANT(int[4], read_only, {1, 2, 3, 4});
CBANK_CONSTANT(settings, on_both_sides);
CBANK_CONSTANT(int[4], staged);
CBANK_CONSTANT(int[4], source, {1, 2, 3, 4});

__device__ int flag;       // expect: warning host-access flag
__device__ int totals[4];  // expect: warning host-access totals
__device__ int by_address;
__device__ const int by_value = 3;

__global__ void sum(int i, const int* given, int* out) {
  *out = element[i] + member.steps + copied[i] + given[i] + read_only[i] + on_both_sides.steps +
         staged[i] + source[i] + totals[i];
}
__global__ void raise(int* given, int to) { *given = to; }

int main(int count, char** words) {
  const int values[4] = {count, count, count, count};
  cbank::copy_to_sync(element, values, sizeof values);
  int* first = element;
  first[1] = count;

  settings* whole = &member;
  whole->steps = count;
  std::memcpy(copied, words, count);

  cbank::set(on_both_sides, {count, 1}, cbank::host);
  cbank::set(on_both_sides.steps, count);

  int* staging = staged;
  staging[2] = count;
  cbank::set(staged, staged);
  cbank::set(argument, source);

  void* address = nullptr;
  cudaGetSymbolAddress(&address, by_address);
  raise<<<1, 1>>>(static_cast<int*>(address), by_value);
  raise<<<1, 1>>>(&flag, 1);
  cudaMemset(totals, 0, sizeof totals);
  sum<<<1, 1>>>(count, argument, nullptr);
  return cbank::value(read_only)[count] + cbank::value(on_both_sides).steps;
}

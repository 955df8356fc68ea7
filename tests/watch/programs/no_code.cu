// Built for a GPU that it does not run on.
#include "scenario.cuh"

SUBJECT(unloadable);

int main() {
  const int values[4] = {};
  if (cudaMemcpyToSymbol(unloadable, values, sizeof values) != cudaSuccess) {
    expect("warning", "failed-upload", "-");
  }
}

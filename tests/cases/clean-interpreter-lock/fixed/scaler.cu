// A Python extension that keeps the interpreter's lock from its upload until its kernel has
// finished.
#define Py_LIMITED_API 0x030A0000
#include <Python.h>

static __constant__ long factor;
static __device__ long product;
static __global__ void multiply(long x) { product = factor * x; }

static PyObject* scale(PyObject*, PyObject* arguments) {
  long by, x;
  if (!PyArg_ParseTuple(arguments, "ll", &by, &x)) return nullptr;
  cudaMemcpyToSymbol(factor, &by, sizeof by);
  multiply<<<1, 1>>>(x);
  cudaMemcpyFromSymbol(&x, product, sizeof x);
  return PyLong_FromLong(x);
}

static PyMethodDef methods[] = {{"scale", scale, METH_VARARGS, nullptr}, {}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "scaler", nullptr, -1, methods};
PyMODINIT_FUNC PyInit_scaler() { return PyModule_Create(&definition); }

"""Each misuse is a compile error that says what is wrong."""

import unittest

from compiling import TOOLKIT, UMBRELLA, host_compile, needs_nvcc, nvcc

PRELUDE = UMBRELLA + """
struct range { float* data() const; unsigned size() const; float& operator[](int) const; };
struct settings { float dt; };
struct shape { virtual void draw(); };
struct copied { copied(); copied(const copied&); };
CBANK_CONSTANT(settings, params);
CBANK_CONSTANT(float[4], weights);
CBANK_CONSTANT(int[4], numbers);
CBANK_CONSTANT(const float*, pointer);
CBANK_CONSTANT(bool, flag);
CBANK_CONSTANT(void*, anything);
CBANK_TABLE(double, entries);
CBANK_HOST_DEVICE float matte(float);
CBANK_HOST_DEVICE int glossy(float);
CBANK_FUNCTIONS(float(float), shaders, matte);
using cbank::host;
float five[5];
range floats;
"""

STATEMENTS = {
    "cbank::set(params, 1, host);": "does not convert to the target's type",
    "cbank::set(params.dt, floats, host);": "a range needs an array",
    "cbank::set(pointer, five, host);": "a range needs an array",
    "cbank::set(weights, &five[0], host);": "never a range: write cbank::span(pointer, count)",
    "cbank::set(weights, &five[0], 2, host);": "Write cbank::span(pointer, count)",
    "cbank::set(weights, five, 2, host);": "Write cbank::span(pointer, count)",
    "cbank::batch(host).set(weights, &five[0], 2);": "Write cbank::span(pointer, count)",
    "cbank::set(weights, cbank::slice(weights, 0, 2), host);": "write cbank::span(pointer, count)",
    "cbank::set(params.dt, &five[0], host);": "Pass the value itself, without &",
    "void* bytes = five; cbank::span(bytes, 2);": "Copy raw bytes with cbank::copy_to",
    "cbank::set(weights, 1.0f, host);": "write cbank::set(name, {value})",
    "cbank::set(weights, five, host);": "longer than the target",
    "cbank::set(numbers, floats, host);": "different element types",
    "cbank::set(entries, floats, host);": "different element types",
    "cbank::batch(host).set(numbers, floats);": "different element types",
    "cbank::set(entries[0], 1.0, host);": "the target is a temporary",
    "cbank::handle h; cbank::set(h, h, host);": "a handle has no type",
    "cbank::set(shaders, shaders, host);": "a function table is read-only",
    "cbank::get(weights, host);": "cbank::get(name, out, stream)",
    "cbank::get(numbers, floats, host);": "the target's element type",
    "cbank::slice(params, 0, 1);": "only an array, a table or a buffer",
    "cbank::reserve(weights, 8, host);": "only a table or a buffer",
    "cbank::release(weights, host);": "only a table or a buffer",
    "params.dt = 1;": "read-only",
    "cbank::set(params.dt, 1);": "without the CUDA toolkit there are no streams",
    "cbank::set(params.dt, 1, cbank::all_devices);": "there are no devices",
    "CBANK_REF(weights) r = cbank::ref_to(numbers, 0);": "names another constant",
    "cbank::ref_to(params, 0);": "a ref leads into an array",
    "cbank::deep_copy(settings{}, host);": "CBANK_POINTERS",
    "cbank::deep_copy(shape{}, host);": "polymorphic",
}

USE = "void f(node n) { cbank::deep_copy(n, host); }"
DECLARATIONS = {
    "CBANK_CONSTANT(const int, fixed, 1);": "the type of fixed must not be const",
    "CBANK_CONSTANT(const int[2], fixed);": "the type of fixed must not be const",
    "CBANK_CONSTANT(copied, object);": "the type of object must be trivially copyable",
    "CBANK_CONSTANT(shape, object);": "the type of object must be trivially copyable",
    "CBANK_CONSTANT(volatile int, busy);": "add CBANK_SHARE(busy)",
    "CBANK_LOCAL(copied, object);": "specialise cbank::copy_as_bytes",
    "static const int fixed = 1; CBANK_SHARE(fixed);": "leave it a plain __constant__",
    "static CBANK_CONSTANT(int, own);": "for_static_use_CBANK_LOCAL",
    "void f() { CBANK_CONSTANT(int, own); }": "declare own at namespace scope",
    "CBANK_DECLARE(int, far); CBANK_DEFINE(long, far);": "CBANK_DECLARE gave far another type",
    "template <> struct cbank::copy_as_bytes<shape> : std::true_type {};"
    "CBANK_CONSTANT(shape, object);": "with no virtual function",
    "CBANK_TABLE(float[4], rows);": "the entries of rows must not be arrays",
    "CBANK_FUNCTIONS(float(float), all, matte, glossy);": "glossy does not have the signature",
    "struct node : shape { int* p; }; CBANK_POINTERS(node, p);": "node is polymorphic",
    "struct node { shape* p; }; CBANK_POINTERS(node, p);" + USE: "node::p points to a polymorphic",
    "struct node { void* p; }; CBANK_POINTERS(node, p);" + USE: "node::p must point to",
    "struct node { int p; }; CBANK_POINTERS(node, p);" + USE: "node::p must point to",
    "struct node { int* p; float n; }; CBANK_POINTERS(node, (p, n));" + USE: "n an integer",
    "struct node { int* p; }; namespace far { CBANK_POINTERS(node, p); }": "that type's namespace",
}


class Errors(unittest.TestCase):
    def expect(self, result, message):
        compiled, messages, _ = result
        self.assertFalse(compiled)
        self.assertIn(message, messages)

    def test_the_prelude_is_right(self):
        self.assertEqual(host_compile(PRELUDE, "-DCBANK_HOST_ONLY")[:2], (True, ""))

    def test_in_host_files(self):
        functions = {f"void f() {{ {body} }}": message for body, message in STATEMENTS.items()}
        for source, message in (functions | DECLARATIONS).items():
            with self.subTest(source):
                self.expect(host_compile(PRELUDE + source, "-DCBANK_HOST_ONLY"), message)

    def test_a_leftover_address_is_an_error(self):
        for body, is_wrong in {
            "bool v{}; cbank::set(flag, &v, host);": True,
            "cbank::batch(host).set(flag, &five[0]);": True,
            "void* p{}; cbank::set(anything, &p, host);": True,
            "void* p{}; cbank::batch(host).set(anything, &p);": True,
            "void* p{}; cbank::set(anything, static_cast<void*>(&p), host);": False,
            "void** on_device{}; cbank::set(anything, on_device, host);": False,
            "cbank::set(anything, &five[0], host); cbank::set(pointer, &five[0], host);": False,
        }.items():
            with self.subTest(body):
                compiled, messages, _ = host_compile(f"{PRELUDE}void f() {{ {body} }}",
                                                     "-DCBANK_HOST_ONLY")
                self.assertEqual((not compiled, "Drop the &" in messages), (is_wrong, is_wrong), messages)

    @needs_nvcc
    def test_a_guard_that_does_nothing_is_a_warning(self):
        start = UMBRELLA + """#include <cbank/bank.hpp>
            struct settings { float dt; };
            CBANK_CONSTANT(settings, params);
            CBANK_CONSTANT(bool, flag);
            void f(cbank::bank& mine, cbank::host_t host) {"""
        wrong = start + """cbank::batch(host).set(params.dt, 1).set(flag, true);
            cbank::lease(nullptr, params); cbank::bank::scope{mine}; }"""
        right = start + """cbank::batch(host).set(params.dt, 1).commit();
            cbank::batch named(host); named.set(params.dt, 1).set(flag, true); named.commit();
            cbank::lease held(nullptr, params); cbank::bank::scope in(mine); }"""
        for build in (lambda source: host_compile(source, *TOOLKIT), lambda source: nvcc(source, "-c")):
            self.assertEqual(build(right)[:2], (True, ""))
            messages = build(wrong)[1]
            for advice in ("end the batch with .commit()", "give the lease a name", "give the scope a"):
                self.assertIn(advice, messages)

    @needs_nvcc
    def test_a_slip_in_a_port_is_one_error_that_names_the_spelling(self):
        for source, message in {
            "static CBANK_CONSTANT(int, own, 7);": "for_static_use_CBANK_LOCAL",
            "CBANK_CONSTANT(int __align__(16) [8], wide);": "__align__(16) CBANK_CONSTANT(type, wide)",
            "void f(float* p) { cbank::set(weights, p); }": "cbank::span(pointer, count)",
            "void f(float* p) { cbank::set(weights, p, 2); }": "cbank::span(pointer, count)",
        }.items():
            with self.subTest(source):
                result = nvcc(PRELUDE + source, "-ptx")
                self.expect(result, message)
                self.assertIn("1 error detected", result[1])

    @needs_nvcc
    def test_with_the_wrong_destination(self):
        for body, message in {
            "cbank::get(params, cbank::all_devices);": "works on one device",
            "cbank::lease held(host, params);": "needs a stream",
            "cbank::copy_to(shaders, five, 8);": "a function table is read-only",
        }.items():
            with self.subTest(body):
                self.expect(host_compile(f"{PRELUDE}void f() {{ {body} }}", *TOOLKIT), message)

    @needs_nvcc
    def test_in_cuda_files(self):
        for source, message in {
            "CBANK_DECLARE(int, shared);": "Declare shared with CBANK_CONSTANT",
            "CBANK_DEFINE(int, shared, 1);": "Declare shared with CBANK_CONSTANT",
            "CBANK_CONSTANT(const int, fixed, 1);": "must not be const",
            "CBANK_FUNCTIONS(float(float), all, glossy);": "glossy does not have the signature",
            "void f() { cbank::set(weights, five); }": "longer than the target",
            "template <class T> CBANK_CONSTANT(T, each);": "for_a_template_use_CBANK_SHARE",
            "__shared__ cbank::staged<int, 4, 3> local;": "Copies must be",
        }.items():
            with self.subTest(source):
                self.expect(nvcc(PRELUDE + source, "-ptx", "--brief-diagnostics=true"), message)

"""Generates a program that reads copies back through CUDA, in every pairing of two lists of ways.

Each pairing has a constant of its own, which only another file's kernel reads.
"""

from itertools import product

from support import write

# Each takes the symbol's address `@` to `READ(address)`. `turn` is 0, which the compiler cannot know.
CARRIERS = [
    "return READ(@);",
    "return far_call(READ, @);",
    "return [](const void* symbol) __attribute__((noinline)) { return READ(symbol); }(@);",
    "static const void* kept[] = {@, &other}; return READ(kept[turn]);",
    "static const void* volatile kept; kept = @; return READ(kept);",
    "const void* all[] = {@, &other, &turn}; return READ(all[turn]);",
    "const void* all[] = {@, &other}; return READ(before(all + 1));",
    "const void* own = @; const void** volatile to = &own; return READ(*to);",
    "const void* own = @; slot = &own; return from_slot(READ);",
    "return READ(turn != 0 ? &other : @);",
    "return READ(same(@));",
    "std::vector<const void*> all{@, &other}; return READ(all[turn]);",
    "std::function<int()> later = [symbol = @] { return READ(symbol); }; return later();",
    "volatile auto bits = ~reinterpret_cast<std::uintptr_t>(@); return READ((const void*)~bits);",
    "return READ(static_cast<const char*>(@) + turn);",
    "return by_value(READ, {1, 2, 3, @});",
    "return by_eighth(1, 2, 3, 4, 5, 6, READ, @);",
    "try { throw @; } catch (const void* thrown) { return READ(thrown); }",
]
READERS = {
    "directly": "cudaMemcpyFromSymbol(&value, symbol, 4);",
    "by_address": "void* at; cudaGetSymbolAddress(&at, symbol); cudaMemcpy(&value, at, 4, cudaMemcpyDefault);",
    "by_node": """cudaGraph_t graph; cudaGraphNode_t node; cudaGraphExec_t run; cudaGraphCreate(&graph, 0);
        cudaGraphAddMemcpyNodeFromSymbol(&node, graph, nullptr, 0, &value, symbol, 4, 0, cudaMemcpyDefault);
        cudaGraphInstantiate(&run, graph, 0); cudaGraphLaunch(run, 0); cudaDeviceSynchronize();""",
}
# A use that cbank does know must not hide one that it does not.
BEFORE = ["", "cbank::set(NAME, 7);"]
WAYS = list(product(CARRIERS, READERS, BEFORE))
HARMLESS = ["cbank::set(NAME, 7); return 7;", "return cbank::value(NAME);", "return 7;"]

HEADER = """#include <cbank/cbank.hpp>
using reader = int (*)(const void*);
struct parcel { long a, b, c; const void* symbol; };
extern int turn, other;
extern const void** slot;
int far_call(reader, const void*), from_slot(reader), by_value(reader, parcel);
int by_eighth(int, int, int, int, int, int, reader, const void*);
const void *same(const void*), *before(const void**);
"""
HELPERS = """int turn, other;
const void** slot;
int far_call(reader read, const void* symbol) { return read(symbol); }
int from_slot(reader read) { return read(*slot); }
int by_value(reader read, parcel all) { return read(all.symbol); }
int by_eighth(int, int, int, int, int, int, reader read, const void* symbol) { return read(symbol); }
const void* same(const void* symbol) { return symbol; }
const void* before(const void** end) { return end[-1]; }
"""


def sources():
    """Two files. With an argument, the program sets all constants to 7 and names those that are not."""
    bodies = {f"way_{n}": before + carrier.replace("READ", reader).replace("@", "(const void*)&NAME")
              for n, (carrier, reader, before) in enumerate(WAYS)}
    bodies |= {f"harmless_{n}": body for n, body in enumerate(HARMLESS)}
    header = write("all.cuh", HEADER + "".join(
        f"CBANK_CONSTANT(int, {name});\nint read_{name}();\n" for name in bodies))
    start = f'#include "{header}"\n#include <cstdint>\n#include <cstdio>\n'
    ways = write("ways.cu", start + "#include <functional>\n#include <vector>\n" + "".join(
        f"static int {name}(const void* symbol) {{ int value = 0; {body} return value; }}\n"
        for name, body in READERS.items()) + "".join(
        f"int read_{name}() {{ {body.replace('NAME', name)} }}\n" for name, body in bodies.items()))
    steps = "".join(f'cbank::set({name}, 7); if (read_{name}() != 7) std::puts("{name}");\n' for name in bodies)
    main = write("main.cu", f"""{start}{HELPERS}
        __global__ void read_all(int* out) {{ *out = {" + ".join(bodies)}; }}
        int main(int count, char**) {{ if (count > 1) {{ {steps} }} }}""")
    return ways, main

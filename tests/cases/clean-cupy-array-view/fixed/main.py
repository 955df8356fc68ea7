import cupy as cp

module = cp.RawModule(code="""
__constant__ float shelf_price[3];
__constant__ float shelf_extra[3];
__constant__ float shelf_tax;
extern "C" __global__ void total(float* out) { *out = shelf_price[2] + shelf_extra[1] + shelf_tax; }
""")


def view(name, count):
    return cp.ndarray((count,), cp.float32, module.get_global(name))


view("shelf_price", 3)[...] = cp.asarray([1, 2, 3], cp.float32)  # A copy.
view("shelf_extra", 3)[...] = cp.asarray([10.0, 11.0, 12.0])     # A cast from float64.
view("shelf_tax", 1)[...] = 5                                    # A fill.
out = cp.empty(1, cp.float32)
module.get_function("total")((1,), (1,), (out,))
print(f"total={out.get()[0]:.1f}")

// One constant and one kernel for each family of instructions that can name a constant. Nothing
// uploads any of them. A constant named `sm90_*` is read only from that architecture on.
#define FAMILY(type, name, element, ...)                          \
  __constant__ type name;                                         \
  __global__ void read_##name(element* x, int i) { __VA_ARGS__; } \
  void launch_##name() { read_##name<<<1, 1>>>(nullptr, 0); }     \
  static const bool launched_##name = (launch_##name(), true);

template <class T, int N = 16>
using array = T[N];
using u64 = unsigned long long;
struct alignas(64) tensor_map {
  u64 opaque[16];
};
#define ME x[threadIdx.x]
#define SHARED(variable) static_cast<unsigned>(__cvta_generic_to_shared(&(variable)))

// Integers.
FAMILY(int, int_add, int, ME += int_add)
FAMILY(int, int_multiply, int, ME = ME * int_multiply + i)
FAMILY(int, int_addend, int, ME = ME * ME + int_addend)
FAMILY(int, int_wide, long long, ME += static_cast<long long>(threadIdx.y) * int_wide)
FAMILY(int, int_high, int, ME = __mulhi(ME, int_high))
FAMILY(int, int_divide, int, ME /= int_divide)
FAMILY(int, int_logic, int, ME = (ME ^ int_logic) & i)
FAMILY(int, int_shift, int, ME <<= int_shift)
FAMILY(int, int_funnel, int, ME = __funnelshift_r(ME, int_funnel, i))
FAMILY(int, int_least, int, ME = min(ME, int_least))
FAMILY(int, int_absolute, int, ME = abs(int_absolute))
FAMILY(int, int_permute, int, ME = __byte_perm(ME, i, int_permute))
FAMILY(int, int_count, int, ME = __popc(int_count))
FAMILY(int, int_leading, int, ME = __clz(int_leading))
FAMILY(int, int_reverse, int, ME = __brev(int_reverse))
FAMILY(int, int_dot, int, ME = __dp4a(ME, int_dot, i))
FAMILY(int, int_distance, int, ME = __sad(ME, int_distance, i))
FAMILY(int, int_select, int, ME = ME > 3 ? int_select : ME)
FAMILY(int, int_packed, int, ME = __vabsdiffu4(ME, int_packed))
FAMILY(u64, long_add, u64, ME += long_add)

// Floating point.
FAMILY(float, float_add, float, ME += float_add)
FAMILY(float, float_multiply, float, ME *= float_multiply)
FAMILY(float, float_fused, float, ME = fmaf(ME, ME, float_fused))
FAMILY(float, float_least, float, ME = fminf(ME, float_least))
FAMILY(float, float_divide, float, ME /= float_divide)
FAMILY(float, float_special, float,
       asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(ME) : "f"(float_special)))
FAMILY(float, float_round, float, ME = floorf(float_round))
FAMILY(double, double_add, double, ME += double_add)
FAMILY(double, double_multiply, double, ME *= double_multiply)
FAMILY(double, double_fused, double, ME = fma(ME, ME, double_fused))
FAMILY(int, half_add, int, asm("add.f16x2 %0, %0, %1;" : "+r"(ME) : "r"(half_add)))
FAMILY(int, half_fused, int, asm("fma.rn.f16x2 %0, %0, %1, %0;" : "+r"(ME) : "r"(half_fused)))
FAMILY(short, half_single, short, asm("mul.f16 %0, %0, %1;" : "+h"(ME) : "h"(half_single)))

// Conversions and comparisons.
FAMILY(int, int_to_float, float, ME = int_to_float)
FAMILY(float, float_to_int, int, ME = float_to_int)
FAMILY(float, float_to_double, double, ME = float_to_double)
FAMILY(double, double_to_float, float, ME = double_to_float)
FAMILY(u64, long_to_double, double, ME = long_to_double)
FAMILY(float, float_to_half, short, asm("cvt.rn.f16.f32 %0, %1;" : "=h"(ME) : "f"(float_to_half)))
FAMILY(int, int_compare, int, ME = ME < int_compare)
FAMILY(float, float_compare, float, ME = ME < float_compare)
FAMILY(double, double_compare, double, ME = ME < double_compare)
FAMILY(int, half_compare, int, asm("set.lt.f16x2.f16x2 %0, %0, %1;" : "+r"(ME) : "r"(half_compare)))

// Loads of each width: at a fixed place, by an index that a warp shares, and by lane.
#define LOADS(type, width)                                                \
  FAMILY(array<type>, uniform_##width, type, ME = uniform_##width[i])     \
  FAMILY(array<type>, lane_##width, type, ME = lane_##width[threadIdx.x]) \
  FAMILY(array<type>, fixed_##width, type, ME = fixed_##width[4])
LOADS(char, 1)
LOADS(short, 2)
LOADS(int, 4)
LOADS(int2, 8)
LOADS(int4, 16)
FAMILY(array<int>, in_loop, int, for (int k = 0; k < i; ++k) ME = ME * 3 + in_loop[k])

// Generic addresses.
template <class T>
__device__ const T* opaque(const T* address) {
  asm("" : "+l"(address));
  return address;
}
__device__ __noinline__ int fetch(const int* from, int i) { return from[i]; }
FAMILY(array<int>, generic_load, int, ME = opaque(generic_load)[i])
FAMILY(array<int>, generic_call, int, ME = fetch(generic_call, i) + fetch(x, i))
FAMILY(int*, pointer_load, int, ME = pointer_load[i])
FAMILY(int*, pointer_store, int, pointer_store[threadIdx.x] = i)
FAMILY(int, shared_index, int, __shared__ int s[64]; s[i] = ME; __syncthreads();
       ME = s[shared_index])

// Textures and surfaces.
using texture_handle = cudaTextureObject_t;
using surface_handle = cudaSurfaceObject_t;
FAMILY(texture_handle, texture_sample, float, ME = tex2D<float>(texture_sample, ME, 0))
FAMILY(texture_handle, texture_fetch, float, ME = tex1Dfetch<float>(texture_fetch, i))
FAMILY(texture_handle, texture_level, float, ME = tex3DLod<float>(texture_level, ME, 0, 1, 2))
FAMILY(texture_handle, texture_gather, float4, ME = tex2Dgather<float4>(texture_gather, i, 0))
FAMILY(texture_handle, texture_gradient, float,
       ME = tex2DGrad<float>(texture_gradient, ME, 0, {1, 0}, {0, 1}))
FAMILY(texture_handle, texture_query, int,
       asm("txq.width.b32 %0, [%1];" : "=r"(ME) : "l"(texture_query)))
FAMILY(array<texture_handle>, texture_indexed, float, ME = tex2D<float>(texture_indexed[i], ME, 0))
FAMILY(surface_handle, surface_load, float, ME = surf2Dread<float>(surface_load, i, 0))
FAMILY(surface_handle, surface_store, float, surf2Dwrite(ME, surface_store, i, 0))
FAMILY(surface_handle, surface_formatted, int,
       asm volatile("sust.p.1d.b32.trap [%0, {%1}], %1;" ::"l"(surface_formatted), "r"(ME)))
FAMILY(surface_handle, surface_reduce, int,
       asm volatile("sured.b.add.1d.u32.trap [%0, {%1}], %1;" ::"l"(surface_reduce), "r"(ME)))

// Waiting, warps and atomics.
FAMILY(unsigned, sleep_time, int, __nanosleep(sleep_time))
FAMILY(int, barrier_name, int, asm volatile("bar.sync %0;" ::"r"(barrier_name)))
FAMILY(int, barrier_count, int, asm volatile("bar.sync 3, %0;" ::"r"(barrier_count)))
FAMILY(unsigned, warp_mask, int, if (ME) __syncwarp(warp_mask); ME = i)
FAMILY(int, shuffle_lane, int, ME = __shfl_sync(~0U, ME, shuffle_lane))
// Before sm_90, ptxas may drop these masks.
#if __CUDA_ARCH__ >= 900
#define MASK(name) name
#else
#define MASK(name) ~0U
#endif
FAMILY(unsigned, sm90_shuffle_mask, int,
       if (ME) ME = __shfl_xor_sync(MASK(sm90_shuffle_mask), ME, 1))
FAMILY(unsigned, sm90_vote_mask, int, if (ME) ME = __ballot_sync(MASK(sm90_vote_mask), ME > i))
FAMILY(int, match_value, int, ME = __match_any_sync(~0U, match_value + ME))
FAMILY(int, atomic_value, int, ME = atomicAdd(x + ME, atomic_value))
FAMILY(int, atomic_compare, int, ME = atomicCAS(x, atomic_compare, i))
FAMILY(float*, atomic_address, float, atomicAdd(atomic_address, ME))

// Branches and calls.
__device__ int twice(int x) { return 2 * x; }
__device__ int (*keeps_twice)(int) = twice;
using function = int (*)(int);
FAMILY(bool, branch_flag, int, if (branch_flag) ME = __shfl_sync(~0U, ME, 0))
FAMILY(int, branch_count, int, for (int k = 0; k < branch_count; ++k) x[k] = ME)
FAMILY(
    int, branch_switch, int, switch (branch_switch) {
      case 0: x[1] = i; break;
      case 1: x[9] += i; break;
      case 2: x[i] = 7; break;
      case 3: x[4] *= i; break;
      case 4: ME = 2;
    })
FAMILY(function, call_target, int, ME = call_target(i))

// Matrices.
FAMILY(int, matrix_factor, float2,
       asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %0, %1}, {%2, %2}, {%3},"
           "{%0, %1, %0, %1};" : "+f"(ME.x),
           "+f"(ME.y) : "r"(i), "r"(matrix_factor)))

// The tensor memory accelerator takes the generic address of its descriptor.
#if __CUDA_ARCH__ >= 900
#define TENSOR(map, text)               \
  __shared__ alignas(128) int tile[64]; \
  __shared__ u64 barrier;               \
  asm volatile(text ::"l"(&(map)), "r"(i), "r"(SHARED(tile)), "r"(SHARED(barrier)) : "memory")
#else
#define TENSOR(map, text)
#endif
FAMILY(tensor_map, sm90_tensor_load, int,
       TENSOR(sm90_tensor_load,
              "cp.async.bulk.tensor.1d.shared::cluster.global.mbarrier::complete_tx::bytes"
              " [%2], [%0, {%1}], [%3];"))
FAMILY(tensor_map, sm90_tensor_store, int,
       TENSOR(sm90_tensor_store,
              "cp.async.bulk.tensor.1d.global.shared::cta.bulk_group [%0, {%1}], [%2];"))
FAMILY(tensor_map, sm90_tensor_reduce, int,
       TENSOR(sm90_tensor_reduce,
              "cp.reduce.async.bulk.tensor.1d.global.shared::cta.add.bulk_group [%0, {%1}], [%2];"))
FAMILY(tensor_map, sm90_tensor_prefetch, int,
       TENSOR(sm90_tensor_prefetch, "cp.async.bulk.prefetch.tensor.1d.L2.global [%0, {%1}];"))
FAMILY(array<tensor_map>, sm90_tensor_indexed, int,
       TENSOR(sm90_tensor_indexed[i], "cp.async.bulk.prefetch.tensor.1d.L2.global [%0, {%1}];"))

int main() {}

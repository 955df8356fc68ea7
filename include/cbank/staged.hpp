#pragma once

// A table's entries in shared memory.

#include <cbank/table.hpp>

#if defined(__CUDACC__)

namespace cbank {

/// A table's entries in shared memory, for hot loops. Declare it `__shared__`. Each lane of a warp
/// reads one of `Copies` interleaved copies: 32 copies of 4-byte entries have no bank conflicts.
template <class T, unsigned N, unsigned Copies = 1>
class staged {
  static_assert(detail::is_bytes<T>::value, "cbank: entries must be trivially copyable");
  static_assert(N > 0, "cbank: staged needs room for at least one entry");
  static_assert(Copies > 0 && 32 % Copies == 0, "cbank: Copies must be 1, 2, 4, 8, 16 or 32");

 public:
  /// Every thread of the block must call this; it is a barrier on both sides. Entries past the end
  /// of a shorter table are zero, and a longer table traps.
  __device__ void load(const table<T>& source) { fill(source, source.size()); }
  __device__ void load(const buffer<T>& source) { fill(source, source.size()); }
  template <std::size_t Extent>
  __device__ void load(const T (&source)[Extent]) {
    static_assert(Extent <= N, "cbank: the array is longer than this staged table");
    fill(source, Extent);
  }

  __device__ __forceinline__ T operator[](unsigned index) const {
    // The lane's part of the address is added first, so that a kernel computes it only once.
    const unsigned char* const of_lane = bytes_ + lane() % Copies * sizeof(T);
    return *reinterpret_cast<const T*>(of_lane + index * unsigned{Copies * sizeof(T)});
  }

  __host__ __device__ static constexpr std::size_t size() { return N; }

 private:
  __device__ __forceinline__ static unsigned lane() {
    unsigned id;
    asm("mov.u32 %0, %%laneid;" : "=r"(id));
    return id;
  }

  template <class Source>
  __device__ void fill(const Source& source, std::size_t count) {
    if (count > N) __trap();
    const unsigned threads = blockDim.x * blockDim.y * blockDim.z;
    const unsigned self = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    const unsigned filled = static_cast<unsigned>(count) * Copies;
    __syncthreads();
    for (unsigned slot = self; slot < filled; slot += threads) {
      reinterpret_cast<T*>(bytes_)[slot] = source[slot / Copies];
    }
    for (unsigned byte = filled * sizeof(T) + self; byte < sizeof bytes_; byte += threads) {
      bytes_[byte] = 0;
    }
    __syncthreads();
  }

  // Raw bytes, because `__shared__` allows no constructor and `T` may have one.
  alignas(T) unsigned char bytes_[std::size_t{N} * Copies * sizeof(T)];
};

}  // namespace cbank

#endif

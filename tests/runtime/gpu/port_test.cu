// The four copy_ calls against CUDA's own, on a plain twin, with seeded arguments that are often
// wrong. Built with the legacy and with the per-thread default stream.

#include <gtest/gtest.h>

#include <cbank/cbank.hpp>

#include <array>
#include <cstring>
#include <numeric>
#include <random>

#include "support/gpu.hpp"

namespace port {

constexpr std::size_t words = 16;
using contents = std::array<int, words>;

static __constant__ int twin[words];
static __constant__ int unported[words];
static __constant__ int ported[words];
CBANK_SHARE(ported);
static int no_symbol[words];

static __global__ void look(int* out) {
  out[threadIdx.x] = twin[threadIdx.x];
  out[words + threadIdx.x] = ported[threadIdx.x];
  out[2 * words + threadIdx.x] = unported[threadIdx.x];
}

namespace {

enum class call { to, from, to_sync, from_sync };
enum class memory { pageable, pinned, device, null };
enum class subject { twin, ported, unported };

struct trial {
  bool writes() const { return made == call::to || made == call::to_sync; }

  call made;
  memory other;
  cudaMemcpyKind kind;
  std::size_t bytes;
  std::size_t offset;
  cudaStream_t stream;
  cudaStream_t captured;  ///< Null for none.
  bool is_invalidated;
  bool has_no_symbol;
  bool has_earlier_error;
  int seed;
};

struct outcome {
  bool operator==(const outcome&) const = default;

  int status;
  int last_error;
  int end_of_capture;
  contents constant;
  contents other;
};

std::ostream& operator<<(std::ostream& out, const outcome& seen) {
  return out << "status " << seen.status << ", last error " << seen.last_error << ", capture "
             << seen.end_of_capture << ", " << testing::PrintToString(seen.constant) << ", "
             << testing::PrintToString(seen.other);
}

class a_port : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_EQ(cudaMallocHost(&pinned_, 5 * sizeof(contents)), cudaSuccess);
    ASSERT_EQ(cudaMalloc(&device_, 2 * sizeof(contents)), cudaSuccess);
    ASSERT_EQ(cudaStreamCreate(&blocking), cudaSuccess);
    ASSERT_EQ(cudaStreamCreateWithFlags(&non_blocking, cudaStreamNonBlocking), cudaSuccess);
    cbank::preload();
  }

  outcome run(const trial& asked, subject of) {
    int* const places[] = {pageable_, pinned_, device_, nullptr};
    int* const other = places[static_cast<int>(asked.other)];
    reset(other, asked.seed);
    outcome seen{};
    if (asked.captured != nullptr)
      cudaStreamBeginCapture(asked.captured, cudaStreamCaptureModeGlobal);
    if (asked.is_invalidated) cudaStreamSynchronize(asked.captured);
    cudaGetLastError();
    if (asked.has_earlier_error) cudaSetDevice(-1);
    const void* const symbols[] = {twin, ported, unported};
    const void* const symbol = asked.has_no_symbol ? no_symbol : symbols[static_cast<int>(of)];
    seen.status =
        of == subject::twin ? by_cuda(asked, symbol, other) : by_cbank(asked, symbol, other);
    seen.last_error = cudaGetLastError();
    if (asked.captured != nullptr) seen.end_of_capture = replay(asked, other);
    cudaGetLastError();
    EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess);
    look<<<1, words>>>(pinned_ + 2 * words);
    EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess);
    std::copy_n(pinned_ + (2 + static_cast<std::size_t>(of)) * words, words, seen.constant.begin());
    if (other != nullptr) cudaMemcpy(seen.other.data(), other, sizeof(contents), cudaMemcpyDefault);
    return seen;
  }

  cudaStream_t blocking = nullptr;
  cudaStream_t non_blocking = nullptr;

 private:
  static void fill(int* place, int first) {
    contents values;
    std::iota(values.begin(), values.end(), first);
    if (place != nullptr) cudaMemcpy(place, values.data(), sizeof values, cudaMemcpyDefault);
    cudaDeviceSynchronize();
  }

  static void reset(int* other, int seed) {
    contents values;
    std::iota(values.begin(), values.end(), -seed - 100);
    cudaMemcpyToSymbol(twin, values.data(), sizeof values);
    cudaMemcpyToSymbol(unported, values.data(), sizeof values);
    cbank::set(ported, values);
    fill(other, seed);
  }

  /// A graph reads its source when it is launched, so that changes first.
  static cudaError_t replay(const trial& asked, int* other) {
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t executable = nullptr;
    const cudaError_t status = cudaStreamEndCapture(asked.captured, &graph);
    cudaDeviceSynchronize();
    if (status != cudaSuccess) return status;
    if (asked.writes()) fill(other, asked.seed + 1000);
    EXPECT_EQ(cudaGraphInstantiate(&executable, graph, 0), cudaSuccess);
    EXPECT_EQ(cudaGraphLaunch(executable, asked.captured), cudaSuccess);
    cudaDeviceSynchronize();
    cudaGraphExecDestroy(executable);
    return cudaGraphDestroy(graph);
  }

  static cudaError_t by_cuda(const trial& t, const void* symbol, int* other) {
    switch (t.made) {
      case call::to:
        return cudaMemcpyToSymbolAsync(symbol, other, t.bytes, t.offset, t.kind, t.stream);
      case call::from:
        return cudaMemcpyFromSymbolAsync(other, symbol, t.bytes, t.offset, t.kind, t.stream);
      case call::to_sync: return cudaMemcpyToSymbol(symbol, other, t.bytes, t.offset, t.kind);
      default: return cudaMemcpyFromSymbol(other, symbol, t.bytes, t.offset, t.kind);
    }
  }

  static cudaError_t by_cbank(const trial& t, const void* symbol, int* other) {
    switch (t.made) {
      case call::to: return cbank::copy_to(symbol, other, t.bytes, t.offset, t.kind, t.stream);
      case call::from: return cbank::copy_from(other, symbol, t.bytes, t.offset, t.kind, t.stream);
      case call::to_sync: return cbank::copy_to_sync(symbol, other, t.bytes, t.offset, t.kind);
      default: return cbank::copy_from_sync(other, symbol, t.bytes, t.offset, t.kind);
    }
  }

  int pageable_[2 * words] = {};
  int* pinned_ = nullptr;
  int* device_ = nullptr;
};

}  // namespace

TEST_F(a_port, gives_the_value_the_status_and_the_last_error_of_cuda) {
  std::mt19937 random(23);  // NOLINT(bugprone-random-generator-seed): the run must repeat.
  const auto one_in = [&](unsigned n) { return random() % n == 0; };
  const cudaStream_t streams[] = {cudaStreamPerThread, blocking, non_blocking, nullptr,
                                  cudaStreamLegacy};
  int refused = 0;
  int copied = 0;
  int failures = 0;
  for (int seed = 0; seed < 4000 && failures < 60; ++seed) {
    trial next{};
    next.seed = seed;
    next.made = static_cast<call>(random() % 4);
    next.other = one_in(12) ? memory::null : static_cast<memory>(random() % 3);
    next.stream = streams[random() % 5];
    next.captured = one_in(3) ? streams[random() % 3] : nullptr;
    next.has_no_symbol = one_in(20);
    next.has_earlier_error = one_in(8);
    const cudaMemcpyKind usual = next.writes() ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost;
    next.kind = one_in(3) ? static_cast<cudaMemcpyKind>(random() % 6) : usual;
    next.offset = one_in(30) ? SIZE_MAX - random() % 4 : random() % (one_in(8) ? 80 : 32);
    next.bytes = one_in(12) ? 0 : random() % (one_in(8) ? 64 : 32);
    next.is_invalidated = next.captured != nullptr && one_in(10);
    if (next.captured != nullptr && one_in(2)) next.stream = next.captured;
    SCOPED_TRACE(testing::Message()
                 << "call " << static_cast<int>(next.made) << ", memory "
                 << static_cast<int>(next.other) << ", kind " << next.kind << ", " << next.bytes
                 << " at " << next.offset << ", stream " << next.stream << ", capturing "
                 << next.captured << ", invalidated " << next.is_invalidated << ", no symbol "
                 << next.has_no_symbol);
    const outcome wanted = run(next, subject::twin);
    for (const subject of : {subject::ported, subject::unported}) {
      const outcome seen = run(next, of);
      const bool may_refuse = of == subject::ported && next.made == call::to &&
                              next.other == memory::pageable && next.captured != nullptr;
      // CUDA's Async forms go on into the next variable.
      const bool is_past_end = next.bytes != 0 && (next.offset > sizeof(contents) ||
                                                   next.offset + next.bytes > sizeof(contents));
      if (of == subject::ported && is_past_end && !next.has_no_symbol && next.made <= call::from) {
        EXPECT_NE(seen.status, cudaSuccess);
        EXPECT_EQ(seen.last_error, seen.status);
        EXPECT_EQ(seen.constant.back(), -seed - 100 + static_cast<int>(words) - 1);
      } else if (of == subject::unported && is_past_end) {
        // The two have different neighbours, and before one of them lies no memory at all.
        if (next.made <= call::from && next.offset > SIZE_MAX / 2) continue;
        EXPECT_EQ(seen.status, wanted.status);
        EXPECT_EQ(seen.last_error, wanted.last_error);
      } else if (may_refuse && wanted.status == cudaSuccess && seen.status != cudaSuccess &&
                 std::strstr(cbank::last_error(), "the source is pageable") != nullptr) {
        EXPECT_EQ(seen.last_error, seen.status);
        ++refused;
      } else if (seen != wanted) {
        ADD_FAILURE() << "subject " << static_cast<int>(of) << "\n  " << seen << "\n  " << wanted;
        ++failures;
      }
    }
    copied += wanted.status == cudaSuccess && next.bytes != 0 ? 1 : 0;
  }
  EXPECT_GT(refused, 10);
  EXPECT_GT(copied, 1000);
}

}  // namespace port

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  return has_gpu() ? RUN_ALL_TESTS() : skipped;
}

#pragma once

// A stand-in for two GPUs, which is as lazy as CUDA may be: queued work runs only when somebody
// waits or a queue is full, one step of a random stream at a time. So a source that is reused too
// early, or a missing wait between streams, gives wrong values. Device memory is host memory.

#include <cuda.h>

#include <cstddef>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <random>
#include <set>
#include <string>
#include <vector>

namespace simulated {

/// Returns false while it has to wait.
using operation = std::function<bool()>;

struct graph;

}  // namespace simulated

struct CUgraphNode_st {
  CUgraphNodeType type = CU_GRAPH_NODE_TYPE_HOST;
  simulated::operation work = {};
  CUfunction function = nullptr;
  void* to = nullptr;
  const void* from = nullptr;
  std::size_t bytes = 0;
  std::shared_ptr<simulated::graph> child = {};
  CUgraphNode origin = nullptr;  ///< The node that it is a clone of.
};

namespace simulated {

/// Its nodes run in the order in which they were added.
struct graph {
  std::deque<CUgraphNode_st> nodes;
  CUgraphNode last = nullptr;
  std::vector<std::shared_ptr<void>> objects;
  unsigned long long id = 0;
  bool invalidated = false;
};

CUgraphNode_st copy_node(void* to, const void* from, std::size_t bytes);

}  // namespace simulated

struct CUstream_st {
  CUcontext owner = nullptr;
  CUcontext green = nullptr;
  unsigned long long id = 0;
  std::deque<simulated::operation> queue;
  std::unique_ptr<simulated::graph> capture;
  bool destroyed = false;
  bool is_blocking = false;
};

struct CUevent_st {
  CUcontext owner = nullptr;
  std::shared_ptr<bool> done = std::make_shared<bool>(true);
};

struct CUctx_st {
  int device = 0;
  unsigned long long id = 0;  ///< Zero until it is started, and after a reset.
  std::map<const void*, void*> symbols = {};
  CUstream legacy = nullptr;
  CUcontext primary = nullptr;  ///< In a green context, which shares its constants and memory.
};

namespace simulated {

struct allocation {
  std::vector<std::byte> storage;
  std::size_t size;
  CUcontext owner;
  bool pinned;
  unsigned long long id;
};

/// Every member is used with `mutex` held.
class machine {
 public:
  static machine& instance();
  static CUcontext& current();

  CUresult select(int device);
  /// The current context, or its primary one if it is green.
  CUcontext started();
  void reset(CUcontext context);
  CUcontext new_green_context();
  unsigned long long new_id() { return ++last_id_; }

  CUresult allocate(void** out, std::size_t bytes, bool pinned);
  /// A variable's copy. CUDA loads a module even under capture.
  void* load_variable(const std::vector<std::byte>& initial);
  CUresult release(const void* begin);
  /// Resets the context of the memory at `address`. The next allocation of that memory's size, of
  /// the kind that `pinned` says, gets its address again.
  void reset_and_reuse(const void* address, bool pinned);
  const allocation* find(const void* address, std::size_t bytes = 1) const;
  std::size_t bytes_in_use(bool pinned) const;

  CUstream new_stream();
  CUstream resolve(CUstream stream);
  void enqueue(CUstream stream, operation work) { enqueue_node(stream, {.work = std::move(work)}); }
  void enqueue_node(CUstream stream, CUgraphNode_st node);
  void call_host(CUstream stream, CUhostFn function, void* data);
  CUresult copy(void* to, const void* from, std::size_t bytes, CUstream stream, bool read_now);
  void wait_until(const std::function<bool()>& finished);
  void wait_for(CUcontext context);
  void invalidate_captures(CUcontext context);
  /// Whether a capture forbids this thread to allocate or wait.
  bool is_forbidden() const;

  std::recursive_mutex mutex;
  std::deque<CUctx_st> contexts{{0}, {1}};
  int host_functions = 0;  ///< Those that are queued or running.
  std::map<CUevent, std::unique_ptr<CUevent_st>> events;
  std::map<const void*, allocation, std::greater<>> allocations;
  static thread_local CUstreamCaptureMode capture_mode;

 private:
  bool step();
  void order_after(CUstream later, CUstream earlier);

  std::deque<CUctx_st> green_contexts_;
  std::vector<std::unique_ptr<CUstream_st>> streams_;
  allocation to_reuse_{};
  unsigned long long last_id_ = 0;
  std::mt19937 random_{1};  // NOLINT(bugprone-random-generator-seed)
};

/// Locks the machine for one call.
class locked {
 public:
  machine* operator->() const { return &machine::instance(); }

 private:
  std::scoped_lock<std::recursive_mutex> lock_{machine::instance().mutex};
};

/// Counts a call by name, and returns the failure that a test has asked for, if any.
CUresult enter(const char* name);
/// Makes the `nth` call of this name from now on fail, counting from 1.
void fail_call(const std::string& name, int nth, CUresult status);
/// The calls that `work` makes are not counted, and do not fail.
void off_the_books(const std::function<void()>& work);
/// The calls since the last time this was asked.
std::map<std::string, int> take_calls();
/// The entry points that the library has looked up: those that only owners need, or all others.
std::set<std::string> looked_up(bool for_owners = false);

}  // namespace simulated

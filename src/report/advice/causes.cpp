#include "report/advice/sentences.hpp"

namespace cbank::report {
namespace {

constexpr std::string_view one_definition =
    "define {names} in one .cu file, declare {it} extern in a header, and build with -rdc=true";
constexpr std::string_view parameter_or_lock =
    "pass {names} as a kernel parameter, or hold one lock from the upload until the kernel has "
    "finished";
constexpr std::string_view one_layout =
    "keep __CUDA_ARCH__, [[no_unique_address]] and long double out of its type";
constexpr std::string_view stand_in =
    "In host code, a variable's name means a stand-in in host memory, which no kernel sees.";
constexpr std::string_view graph_source =
    "A graph keeps the source's address, not its bytes, and reads it at each launch.";
constexpr std::string_view one_copy =
    "All threads and streams share one copy of a variable, so calls can run with each other's "
    "values.";
constexpr std::string_view decoded =
    "cbank decodes PTX and sm_75 to sm_121; LTO-IR is opaque until it is linked.";
constexpr std::string_view measure =
    "correct the byte count and the offset, or use cbank::set, which takes them from the type";
constexpr std::string_view measure_array =
    "give the array the dtype and shape of the declaration, or use cbank.Constant, which checks "
    "them";
constexpr std::string_view make_room =
    "move large tables to CBANK_TABLE or __device__ memory, and remove unused constants";

}  // namespace

// NOLINTNEXTLINE(readability-function-size): it is a table, which the compiler keeps complete.
sentences sentences_for(cause why) {
  switch (why) {
    case cause::file_copies:
      return {
          "Without -rdc, each .cu file gets its own copy of a variable.",
          "declare {names} once, in a header, with CBANK_CONSTANT, and link with cbank::cbank.\n"
          "Replace each cudaMemcpyToSymbol of {it}{as_in} by cbank::copy_to_sync, and its Async "
          "form by cbank::copy_to.\n"
          "Or define {names} in one .cu file, declare {it} extern in a header, and build with "
          "-rdc=true",
          {},
          one_definition};
    case cause::static_copies:
      return {
          "Even with -rdc, each file gets its own copy of a variable that is static or in an "
          "unnamed namespace.",
          "declare {names} once, in a header, with CBANK_CONSTANT, and link with cbank::cbank.\n"
          "Replace each cudaMemcpyToSymbol of {it}{as_in} by cbank::copy_to_sync, and its Async "
          "form by cbank::copy_to.\n"
          "Or define {names} in one .cu file, declare {it} extern in a header, and build with "
          "-rdc=true",
          {},
          one_definition};
    case cause::binary_copies:
      return {
          "Each executable and shared library gets its own copy of a variable, with or without "
          "-rdc.",
          "declare {names} once, in a header, with CBANK_CONSTANT, and link both binaries with "
          "cbank::cbank.\n"
          "Replace each cudaMemcpyToSymbol of {it}{as_in} by cbank::copy_to_sync, and its Async "
          "form by cbank::copy_to",
          {},
          "write {names} through a function in the kernel's own .cu file"};
    case cause::static_runtimes:
      return {"With cbank::static, each binary gets its own copy of a constant.",
              "link both binaries with cbank::cbank, which is the package cbank for pkg-config"};
    case cause::plain_upload:
      return {
          "cudaMemcpyToSymbol writes only its own file's copy, even of one of cbank's constants.",
          "replace each cudaMemcpyToSymbol of {it}{as_in} by cbank::copy_to_sync, and its Async "
          "form by cbank::copy_to"};
    case cause::module_copies:
      return {"Each module that is compiled or loaded at run time has its own copy of a variable.",
              "declare {names} with CBANK_CONSTANT, pass each module to cbank::attach, and upload "
              "with cbank::set.\n"
              "Or write each module's copy, through cuModuleGetGlobal",
              "make a cbank.Constant for {names}, attach each kernel or module to it, and upload "
              "with its set.\n"
              "Or write each module's copy, through its get_global()"};
    case cause::context_copies:
      return {
          "Each device and context has its own copy of a variable, and cudaDeviceReset discards "
          "it.",
          "upload {names} on each device, and again after a reset; a flag that skips the upload "
          "must be kept for each"};
    case cause::two_device_links:
      return {"Each device link keeps its own copy, while the host linker merges their stand-ins.",
              "device-link once, in the final program; in CMake, turn CUDA_RESOLVE_DEVICE_SYMBOLS "
              "off for its static libraries"};
    case cause::two_declarations:
      return {"cbank knows a constant by its name, so it refuses every use of both.",
              "use CBANK_LOCAL or a namespace for each, or declare it once in a header"};
    case cause::callers_share: return {one_copy, parameter_or_lock};
    case cause::callers_share_module:
      return {
          one_copy,
          "if each caller uploads for itself, run the program under: cbank isolate{options} --\n"
          "Or pass {names} as a kernel parameter, or hold one lock from the upload until the "
          "kernel has finished",
          "if each caller uploads for itself, begin the script with: import cbank; "
          "cbank.isolate(constants=[{strings}])\n"
          "Or hold one threading.Lock from the upload until stream.synchronize() returns"};
    case cause::callers_share_bank:
      return {
          "These callers are in one bank, or the variable is not among those that their banks "
          "name.",
          "give each caller a bank that names {names}, or hold one lock from the upload until the "
          "kernel has finished"};
    case cause::objects_share:
      return {
          "All objects share one copy of a variable, so an older one runs with the values of the "
          "newest.",
          "as a user in Python, call cbank.isolate() first, and make and use each object in a "
          "cbank.Bank of its own.\n"
          "As its maintainer, include <cbank/bank.hpp>, link cbank::banks, and give the class this "
          "member:\n"
          "  cbank::bank mine{{{matches}}};\n"
          "Then begin its constructor, and each method that uploads or launches, with:\n"
          "  cbank::bank::scope in(mine);",
          "call cbank.isolate() first, and make and use each object in a cbank.Bank of its own"};
    case cause::separate_setter:
      return {
          "That is right for a setting that all callers share, and wrong if each sets a value of "
          "its own.",
          "if threads each need their own value, run the program under: cbank isolate{options} --"};
    case cause::cached_upload:
      return {
          "That is right while all callers pass the same value. Isolation leaves it shared, since "
          "a thread can skip its upload.",
          "if threads pass different values, hold one lock from the call until its kernel has "
          "finished, or upload on every call"};
    case cause::named_cached_upload:
      return {
          "Static state skips an upload that has not changed, so a thread keeps its own older "
          "value.",
          "take {names} out of CBANK_ISOLATE and hold a lock across {it}, or upload on every call"};
    case cause::launch_outside_scope:
      return {
          "No kernel used the bank's value. A scope covers one thread until its end.",
          "enter the bank with cbank::bank::scope on the thread that launches, around the launch"};
    case cause::upload_in_other_stream:
      return {
          "The kernel's stream and the upload's do not wait for each other, and a copy can return "
          "before its bytes arrive.",
          "upload in the kernel's stream, with cudaMemcpyToSymbolAsync or the like, or order the "
          "two with events",
          "upload inside the launch's `with stream:`, or synchronize both streams between the two"};
    case cause::upload_in_flight:
      return {
          "A copy can return before its bytes arrive, and the kernel's stream does not wait for "
          "it.",
          "call cudaDeviceSynchronize() after the upload, or make each kernel's stream wait for an "
          "event that follows it",
          "synchronize the upload's stream after the upload"};
    case cause::reader_in_flight:
      return {
          "The upload does not wait for a kernel that is still queued in another stream, which may "
          "then read the new value.",
          "call cudaDeviceSynchronize() before the upload, or make its stream wait for an event "
          "that follows each kernel",
          "synchronize each kernel's stream before the upload"};
    case cause::uploads_unordered:
      return {"Nothing orders these streams, so either value may be the one that stays.",
              "make both uploads in one stream, or order the two with an event"};
    case cause::missing_edge:
      return {"No edge of the graph orders these nodes.", "add an edge between the nodes"};
    case cause::batch_overlaps:
      return {"The copies of a batch run in any order.", "write each byte once in a batch"};
    case cause::no_upload:
      return {
          "It has no initial value, and no upload comes before the launch.",
          "upload {names} with cudaMemcpyToSymbol before the launch, or give {it} an initialiser",
          "attach the kernel to a cbank.Constant for {names} and call its set before the launch, "
          "or write an initialiser"};
    case cause::no_set:
      return {"It has no initial value, and no upload comes before the launch.",
              "write {names} with cbank::set before the launch, or give {it} an initialiser"};
    case cause::short_upload:
      return {"Only a part of its {size} bytes was written; the rest is zero.", measure,
              measure_array};
    case cause::long_upload:
      return {"It writes bytes {offset} to {last}, and {name} has {size}.", measure, measure_array};
    case cause::two_layouts:
      return {
          "Its type is laid out differently for the host and the device, so an upload fails or "
          "puts members in the wrong places.",
          one_layout};
    case cause::long_upload_or_layout:
      return {
          "The upload fails, or runs into the next constant. Its length is wrong, or the type is "
          "laid out differently on the host.",
          "correct the length, or keep __CUDA_ARCH__, [[no_unique_address]] and long double out of "
          "its type"};
    case cause::folded_const:
      return {
          "The compiler puts the initial value of a const variable into the kernels themselves.",
          "drop const from the declaration of {names}"};
    case cause::symbol_in_quotes:
      return {"The symbol is a string. Names stopped working in CUDA 5.",
              "pass the variable itself, without quotes"};
    case cause::address_of_symbol:
      return {"The symbol is a temporary or a local that holds an address, as `&symbol` gives.",
              "pass the variable itself, without &"};
    case cause::symbol_before_main:
      return {
          "CUDA does not know the variable yet. Each .cu file registers its own in a static "
          "initialiser, which can run after this call.",
          "upload it once main has begun"};
    case cause::symbol_unknown:
      return {
          "The symbol is not the start of a variable that CUDA knows. Before main, it may not know "
          "any yet.",
          "pass the whole variable with an offset, once main has begun"};
    case cause::symbol_inside:
      return {"The symbol is not the start of a __constant__ or __device__ variable.",
              "pass the whole variable with an offset, or use cbank::set, which takes members"};
    case cause::no_code_for_gpu:
      return {"The module has no code that this GPU and driver can load.",
              "build for this GPU, for example with -arch=native"};
    case cause::call_refused:
      return {"The variable keeps its earlier value.", "check the call's arguments and its result"};
    case cause::escaped_capture:
      return {
          "The upload went to a stream that was not being captured, so it ran once and the graph "
          "lacks it.",
          "upload it in the captured stream, or before each replay"};
    case cause::skipped_in_capture:
      return {
          "The graph has no upload of its own, as when a cache skips an unchanged value during the "
          "capture.",
          "upload it in the captured stream, or before each replay"};
    case cause::dead_source:
      return {graph_source,
              "keep the source alive as long as the graph, or use cbank::set, which gives the "
              "graph its own bytes"};
    case cause::refilled_source:
      return {
          "A copy from pinned memory or in a graph reads its source when it runs, not when it is "
          "queued, so it can send the new value.",
          "wait for the copy before refilling its source, or give each upload its own, as "
          "cbank::set does",
          "call stream.synchronize() before refilling the array, or upload with cbank.Constant's "
          "set, which keeps its own bytes"};
    case cause::shared_source:
      return {graph_source, "give each captured upload its own source, as cbank::set does",
              "give each captured upload its own array"};
    case cause::host_pointer:
      return {
          "An upload copies a pointer, not what it points to, and this device cannot reach "
          "pageable host memory.",
          "copy the pointee to the device and store that address, or use cbank::deep_copy",
          "move the array to the device, and store its data.ptr"};
    case cause::virtual_functions:
      return {
          "It is the vtable pointer of an object with virtual functions, and leads to the host's "
          "code.",
          "construct the object in a kernel, or replace the virtual functions by a tag and a "
          "switch"};
    case cause::freed_pointee:
      return {
          "The constant keeps the old address, which a later allocation can reuse without any "
          "fault.",
          "upload the new address after each reallocation, or free the memory after its last use",
          "keep a reference to the array, or upload the new one's data.ptr"};
    case cause::stand_in_read: return {stand_in, "read {names} with cudaMemcpyFromSymbol"};
    case cause::stand_in_written: return {stand_in, "write {names} with cudaMemcpyToSymbol"};
    case cause::stand_in_as_argument:
      return {stand_in,
              "pass the address that cudaGetSymbolAddress gives for {names}, or name {it} in the "
              "kernel"};
    case cause::host_value_written:
      return {
          "In host code, the name of one of cbank's constants means its host value, which no "
          "kernel sees.",
          "write {names} with cbank::set"};
    case cause::shared_initialiser:
      return {
          "nvcc gives the initialiser to device code alone, so under CBANK_SHARE the host reads "
          "zero until the first set.",
          "declare it with CBANK_CONSTANT(type, name, initialiser)"};
    case cause::full_bank:
      return {
          "All constants of a module share one constant bank, whether or not a kernel reads them.",
          make_room};
    case cause::full_device_link:
      return {"Objects that are device-linked together share one constant bank.", make_room};
    case cause::divergent_read:
      return {
          "Constant memory serves one address at a time, so such a read takes up to 32 turns.",
          "declare {names} __device__ or with CBANK_TABLE, or copy {it} to shared memory first"};
    case cause::read_past_end:
      return {"The read gets whatever lies beside it in the constant bank, with no error.",
              "correct the index or the loop's bound, or enlarge the constant"};
    case cause::underaligned:
      return {
          "Such a load needs an address that is a multiple of {length}. Otherwise the kernel "
          "faults, or gets other bytes.",
          "declare {names} with __align__({length})"};
    case cause::misaligned_offset:
      return {
          "Such a load needs an address that is a multiple of {length}. Otherwise the kernel "
          "faults, or gets other bytes.",
          "read at a multiple of {length}, not at offset {offset}, or copy the bytes with memcpy"};
    case cause::store_to_constant:
      return {"Only the host may write a constant. The kernel traps, or reads miss the new value.",
              "declare {names} __device__, or work on a copy"};
    case cause::kernel_fault:
      return {
          "Nothing runs in the context after a fault, so the rest of the program went unchecked.",
          "check the pointers and indices in these constants, or run compute-sanitizer to find the "
          "access"};
    case cause::no_reader:
      return {
          "It takes room in the constant bank all the same, even if its value was folded into the "
          "code.",
          "remove it, or make it constexpr if its value is fixed"};
    case cause::upload_without_reader:
      return {"An upload reaches only this file's copy.",
              "if a kernel elsewhere should see the value, declare it with CBANK_CONSTANT and "
              "upload it with cbank::set; else drop the upload"};
    case cause::closed_form:
      return {"cbank reads the fatbins that nvcc and clang put in programs and libraries.",
              "restore the file, or check the program that it is linked into; --ignore "
              "not-analysed accepts the gap"};
    case cause::unread_kernels:
      return {decoded, "check the linked program, or add PTX or a newer architecture to the build"};
    case cause::unread_architecture:
      return {decoded, "none is needed unless the source differs by architecture"};
    case cause::run_time_modules:
      return {"It calls the driver API to load modules.",
              "check those modules' own files, or use cbank run"};
    case cause::foreign_host:
      return {
          "The rules on uploads need Linux code for x86-64 or AArch64; those on kernels have run.",
          "check such a build, or use cbank run"};
    case cause::no_registration:
      return {"The rules on uploads need the host code that registers a module.",
              "check the linked program, or use cbank run"};
    case cause::unfollowed_uploads: return {"", "use cbank run, which sees each upload"};
    case cause::unfollowed_run: return {"", "--ignore not-analysed accepts the gap"};
  }
  return {};
}

}  // namespace cbank::report

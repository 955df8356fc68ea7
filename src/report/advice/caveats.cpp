#include "report/advice/sentences.hpp"

namespace cbank::report {

std::string_view sentence_for(caveat added) {
  switch (added) {
    case caveat::held_one_value: return "The two held one value, and then only one changed.";
    case caveat::sizes_differ: return "The copies differ in size, so they may be unrelated.";
    case caveat::has_initialiser:
      return "This copy has an initialiser, which may be all that it needs.";
    case caveat::computed_address:
      return "The kernel computes the address, so it is not certain which constant it reads.";
    case caveat::separate_programs: return "The files may not be parts of one program.";
    case caveat::no_sure_launch: return "No sure launch of the kernel was found.";
    case caveat::named_by_host: return "Host code does name this copy.";
    case caveat::managed: return "It is managed, so the host may only be reading the other copy.";
    case caveat::found_by_name:
      return "The program could find it without its stand-in, as by name through the driver API.";
    case caveat::written_by_pointer:
      return "A kernel may have written this copy through a pointer.";
    case caveat::set_by_library: return "cbank::set may write it too.";
    case caveat::set_by_other_binary: return "Another binary may set it.";
    case caveat::set_before_read: return "The program does set it, perhaps before this read.";
    case caveat::unseen_writes: return "Work that cbank cannot follow may have written it.";
    case caveat::guarded_by_parameters:
      return "Parameters or constants decide whether the kernel uses these bytes.";
    case caveat::one_copy_is_read: return "The upload may reach the only copy that is read.";
    case caveat::no_sure_upload: return "This file has no sure upload.";
    case caveat::folded_by_clang:
      return "clang turns a private copy that its own file never writes into its initial value.";
    case caveat::lock_held:
      return "A lock is held across both. That is enough only if all calls use one stream, or wait "
             "for the kernel.";
    case caveat::interpreter_lock:
      return "Python's global lock is held throughout. That is enough only if all calls use one "
             "stream, or wait for the kernel.";
    case caveat::own_part:
      return "The caller chooses the offset. That is enough only if each has a part of its own.";
    case caveat::some_threads:
      return "A test decides which threads get there. That is enough only if it lets one through.";
    case caveat::hidden_guards:
      return "The file can take leases or enter banks, but without its symbols cbank cannot see "
             "where.";
    case caveat::unmodelled_order:
      return "Synchronisation that cbank cannot follow, or that CUDA does not promise, may order "
             "them.";
    case caveat::given_address: return "A kernel is given its address, and may only read there.";
    case caveat::equal_values: return "The value does not change, so this run is unharmed.";
    case caveat::unknown_values: return "cbank did not see both values, which may be equal.";
    case caveat::computed_index:
      return "The kernel computes its index, so it may read only other bytes.";
    case caveat::outside_loops: return "This one is outside any loop, and may cost little.";
    case caveat::may_be_neighbour:
      return "The constant was told from the address alone, and may be a neighbour.";
    case caveat::guarded_by_condition:
      return "A condition guards it, and may keep it from running.";
    case caveat::predicted_place: return "This rests on where ptxas is expected to place it.";
    case caveat::optional_store:
      return "The store is in a function that may be told not to make it.";
    case caveat::several_in_flight:
      return "These kernels had not been waited for; the latest is first.";
  }
  return {};
}

}  // namespace cbank::report

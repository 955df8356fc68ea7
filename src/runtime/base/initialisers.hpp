#pragma once

// Runs code at the end of a binary's static constructors.
//
// cudart learns of a file's variables in such a constructor, and under -rdc only in the last one of
// the device link. No priority comes after those, and the last file may know nothing of cbank. So
// the last entry of the binary's DT_INIT_ARRAY is replaced, before the loader reaches it, by a
// function that calls it and then goes on. That glibc reads each entry only when its turn has come
// rests on experiment.

namespace cbank::runtime {

/// Call from a constructor that has a priority, in the binary that holds `inside`. `then` runs once
/// for that binary, however often this is called. False if the system forbids the change.
bool after_initialisers(const void* inside, void (*then)());

}  // namespace cbank::runtime

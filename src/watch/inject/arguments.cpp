#include "watch/inject/arguments.hpp"

#include <cstring>
#include <string_view>

namespace cbank::watch {
namespace {

/// Linux maps nothing outside these.
constexpr std::uint64_t lowest_address = std::uint64_t{1} << 16U;
constexpr std::uint64_t highest_address = std::uint64_t{1} << 48U;

std::string_view buffer_in(void** extra) {
  const char* bytes = nullptr;
  std::size_t size = 0;
  for (; extra != nullptr && *extra != CU_LAUNCH_PARAM_END; extra += 2) {
    if (*extra == CU_LAUNCH_PARAM_BUFFER_POINTER) bytes = static_cast<const char*>(extra[1]);
    if (*extra == CU_LAUNCH_PARAM_BUFFER_SIZE) size = *static_cast<const std::size_t*>(extra[1]);
  }
  return bytes != nullptr ? std::string_view(bytes, size) : std::string_view();
}

void add_possible_write(std::vector<variable_write>& writes, const modules::kernel_facts& kernel,
                        const modules::placement& place) {
  // A kernel must not write a constant that it reads, so this address is only read through.
  if (place.constant && std::ranges::find(kernel.reads, place.variable) != kernel.reads.end())
    return;
  if (std::ranges::find(writes, place.variable, &variable_write::variable) != writes.end()) return;
  writes.push_back({.variable = place.variable, .bytes = {0, place.size}, .possible = true});
}

}  // namespace

std::vector<variable_write> argument_reader::read(const modules::kernel_facts& kernel,
                                                  kernel_arguments given, const origin& from) {
  std::vector<variable_write> writes;
  const std::string_view buffer = buffer_in(given.extra);
  std::uint64_t word = 0;
  for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
    const byte_range place = kernel.parameters[i];
    if (given.pointers == nullptr && place.end > buffer.size()) break;
    const char* bytes = given.pointers != nullptr ? static_cast<const char*>(given.pointers[i])
                                                  : &buffer[place.begin];
    for (std::size_t at = -place.begin % sizeof word; at + sizeof word <= place.size();
         at += sizeof word) {
      std::memcpy(&word, bytes + at, sizeof word);
      if (word < lowest_address || word >= highest_address) continue;
      allocations_.give_to_device(word);
      if (const modules::placement* target = modules_.at(word))
        add_possible_write(writes, kernel, *target);
      // Only pointer-sized arguments count: a struct's padding can hold a stand-in's address that
      // an earlier upload left on the stack.
      if (place.size() == sizeof word) stand_ins_.suspect(word, misuse::argument, from, kernel.key);
    }
  }
  return writes;
}

}  // namespace cbank::watch

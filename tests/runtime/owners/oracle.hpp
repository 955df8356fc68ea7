#pragma once

// The rule for owners, for two named constants, as plainly as it can be written.

#include <memory>
#include <optional>
#include <vector>

#include "owners/units.hpp"

namespace subject {

class oracle {
 public:
  static constexpr std::size_t constants = 2;

  struct owner {
    std::array<bool, constants> names{};
    std::array<bool, constants> has_uploaded{};
    std::array<std::array<std::optional<int>, 4>, constants> own{};
  };
  using owner_ref = std::shared_ptr<owner>;

  /// The innermost bank first, and last the thread or the code outside.
  using chain = std::vector<owner_ref>;

  static owner& owner_of(const chain& owners, std::size_t constant) {
    for (const owner_ref& next : owners) {
      if (next->names[constant]) return *next;
    }
    return *owners.back();
  }

  void upload(const chain& owners, std::size_t constant, std::size_t index, int value) {
    owner& writer = owner_of(owners, constant);
    writer.own[constant][index] = latest_[constant][index] = value;
    writer.has_uploaded[constant] = true;
  }

  words seen(const chain& owners, std::size_t constant) const {
    words all{};
    for (std::size_t i = 0; i < all.size(); ++i)
      all[i] = value_at(owner_of(owners, constant), constant, i).value_or(0);
    return all;
  }

  owner_ref new_bank(const chain& creator, std::array<bool, constants> names) const {
    auto fresh = std::make_shared<owner>(names);
    for (std::size_t constant = 0; constant < constants; ++constant) {
      for (std::size_t i = 0; i < 4; ++i)
        fresh->own[constant][i] = value_at(owner_of(creator, constant), constant, i);
    }
    return fresh;
  }

  /// Whether a graph of these banks is an error for the caller.
  static bool refuses(const chain& graphs_banks, const chain& caller) {
    for (std::size_t constant = 0; constant < constants && !graphs_banks.empty(); ++constant) {
      const owner& keeper = owner_of(graphs_banks, constant);
      const owner& other = owner_of(caller, constant);
      if (keeper.names[constant] && other.names[constant] && &keeper != &other &&
          other.has_uploaded[constant]) {
        return true;
      }
    }
    return false;
  }

 private:
  std::optional<int> value_at(const owner& reader, std::size_t constant, std::size_t index) const {
    return reader.own[constant][index] ? reader.own[constant][index] : latest_[constant][index];
  }

  std::array<std::array<std::optional<int>, 4>, constants> latest_{};
};

}  // namespace subject

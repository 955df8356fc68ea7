// `stale-value` among copies: several copies of one name held one value, and an update missed one.
//
// Copies may differ on purpose, as when one overrides a default. So the copy that is left behind
// must be read after the update and never written again. Also, one of these must hold: kernels read
// both copies while they were equal; kernels read only the stale copy, and never the updated one;
// or the stale copy is read after each of two updates. Copies with equal values share one record,
// so an upload's cost does not grow with their number.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <tuple>
#include <unordered_map>

#include "watch/model/finding_log.hpp"
#include "watch/rules/rule.hpp"

namespace cbank::watch {

class stale_copy_rule final : public rule {
 public:
  explicit stale_copy_rule(finding_log& log) : log_(log) {}

  void on_upload(const access& upload, const copy& target, const variable_write& write) override;
  void on_use(const access& launch, const kernel_use& use) override;
  void on_unload(const copy& target) override;

 private:
  using value_key = std::tuple<std::uint64_t, std::uint64_t, std::uint64_t>;  ///< Digest and bytes.
  struct shared_value;
  using value_index = std::map<value_key, std::shared_ptr<shared_value>>;

  /// The copy that most recently got a new value while others kept the shared one.
  struct departure {
    copy target;
    actor who;
    byte_range bytes;
    bool was_read;
    std::shared_ptr<const std::uint64_t> reads;  ///< Counts later reads of `target` too.
  };
  struct shared_value {
    value_key key;
    byte_range bytes;
    std::size_t holders = 0;
    std::optional<departure> left = {};
    std::uint64_t updates = 0;  ///< Uploads to the copy in `left`, since it left.
  };
  struct stale_read {
    actor reader;
    departure missed;
    bool is_sure;  ///< Else it counts only if no kernel ever reads the other copy.
  };
  struct copy_state {
    value_index* index = nullptr;  ///< The values of all copies of this name.
    std::shared_ptr<shared_value> value = {};
    std::shared_ptr<shared_value> former = {};  ///< Its old value, which other copies kept.
    actor uploader = {};
    bool was_read = false;           ///< A kernel read it while all sharers still had the value.
    std::uint64_t updates_seen = 0;  ///< `value->updates` at its last read.
    std::shared_ptr<std::uint64_t> reads = std::make_shared<std::uint64_t>();
    std::optional<stale_read> stale = {};
  };

  static void release(copy_state& state);

  finding_log& log_;
  std::map<std::pair<std::string, std::uint64_t>, value_index> names_;  ///< By name and size.
  std::unordered_map<id, copy_state> states_;
};

}  // namespace cbank::watch

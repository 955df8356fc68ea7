// Seeded programs of threads, streams, banks, scopes and graphs, against the rule for owners. The
// calls take turns, so that the rule has one answer, but no stream is ever waited for in between.

#include <list>
#include <random>

#include "owners/fixture.hpp"
#include "owners/oracle.hpp"

using namespace subject;
using cbank::bank;

namespace {

class program {
 public:
  program(const unit& in, bool is_isolated, unsigned seed)
      : in_(in), is_isolated_(is_isolated), random_(seed), keeps_addresses_(seed % 4 == 3) {
    banks_.push_back({bank(in_.first, in_.second), rule_.new_bank({outside_}, {true, true})});
    for (auto& next : streams_) next.emplace();
    for (auto& next : threads_) next = std::make_unique<thread>();
  }

  void run() {
    for (step_ = 0; step_ < steps; ++step_) {
      std::unique_ptr<thread>& actor = threads_[pick(threads_.size())];
      if (pick(60) == 0 && actor->scopes.empty()) actor = std::make_unique<thread>();
      actor->runner([&] { act(*actor); });
    }
    EXPECT_CUDA(cudaDeviceSynchronize());
    for (const auto& [step, right] : expected_) {
      const sight& read = out_[step];
      ASSERT_EQ((std::array{read.first, read.second, read.common}), right) << "step " << step;
    }
  }

 private:
  static constexpr std::size_t steps = 400;

  struct modelled_bank {
    bank real;
    oracle::owner_ref model;
    int scopes = 0;
  };
  struct thread {
    worker runner;
    oracle::owner_ref model = std::make_shared<oracle::owner>();
    std::list<bank::scope> scopes;
    std::vector<modelled_bank*> entered;

    ~thread() {
      runner([&] { scopes.clear(); });
    }
  };
  struct modelled_graph {
    oracle::chain banks;
    std::optional<std::size_t> uploaded;  ///< The constant whose first number it writes.
    int* source;
    sight* out;
    probe::stream on = {};
    std::optional<probe::graph> real = {};
  };

  std::size_t pick(std::size_t count) { return random_() % count; }
  const void* symbol(std::size_t constant) const { return constant == 0 ? in_.first : in_.second; }
  cudaStream_t any_stream() {
    return pick(8) == 0 ? nullptr : cudaStream_t{*streams_[pick(streams_.size())]};
  }

  oracle::chain banks_of(const thread& actor) const {
    oracle::chain all;
    for (const modelled_bank* next : actor.entered) all.insert(all.begin(), next->model);
    return all;
  }
  oracle::chain chain_of(const thread& actor, oracle::chain all = {}) const {
    for (const oracle::owner_ref& next : banks_of(actor)) all.push_back(next);
    all.push_back(is_isolated_ ? actor.model : outside_);
    return all;
  }

  void expect(const oracle::chain& owners) {
    expected_.emplace_back(step_,
                           std::array{rule_.seen(owners, 0), rule_.seen(owners, 1), common_});
  }

  void act(thread& actor) {
    const std::size_t choice = pick(100);
    if (choice < 28) return upload_named(actor);
    if (choice < 62) {
      EXPECT_CUDA(launch_look(in_, &out_[step_], any_stream(), nullptr, pick(3) == 0 ? 150 : 0));
      return expect(chain_of(actor));
    }
    if (choice < 66) return read(actor);
    if (choice < 68) return upload_shared();
    if (choice < 70) return void(streams_[pick(streams_.size())].emplace());
    if (choice < 74) return make_or_end_bank(actor);
    if (choice < 88) return enter_or_leave(actor);
    if (choice < 91) return make_or_end_graph(actor);
    if (!graphs_.empty())
      replay(actor, *std::next(graphs_.begin(), static_cast<long>(pick(graphs_.size()))));
  }

  void upload_named(thread& actor) {
    const std::size_t constant = pick(2);
    const std::size_t first = pick(4);
    const std::size_t count = 1 + pick(4 - first);
    words pageable{};
    // Equal bytes take a way of their own.
    for (std::size_t i = 0; i < count; ++i) {
      pageable[i] = pick(3) == 0 ? 7 : static_cast<int>(step_ * 4 + i + 8);
      rule_.upload(chain_of(actor), constant, first + i, pageable[i]);
    }
    const words* const source = pick(3) == 0 ? &(sources_[step_] = pageable) : &pageable;
    const std::size_t bytes = count * sizeof(int);
    if (keeps_addresses_ && pick(2) == 0) {
      if (kept_[constant] == nullptr || pick(8) == 0)
        kept_[constant] = address_of(symbol(constant));
      EXPECT_CUDA(
          cudaMemcpyAsync(kept_[constant] + first, source, bytes, cudaMemcpyDefault, any_stream()));
    } else if (pick(6) == 0) {
      EXPECT_CUDA(cudaMemcpyToSymbol(symbol(constant), source, bytes, first * sizeof(int)));
    } else {
      EXPECT_CUDA(cudaMemcpyToSymbolAsync(symbol(constant), source, bytes, first * sizeof(int),
                                          cudaMemcpyHostToDevice, any_stream()));
    }
  }

  void read(const thread& actor) {
    expect(chain_of(actor));
    sight& out = out_[step_];
    for (const auto& [to, from] :
         {std::pair(&out.first, in_.first), {&out.second, in_.second}, {&out.common, in_.common}})
      EXPECT_CUDA(
          cudaMemcpyFromSymbolAsync(to, from, sizeof *to, 0, cudaMemcpyDeviceToHost, any_stream()));
  }

  /// The program has to order this one itself.
  void upload_shared() {
    EXPECT_CUDA(cudaDeviceSynchronize());
    const std::size_t index = pick(4);
    put(in_.common, common_[index] = static_cast<int>(step_), index);
  }

  void make_or_end_bank(const thread& actor) {
    const auto chosen = std::next(banks_.begin(), static_cast<long>(pick(banks_.size())));
    if (banks_.size() > 4 && chosen->scopes == 0) return void(banks_.erase(chosen));
    const std::size_t names = 1 + pick(3);
    banks_.push_back({names == 3 ? bank(in_.first, in_.second) : bank(symbol(names - 1)),
                      rule_.new_bank(chain_of(actor), {names != 2, names != 1})});
  }

  void enter_or_leave(thread& actor) {
    if (pick(3) < actor.scopes.size() + (actor.scopes.empty() ? 0 : 1)) {
      actor.scopes.pop_back();
      --actor.entered.back()->scopes;
      return actor.entered.pop_back();
    }
    modelled_bank& chosen = *std::next(banks_.begin(), static_cast<long>(pick(banks_.size())));
    actor.scopes.emplace_back(chosen.real);
    actor.entered.push_back(&chosen);
    ++chosen.scopes;
  }

  void make_or_end_graph(thread& actor) {
    if (graphs_.size() > pick(4)) return graphs_.pop_front();
    modelled_graph& fresh =
        graphs_.emplace_back(banks_of(actor), pick(2) == 0 ? std::optional(pick(2)) : std::nullopt,
                             sources_[step_].data(), &graphs_out_[step_]);
    *fresh.source = -static_cast<int>(step_);
    fresh.real.emplace(fresh.on, [&] {
      if (fresh.uploaded) {
        EXPECT_CUDA(upload(symbol(*fresh.uploaded), fresh.source, fresh.on));
      }
      EXPECT_CUDA(launch_look(in_, fresh.out, fresh.on, nullptr, 100));
    });
    replay(actor, fresh);
  }

  void replay(const thread& actor, const modelled_graph& recorded) {
    if (oracle::refuses(recorded.banks, chain_of(actor))) {
      EXPECT_TRUE(fails_with(recorded.real->try_launch(recorded.on), "made in another bank"));
      return;
    }
    const oracle::chain owners = chain_of(actor, recorded.banks);
    if (recorded.uploaded) rule_.upload(owners, *recorded.uploaded, 0, *recorded.source);
    recorded.real->launch(recorded.on);
    EXPECT_CUDA(
        cudaMemcpyAsync(&out_[step_], recorded.out, sizeof(sight), cudaMemcpyDefault, recorded.on));
    expect(owners);
  }

  const unit& in_;
  const bool is_isolated_;
  std::mt19937 random_;
  const bool keeps_addresses_;
  std::size_t step_ = 0;

  oracle rule_;
  const oracle::owner_ref outside_ = std::make_shared<oracle::owner>();
  words common_{};
  std::vector<std::pair<std::size_t, std::array<words, 3>>> expected_;

  const probe::pinned<sight> out_{steps};
  const probe::pinned<sight> graphs_out_{steps};
  const probe::pinned<words> sources_{steps};
  std::array<int*, 2> kept_{};
  std::array<std::optional<probe::stream>, 5> streams_;
  std::list<modelled_bank> banks_;
  std::list<modelled_graph> graphs_;
  std::array<std::unique_ptr<thread>, 4> threads_;
};

class model : public fixture {
 protected:
  void check(const unit& in, bool is_isolated) {
    setenv("CBANK_QUIET", "1", 1);
    for (int seed = 0; seed < seeds() && !HasFailure(); ++seed) {
      SCOPED_TRACE("seed " + std::to_string(seed));
      if (seed != 0) SetUp();
      program(in, is_isolated, static_cast<unsigned>(seed)).run();
    }
    unsetenv("CBANK_QUIET");
  }

  static int seeds() {
    const char* const asked = std::getenv("CBANK_MODEL_SEEDS");
    return asked != nullptr ? std::stoi(asked) : probe::scaled(8, 16);
  }
};

}  // namespace

TEST_F(model, of_banks_that_overlap) { check(plain, false); }
TEST_F(model, of_banks_that_take_turns) { check(unit_of<kind::counting>(), false); }
TEST_F(model, of_isolated_threads_with_banks) { check(unit_of<kind::isolated>(), true); }
TEST_F(model, of_isolated_threads_with_a_counter) { check(unit_of<kind::per_thread>(), true); }
TEST_F(model, of_isolated_threads_that_take_turns) { check(unit_of<kind::in_turns>(), true); }

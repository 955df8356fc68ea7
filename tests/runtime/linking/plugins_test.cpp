// This program does not link cbank: like an interpreter, it only loads plugins that do.

#include <dlfcn.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <string>
#include <thread>

#include "linking/part.hpp"

namespace {

std::string path_of(const std::string& name) { return PLUGIN_FOLDER "/libpart_" + name + ".so"; }

class plugin {
 public:
  explicit plugin(const std::string& name, int scope = RTLD_LOCAL)
      : library_(dlopen(path_of(name).c_str(), RTLD_NOW | scope)) {
    if (library_ == nullptr) throw std::runtime_error(dlerror());
  }
  plugin(const plugin&) = delete;
  plugin& operator=(const plugin&) = delete;
  ~plugin() { dlclose(library_); }

  const part_api* operator->() const { return static_cast<part_api*>(dlsym(library_, "part")); }

 private:
  void* library_;
};

bool contains(const std::string& message, const char* part) {
  return message.find(part) != std::string::npos;
}

class on_gpu : public testing::Test {
 protected:
  void SetUp() override {
    if (!plugin("plain")->has_gpu()) GTEST_SKIP() << "no GPU";
  }
};

}  // namespace

TEST(linking, hiding_flags_do_not_split_the_registry) {
  const plugin plain("plain");
  const plugin hidden("hidden");
  EXPECT_EQ(plain->copies(), 4);
  EXPECT_STREQ(hidden->set_host(3), "");
  EXPECT_EQ(plain->host_value(), 3);
}

TEST(linking, a_cuda_file_has_the_initialiser_on_the_host) {
  EXPECT_EQ(plugin("plain")->host_value(), 7);
  EXPECT_EQ(plugin("rdc")->host_value(), 7);
}

TEST(linking, dlclose_withdraws_copies_and_dlopen_brings_the_host_value) {
  const plugin stays("plain");
  EXPECT_STREQ(plugin("hidden")->set_host(4), "");
  EXPECT_EQ(stays->copies(), 2);
  EXPECT_STREQ(stays->set_host(5), "");
  EXPECT_EQ(plugin("rdc")->host_value(), 5);
}

TEST(linking, the_runtime_outlives_its_last_user) {
  EXPECT_STREQ(plugin("plain")->set_host(4), "");
  EXPECT_NE(dlopen(SONAME, RTLD_NOW | RTLD_NOLOAD), nullptr);
  EXPECT_EQ(plugin("plain")->host_value(), 7);
}

TEST(linking, rdc_files_share_a_copy_and_rdc_libraries_do_not) {
  const plugin first("rdc", RTLD_GLOBAL);
  EXPECT_EQ(first->copies(), 1);
  const plugin second("rdc_again", RTLD_GLOBAL);
  EXPECT_EQ(first->copies(), 2);
}

TEST(linking, gcc_and_clang_agree_on_a_name) {
  if (!std::filesystem::exists(path_of("clang"))) GTEST_SKIP() << "no clang++";
  const plugin clang("clang");
  EXPECT_STREQ(clang->set_host(6), "");
  EXPECT_EQ(clang->host_value(), 6);
}

TEST(linking, a_second_shared_runtime_is_an_error_for_the_names_that_both_hold) {
  const plugin first("plain");
  EXPECT_STREQ(first->set_host(1), "");
  {
    const plugin second("renamed");
    EXPECT_TRUE(contains(first->set_host(1), "libcbank_renamed.so holds this name too"));
    EXPECT_TRUE(contains(second->set_host(1), SONAME " holds this name too"));
    EXPECT_EQ(first->own_round_trip(3) + second->own_round_trip(4), 7);
  }
  EXPECT_STREQ(first->set_host(2), "");
}

TEST(linking, static_runtimes_stand_apart_from_each_other_and_the_shared_one) {
  const plugin first("static", RTLD_GLOBAL);
  const plugin second("static_again", RTLD_GLOBAL);
  const plugin shared("plain", RTLD_GLOBAL);
  int value = 0;
  for (const plugin* library : {&first, &second, &shared})
    EXPECT_STREQ((*library)->set_host(++value), "");
  for (const plugin* library : {&shared, &second, &first}) {
    EXPECT_EQ((*library)->host_value(), value--);
    EXPECT_EQ((*library)->copies(), 2);
  }
}

TEST(linking, a_library_with_a_static_runtime_is_unloaded_and_starts_anew) {
  EXPECT_STREQ(plugin("static")->set_host(4), "");
  EXPECT_EQ(dlopen(path_of("static").c_str(), RTLD_NOW | RTLD_NOLOAD), nullptr);
  EXPECT_EQ(plugin("static")->host_value(), 7);
}

TEST(linking, a_rebuilt_plugin_without_cudart_runs_its_new_code) {
  const std::string path = testing::TempDir() + "cbank_plugin_" + std::to_string(getpid());
  for (const int version : {1, 2}) {
    std::filesystem::copy_file(path_of("version_" + std::to_string(version)), path);
    void* const library = dlopen(path.c_str(), RTLD_NOW);
    std::filesystem::remove(path);
    ASSERT_NE(library, nullptr) << dlerror();
    EXPECT_EQ(reinterpret_cast<int (*)()>(dlsym(library, "version_of_plugin"))(), 11 * version);
    dlclose(library);
  }
}

TEST(linking, an_inline_setter_stays_with_its_static_runtime) {
  const plugin first("static", RTLD_GLOBAL);
  const plugin second("static_again", RTLD_GLOBAL);
  first->set_by_inline_function(1);
  second->set_by_inline_function(2);
  EXPECT_EQ(first->host_value(), 1);
  EXPECT_EQ(second->host_value(), 2);
}

TEST(linking, no_gpu_is_an_error_that_names_the_constant) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto hide_the_gpu = [] {
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
    std::_Exit(contains(plugin("plain")->set_device(1), "set(traps::level): no GPU") ? 0 : 1);
  };
  EXPECT_EXIT(hide_the_gpu(), testing::ExitedWithCode(0), "");
}

TEST_F(on_gpu, each_library_resolves_through_its_own_cudart) {
  const plugin plain("plain", RTLD_GLOBAL);
  const plugin hidden("hidden");
  const plugin rdc("rdc");
  const plugin again("rdc_again");
  EXPECT_EQ(rdc->device_sum(), 14);
  EXPECT_STREQ(hidden->set_device(10), "");
  for (const plugin* library : {&plain, &hidden, &rdc, &again})
    EXPECT_EQ((*library)->device_sum(), 20);
}

TEST_F(on_gpu, each_static_runtime_writes_its_own_library) {
  const plugin first("static", RTLD_GLOBAL);
  const plugin second("static_again", RTLD_GLOBAL);
  const plugin shared("plain", RTLD_GLOBAL);
  int value = 0;
  for (const plugin* library : {&first, &second, &shared})
    EXPECT_STREQ((*library)->set_device(++value), "");
  for (const plugin* library : {&shared, &second, &first})
    EXPECT_EQ((*library)->device_sum(), 2 * value--);
}

TEST_F(on_gpu, two_device_links_fail_with_the_fix) {
  const plugin split("split");
  const std::string message = split->set_device(1);
  EXPECT_TRUE(contains(message, "traps::level): two device links") &&
              contains(message, "CUDA_RESOLVE_DEVICE_SYMBOLS"))
      << message;
  EXPECT_EQ(split->device_sum(), 14) << "nothing was written";
}

TEST_F(on_gpu, a_file_without_code_is_skipped_unless_it_is_the_only_one) {
  const plugin foreign("foreign");
  EXPECT_STREQ(foreign->set_device(2), "");
  EXPECT_EQ(foreign->device_sum(), 4);
  const std::string message = foreign->set_stranded();
  EXPECT_TRUE(contains(message, "traps::stranded): this program has no code for the GPU (sm_") &&
              contains(message, "built for sm_" FOREIGN_ARCHITECTURE))
      << message;
}

TEST_F(on_gpu, a_plugin_is_filled_as_it_loads_however_it_is_linked) {
  const plugin first("plain");
  EXPECT_STREQ(first->set_device(21), "");
  for (const char* name : {"hidden", "rdc", "rdc_with_stranger"})
    EXPECT_EQ(plugin(name)->device_sum(), 42) << name;
}

TEST_F(on_gpu, the_only_plugin_with_a_copy_may_be_loaded_again) {
  const plugin without_copy("host");
  EXPECT_EQ(plugin("plain")->device_sum(), 14);
  {
    const plugin only("plain");
    EXPECT_STREQ(without_copy->set_device(5), "");
  }
  EXPECT_EQ(plugin("plain")->device_sum(), 10);
  EXPECT_EQ(plugin("rdc")->device_sum(), 10);
}

TEST_F(on_gpu, a_static_runtime_takes_its_memory_along) {
  const plugin stays("plain");
  std::size_t before = 0;
  for (int round = 0; round < 30; ++round) {
    if (round == 2) before = stays->free_memory();
    const plugin brief("static");
    EXPECT_EQ(brief->device_sum(), 14);
    std::thread([&] { EXPECT_STREQ(brief->set_device(round), ""); }).join();
    brief->fill_table(8 << 20);
    EXPECT_EQ(brief->device_sum(), 2 * round);
  }
  EXPECT_LT(before, stays->free_memory() + (16 << 20));
}

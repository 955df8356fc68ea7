// Encrypts or decrypts a file with AES-128-CTR.

#include "aes/engine.hpp"
#include "common/arguments.hpp"
#include "common/files.hpp"

namespace {

const aes::engine& choose_engine(bool cpu_only) {
  [[maybe_unused]] const bool gpu = example::choose_gpu(cpu_only);
#if CBANK_HAS_CUDA
  if (gpu) return aes::on_gpu;
#endif
  return aes::on_cpu;
}

}  // namespace

int main(int argc, char** argv) {
  return example::run("aes", [&] {
    std::string key;
    std::string iv;
    std::string input_path = "-";
    std::string output_path = "-";
    bool self_test = false;
    bool cpu_only = false;
    CLI::App app("Encrypts or decrypts a file with AES-128-CTR, as openssl enc -aes-128-ctr does.");
    app.add_option("input", input_path, "File to read, or - for standard input");
    app.add_option("output", output_path, "File to write, or - for standard output");
    app.add_option("-K,--key", key, "32 hexadecimal digits");
    app.add_option("--iv", iv, "The first counter: 32 hexadecimal digits");
    app.add_flag("--self-test", self_test, "Check the FIPS 197 and SP 800-38A vectors");
    app.add_flag("--cpu", cpu_only, "Do not use a GPU");
    if (const auto status = example::parse(app, argc, argv)) return *status;

    if (self_test) return aes::passes_vectors(choose_engine(cpu_only)) ? 0 : 1;
    const aes::bytes16 key_bytes = aes::from_hex(key, "--key");
    const aes::bytes16 iv_bytes = aes::from_hex(iv, "--iv");
    example::input_file input(input_path);
    example::output_file output = example::open_output(output_path);
    const aes::engine& cipher = choose_engine(cpu_only);
    cipher.set_key(key_bytes, iv_bytes);
    cipher.crypt_stream([&](auto room) { return input.read(room); },
                        [&](auto text) { example::write(output, text); });
    output.commit();
    return 0;
  });
}

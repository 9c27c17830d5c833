// libFuzzer's entry points. hack/fuzz.sh is their caller.

#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <iostream>

#include "test/fuzz/targets.h"

namespace {

bool (*chosen_parser)(std::string_view) = nullptr;

}  // namespace

// Runs the target that FUZZ_TARGET names, after writing its seeds to the folder that is the last
// argument. Without that variable, prints the names.
extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  const char* const wanted = std::getenv("FUZZ_TARGET");
  for (const kube::test::FuzzTarget& target : kube::test::FuzzTargets()) {
    if (wanted == nullptr) std::cout << target.name << '\n';
    if (wanted == nullptr || target.name != wanted) continue;
    chosen_parser = target.run;
    const std::string corpus = (*argv)[*argc - 1];
    for (size_t at = 0; at < target.seeds.size(); ++at) {
      std::ofstream(corpus + "/seed-" + std::to_string(at)) << target.seeds[at];
    }
    return 0;
  }
  if (wanted != nullptr) std::cerr << "there is no fuzz target called " << wanted << '\n';
  std::exit(wanted == nullptr ? 0 : 1);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  chosen_parser({reinterpret_cast<const char*>(data), size});
  return 0;
}

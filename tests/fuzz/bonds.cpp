// Any bytes are either refused, or give pairs of different particles that exist.

#include <sstream>

#include "carom/errors.hpp"
#include "setup/bond_list.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  constexpr std::size_t particles = 100;
  try {
    carom::LineReader lines(std::make_unique<std::istringstream>(std::string(data, data + size)),
                            CAROM_FUZZ_FILE);
    for (const auto& [first, second] : carom::read_bond_list(lines, particles)) {
      if (first == second || std::max(first, second) >= particles) std::abort();
    }
  } catch (const carom::InputError&) {
  }
  return 0;
}

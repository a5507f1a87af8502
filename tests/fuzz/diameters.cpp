// Any bytes are either refused, or give positive, finite diameters.

#include <cmath>
#include <sstream>

#include "carom/errors.hpp"
#include "formats/diameter_list.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    auto stream = std::make_unique<std::istringstream>(std::string(data, data + size));
    for (const double diameter : carom::read_diameters(std::move(stream), CAROM_FUZZ_FILE)) {
      if (!std::isfinite(diameter) || diameter <= 0) std::abort();
    }
  } catch (const carom::InputError&) {
  }
  return 0;
}

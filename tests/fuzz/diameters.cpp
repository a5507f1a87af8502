// Any bytes are either refused, or give positive, finite diameters. The length chooses the key `reading`.

#include <cmath>
#include <sstream>

#include "carom/errors.hpp"
#include "setup/size_distribution.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::size_t choice = size % (2 * carom::reading_words.size());
  std::optional<carom::Reading> reading;
  if (choice < carom::reading_words.size()) reading = static_cast<carom::Reading>(choice);
  try {
    auto stream = std::make_unique<std::istringstream>(std::string(data, data + size));
    carom::SizeTable table = carom::read_size_table(std::move(stream), CAROM_FUZZ_FILE, reading);
    if (table.reading != carom::Reading::list) {
      const carom::SizeDistribution distribution(table.classes, table.by_volume() ? 3 : 0);
      for (const double share : {1e-9, 0.5, 1 - 1e-9})
        table.diameters.push_back(distribution.quantile(share));
      if (!std::ranges::is_sorted(table.diameters)) std::abort();
    }
    for (const double diameter : table.diameters) {
      if (!std::isfinite(diameter) || diameter <= 0) std::abort();
    }
  } catch (const carom::InputError&) {
  }
  return 0;
}

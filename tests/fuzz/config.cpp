// Any bytes are either refused, or give a config whose resolved text parses back to it. Each @ starts an
// override.

#include "carom/config.hpp"

#include <sstream>

#include "carom/errors.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::istringstream parts(std::string(data, data + size));
  carom::ConfigSource source;
  std::getline(parts, source.text, '@');
  for (std::string part; std::getline(parts, part, '@');) source.overrides.push_back(part);
  carom::Config config;
  try {
    config = carom::parse_config(source);
  } catch (const carom::InputError&) {
    return 0;
  }
  // Only a sweep's first values are checked before its members are made.
  config.sweep.reset();
  source = {};
  source.text = carom::resolved_text(config);
  const carom::Config again = carom::parse_config(source);
  if (again.system != config.system || again.species != config.species || again.stages != config.stages ||
      again.pairs != config.pairs || again.chains != config.chains || again.bonds != config.bonds ||
      carom::resolved_text(again) != source.text)
    std::abort();
  return 0;
}

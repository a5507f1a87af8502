// Any bytes, of any format, are either refused or give a checkpoint that is stored and read back unchanged.

#include <cstdlib>

#include "carom/errors.hpp"
#include "io/sample_checkpoint.hpp"
#include "measure/measurements.hpp"

// The real list would bring in every measurement, and the engine with them.
std::vector<const char*> carom::scalar_names() { return {"self_diffusion", "viscosity"}; }

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace carom;
  const Bytes given = std::as_bytes(std::span(data, size));
  std::vector<std::byte> bytes(given.begin(), given.end());
  // With a wrong checksum no mutation would reach the parser.
  if (size >= sizeof(std::uint64_t)) testing::reseal(bytes);
  std::vector<std::byte> stored;
  try {
    stored = testing::encoded(decode_checkpoint(bytes, "input"));
  } catch (const InputError&) {
    return 0;
  } catch (const RunError&) {
    return 0;
  }
  if (testing::encoded(decode_checkpoint(stored, "stored")) != stored) std::abort();
  return 0;
}

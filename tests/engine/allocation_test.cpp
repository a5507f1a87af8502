#include <cstdlib>
#include <new>

#include "engine/trial.hpp"
#include "support/gpu.hpp"

namespace {

thread_local std::int64_t heap_allocations = 0;

}  // namespace

// These replace the standard ones in the whole of this test program.
[[gnu::noinline]] void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  ++heap_allocations;
  return std::malloc(bytes + 1);
}
[[gnu::noinline]] void* operator new(std::size_t bytes) {
  if (void* memory = operator new(bytes, std::nothrow)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }

namespace carom::testing {
namespace {

void expect_no_allocations(const std::shared_ptr<Device>& device, int blocks) {
  for (const Physics& physics : {Physics{}, Physics{.gravity = {}, .kicks = {1, 1}}}) {
    const std::int64_t at_first = heap_allocations;
    Engine engine(begin_stage(oracle::fcc_fluid(5, 0.45), physics, 1, 0), device,
                  {.tuning = {.leash = 0.3, .blocks = blocks, .cover = 0.7}});
    engine.run({.time = 5});
    const std::int64_t on_heap = heap_allocations;
    const std::int64_t on_device = device->allocations();
    const std::int64_t laps = engine.progress().laps;
    ASSERT_GT(on_heap, at_first);
    for (int time = 6; time <= 15; ++time) engine.run({.time = 1.0 * time});
    EXPECT_EQ(heap_allocations, on_heap);
    EXPECT_EQ(device->allocations(), on_device);
    EXPECT_GT(engine.progress().laps, laps);
  }
}

TEST(Engine, TheSteadyLoopAllocatesNothing) { expect_no_allocations(cpu(), 0); }

TEST(GpuMemory, TheSteadyLoopAllocatesNothing) {
  CAROM_NEEDS_GPU();
  for (const int blocks : {0, -1}) expect_no_allocations(gpu(), blocks);
}

}  // namespace
}  // namespace carom::testing

#pragma once

#include <gtest/gtest.h>

#include <cstdlib>

#include "carom/device.hpp"

/// Starts a test that needs a GPU; its suite's name starts with Gpu. Without one the test is skipped, or
/// fails if CAROM_REQUIRE_GPU is set.
#define CAROM_NEEDS_GPU()                                                                       \
  if (carom::gpu_count() == 0) {                                                                \
    ASSERT_EQ(std::getenv("CAROM_REQUIRE_GPU"), nullptr) << "a GPU is required and none works"; \
    GTEST_SKIP() << "no GPU";                                                                   \
  }

// The one thread that writes all results.

#include "simulation/scribe.hpp"

#include <gtest/gtest.h>

#include <atomic>
#include <stdexcept>
#include <thread>
#include <vector>

namespace carom::testing {
namespace {

TEST(Scribe, DoesAllWorkOneAtATimeBeforeItsCallerGoesOn) {
  constexpr int callers = 8;
  constexpr int calls = 200;
  std::atomic<int> writing = 0;
  std::vector<std::jthread> threads;
  threads.reserve(callers);
  for (int caller = 0; caller < callers; ++caller) {
    threads.emplace_back([&writing] {
      int done = 0;
      const auto work = [&] {
        EXPECT_EQ(++writing, 1);
        std::this_thread::yield();
        ++done;
        --writing;
      };
      for (int call = 1; call <= calls; ++call) {
        write_in_turn(work, call % 3 == 0);
        ASSERT_EQ(done, call);
      }
    });
  }
}

TEST(Scribe, HandsAFailureToItsCallerAndGoesOn) {
  EXPECT_THROW(write_in_turn([] { throw std::length_error("full"); }, true), std::length_error);
  bool is_done = false;
  write_in_turn([&] { is_done = true; }, false);
  EXPECT_TRUE(is_done);
}

}  // namespace
}  // namespace carom::testing

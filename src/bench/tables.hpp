#pragma once

#include "bench/benchmark.hpp"

namespace carom::bench {

std::string to_text(const Benchmark& benchmark);
/// Each benchmark's table, then one that compares them.
std::string to_text(const std::vector<Benchmark>& benchmarks);

std::string to_json(const Benchmark& benchmark);
std::string to_json(const std::vector<Benchmark>& benchmarks);

}  // namespace carom::bench

#include <carom/simulation.hpp>
#include <iostream>

int main(int /*argc*/, char** argv) {
  const carom::Config config = carom::load_config(argv[1], {"seed=7"});
  carom::RunOptions options;
  options.output = "client.h5md";
  const carom::Summary summary = carom::simulate(config, options);
  std::cout << summary.digest << '\n';
}

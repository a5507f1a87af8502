// The passes of a large system, each phase with the occupancy that its own registers allow.

#include "host_team.cuh"

namespace carom::cuda {
namespace {

class PassTeam final : public HostTeam {
 public:
  using HostTeam::HostTeam;
  JobCounters run(const Job<>& job) override { return perform_as(*this, job); }
};

}  // namespace

template <>
std::unique_ptr<Runner> phased_runner<PassModel>(const Context& context) {
  return std::make_unique<PassTeam>(context);
}

}  // namespace carom::cuda

#pragma once

#include <mutex>
#include <set>

#include "sweep/dispatcher.hpp"
#include "sweep/lane.hpp"

namespace carom::sweep {

/// The threads of one process, and the devices that they run members on.
class Crew {
 public:
  /// Chooses a lane for each batch. Throws `InputError` for a device that is missing or too small.
  Crew(const Plan& plan, const std::vector<Batch>& batches, const RunOptions& options,
       const Placement& placement);

  /// The device of the last batch.
  [[nodiscard]] const Device& device() const { return *device_; }

  /// Runs members, batch after batch, until the queue has no more.
  void work(Queue& queue);

 private:
  void run(const Member& member, const Lane& lane, Queue& queue);
  void warn(const Member& member, const std::string& message);

  const Plan& plan_;
  const RunOptions& options_;
  Placement placement_;
  std::vector<Lane> lanes_;
  std::shared_ptr<Device> device_;
  std::mutex troubles_mutex_;
  /// What members have warned of so far.
  std::set<std::string> troubles_;
};

}  // namespace carom::sweep

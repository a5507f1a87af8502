#pragma once

#include <mutex>

#include "sweep/member.hpp"
#include "sweep/ranks.hpp"

namespace carom::sweep {

/// Where workers get members and leave results. Any thread may call it.
class Queue {
 public:
  virtual ~Queue() = default;

  /// The next member of a batch, as an index into the plan's; empty when there is no more to do.
  virtual std::optional<std::size_t> take(std::size_t batch) = 0;
  virtual void finish(const MemberResult& result) = 0;
  /// Notes work on a member that is still running, in members and collisions; negative amounts take it back.
  virtual void advance(double /*members*/, std::int64_t /*collisions*/) {}
};

/// Rank 0's queue, as another rank sees it.
class RemoteQueue final : public Queue {
 public:
  explicit RemoteQueue(Ranks& ranks) : ranks_(ranks) {}

  std::optional<std::size_t> take(std::size_t batch) override;
  void finish(const MemberResult& result) override;
  /// Tells rank 0 that this rank has nothing more to send.
  void leave();

 private:
  Ranks& ranks_;
  std::mutex mutex_;
};

/// On rank 0: answers the other ranks from `queue` until all have left.
void serve(Queue& queue, Ranks& ranks);

}  // namespace carom::sweep

#include "sweep/queue.hpp"

namespace carom::sweep {
namespace {

// A message to rank 0 starts with one of these.
constexpr char take_mark = 'T';
constexpr char result_mark = 'R';
constexpr char leave_mark = 'L';

}  // namespace

std::optional<std::size_t> RemoteQueue::take(std::size_t batch) {
  const std::lock_guard lock(mutex_);
  ranks_.send(0, take_mark + std::to_string(batch));
  const std::string answer = ranks_.receive().text;
  if (answer.empty()) return std::nullopt;
  return std::stoul(answer);
}

void RemoteQueue::finish(const MemberResult& result) {
  const std::lock_guard lock(mutex_);
  ranks_.send(0, result_mark + result.encode());
}

void RemoteQueue::leave() { ranks_.send(0, {leave_mark}); }

void serve(Queue& queue, Ranks& ranks) {
  for (int working = ranks.placement().size - 1; working > 0;) {
    const auto [from, text] = ranks.receive();
    if (text.front() == take_mark) {
      const auto member = queue.take(std::stoul(text.substr(1)));
      ranks.send(from, member ? std::to_string(*member) : "");
    } else if (text.front() == result_mark) {
      queue.finish(MemberResult::decode(text.substr(1)).value());
    } else {
      --working;
    }
  }
}

}  // namespace carom::sweep

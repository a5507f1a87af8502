#include "engine/storage.hpp"

#include <algorithm>
#include <numeric>

namespace carom {
namespace {

std::size_t logged_flights(std::size_t particles, std::size_t log_capacity) {
  return std::max(particles, 2 * log_capacity);
}

}  // namespace

Storage::Storage(Device& device, const State& state, const Makeup& makeup, int log_capacity,
                 bool record_events)
    : common_body_(state.bodies[0]),
      flights_(device, state.flights),
      ids_(device, makeup.count),
      bodies_by_id_(device, state.bodies),
      wraps_by_id_(device, state.wraps),
      log_entries_(device, log_capacity),
      log_flights_(device, logged_flights(makeup.count, log_capacity)),
      ledger_(device, 1),
      records_(device, record_events ? log_capacity : 0) {
  std::vector<std::uint32_t> ids(makeup.count);
  std::iota(ids.begin(), ids.end(), 0);
  ids_.upload(ids);
  if (!makeup.all_alike) bodies_ = Buffer<Body>(device, state.bodies);
  if (Rules::uses_timers(state.physics)) {
    timers_ = Buffer<Timers>(device, state.timers);
    log_timers_ = Buffer<Timers>(device, log_flights_.size());
  }
}

std::size_t Storage::bytes(std::size_t particles, const Physics& physics, std::size_t log_capacity,
                           bool record_events) {
  const std::size_t flight = sizeof(Flight) + (Rules::uses_timers(physics) ? sizeof(Timers) : 0);
  return (particles + logged_flights(particles, log_capacity)) * flight +
         particles * (sizeof(std::uint32_t) + 2 * sizeof(Body) + sizeof(Wraps)) +
         log_capacity * (sizeof(LogEntry) + (record_events ? sizeof(EventRecord) : 0));
}

void Storage::attach(Store& store) const {
  store.particles = {static_cast<int>(flights_.size()),
                     flights_.data(),
                     ids_.data(),
                     timers_.data(),
                     bodies_.data(),
                     common_body_,
                     bodies_by_id_.data(),
                     wraps_by_id_.data()};
  store.log = {static_cast<int>(log_entries_.size()), log_entries_.data(), log_flights_.data(),
               log_timers_.data()};
  store.ledger = ledger_.data();
  store.records = records_.data();
}

void Storage::download_gathered(State& state) const {
  const std::size_t count = flights_.size();
  state.flights = log_flights_.download(count);
  state.timers = timers_.size() == 0 ? std::vector<Timers>(count) : log_timers_.download(count);
  state.wraps = wraps_by_id_.download();
  state.bodies = bodies_by_id_.download();
}

}  // namespace carom

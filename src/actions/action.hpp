#pragma once

// An action is something that a stage does to the particles besides their contacts. Each has a file in this
// folder, and a line in list.cpp. It has no state of its own: its settings are a member of `Physics`, and how
// far it has come is one of `Progress`.

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "dynamics/state.hpp"

namespace carom {

struct Declared;
class Device;
struct EndingLap;
struct NextLap;
class PassRunner;
struct Scales;
struct Snapshot;
struct StageConfig;
struct StageKind;
struct StageResult;
struct Table;

/// A stage, when the particles that it starts with are known.
struct StageStart {
  const StageConfig& stage;
  const StageKind& kind;
  const System& system;
  const Scales& scales;
  const Handovers& before;
};

/// All that decides which features go together.
struct Combination {
  const Box& box;
  const Physics& physics;
  bool is_obstructed;
  bool has_shells;
  bool is_wet;
};

/// What sets the particles' heat and pressure from outside.
struct Bath {
  /// How often each particle's velocity is renewed, away from the walls.
  double rate = 0;
  /// The highest temperature of a bath or a wall at the stage's start; 0 if there is none.
  double temperature = 0;
  /// The highest that the particles will soon have, a held one included.
  double hottest = 0;
  /// 0 if it is not held.
  double pressure = 0;
};

/// Equal stretches of a stage's time. A lap ends wherever one of them does.
struct Windows {
  /// 0 stands for none.
  double every = 0;
  std::int64_t ended = 0;
  /// The part of the first that earlier stages have run.
  double head_start = 0;
};

/// The head start after so much of a window. A little is always left, since a lap cannot be empty.
inline double head_start_after(double time, double every) { return std::min(time, (1 - 0x1p-20) * every); }

/// What a stage has to show so far.
struct StageRecord {
  const StageConfig& stage;
  const Physics& physics;
  const Progress& progress;
  const System& start;
  /// The table "thermodynamics". Its last block may be a partial one.
  const Table& blocks;
  std::size_t whole_blocks;

  /// A column of that table, or nothing.
  [[nodiscard]] std::vector<double> series(std::string_view name) const;
};

/// The part of an action that works on the particles where they are, with the memory that it needs there.
class DeviceAction {
 public:
  DeviceAction() = default;
  DeviceAction(const DeviceAction&) = delete;
  DeviceAction& operator=(const DeviceAction&) = delete;
  virtual ~DeviceAction() = default;

  /// One of the action's windows has ended, and the next lap has begun.
  virtual void act(PassRunner& passes, Progress& progress) = 0;
  /// For an action that keeps something of each particle.
  virtual void add_to(State& /*state*/) const {}
  virtual void add_to(Snapshot& /*snapshot*/) const {}
};

/// The functions are in the order in which a stage calls them. All but the first two are called only if the
/// stage has the action.
class Action {
 public:
  /// Copies the stage's keys. A value that only the particles can settle gets a stand-in that is not 0.
  virtual void plan(const StageConfig& stage, Physics& physics) const = 0;
  [[nodiscard]] virtual bool is_in(const Physics& physics) const = 0;
  /// Throws `InputError` for impossible settings, and for what the action cannot go with.
  virtual void check(const Combination& with) const = 0;
  /// Says how it changes the meaning of the stage's numbers. If it says nothing, it keeps an equilibrium.
  virtual void declare(const Physics& physics, Declared& kind) const = 0;
  virtual void add_to_bath(const Physics& /*physics*/, Bath& /*bath*/) const {}
  /// Replaces the stand-ins.
  virtual void settle(const StageStart& /*start*/, Physics& /*physics*/) const {}
  /// Goes on from the last stage that had the action. `mobile` is as for `begin`.
  virtual void take_over(const Handover& /*before*/, const System& /*mobile*/, State& /*state*/) const {}
  /// Completes the stage's first state. `mobile` is the system without its fixed particles.
  virtual void begin(const System& /*mobile*/, State& /*state*/) const {}

  [[nodiscard]] virtual std::size_t device_bytes_per_particle() const { return 0; }
  [[nodiscard]] virtual std::unique_ptr<DeviceAction> on_device(Device& /*device*/,
                                                                const State& /*state*/) const {
    return nullptr;
  }
  [[nodiscard]] virtual Windows windows(const Physics& /*physics*/, const Progress& /*progress*/) const {
    return {};
  }
  /// Adds a lap to its sums: one that is about to end, or the part of one with which the stage ends.
  virtual void add_up(const EndingLap& /*lap*/, Progress& /*progress*/) const {}
  virtual void end_lap(const EndingLap& /*lap*/, NextLap& /*next*/, Progress& /*progress*/) const {}

  /// Completes the system that the stage has led to. `ids` has each mobile particle's place in it.
  virtual void end(const State& /*state*/, std::span<const std::int32_t> /*ids*/, System& /*system*/) const {}
  /// Adds its summary values, warnings and tables.
  virtual void report(const StageRecord& /*record*/, StageResult& /*result*/) const {}
  /// For a stage that was stored under the rules of version 1.0: changes what must change, and says what
  /// differs from now on. Empty if nothing does.
  virtual std::string correct(Physics& /*physics*/) const { return {}; }

 protected:
  ~Action() = default;
};

/// In the order in which they act.
std::span<const Action* const> every_action();

/// Some of them. Every lap makes a few such lists, so they take no memory from the heap.
class Actions {
 public:
  static constexpr std::size_t capacity = 15;

  void add(const Action* action) { actions_[size_++] = action; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] auto begin() const { return actions_.begin(); }
  [[nodiscard]] auto end() const { return actions_.begin() + size_; }

 private:
  std::array<const Action*, capacity> actions_{};
  std::size_t size_ = 0;
};

/// Those that a stage has.
Actions actions_of(const Physics& physics);

Bath bath_of(const Physics& physics);

/// That of the last stage that had the action, or null.
const Handover* handover_for(const Action& action, const Handovers& handovers);
/// Adds one if its stage had windows, and drops those that it outdates.
void add_handover(const Handover& left, Handovers& handovers);

}  // namespace carom

#include "cli/console.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <csignal>
#include <mutex>
#include <utility>

#include "engine/stopwatch.hpp"

namespace carom::cli {
namespace {

std::string duration_text(double seconds) {
  if (seconds < 100) return fmt::format("{:.0f} s", seconds);
  if (seconds < 6000) return fmt::format("{:.0f} min", seconds / 60);
  return fmt::format("{:.1f} h", seconds / 3600);
}

class Console {
 public:
  Console() { logger_.set_pattern(is_terminal_ ? "%^%l%$: %v" : "[%Y-%m-%d %H:%M:%S] %l: %v"); }

  void log(spdlog::level::level_enum level, const std::string& message) {
    const std::scoped_lock held(mutex_);
    erase_bar();
    logger_.log(level, spdlog::string_view_t(message));
  }

  void show(const RunProgress& progress) {
    const std::scoped_lock held(mutex_);
    if (progress.stage != first_.stage) {
      first_ = progress;
      since_first_.restart();
    }
    if (since_shown_.seconds() < interval_) return;
    since_shown_.restart();

    std::string text = fmt::format("{:3.0f}%", std::floor(100 * progress.fraction));
    if (progress.collisions > 0) {
      text +=
          fmt::format("  {:.3g} collisions/s", static_cast<double>(progress.collisions) / progress.seconds);
    }
    if (const double gained = progress.fraction - first_.fraction; gained > 0) {
      const double spent = since_first_.seconds();
      text += fmt::format("  {} left", duration_text(spent / gained * (1 - progress.fraction)));
    }
    if (progress.time > 0) text += fmt::format("  time {:.6g}", progress.time);
    if (is_terminal_) {
      draw_bar(progress, text);
    } else {
      logger_.info("{}: {}", progress.stage, text);
      // Often at first, to show that the run is alive; then rarely enough for a log of days.
      interval_ = std::min(1.5 * interval_, 600.0);
    }
  }

  void clear() {
    const std::scoped_lock held(mutex_);
    erase_bar();
  }

 private:
  void draw_bar(const RunProgress& progress, const std::string& text) {
    constexpr std::size_t cells = 20;
    const auto full = static_cast<std::size_t>(cells * std::clamp(progress.fraction, 0.0, 1.0));
    const std::string line =
        fmt::format("{} [{:<{}}] {}", progress.stage, std::string(full, '#'), cells, text);
    winsize size{};
    const int width = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 1 ? size.ws_col : 80;
    std::fputs(fmt::format("\r{:.{}}\033[K", line, width - 1).c_str(), stderr);
    has_bar_ = true;
  }

  void erase_bar() {
    if (std::exchange(has_bar_, false)) std::fputs("\r\033[K", stderr);
  }

  const bool is_terminal_ = isatty(STDERR_FILENO) == 1;
  std::mutex mutex_;
  spdlog::logger logger_{"carom", std::make_shared<spdlog::sinks::stderr_color_sink_st>()};
  double interval_ = is_terminal_ ? 0.1 : 10;
  Stopwatch since_shown_;
  /// The stage's first report, from which its pace is reckoned.
  RunProgress first_;
  Stopwatch since_first_;
  bool has_bar_ = false;
};

Console& console() {
  static Console one;
  return one;
}

}  // namespace

void log(LogLevel level, const std::string& message) {
  console().log(level == LogLevel::info ? spdlog::level::info : spdlog::level::warn, message);
}

void log_error(const std::string& message) { console().log(spdlog::level::err, message); }

void show_progress(const RunProgress& progress) { console().show(progress); }

void clear_progress() { console().clear(); }

const std::atomic<bool>& stop_on_signals() {
  static constinit std::atomic<bool> stop = false;
  struct sigaction action {};
  action.sa_handler = [](int) { stop = true; };
  action.sa_flags = SA_RESTART;
  for (const int number : {SIGINT, SIGTERM, SIGUSR1}) sigaction(number, &action, nullptr);
  // Ctrl-C also ends a `tee` that reads the log, and that must not cost the checkpoint.
  std::signal(SIGPIPE, SIG_IGN);
  return stop;
}

}  // namespace carom::cli

#include "sweep/member.hpp"

#include "carom/errors.hpp"
#include "io/result_reader.hpp"
#include "sweep/averaging.hpp"

namespace carom::sweep {
namespace {

constexpr std::array status_names{"pending", "finished", "stopped", "failed"};

std::int64_t total_collisions(const Summary& summary) {
  std::int64_t total = 0;
  for (const StageSummary& stage : summary.stages) total += stage.collisions;
  return total;
}

std::int64_t stored_collisions(const std::filesystem::path& file) {
  try {
    return std::filesystem::exists(file) ? total_collisions(ResultReader(file).summary()) : 0;
  } catch (const InputError&) {
    // Killed before it stored anything. If it is worse than that, the run will say so.
    return 0;
  }
}

}  // namespace

const char* name_of(Status status) { return status_names[static_cast<std::size_t>(status)]; }

std::string MemberResult::encode() const {
  const Json line{{"file", file},   {"fingerprint", fingerprint}, {"status", name_of(status)},
                  {"error", error}, {"summary", summary},         {"new_collisions", new_collisions}};
  return line.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::optional<MemberResult> MemberResult::decode(const std::string& line) {
  try {
    const auto fields = Json::parse(line);
    const auto text = [&](const char* name) { return fields.at(name).get<std::string>(); };
    const auto status =
        std::find(status_names.begin(), status_names.end(), text("status")) - status_names.begin();
    if (status == std::ssize(status_names)) return std::nullopt;
    return MemberResult{
        text("file"),    text("fingerprint"), static_cast<Status>(status),
        text("summary"), text("error"),       fields.at("new_collisions").get<std::int64_t>()};
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

MemberResult run_member(const Plan& plan, const Member& member, const std::filesystem::path& folder,
                        RunOptions options) {
  MemberResult result;
  result.file = member.file;
  result.fingerprint = plan.points[member.point].fingerprint;
  options.output = folder / member.file;
  try {
    const std::int64_t before = options.if_exists == IfExists::resume ? stored_collisions(options.output) : 0;
    const Summary summary = simulate(plan.config_of(member), options);
    result.status = summary.finished ? Status::finished : Status::stopped;
    result.summary = to_json(summary);
    result.new_collisions = std::max<std::int64_t>(total_collisions(summary) - before, 0);
  } catch (const std::exception& error) {
    result.status = Status::failed;
    result.error = error.what();
  }
  return result;
}

}  // namespace carom::sweep

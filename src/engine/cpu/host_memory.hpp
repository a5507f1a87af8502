#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace carom::cpu {

/// What follows the name on its line in one of the kernel's status files; empty if there is no such line.
std::string status_field(const std::filesystem::path& file, std::string_view name);

/// The bytes that this process can still take: what the machine has free, or less if a control group limits
/// it, as in a batch job or a container. `root` holds /proc and /sys.
std::size_t available_memory(const std::filesystem::path& root = "/");

/// How many cores' worth of processor time a control group allows this process, rounded up; a huge number if
/// none limits it. Such a limit, as of `docker --cpus`, leaves every core of the machine in view.
int core_quota(const std::filesystem::path& root = "/");

}  // namespace carom::cpu

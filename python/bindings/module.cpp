// carom._core: what the package needs of the library. The checks of arguments' types, and all that is a
// matter of Python's taste, are in python/carom.

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "formats/input_file.hpp"
#include "setup/config/setting.hpp"
#include "stepping.hpp"

namespace carom::python {
namespace {

void translate_exception(const std::exception_ptr& thrown, void* /*payload*/) {
  const auto raise = [](const char* type, const std::exception& error) {
    const nb::object kind = nb::module_::import_("carom.errors").attr(type);
    PyErr_SetObject(kind.ptr(), to_text(error.what()).ptr());
  };
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    raise("InputError", error);
  } catch (const RunError& error) {
    raise("RunError", error);
  } catch (const std::system_error& error) {
    raise("RunError", error);
  }
}

/// Without `text` the config is the file at `path`.
Config read_config(const std::filesystem::path& path, const std::optional<std::string>& text,
                   const std::vector<std::string>& overrides, bool needs_stages) {
  if (text) return parse_config({*text, path, overrides, needs_stages});
  const auto stream = open_input(path, max_config_bytes);
  return parse_config({{std::istreambuf_iterator<char>(*stream), {}}, path, overrides, needs_stages});
}

RunOptions make_options(const std::string& device, int threads, bool is_argmin,
                        const std::optional<std::filesystem::path>& output, bool force, bool resume) {
  RunOptions options;
  options.device = {device, threads};
  options.engine.kind = is_argmin ? EngineKind::argmin : EngineKind::rounds;
  options.output = output.value_or("");
  options.if_exists = force ? IfExists::overwrite : resume ? IfExists::resume : IfExists::refuse;
  return options;
}

}  // namespace
}  // namespace carom::python

NB_MODULE(_core, module) {
  using namespace carom;
  using namespace carom::python;
  // A traceback or a notebook may keep a simulation to the very end.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate_exception);
  module.attr("version") = CAROM_VERSION;
  module.def("gpu_count", gpu_count);

  nb::class_<Config>(module, "Config")
      .def("has_sweep", [](const Config& config) { return config.sweep.has_value(); })
      .def("warnings", [](const Config& config) {
        nb::list texts;
        for (const std::string& warning : config.warnings) texts.append(to_text(warning));
        return texts;
      });
  module.def("read_config", read_config);
  const nb::class_<RunOptions> options(module, "Options");
  module.def("make_options", make_options);
  bind_simulation(module);
  bind_files(module);
}

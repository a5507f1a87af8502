#include "report/html.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "report/viewer/viewer.hpp"

namespace carom::report {
namespace {

constexpr std::string_view style_sheet = R"(
*{box-sizing:border-box}
body{margin:0;background:#f5f6f8;color:#1c2430;font:15px/1.5 system-ui,"Segoe UI",Helvetica,Arial,sans-serif}
main{max-width:1160px;margin:auto;padding:28px 20px}
h1{margin:0 0 18px;font-size:28px;line-height:1.2;overflow-wrap:anywhere}
h2{margin:32px 0 12px;font-size:19px;overflow-wrap:anywhere}
.kind{margin:0;color:#1f66b3;font-size:12px;font-weight:600;letter-spacing:.1em;text-transform:uppercase}
.tiles{display:flex;flex-wrap:wrap;gap:12px;margin:12px 0}
.tile,figure,.table,pre{background:#fff;border:1px solid #e0e4ea;border-radius:8px}
.tile{flex:1 1 auto;padding:10px 16px}
.tile small,.note,footer{color:#5c6878;font-size:13px}
.tile b{display:block;font-size:19px;font-weight:600;overflow-wrap:anywhere}
.plots{display:grid;grid-auto-flow:dense;grid-template-columns:repeat(auto-fill,minmax(min(100%,440px),1fr));gap:12px;margin:12px 0}
figure{margin:0;padding:14px 16px 10px;break-inside:avoid}
figure svg{display:block;width:100%;height:auto}
.map image{image-rendering:pixelated}
figcaption{font-weight:600}
.legend{min-height:20px;color:#5c6878;font-size:13px}
.legend span{margin-right:14px;display:inline-block}
.legend i{display:inline-block;width:14px;height:4px;margin-right:6px;border-radius:2px;vertical-align:middle}
.axis{text-align:center;overflow-wrap:anywhere;color:#5c6878;font-size:13px}
.table{overflow-x:auto;margin:12px 0}
.plots .table{margin:0}
table{width:100%;border-collapse:collapse;font-size:14px;font-variant-numeric:tabular-nums}
th,td{padding:5px 16px;text-align:left}
th{color:#5c6878;font-weight:600;padding-top:9px}
td{border-top:1px solid #edf0f4}
.warning{margin:8px 0;padding:8px 14px;background:#fff6e0;border-left:4px solid #e6a100;overflow-wrap:anywhere}
pre{padding:14px 16px;overflow-x:auto;font-size:13px}
summary{margin:16px 0 8px;color:#1f66b3;cursor:pointer}
footer{margin-top:28px}
)";

}  // namespace

std::string escape(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (c == '<' || c == '>' || c == '&' || c == '"' || c == '\'') {
      escaped += fmt::format("&#{};", static_cast<int>(c));
    } else {
      escaped += c;
    }
  }
  return escaped;
}

Html element(const char* tag, std::string_view text, const char* css_class) {
  return element(tag, Html{escape(text)}, css_class);
}

Html element(const char* tag, const Html& content, const char* css_class) {
  const std::string attribute = *css_class == '\0' ? "" : fmt::format(R"( class="{}")", css_class);
  return {fmt::format("<{0}{1}>{2}</{0}>\n", tag, attribute, content.markup)};
}

Html tiles(const std::vector<Tile>& figures) {
  Html row;
  for (const Tile& tile : figures)
    row += element("div", element("small", tile.label) + element("b", tile.value), "tile");
  return element("div", row, "tiles");
}

Html table(const std::vector<std::vector<std::string>>& rows) {
  Html lines;
  for (const auto& row : rows) {
    Html cells;
    for (const std::string& cell : row) cells += element(&row == &rows.front() ? "th" : "td", cell);
    lines += element("tr", cells);
  }
  return element("div", element("table", lines), "table");
}

Html folded(std::string_view title, const Html& content) {
  return element("details", element("summary", title) + content);
}

Html config_section(std::string_view toml) { return element("h2", "Config") + element("pre", toml); }

Html document(std::string_view title, const Html& body) {
  const std::string policy = fmt::format(
      "default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src {}; base-uri 'none'; "
      "form-action 'none'; "
      "require-trusted-types-for 'script'",
      viewer_script_source());
  return {fmt::format(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
{} {}">
<meta name="viewport" content="width=device-width,initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{}">
{}<style>{}</style></head>
<body>{}</body></html>
)",
                      generator_mark, CAROM_VERSION, policy, element("title", title).markup, style_sheet,
                      body.markup)};
}

Html page(std::string_view kind, std::string_view title, const Html& body, std::string_view version) {
  return document(title,
                  element("main", element("p", kind, "kind") + element("h1", title) + body +
                                      element("footer", fmt::format("Computed by Carom {}", version))));
}

std::string number(double value, std::optional<double> error) {
  constexpr double rounding = 1e-12;
  if (!error || !std::isfinite(value + *error) || *error <= rounding * std::abs(value)) {
    return fmt::format("{:.6g}", value);
  }
  const int last_place = static_cast<int>(std::floor(std::log10(*error))) - 1;
  if (last_place <= 0 && last_place >= -9)
    return fmt::format("{0:.{2}f} ± {1:.{2}f}", value, *error, -last_place);
  const int first_place = static_cast<int>(std::floor(std::log10(std::max(std::abs(value), *error))));
  return fmt::format("{:.{}e} ± {:.1e}", value, first_place - last_place, *error);
}

std::string count(std::int64_t value) { return fmt::format("{}", fmt::group_digits(value)); }

std::string words(std::string name) {
  std::replace(name.begin(), name.end(), '_', ' ');
  return name;
}

}  // namespace carom::report

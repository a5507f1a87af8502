#pragma once

#include <string>
#include <vector>

#include "carom/dynamics/vec3.hpp"

namespace carom::testing {

/// The parts of a DynamO config. By default, four hard spheres in a row. Each part takes one line.
struct DynamoText {
  std::string genus = "<Species Mass='1' Name='Bulk' Type='Point'><IDRange Type='All'/></Species>";
  std::string interactions = interaction("Type='HardSphere' Diameter='1'");
  std::string boundary = "PBC";
  /// Locals, Globals and SystemEvents.
  std::string more{};
  std::string dynamics = "<Dynamics Type='Newtonian'/>";
  std::vector<Vec3> positions{{-3, 0, 1}, {-1.75, 0, 1}, {-0.5, 0, 1}, {2, 1, -1}};

  static std::string range(int start, int end) {
    return "<IDRange Type='Ranged' Start='" + std::to_string(start) + "' End='" + std::to_string(end) + "'/>";
  }
  static std::string interaction(const std::string& attributes, const std::string& pairs = "Type='All'>",
                                 const std::string& children = "") {
    return "<Interaction Name='Rule' " + attributes + "><IDPairRange " + pairs + "</IDPairRange>" + children +
           "</Interaction>";
  }

  /// Particle k has the properties D = 1 - k / 8 and M = 1 + k, and vx = k.
  [[nodiscard]] std::string text() const {
    std::string all = "<?xml version='1.0'?>\n<DynamOconfig version='1.5.0'><Simulation>\n";
    all += "<SimulationSize x='8' y='10' z='12'/>\n<Genus>" + genus + "</Genus>\n<BC Type='" + boundary +
           "'/>\n";
    all += "<Interactions>" + interactions + "</Interactions>\n" + more + "\n" + dynamics + "</Simulation>\n";
    all += "<Properties><Property Name='D'/><Property Name='M'/></Properties><ParticleData>\n";
    int id = 0;
    for (const auto& [x, y, z] : positions) {
      using std::to_string;
      all += "<Pt ID='" + to_string(id) + "' D='" + to_string(1 - id / 8.0) + "' M='" + to_string(1 + id) +
             "'><P x='" + to_string(x) + "' y='" + to_string(y) + "' z='" + to_string(z) + "'/><V x='" +
             to_string(id) + "' y='0' z='0'/></Pt>\n";
      ++id;
    }
    return all + "</ParticleData></DynamOconfig>\n";
  }
};

}  // namespace carom::testing

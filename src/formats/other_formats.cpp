#include "formats/parsers.hpp"

#include "formats/decoder.hpp"

namespace carom {
namespace {

using namespace std::string_view_literals;

struct OtherFormat {
  std::string_view name;
  std::string_view advice;
  /// Either an extension or one of the signatures, at its offset, tells the format. Bars separate them.
  std::string_view extensions;
  std::string_view signatures = {};
  std::size_t offset = 0;
};

constexpr std::string_view how_to_convert = "convert it to extended XYZ or a LAMMPS dump, with OVITO or ASE";
constexpr std::string_view save = "save it as CSV";
constexpr std::string_view unpack = "unpack it first";
constexpr std::size_t anywhere = std::string_view::npos;

/// The first match counts, so a special case comes before its container.
constexpr OtherFormat other_formats[] = {
    {"a GSD file (HOOMD-blue)",
     "in Python, start from it with carom.Simulation(carom.Frame.from_gsd(gsd.hoomd.open(FILE)[-1]))", ".gsd",
     "\xDF\x65\xDF\x65\xDF\x65\xDF\x65"},
    {"a DCD trajectory", how_to_convert, ".dcd", "CORD", 4},
    {"a GROMACS XTC trajectory", how_to_convert, ".xtc", "\0\0\x07\xCB"sv},
    {"a GROMACS TRR trajectory", how_to_convert, ".trr", "\0\0\x07\xC9"sv},
    {"a GROMACS GRO file", how_to_convert, ".gro"},
    {"a PDB file", how_to_convert, ".pdb .pqr", "CRYST1 |ATOM      1 "},
    {"a PDB file", how_to_convert, "", "\nATOM      1 |\nHETATM    1 ", anywhere},
    {"a CIF file", how_to_convert, ".cif .mmcif"},
    {"a MOL2 file", how_to_convert, ".mol2", "@<TRIPOS>MOLECULE\n", anywhere},
    {"a VASP file", how_to_convert, ".vasp .poscar", "\nCartesian\n|\nDirect\n", anywhere},
    {"an ASE trajectory", how_to_convert, "", "- of Ulm"},
    {"a NetCDF file", how_to_convert, ".nc .ncdf", "CDF\x01|CDF\x02|CDF\x05"},
    {"a LAMMPS restart file", "write a data file from it with write_data", "", "LammpS RestartT"},
    {"a binary LAMMPS dump", "write the dump as text", ".lammpsbin", "\377\377\377DUMP", 5},
    {"a VTK file", "save its points as CSV from ParaView", ".vtk .vtu .vtp .pvtu .pvtp .pvd",
     "# vtk DataFile|<VTKFile", anywhere},
    {"a HOOMD-blue XML file", "save its particles as CSV or extended XYZ", "", "\n<hoomd_xml", anywhere},
    {"an Excel workbook (xlsx)", save, ".xlsx .xlsm", "[Content_Types].xml", 30},
    {"an Excel workbook (xls)", save, "", "\xD0\xCF\x11\xE0"},
    {"an OpenDocument spreadsheet", save, ".ods", "mimetypeapplication/vnd.oasis", 30},
    {"a NumPy file", "save it with numpy.savetxt and a header", ".npy .npz", "\x93NUMPY"},
    {"a MATLAB file", save, "", "MATLAB 5.0 MAT-file|MATLAB 7.3 MAT-file"},
    {"a Parquet file", save, ".parquet", "PAR1\x15"},
    {"a JSON file", save, ".json"},
    {"an HDF5 file", "the exception is its own result, uncompressed and named .h5md", "", "\x89HDF\r\n"},
    {"a TOML file", "a config goes to 'carom check' or 'carom run'", ".toml"},
    {"a PDF document", "copy its table into a CSV file", "", "%PDF-"},
    {"a ZIP archive", unpack, "", "PK\x03\x04"},
    {"a 7-Zip archive", unpack, "", "7z\xBC\xAF"},
    {"a tar archive", unpack, "", "\0ustar"sv, 256},
};

bool matches(const OtherFormat& format, std::string_view head, std::string_view extension) {
  head.remove_prefix(format.offset == anywhere ? 0 : std::min(format.offset, head.size()));
  for (std::string_view rest = format.signatures; !rest.empty();) {
    const std::string_view signature = rest.substr(0, rest.find('|'));
    if (format.offset == anywhere ? head.find(signature) != anywhere : head.starts_with(signature))
      return true;
    rest.remove_prefix(std::min(signature.size() + 1, rest.size()));
  }
  return is_among(extension, format.extensions);
}

}  // namespace

void refuse_other_formats(LineReader& lines, std::string_view extension) {
  if (decoder_for(lines.head()) != nullptr) lines.fail_at(0, "the file is compressed twice; unpack it first");
  for (const OtherFormat& format : other_formats) {
    if (!matches(format, lines.head(), extension)) continue;
    lines.fail_at(0, "this is {}, which Carom does not read; {}", format.name, format.advice);
  }
}

}  // namespace carom

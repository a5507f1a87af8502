#include "formats/other_formats.hpp"

namespace carom {
namespace {

using namespace std::string_view_literals;

struct OtherFormat {
  std::string_view name;
  std::string_view advice;
  /// Either the extension or the signature, at its offset, tells the format. Either may be empty.
  std::string_view extensions;
  std::string_view signature = {};
  std::size_t offset = 0;
};

constexpr std::string_view how_to_convert = "convert it to extended XYZ or a LAMMPS dump, with OVITO or ASE";
constexpr std::string_view save = "save it as CSV";
constexpr std::string_view unpack = "unpack it first";
constexpr std::size_t anywhere = std::string_view::npos;

/// The first match counts, so a special case comes before its container.
constexpr OtherFormat other_formats[] = {
    {"a GSD file (HOOMD-blue)", how_to_convert, ".gsd", "\xDF\x65\xDF\x65\xDF\x65\xDF\x65"},
    {"a DCD trajectory", how_to_convert, ".dcd", "\x54\0\0\0CORD"sv},
    {"a DCD trajectory", how_to_convert, "",
     "\0\0\0\x54"
     "CORD"sv},
    {"a GROMACS XTC trajectory", how_to_convert, ".xtc", "\0\0\x07\xCB"sv},
    {"a GROMACS TRR trajectory", how_to_convert, ".trr", "\0\0\x07\xC9"sv},
    {"a GROMACS GRO file", how_to_convert, ".gro"},
    {"a PDB file", how_to_convert, ".pdb .pqr", "CRYST1 "},
    {"a PDB file", how_to_convert, "", "ATOM      1 "},
    {"a PDB file", how_to_convert, "", "\nATOM      1 ", anywhere},
    {"a PDB file", how_to_convert, "", "\nHETATM    1 ", anywhere},
    {"a CIF file", how_to_convert, ".cif .mmcif"},
    {"a MOL2 file", how_to_convert, ".mol2", "@<TRIPOS>MOLECULE\n", anywhere},
    {"a VASP file", how_to_convert, ".vasp .poscar", "\nCartesian\n", anywhere},
    {"a VASP file", how_to_convert, "", "\nDirect\n", anywhere},
    {"an ASE trajectory", how_to_convert, "", "- of Ulm"},
    {"a NetCDF file", how_to_convert, ".nc .ncdf", "CDF\x01"},
    {"a NetCDF file", how_to_convert, "", "CDF\x02"},
    {"a NetCDF file", how_to_convert, "", "CDF\x05"},
    {"a LAMMPS restart file", "write a data file from it with write_data", "", "LammpS RestartT"},
    {"a binary LAMMPS dump", "write the dump as text", ".lammpsbin",
     "\xFF\xFF\xFF"
     "DUMP",
     5},
    {"a VTK file", "save its points as CSV from ParaView", ".vtk .vtu .vtp .pvtu .pvtp .pvd",
     "# vtk DataFile"},
    {"a VTK file", "save its points as CSV from ParaView", "", "\n<VTKFile", anywhere},
    {"a VTK file", "save its points as CSV from ParaView", "", "<VTKFile"},
    {"a HOOMD-blue XML file", "save its particles as CSV or extended XYZ", "", "\n<hoomd_xml", anywhere},
    {"an Excel workbook (xlsx)", save, ".xlsx .xlsm"},
    {"an Excel workbook (xlsx)", save, "", "[Content_Types].xml", 30},
    {"an Excel workbook (xls)", save, "", "\xD0\xCF\x11\xE0"},
    {"an OpenDocument spreadsheet", save, ".ods", "mimetypeapplication/vnd.oasis", 30},
    {"a NumPy file", "save it with numpy.savetxt and a header", ".npy .npz", "\x93NUMPY"},
    {"a MATLAB file", save, "", "MATLAB 5.0 MAT-file"},
    {"a MATLAB file", save, "", "MATLAB 7.3 MAT-file"},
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
  Fields extensions;
  split_words(format.extensions, extensions);
  if (std::ranges::count(extensions, extension) > 0) return true;
  if (format.signature.empty()) return false;
  if (format.offset == anywhere) return head.find(format.signature) != std::string_view::npos;
  return head.substr(std::min(format.offset, head.size())).starts_with(format.signature);
}

}  // namespace

void refuse_other_formats(LineReader& lines, std::string_view extension) {
  for (const OtherFormat& format : other_formats) {
    if (!matches(format, lines.head(), extension)) continue;
    lines.fail_at(0, fmt::format("this is {}, which Carom does not read; {}", format.name, format.advice));
  }
}

}  // namespace carom

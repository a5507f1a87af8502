// An HDF5 file driver over a `JournaledFile`. It decides only when bytes reach the disk: the file is plain
// HDF5, which any reader from version 1.10 on opens.

#include <limits>
#include <new>

#include "io/hdf5.hpp"
#include "io/hdf5_bytes.hpp"

#if H5_VERSION_GE(1, 13, 0)
#include <H5FDdevelop.h>
#endif

namespace carom::h5 {
namespace {

struct Settings {
  JournaledFile* bytes;
};

struct OpenFile : H5FD_t {
  JournaledFile* bytes;
  haddr_t end_of_addresses;
};

OpenFile& self(H5FD_t* file) { return *static_cast<OpenFile*>(file); }
const OpenFile& self(const H5FD_t* file) { return *static_cast<const OpenFile*>(file); }

/// An exception may not cross the C library, so it becomes the innermost entry of its error stack.
template <class Action>
herr_t status_of(const Action& action) {
  try {
    action();
    return 0;
  } catch (const std::exception& error) {
    H5Epush2(H5E_DEFAULT, __FILE__, __func__, __LINE__, H5E_ERR_CLS, H5E_IO, H5E_SYSERRSTR, "%s",
             error.what());
    return -1;
  }
}

hid_t register_driver() {
  H5FD_class_t driver{};
#if H5_VERSION_GE(1, 13, 2)
  driver.version = H5FD_CLASS_VERSION;
  driver.value = 400;  // From the range that HDF5 leaves to private drivers.
#endif
  driver.name = "carom";
  driver.maxaddr = std::numeric_limits<std::int64_t>::max();
  driver.fc_degree = H5F_CLOSE_WEAK;
  driver.fapl_size = sizeof(Settings);
  driver.open = [](const char*, unsigned, hid_t access, haddr_t) -> H5FD_t* {
    const auto* settings = static_cast<const Settings*>(H5Pget_driver_info(access));
    return settings == nullptr ? nullptr : new (std::nothrow) OpenFile{{}, settings->bytes, 0};
  };
  driver.close = [](H5FD_t* file) -> herr_t {
    delete &self(file);
    return 0;
  };
  driver.query = [](const H5FD_t*, unsigned long* features) -> herr_t {
    *features = H5FD_FEAT_AGGREGATE_METADATA | H5FD_FEAT_ACCUMULATE_METADATA | H5FD_FEAT_AGGREGATE_SMALLDATA;
    return 0;
  };
  driver.get_eoa = [](const H5FD_t* file, H5FD_mem_t) { return self(file).end_of_addresses; };
  driver.set_eoa = [](H5FD_t* file, H5FD_mem_t, haddr_t end) -> herr_t {
    self(file).end_of_addresses = end;
    return 0;
  };
  driver.get_eof = [](const H5FD_t* file, H5FD_mem_t) -> haddr_t { return self(file).bytes->size(); };
  driver.get_handle = [](H5FD_t* file, hid_t, void** handle) -> herr_t {
    *handle = self(file).bytes;
    return 0;
  };
  driver.read = [](H5FD_t* file, H5FD_mem_t, hid_t, haddr_t offset, std::size_t size, void* to) {
    return status_of([&] { self(file).bytes->read(offset, {static_cast<std::byte*>(to), size}); });
  };
  driver.write = [](H5FD_t* file, H5FD_mem_t, hid_t, haddr_t offset, std::size_t size, const void* from) {
    return status_of([&] { self(file).bytes->write(offset, {static_cast<const std::byte*>(from), size}); });
  };
  driver.truncate = [](H5FD_t* file, hid_t, hbool_t) -> herr_t {
    self(file).bytes->resize(self(file).end_of_addresses);
    return 0;
  };
  return check(H5FDregister(&driver));
}

}  // namespace

Id open_file(JournaledFile& bytes, bool writable) {
  static const hid_t driver = register_driver();
  if (!bytes.blank()) check_old_structures(bytes);
  const Settings settings{&bytes};
  const Id access(H5Pcreate(H5P_FILE_ACCESS));
  check(H5Pset_driver(access, driver, &settings));
  // A checksum covers a whole chunk, so each dataset keeps the one small chunk that is filling up.
  check(H5Pset_cache(access, 0, 1, 64 << 10, 1));
  const char* name = bytes.path().c_str();
  if (!writable) return Id(H5Fopen(name, H5F_ACC_RDONLY, access));

  // From 1.10 on, the indexes of chunks have checksums too. But that version's superblock can say that the
  // file is open for writing, which turns other programs away, so the file begins as one of 1.8.
  check(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V110));
  Id file(bytes.blank() ? H5Fcreate(name, H5F_ACC_TRUNC, H5P_DEFAULT, access)
                        : H5Fopen(name, H5F_ACC_RDWR, access));
  check(H5Fset_libver_bounds(file, H5F_LIBVER_V110, H5F_LIBVER_V110));
  return file;
}

const JournaledFile& file_of(hid_t object) {
  void* handle = nullptr;
  check(H5Fget_vfd_handle(Id(H5Iget_file_id(object)), H5P_DEFAULT, &handle));
  return *static_cast<const JournaledFile*>(handle);
}

}  // namespace carom::h5

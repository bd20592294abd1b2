// The readers by themselves.
#include <unistd.h>

#include "fuzz/targets.hpp"
#include "support/support.hpp"

USES_PRIVATE_RECORDS;

namespace d = cuload::detail;

TEST_CASE("every start of a library is refused, and no changed byte crashes a reader") {
  const std::string bytes = read_file(standin("cusolver12"));
  for (std::size_t size = 0; size < bytes.size(); size += 61) {
    d::reader in(std::string_view(bytes).substr(0, size));
    d::image file;
    CHECK(d::read_image(in, file).has_value());
  }
  for (std::size_t i = 0; i < 2048; ++i) {
    std::string changed = bytes;
    changed[i] = '\xFF';
    const d::arena_scope scope;
    fuzz::elf(changed);
  }
}

TEST_CASE("a file that is cut or replaced after it was opened gives an error") {
  for (const bool replace : {false, true}) {
    const std::string path = write_file(at("file"), std::string(100000, 'x'));
    d::os::file opened;
    REQUIRE_FALSE(bool(opened.open(path)));
    d::reader in(path, opened);
    opened.release();
    CHECK(in.u8(0) == 'x');
    if (replace) in.close();
    REQUIRE(truncate(write_file(replace ? path : at("other"), std::string(200000, 'y')).c_str(),
                     150000) == 0);
    if (!replace) REQUIRE(truncate(path.c_str(), 5000) == 0);
    CHECK(in.u8(90000) == 0);
    CHECK(d::damaged(in)->error.kind == d::os::error::changed);
    in.close();
  }
}

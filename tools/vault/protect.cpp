#include "tools/vault/protect.h"

#include "codec/base/folder.h"
#include "codec/base/output_file.h"
#include "codec/container/parity.h"
#include "tools/vault/stored.h"

namespace arclog::vault {

void add_parity(FileSystem& files, const Path& archive, const Digest& digest, unsigned percent) {
  const InputFile input(files, archive);
  OutputFile out(files, parity_path(archive), true);
  container::write_parity(input.regular(), digest, percent, out);
  out.commit(&input);
}

unsigned parity_percent(FileSystem& files, const Path& archive) {
  if (!present(parity_path(archive))) {
    return 0;
  }
  const auto header =
      container::ParityHeader::find(InputFile(files, parity_path(archive)).regular());
  return header ? header->percent : kUsualParity;
}

bool parity_fits(FileSystem& files, const Path& archive, const Digest& digest) {
  return !present(parity_path(archive)) ||
         container::parity_is_sound(InputFile(files, parity_path(archive)).regular(),
                                    InputFile(files, archive).regular(), digest);
}

}  // namespace arclog::vault

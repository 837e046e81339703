#include <fmt/format.h>
#include <md5.h>
#include <sha1.h>

#include <future>

#include "bsds/text.h"
#include "codec/base/error.h"
#include "codec/base/folder.h"
#include "codec/base/input_file.h"
#include "codec/base/quotes.h"
#include "tools/remote/shadow.h"

namespace arclog::remote {
namespace {

/// A way to have a remote's checksum of a file, in the order in which they are tried.
enum class Proof : u8 { md5, sha1, read_back };

class Checksum final : public Sink {
 public:
  explicit Checksum(Proof proof) : is_sha1_(proof == Proof::sha1) {
    MD5Init(&md5_);
    SHA1Init(&sha1_);
  }
  void write(Bytes bytes) override {
    is_sha1_ ? SHA1Update(&sha1_, bytes.data(), bytes.size())
             : MD5Update(&md5_, bytes.data(), bytes.size());
  }
  std::string text() {
    std::array<char, SHA1_DIGEST_STRING_LENGTH> digits{};
    return is_sha1_ ? SHA1End(&sha1_, digits.data()) : MD5End(&md5_, digits.data());
  }

 private:
  bool is_sha1_;
  MD5_CTX md5_{};
  SHA1_CTX sha1_{};
};

class RclonePlace final : public Place {
 public:
  RclonePlace(const Address& address, FileSystem& files) : rclone_(address), files_(files) {}

  Listing list() override { return rclone_.list(); }
  Listing look(const Names& names) override { return rclone_.list(names); }

  std::vector<bool> stage(std::span<const Upload> files, const std::string& folder) override {
    std::future<Names> own =
        std::async(std::launch::async, [&, proof = proof_] { return checksums(files, proof); });
    std::map<std::pair<Path, Path>, Names> groups;
    for (const Upload& file : files) {
      groups[{std::filesystem::absolute(folder_of(file.path)),
              (Path(folder) / file.name).parent_path()}]
          .push_back(file.path.filename());
    }
    // rclone's own checks are left out, since `match` follows.
    for (const auto& [folders, names] : groups) {
      rclone_.run({{"copy", "--no-check-dest", "--ignore-checksum", "--copy-links", "--no-traverse",
                    folders.first, at(folders.second)},
                   names,
                   false,
                   {"RCLONE_S3_NO_HEAD=true"}});
    }
    return match(files, folder, own.get());
  }

  std::vector<bool> compare(std::span<const Upload> files) override {
    return match(files, "", checksums(files, proof_));
  }

  void move(const std::string& folder, const Names& names, bool replace) override {
    // rclone refuses to move files to a folder above them, unless the two are parts of one remote
    // that joins them.
    const auto part = [](std::string_view name, const std::string& path) {
      return in_quotes(fmt::format("{}={}", name, path), '"');
    };
    rclone_.run(
        {{"move", replace ? "--ignore-times" : "--ignore-existing", ":combine:from", ":combine:to"},
         names,
         false,
         {fmt::format("RCLONE_COMBINE_UPSTREAMS={} {}", part("from", at(folder)),
                      part("to", at("")))}});
  }

  void remove(const Names& names) override { rclone_.run({{"delete", at("")}, names}); }
  void purge(const std::string& folder) override { rclone_.run({{"purge", at(folder)}, {}, true}); }

  void examine(const std::string& name,
               const std::function<void(FileSystem&, const Path&)>& use) override {
    ShadowFiles shadow(files_);
    const Listing found = look({name});
    if (found.empty()) {
      throw Error(Fault::io, name + " cannot be found any more");
    }
    use(shadow, shadow.show(rclone_.address(), found, {.reads_whole = true}) / name);
  }

 private:
  [[nodiscard]] std::string at(const std::string& name) const { return rclone_.address().at(name); }

  Names checksums(std::span<const Upload> files, Proof proof) {
    Names all;
    for (const Upload& file : files) {
      InputFile input(files_, file.path);
      Checksum sum(proof);
      copy(input, sum);
      all.push_back(sum.text());
    }
    return all;
  }

  /// It leaves out the files for which the remote has none.
  [[nodiscard]] std::map<std::string, std::string> remote_checksums(const std::string& folder,
                                                                    const Names& names,
                                                                    Proof proof) const {
    const size_t size = proof == Proof::sha1 ? 2 * SHA1_DIGEST_LENGTH : 2 * MD5_DIGEST_LENGTH;
    const std::string text = rclone_.run(
        {proof == Proof::read_back
             ? Names{"hashsum", "--download", "md5", at(folder)}
             : Names{"lsf", "--recursive", "--files-only", "--format=hp", "--separator=  ",
                     proof == Proof::sha1 ? "--hash=sha1" : "--hash=md5", at(folder)},
         names});
    std::map<std::string, std::string> sums;
    for (const std::string_view line : bsds::split_at(text, '\n')) {
      if (line.find_first_not_of("0123456789abcdef") == size && line.size() > size + 2) {
        sums.emplace(line.substr(size + 2), line.substr(0, size));
      }
    }
    return sums;
  }

  /// `own` are by `proof_`.
  std::vector<bool> match(std::span<const Upload> files, const std::string& folder,
                          const Names& own) {
    std::vector<std::optional<bool>> known(files.size());
    const Proof usual = proof_;
    for (const Proof proof : {Proof::md5, Proof::sha1, Proof::read_back}) {
      Names open;
      for (size_t at = 0; at < files.size(); ++at) {
        if (!known[at]) {
          open.push_back(files[at].name);
        }
      }
      if (proof < usual || open.empty()) {
        continue;
      }
      const std::map<std::string, std::string> sums = remote_checksums(folder, open, proof);
      proof_ = open.size() == files.size() && !sums.empty() ? proof : proof_;
      for (size_t at = 0; at < files.size(); ++at) {
        if (const auto sum = sums.find(files[at].name); sum != sums.end()) {
          const bool is_at_hand = (proof == Proof::sha1) == (usual == Proof::sha1);
          known[at] =
              sum->second == (is_at_hand ? own[at] : checksums(files.subspan(at, 1), proof)[0]);
        }
      }
    }
    std::vector<bool> matches(files.size());
    std::transform(known.begin(), known.end(), matches.begin(),
                   [](const std::optional<bool>& it) { return it.value_or(false); });
    return matches;
  }

  Rclone rclone_;
  FileSystem& files_;
  Proof proof_ = Proof::md5;  ///< The first that this remote has given.
};

}  // namespace

std::unique_ptr<Place> open_rclone(const Address& address, FileSystem& files) {
  return std::make_unique<RclonePlace>(address, files);
}

}  // namespace arclog::remote

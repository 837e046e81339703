#include "codec/base/code_page.h"
#include "tests/support/memory.h"
#include "tests/support/vault_fixture.h"

namespace arclog::test {
namespace {

Buffer ebcdic(std::string text, size_t width = 0) {
  text.resize(std::max(width, text.size()), ' ');
  Buffer bytes;
  for (const char c : text) {
    bytes.push_back(static_cast<u8>(c == ' '   ? 0x40
                                    : c == '.' ? 0x4B
                                    : c <= '9' ? 0xF0 + c - '0'
                                    : c <= 'I' ? 0xC1 + c - 'A'
                                    : c <= 'R' ? 0xD1 + c - 'J'
                                               : 0xE2 + c - 'S'));
  }
  return bytes;
}

/// Joins `wrap(part, is_first, is_last)` for each part of `size` bytes.
Buffer in_parts(Bytes bytes, size_t size, auto wrap) {
  Buffer all;
  for (size_t at = 0; at < bytes.size(); at += size) {
    const Bytes part = bytes.subspan(at, std::min(size, bytes.size() - at));
    std::ranges::copy(wrap(Buffer(part.begin(), part.end()), at == 0, at + size >= bytes.size()),
                      std::back_inserter(all));
  }
  return all;
}

Buffer described(Bytes bytes, size_t size) {
  return in_parts(bytes, size, [](const Buffer& part, bool, bool) {
    return join({big(part.size() + 4, 2), {0, 0}, part});
  });
}

Buffer xmit(Bytes bytes, const std::vector<std::string>& name) {
  const auto record = [](Bytes data, int flags) {
    return in_parts(data, 253, [&](const Buffer& part, bool first, bool last) {
      return join({{static_cast<u8>(part.size() + 2),
                    static_cast<u8>(flags | (first ? 0x80 : 0) | (last ? 0x40 : 0))},
                   part});
    });
  };
  Buffer unit = join({big(2, 2), big(name.size(), 2)});
  for (const std::string& qualifier : name) {
    unit = join({unit, big(qualifier.size(), 2), ebcdic(qualifier)});
  }
  return join(
      {record(ebcdic("INMR01"), 0x20), record(join({ebcdic("INMR02"), big(1, 4), unit}), 0x20),
       record(ebcdic("INMR03"), 0x20),
       in_parts(bytes, 4096, [&](const Buffer& part, bool, bool) { return record(part, 0); }),
       record(ebcdic("INMR06"), 0x20), Buffer(30, 0x40)});
}

Buffer tape(const std::vector<std::pair<std::string, Buffer>>& files) {
  const auto block = [](const Buffer& data, bool = true, bool = true) {
    return in_parts(data, 10'000, [](const Buffer& part, bool first, bool last) {
      return join({{static_cast<u8>(part.size()), static_cast<u8>(part.size() >> 8), 0, 0,
                    static_cast<u8>((first ? 0x80 : 0) | (last ? 0x20 : 0)), 0},
                   part});
    });
  };
  const Buffer mark{0, 0, 0, 0, 0x40, 0};
  Buffer all = block(ebcdic("VOL1T00017", 80));
  for (const auto& [name, bytes] : files) {
    const auto label = [&, end = name.substr(name.size() - 17)](const char* kind, size_t blocks) {
      return block(ebcdic(fmt::format("{}1{}T000170001{:23}{:06}", kind, end, "", blocks), 80));
    };
    all = join({all, label("HDR", 0), mark, in_parts(bytes, 24576, block), mark,
                label("EOF", round_up(bytes.size(), 24576) / 24576), mark});
  }
  return join({all, mark});
}

class Transfer : public VaultTest {
 protected:
  [[nodiscard]] Buffer on_tape() const {
    return tape({{"DB2P.ARCHLOG1.B0004714", Buffer(30'000, 7)}, {system.dsname(3), bytes}});
  }

  const Subsystem system = subsystem();
  const Buffer& bytes = system.archives[3].bytes;
};

TEST_F(Transfer, EveryWrapperReadsAsTheLogInside) {
  write_file("bare", bytes);
  const std::string printed = expect(0, {"print", "bare", "--json"}).output;
  const json bare = report(0, {"info", "bare"})[0];
  for (const auto& [kind, wrapped] : {std::pair{"rdw", described(bytes, 4096)},
                                      {"bdw", described(described(bytes, 4096), 6 * 4100)},
                                      {"xmit", xmit(bytes, {"A", "B"})},
                                      {"aws", on_tape()}}) {
    write_file(kind, wrapped);
    expect(0, {"compress", kind});
    write_file("piped", compressed(wrapped));
    for (const std::string& path :
         {std::string(kind), std::string(kind) + ".arcz", std::string("piped")}) {
      const json info = report(0, {"info", path})[0];
      EXPECT_EQ(info["wrapper"], kind);
      EXPECT_EQ(info["end_rba"], bare["end_rba"]);
      EXPECT_EQ(info["records"], bare["records"]);
      EXPECT_TRUE(expect(0, {"print", path, "--json"}).output == printed) << path;
      EXPECT_TRUE(same_bytes(bytes_of(expect(0, {"unwrap", path, "-o", "-"}).output), bytes));
    }
    offload({kind});
    EXPECT_TRUE(restored(kind) == wrapped);
    write_file("cut", Bytes(wrapped).first(wrapped.size() - 200));
    EXPECT_THAT(expect(3, {"print", "cut"}).errors, HasSubstr("again"));
  }
  offload({"xmit", "--unwrap", "--source", "bare"});
  EXPECT_TRUE(
      same_bytes(bytes_of(vault(0, {"restore", "xmit", "-", "--source", "bare"}).output), bytes));
}

TEST_F(Transfer, LabelsGiveTheNameAndTheVolume) {
  system.write("logs");
  fs::remove("logs/" + system.dsname(3));
  write_file("logs/t17.aws", on_tape());
  import(system.listing());
  expect(0, {"bsds", "add-archive", "inv.json", "logs/t17.aws", "--deck", "deck"});
  const std::string entry = "DSNAME=" + system.dsname(3) + ",COPY1VOL=T00017";
  EXPECT_THAT(read_text("deck"), HasSubstr(entry));
  offload({"logs"});
  vault(0, {"verify"});
  vault(0, {"dr-prep", "-o", "dr"});
  EXPECT_THAT(read_text("dr/DB2P.dsnju003.txt"), HasSubstr(entry));
  EXPECT_THAT(read_text("dr/DB2P.runbook.md"), HasSubstr("arclog unwrap"));

  write_file("sent.xmi", xmit(bytes, {"DB2P", "ARCHLOG2", "A0004714"}));
  expect(0, {"bsds", "add-archive", "inv.json", "sent.xmi"});
  EXPECT_THAT(read_text("inv.json"), HasSubstr(system.dsname(3, 2)));
  write_file("two.aws",
             tape({{system.dsname(2), system.archives[2].bytes}, {system.dsname(3), bytes}}));
  EXPECT_THAT(expect(2, {"print", "two.aws"}).errors, HasSubstr("2 archive logs"));
}

TEST_F(Transfer, NoNameInAFileWritesOutsideItsFolder) {
  const std::string escape = "../ESCAPED.A00047";
  system.write("logs");
  write_file("logs/stored.arcz", compressed(bytes, {.name = escape}));
  write_file("logs/tape", tape({{escape, bytes}}));
  write_file("logs/sent", xmit(bytes, {"../", "/ESCAPED"}));
  write_text("member.txt", replaced(subsystem("DB1A", 1).listing(), "DB1A", "../ESC"));
  write_text("bsds.txt", replaced(system.listing(), "DB2P.BSDS01", "/../ESC.BSDS01"));
  import(system.listing());
  json inventory = json::parse(read_text("inv.json"));
  inventory["members"][0]["member"] = escape;
  write_text("inv.json", inventory.dump());
  fs::create_directory("out");
  offload({"logs"});
  const std::set<std::string> before = listing();

  expect(0, {"decompress", "logs/stored.arcz", "-o", "out"});
  vault(0, {"restore", "-o", "out"});
  for (const char* map : {"member.txt", "bsds.txt", "inv.json"}) {
    expect(3, {"dr-prep", "--bsds", map, "--archives", "logs", "-o", "out"});
  }
  vault(0, {"expire", "--keep-count", "1", "--no-floor", "--deck", "out"});
  EXPECT_EQ(listing(), before);
  EXPECT_TRUE(read_file("out/stored") == bytes);
}

TEST_F(Transfer, AMistakeInSendingIsNamed) {
  CodePage page("IBM1047");
  const std::string utf8 = page.decode(bytes).value_or("");
  const Buffer lines = in_parts(
      bytes, 4096, [](const Buffer& part, bool, bool) { return join({part, {'\r', '\n'}}); });
  const std::string returns = replaced({bytes.begin(), bytes.end()}, "\n", "\r\n");
  const Buffer terse = join({{5, 0, 0x10, 0, 0, 0, 0x60, 0, 0, 0, 0x10, 0}, Random(1).bytes(2036)});
  import(system.listing());
  for (const auto& [sent, cause] : {std::pair{bytes_of(utf8), "as text"},
                                    {lines, "as text"},
                                    {bytes_of(returns), "as text"},
                                    {terse, "TERSE"}}) {
    const std::string name = system.dsname(3);
    write_file(name, sent);
    for (const Words& command : {Words{"info", name},
                                 {"print", name},
                                 {"bsds", "add-archive", "inv.json", name},
                                 on_vault({"offload", name})}) {
      EXPECT_THAT(expect(3, command).errors, HasSubstr(cause));
    }
    expect(0, {"compress", "-f", name});
    EXPECT_TRUE(
        same_bytes(bytes_of(expect(0, {"decompress", name + ".arcz", "-o", "-"}).output), sent));
  }
  EXPECT_TRUE(stored_names().empty());
}

}  // namespace
}  // namespace arclog::test

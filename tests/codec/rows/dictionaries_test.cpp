#include "tests/support/rows_fixture.h"

namespace arclog::test {
namespace {

using testing::ElementsAre;

/// Of 12 bits. Symbol 256 is `word`, and 257 is that and "!".
Buffer dictionary(std::string_view word) {
  Buffer entries(size_t{4096} * 8);
  entries[2048] = static_cast<u8>(word.size());
  std::ranges::copy(word, &entries[2049]);
  std::ranges::copy(Buffer{0x21, 0, '!', 0, 0, 0, 0, static_cast<u8>(word.size())}, &entries[2056]);
  return entries;
}

Buffer symbols(const Buffer& literals, unsigned last) {
  std::string digits;
  for (const u8 byte : literals) {
    digits += fmt::format("{:03X}", byte);
  }
  digits += fmt::format("{:03X}", last);
  return from_hex(digits + (digits.size() % 2 == 0 ? "" : "0"));
}

class Dictionaries : public RowsTest {
 protected:
  void insert_word(int id) {
    log.row_flags = 0x04;
    insert(id, symbols(row(id, ""), 256));
  }

  void add(int code, const std::string& word, const std::string& from,
           const Words& store = {"--store", "store"}) {
    write_file("edict", dictionary(word));
    expect(code, {"dict", "add", store[0], store[1], "--dbid", "300", "--psid", "2", "--from-lrsn",
                  from, "edict"});
  }
};

TEST_F(Dictionaries, ABadOneIsAnError) {
  Buffer entries = dictionary("word");
  write_file("edict", entries);
  write_file("data", symbols({'a'}, 257));
  const Words expand{"dict", "expand", "--dictionary", "edict", "data"};
  EXPECT_EQ(expect(0, expand).output, "aword!");
  // A loop, a piece that leaves a hole, an impossible length, and a predecessor past the end.
  for (const auto& [at, value] :
       {std::pair<size_t, u8>{2057, 1}, {2063, 9}, {2056, 0xC1}, {2056, 0x3F}}) {
    Buffer bad = entries;
    bad[at] = value;
    write_file("edict", bad);
    EXPECT_EQ(expect(3, expand).output, "");
  }
  entries.pop_back();
  write_file("edict", entries);
  expect(3, expand);
}

TEST_F(Dictionaries, ARowIsExpandedOnlyWithTheVersionInForce) {
  const Words words{"one", "two", "three", "four", "five"};
  std::vector<Path> files;
  for (int at = 0; at < 5; ++at) {
    if (at != 0) {
      log.replace_dictionary(2, dictionary(words[static_cast<size_t>(at - 1)]));
    }
    if (at == 4) {
      add(0, "five", log.lrsn());
      add(5, "six", log.lrsn());
    }
    insert_word(at);
    files.push_back(archive());
  }
  EXPECT_THAT(notes(3), ElementsAre(">one", ">two", ">three", ">four"));
  EXPECT_THAT(last.errors, HasSubstr("no dictionary is known for DBID 300, PSID 2"));
  const Words with_store{"changes", "--dictionaries", "store"};
  EXPECT_EQ(notes(0, with_store).back(), ">five");

  // The record that ends "two" is lost, so "three" must not be taken for it.
  std::filesystem::rename(files[2], "aside");
  EXPECT_THAT(notes(3, with_store), ElementsAre(">one"));
  std::filesystem::rename("aside", files[2]);

  expect(0, {"dict", "harvest", "--store", "store", "logs"});
  const json versions = report(0, {"dict", "list", "--store", "store"});
  ASSERT_EQ(versions.size(), 5);
  EXPECT_EQ(versions[0]["until_lrsn"], nullptr);
  EXPECT_EQ(versions[1]["from_lrsn"], versions[2]["until_lrsn"]);
  std::ranges::for_each(std::span(files).subspan(2),
                        [](const Path& it) { std::filesystem::remove(it); });
  EXPECT_THAT(notes(0, with_store), ElementsAre(">one", ">two"));
}

TEST_F(Dictionaries, AVaultHarvestsThemAndKeepsThoseThatItsArchivesNeed) {
  expect(0, {"init", "--vault", "V"});
  for (const std::string word : {"one", "two", "three"}) {
    insert_word(archives);
    expect(0, {"offload", "--vault", "V", archive()});
    log.replace_dictionary(2, dictionary(word));
    expect(0, {"offload", "--vault", "V", archive()});
  }
  EXPECT_EQ(report(0, {"dict", "list", "--vault", "V"}).size(), 3);
  expect(0, {"expire", "--vault", "V", "--keep-count", "4", "--no-floor", "--confirm"});
  const size_t kept = report(0, {"info", "V"}).size();
  EXPECT_EQ(report(0, {"dict", "list", "--vault", "V"}).size(), (kept + 1) / 2);
  EXPECT_EQ(kept, 4);
  EXPECT_THAT(expect(0, {"changes", "--vault", "V", "--catalog", "catalog.csv"}).output,
              HasSubstr("'two'"));
}

TEST_F(Dictionaries, HuffmanRowsAreRefusedByName) {
  define({"ID,1,INTEGER,4,0,N,1,0,H"}, ",COMPRESS");
  insert_word(1);
  archive();
  EXPECT_THAT(mine(3, {"changes"}).errors, HasSubstr("Huffman"));
}

}  // namespace
}  // namespace arclog::test

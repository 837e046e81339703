// make-shop FOLDER ORDERS [one-unit | any-text]: writes the simulated log of a shop, and its
// catalog.csv. Orders are placed and paid, and then the plan CLEANUP deletes some by mistake. With
// one-unit, the plan IMPORT only inserts them all in one unit. With any-text, an order's item is
// any characters.
#include <fmt/format.h>

#include <filesystem>
#include <fstream>
#include <iostream>

#include "tests/support/row_log.h"

namespace {

using namespace arclog;
using namespace arclog::test;

constexpr std::string_view kCatalog =
    "TBCREATOR,TBNAME,DBID,PSID,OBID,NAME,COLNO,COLTYPE,LENGTH,SCALE,NULLS,KEYSEQ,CCSID\n"
    "SHOP,ORDERS,300,2,3,ID,1,INTEGER,4,0,N,1,0\n"
    "SHOP,ORDERS,300,2,3,PLACED,2,DATE,4,0,N,0,0\n"
    "SHOP,ORDERS,300,2,3,STATUS,3,CHAR,4,0,N,0,37\n"
    "SHOP,ORDERS,300,2,3,TOTAL,4,DECIMAL,9,2,N,0,0\n"
    "SHOP,ORDERS,300,2,3,ITEM,5,VARCHAR,60,0,Y,0,37\n";

RowId place_of(u32 id) { return {2, id / 60, static_cast<u8>(id % 60)}; }

Buffer order(u32 id, const std::string& status) {
  constexpr std::array kItems{"OAK TABLE", "READING LAMP", "WOOL BLANKET", "CAST IRON PAN",
                              "GARDEN CHAIR WITH CUSHION"};
  const u32 mixed = id * 2'654'435'761U >> 8;
  return join({integer(id),
               packed(2027'01'02, 4),
               ebcdic(status),
               decimal(mixed % 90'000 + 100, 5),
               big(19, 2),
               {0},
               ebcdic(kItems.at(mixed % kItems.size()))});
}

void trade(RowLog& log, u32 orders) {
  for (u32 id = 1; id <= orders; ++id) {
    RowLog::Unit unit = log.begin("ORDERS", fmt::format("CLERK{}", id % 9));
    log.insert(unit, place_of(id), order(id, "OPEN"));
    log.page_record(unit, 0x19, {6, id / 200}, integer(id, 8));
    if (const u32 paid = id - 3; id > 3) {
      log.update(unit, place_of(paid), order(paid, "OPEN"), order(paid, "PAID"));
    }
    log.commit(unit);
  }
  RowLog::Unit mistake = log.begin("CLEANUP", "DBA1");
  for (u32 id = orders; id + 3 > orders && id != 0; --id) {
    log.remove(mistake, place_of(id), order(id, "OPEN"));
  }
  log.commit(mistake);
}

void write_any_text(RowLog& log, u32 orders) {
  Random random(orders);
  for (u32 id = 1; id <= orders; ++id) {
    const Buffer head = order(id, "OPEN");
    std::array<Buffer, 2> rows;
    for (Buffer& row : rows) {
      // Quotes, a backslash, a line break, a semicolon and a hyphen.
      constexpr std::array<u8, 6> kOdd{0x7D, 0x7F, 0xE0, 0x25, 0x5E, 0x60};
      row.assign(head.begin(), head.begin() + 20);
      for (u32 left = random.below(40); left != 0; --left) {
        row.push_back(random.one_in(2) ? kOdd.at(random.below(kOdd.size()))
                                       : static_cast<u8>(random.between(1, 255)));
      }
    }
    RowLog::Unit unit = log.begin();
    log.insert(unit, place_of(id), rows[0]);
    log.update(unit, place_of(id), rows[0], rows[1]);
    log.commit(unit);
  }
}

}  // namespace

int main(int count, char** values) try {
  if (count < 3 || count > 4) {
    throw std::invalid_argument("usage: make-shop FOLDER ORDERS [one-unit | any-text]");
  }
  const std::filesystem::path folder = values[1];
  const auto orders = static_cast<u32>(std::stoul(values[2]));
  RowLog log;
  if (count == 3) {
    trade(log, orders);
  } else if (std::string_view(values[3]) == "any-text") {
    write_any_text(log, orders);
  } else {
    RowLog::Unit unit = log.begin("IMPORT", "DBA1");
    for (u32 id = 1; id <= orders; ++id) {
      log.insert(unit, place_of(id), order(id, "OPEN"));
    }
    log.commit(unit);
  }
  std::filesystem::create_directories(folder);
  std::ofstream(folder / "catalog.csv") << kCatalog;
  const Buffer bytes = log.archive();
  std::ofstream(folder / "SHOP.ARCHLOG1.A0000001", std::ios::binary)
      .write(as_chars(bytes.data()), std::ssize(bytes));
  return 0;
} catch (const std::exception& error) {
  std::cerr << "make-shop: " << error.what() << "\n";
  return 2;
}

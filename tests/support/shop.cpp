#include "tests/support/shop.h"

#include <fmt/format.h>

#include <deque>
#include <fstream>
#include <functional>

#include "codec/base/io.h"
#include "tests/support/journal_writer.h"
#include "tests/support/luw_writer.h"
#include "tests/support/row_log.h"

namespace arclog::test {
namespace {

using Files = std::vector<std::pair<std::string, Buffer>>;

struct Order {
  u32 id = 0;
  u32 customer = 0;
  std::string status = "OPEN";
  u64 cents = 0;
  std::optional<std::string> item{};
  Buffer raw_item{};  ///< In EBCDIC, in place of `item`.
};

/// A change has an order before it, after it, or both.
class Ledger : public Interface {
 public:
  virtual u64 begin(const std::string& plan, const std::string& user) = 0;
  virtual void change(u64 unit, const Order* before, const Order* after) = 0;
  virtual void end(u64 unit, bool commits) = 0;
  virtual void pass(u32 micros) = 0;
  /// A hint that a file should end here.
  virtual void cut() {}
  virtual Files finish() = 0;
};

class Db2zLedger final : public Ledger {
 public:
  u64 begin(const std::string& plan, const std::string& user) override {
    const RowLog::Unit unit = log_.begin(plan, user);
    return units_.emplace(unit.urid, unit).first->first;
  }
  void change(u64 unit, const Order* before, const Order* after) override {
    const u32 id = (before != nullptr ? before : after)->id;
    const RowId place{2, id / 60, static_cast<u8>(id % 60)};
    if (before != nullptr && after != nullptr) {
      return log_.update(units_[unit], place, row(*before), row(*after));
    }
    before != nullptr ? log_.remove(units_[unit], place, row(*before))
                      : log_.insert(units_[unit], place, row(*after));
    log_.page_record(units_[unit], 0x19, {6, id / 200}, integer(id, 8));
  }
  void end(u64 unit, bool commits) override {
    commits ? log_.commit(units_[unit]) : log_.abort(units_[unit]);
    units_.erase(unit);
  }
  void pass(u32 micros) override { log_.clock += u64{micros} << 12; }
  void cut() override {
    files_.emplace_back(fmt::format("SHOP.ARCHLOG1.A{:07}", files_.size() + 1), log_.archive());
  }
  Files finish() override { return cut(), std::move(files_); }

 private:
  static Buffer row(const Order& order) {
    return join({integer(order.id),
                 integer(order.customer),
                 packed(2027'01'02, 4),
                 ebcdic(order.status),
                 decimal(order.cents, 5),
                 big(23, 2),
                 {order.item ? u8{0} : u8{0xFF}},
                 ebcdic(order.item.value_or("")),
                 order.raw_item});
  }

  RowLog log_;
  std::map<u64, RowLog::Unit> units_;
  Files files_;
};

Buffer signed_packed(u64 value) {
  Buffer bytes = packed(value * 10, 5);
  bytes.back() |= 0x0C;
  return bytes;
}

class LuwLedger final : public Ledger {
 public:
  LuwLedger(bool is_read, size_t files) : is_read_(is_read), files_(files) {}

  u64 begin(const std::string& /*plan*/, const std::string& user) override {
    return users_.emplace(++tid_, user).first->first;
  }
  void change(u64 unit, const Order* before, const Order* after) override {
    const u32 id = (before != nullptr ? before : after)->id;
    if (before != nullptr && after != nullptr) {
      return log_.update(unit, id, row(*before), row(*after));
    }
    before != nullptr ? log_.remove(unit, id, row(*before)) : log_.insert(unit, id, row(*after));
    if (!is_read_) {
      log_.flags = 0;
      log_.write(unit, 0x4E,
                 join({{2, 21},
                       log_.number(2, 2),
                       log_.number(4, 2),
                       log_.number(id / 200, 4),
                       log_.number(id % 200, 2),
                       log_.number(id, 4),
                       log_.number(id % 60, 2),
                       log_.number(id / 60, 4)}));
      log_.flags = 2;
    }
  }
  void end(u64 unit, bool commits) override {
    commits ? log_.commit(unit, fmt::format("{:8}", users_[unit])) : log_.abort(unit);
    users_.erase(unit);
  }
  void pass(u32 micros) override {
    log_.seconds += (micros_ += micros) / 1'000'000, micros_ %= 1'000'000;
  }
  Files finish() override {
    Files all;
    for (Buffer& bytes :
         is_read_ ? log_.buffers(files_) : log_.extents(log_.size() / 4076 / files_ + 1)) {
      all.emplace_back(is_read_ ? fmt::format("readlog{:04}.bin", all.size())
                                : fmt::format("S{:07}.LOG", all.size()),
                       std::move(bytes));
    }
    return all;
  }

 private:
  [[nodiscard]] Buffer row(const Order& order) const {
    const std::string item = order.item.value_or("");
    return log_.row(join({log_.number(order.id, 4),
                          log_.number(order.customer, 4),
                          packed(2027'01'02, 4),
                          {order.status.begin(), order.status.end()},
                          signed_packed(order.cents),
                          log_.number(26, 2),
                          log_.number(item.size(), 2),
                          {order.item ? u8{0} : u8{1}}}),
                    {item.begin(), item.end()});
  }

  bool is_read_;
  size_t files_;
  LuwWriter log_;
  u64 tid_ = 0x4'1000;
  u64 micros_ = 0;
  std::map<u64, std::string> users_;
};

class JournalLedger final : public Ledger {
 public:
  explicit JournalLedger(bool is_outfile) : is_outfile_(is_outfile) {}

  u64 begin(const std::string& plan, const std::string& user) override {
    const JournalEntry start{.kind = "CSC", .program = plan, .user = user};
    return cycles_.emplace(log_.write(start), start).first->first;
  }
  void change(u64 unit, const Order* before, const Order* after) override {
    if (before != nullptr) {
      write(unit, after != nullptr ? "RUB" : "RDL", before);
    }
    if (after != nullptr) {
      write(unit, before != nullptr ? "RUP" : "RPT", after);
    }
  }
  void end(u64 unit, bool commits) override {
    write(unit, commits ? "CCM" : "CRB", nullptr);
    cycles_.erase(unit);
  }
  void pass(u32 micros) override { log_.micros += micros & ~15U; }
  void cut() override {
    files_.emplace_back(log_.receiver + (is_outfile_ ? ".outfile" : ".rjne"),
                        is_outfile_ ? log_.outfile() : log_.buffers());
    log_.receiver = fmt::format("RCV{:04}", files_.size() + 1);
  }
  Files finish() override { return cut(), std::move(files_); }

 private:
  void write(u64 unit, const std::string& kind, const Order* order) {
    JournalEntry entry = cycles_[unit];
    entry.kind = kind;
    entry.cycle = unit;
    if (order != nullptr) {
      const std::string item = order->item.value_or("");
      entry.row = order->id;
      entry.nulls = order->item ? "000000" : "000001";
      entry.data = join({big(order->id, 4),
                         big(order->customer, 4),
                         ebcdic("2027"),
                         {0x60},
                         ebcdic("01"),
                         {0x60},
                         ebcdic("02" + order->status),
                         signed_packed(order->cents),
                         big(item.size(), 2),
                         ebcdic(item, 60)});
    }
    log_.write(std::move(entry));
  }

  bool is_outfile_;
  JournalWriter log_;
  std::map<u64, JournalEntry> cycles_;
  Files files_;
};

class Shop {
 public:
  Shop(Ledger& ledger, const ShopOptions& options)
      : ledger_(ledger), options_(options), random_(options.seed) {
    for (size_t at = 0; at < 3000; ++at) {
      std::string& word = words_.emplace_back();
      for (u32 left = random_.between(2, 4); left != 0; --left) {
        word += {"TNSRLDMBKGHPFWVZ"[random_.skewed(16)], "EAIOU"[random_.skewed(5)]};
      }
    }
  }

  /// Clerks work side by side, so units are open where a file ends.
  void trade() {
    std::array<std::deque<std::function<void()>>, 8> clerks;
    for (u32 id = 1; id <= options_.orders ||
                     std::ranges::any_of(clerks, [](const auto& it) { return !it.empty(); });) {
      const size_t number = random_.below(clerks.size());
      if (auto& steps = clerks.at(number); !steps.empty()) {
        ledger_.pass(random_.skewed(400));
        steps.front()();
        steps.pop_front();
      } else if (id <= options_.orders) {
        steps = plan(id, fmt::format("CLERK{}", number));
        if (id++ % (options_.orders / options_.files + 1) == 0) {
          ledger_.cut();
        }
      }
    }
    const u64 mistake = ledger_.begin("CLEANUP", "DBA1");
    for (int left = 3; left != 0 && !table_.empty(); --left) {
      ledger_.change(mistake, &table_.rbegin()->second, nullptr);
      table_.erase(table_.rbegin()->first);
    }
    ledger_.end(mistake, true);
  }

  void import() {
    const u64 unit = ledger_.begin("IMPORT", "DBA1");
    for (u32 id = 1; id <= options_.orders; ++id) {
      const Order order = new_order(id);
      ledger_.change(unit, nullptr, &order);
    }
    ledger_.end(unit, true);
  }

  void write_any_text() {
    for (u32 id = 1; id <= options_.orders; ++id) {
      std::array<Order, 2> versions;
      for (Order& order : versions) {
        // Quotes, a backslash, a line break, a semicolon and a hyphen.
        constexpr std::array<u8, 6> kOdd{0x7D, 0x7F, 0xE0, 0x25, 0x5E, 0x60};
        order = {.id = id, .item = ""};
        for (u32 left = random_.below(40); left != 0; --left) {
          order.raw_item.push_back(random_.one_in(2) ? kOdd.at(random_.below(kOdd.size()))
                                                     : static_cast<u8>(random_.between(1, 255)));
        }
      }
      const u64 unit = ledger_.begin("ORDERS", "CLERK1");
      ledger_.change(unit, nullptr, versions.data());
      ledger_.change(unit, versions.data(), &versions[1]);
      ledger_.end(unit, true);
    }
  }

  void write_table(std::ostream& out) const {
    for (const auto& [id, order] : table_) {
      out << fmt::format("{}|{}|2027-01-02|{}|{}.{:02}|{}\n", id, order.customer, order.status,
                         order.cents / 100, order.cents % 100, order.item.value_or(""));
    }
  }

 private:
  Order new_order(u32 id) {
    Order order{.id = id,
                .customer = 100'000 + random_.skewed(50'000),
                .cents = u64{random_.skewed(90'000)} + 100};
    for (u32 left = random_.one_in(20) ? 0 : random_.between(2, 5); left != 0; --left) {
      order.item = order.item.value_or("") + (order.item ? " " : "") +
                   words_[random_.skewed(random_.skewed(3000) + 1)];
    }
    return order;
  }

  std::deque<std::function<void()>> plan(u32 id, const std::string& user) {
    const auto unit = std::make_shared<u64>();
    const Order order = new_order(id);
    const bool commits = !random_.one_in(50);
    std::deque<std::function<void()>> steps{[=, this] { *unit = ledger_.begin("ORDERS", user); },
                                            [=, this] { ledger_.change(*unit, nullptr, &order); }};
    if (commits && unpaid_.size() > 30) {
      std::swap(unpaid_.front(), unpaid_[random_.below(30)]);
      steps.emplace_back([=, this, paid = unpaid_.front()] {
        const Order before = table_[paid];
        table_[paid].status = "PAID";
        ledger_.change(*unit, &before, &table_[paid]);
      });
      unpaid_.pop_front();
    }
    steps.emplace_back([=, this] {
      ledger_.end(*unit, commits);
      if (commits) {
        table_[id] = order;
        unpaid_.push_back(id);
      }
    });
    return steps;
  }

  Ledger& ledger_;
  const ShopOptions& options_;
  Random random_;
  std::vector<std::string> words_;
  std::map<u32, Order> table_;
  std::deque<u32> unpaid_;
};

}  // namespace

void write_shop(const std::filesystem::path& folder, const ShopOptions& options) {
  const bool is_luw = options.format == "luw" || options.format == "readlog";
  std::unique_ptr<Ledger> ledger;
  if (options.format == "db2z") {
    ledger = std::make_unique<Db2zLedger>();
  } else if (is_luw) {
    ledger = std::make_unique<LuwLedger>(options.format == "readlog", options.files);
  } else {
    ledger = std::make_unique<JournalLedger>(options.format == "outfile");
  }
  Shop shop(*ledger, options);
  options.workload == "one-unit"   ? shop.import()
  : options.workload == "any-text" ? shop.write_any_text()
                                   : shop.trade();
  std::filesystem::create_directories(folder);
  for (const auto& [name, bytes] : ledger->finish()) {
    std::ofstream(folder / name, std::ios::binary).write(as_chars(bytes.data()), std::ssize(bytes));
  }
  std::ofstream table(folder / "orders.txt");
  shop.write_table(table);
  std::ofstream catalog(folder / "catalog.csv");
  catalog << "TBCREATOR,TBNAME,DBID,PSID,OBID,TBSPACEID,TABLEID,NAME,COLNO,COLTYPE,LENGTH,SCALE,"
             "NULLS,KEYSEQ,CCSID\n";
  for (const char* column :
       {"ID,1,INTEGER,4,0,N,1", "CUSTOMER,2,INTEGER,4,0,N,0", "PLACED,3,DATE,4,0,N,0",
        "STATUS,4,CHAR,4,0,N,0", "TOTAL,5,DECIMAL,9,2,N,0", "ITEM,6,VARCHAR,60,0,Y,0"}) {
    catalog << "SHOP,ORDERS,300,2,3,2,4," << column << (is_luw ? ",1208\n" : ",37\n");
  }
}

}  // namespace arclog::test

#include "tests/support/bank.h"

#include <deque>
#include <functional>
#include <map>
#include <string>

namespace arclog::test {
namespace {

constexpr u32 kAccounts = 40'000;
constexpr u64 kStartClock = 0xE3D2'4A11'0000'0000;  // January 2027.
constexpr u64 kDay = u64{86'400'000'000} << 12;
constexpr u32 kUndoRedo = 0x0600'0001;
constexpr u32 kIndexChange = 0x0600'0019;
enum Space : u8 { kAccount = 2, kPayment = 7, kPaymentIndex = 9, kAccountIndex = 11, kLetter = 16 };

class Bank {
 public:
  Bank(const Dialect& dialect, const BankOptions& options)
      : options_(options),
        random_(options.seed),
        log_(dialect, kBankStartRba),
        tellers_(options.tellers) {
    for (size_t i = 0; i < 6000; ++i) {
      std::string word;
      for (u32 left = random_.between(1, 4); left != 0; --left) {
        word += {"TNSRLDMBKGHPFWVZ"[random_.skewed(16)], "EAIOU"[random_.skewed(5)]};
        word += random_.one_in(3) ? std::string{"NRSLT"[random_.below(5)]} : "";
      }
      words_.push_back(word);
    }
  }

  Db2zWriter run() {
    for (size_t checkpoint_at = 0; log_.bytes().size() < options_.size;) {
      if (log_.bytes().size() >= checkpoint_at) {
        checkpoint();
        checkpoint_at += options_.size / options_.checkpoints + 1;
      }
      Teller& teller = tellers_[random_.below(tellers_.size())];
      if (teller.steps.empty()) {
        plan(teller);
      }
      teller.steps.front()();
      teller.steps.pop_front();
    }
    log_.force();
    return std::move(log_);
  }

 private:
  struct Teller {
    u64 urid = 0;
    u64 last = 0;
    std::deque<std::function<void()>> steps;
  };
  struct Account {
    u64 balance;
    u64 touched;
    Buffer holder;
  };

  u64 tick() {
    constexpr std::array<u64, 7> kSlowness{8, 10, 11, 10, 9, 25, 40};  // From Monday on.
    constexpr u64 kBytesInADay = 2'500'000'000'000;                    // With no days given.
    const u64 pace =
        options_.days * kBytesInADay / options_.size * kSlowness[clock_ / kDay % 7] / 12;
    return clock_ += u64{random_.skewed(40'000) + 300} * 2 * std::max<u64>(pace, 1);
  }
  [[nodiscard]] u64 micros() const { return (clock_ - start_) >> 12; }

  std::string words(u32 count) {
    std::string text;
    for (; count != 0; --count) {
      text += words_[random_.skewed(random_.skewed(6000) + 1)] + " ";
    }
    return text;
  }

  Buffer holder() {
    const std::string name = words(2);
    const std::string number = std::to_string(random_.skewed(400));
    return ebcdic(name + number + " " + words(3));
  }

  Account& account(u32 number) {
    if (!accounts_.contains(number)) {
      accounts_[number] = {random_.below(90'000'000) + u64{10'000'000}, random_.below(900'000'000),
                           holder()};
    }
    return accounts_[number];
  }

  void record(Teller& teller, u32 type, const Buffer& body, bool compensates = false) {
    teller.last = log_.write(type, body, tick(), teller.urid, teller.last,
                             compensates ? teller.urid : teller.last);
  }

  void change(Teller& teller, u32 type, Space space, u32 page, const Buffer& data,
              bool compensates = false) {
    const auto point_bytes = [&](u64 point) {
      return log_.dialect().member != 0 ? log_.lrsn_bytes(point) : log_.rba_bytes(point);
    };
    u64& point = page_points_[{space, page}];
    const u64 rba = log_.next_rba();
    const Buffer header = join({Buffer(log_.dialect().body_lead),
                                {0x88},
                                big(kBankDbid, 2),
                                big(space, 2),
                                big(page, 4),
                                {0},
                                point_bytes(point),
                                {0x2D, 0}});
    const Buffer entry = join({big(data.size() + 2, 2), data});
    record(teller, type, log_.dialect().header_last ? join({entry, header}) : join({header, entry}),
           compensates);
    point = log_.dialect().member != 0 ? clock_ : rba;
  }

  void update(Teller& teller, u32 number, const std::function<void(Account&)>& alter,
              bool compensates = false) {
    Account& row = account(number);
    const auto image = [&] {
      return join({big(row.holder.size() + 20, 2), big(0x8000'0000U + 5'000'000 + number, 4),
                   packed(row.balance, 7), packed(row.touched, 7), row.holder});
    };
    const Buffer before = image();
    alter(row);
    row.touched = 900'000'000 + micros();
    change(teller, kUndoRedo, kAccount, number / 40,
           join({{0x81, static_cast<u8>(number % 40)}, image(), before}), compensates);
  }

  void pay(Teller& teller, u32 from, u32 to, u32 amount) {
    const u32 id = next_payment_++;
    const std::string purpose = words(1);
    const Buffer rid = big(id / 50 << 8 | id % 50, 5);
    change(teller, kUndoRedo, kPayment, id / 50,
           join({{0xC1, static_cast<u8>(id % 50)},
                 big(id, 8),
                 big(from, 4),
                 big(to, 4),
                 packed(amount, 6),
                 packed(micros(), 7),
                 ebcdic(purpose + std::to_string(random_.skewed(100'000)), 24)}));
    change(teller, kIndexChange, kPaymentIndex, id / 200,
           join({big(u64{id % 200} * 15, 2), big(id, 8), rid}));
    change(teller, kIndexChange, kAccountIndex, from / 30,
           join({big(u64{random_.below(300)} * 13, 2), big(from, 4), rid}));
  }

  void plan(Teller& teller) {
    const u32 kind = random_.below(400);
    const u32 from = random_.skewed(kAccounts);
    const u32 to = random_.skewed(2000);
    const u32 amount = random_.skewed(50'000) + 1;
    const auto step = [&](std::function<void()> action) {
      teller.steps.push_back(std::move(action));
    };
    step([=, this, &teller] {
      teller.urid = log_.next_rba();
      teller.last = 0;
      const std::string user = std::to_string(1000 + random_.skewed(200));
      record(teller, 0x0020'0001,
             join({Buffer(18), ebcdic("ATM" + user, 12), ebcdic("USER" + user, 8), big(clock_, 8),
                   ebcdic(kind < 20 ? "MAINTAIN" : "PAYMENTS", 8), ebcdic("CICS", 16)}));
    });
    if (kind == 0) {
      step([=, this, &teller] {
        change(teller, kUndoRedo, kLetter, next_payment_, ebcdic(words(random_.between(50, 2500))));
      });
    } else if (kind < 20) {
      step([=, this, &teller] {
        update(teller, from, [&](Account& row) { row.holder = holder(); });
      });
    } else {
      step([=, this, &teller] {
        update(teller, from, [&](Account& row) { row.balance -= amount; });
      });
      if (kind < 26) {
        step([=, this, &teller] {
          record(teller, 0x0020'0020, Buffer(14));
          update(teller, from, [&](Account& row) { row.balance += amount; }, true);
          record(teller, 0x0020'0040, Buffer(14));
        });
        return;
      }
      step(
          [=, this, &teller] { update(teller, to, [&](Account& row) { row.balance += amount; }); });
      step([=, this, &teller] { pay(teller, from, to, amount); });
    }
    step([this, &teller] {
      for (const u32 type : {0x0020'0002U, 0x0020'000CU, 0x0020'0010U}) {
        record(teller, type, Buffer(14));
      }
      if (random_.one_in(200)) {
        log_.force();
      }
    });
  }

  void checkpoint() {
    const u64 begin = log_.write(0x0010'0001, Buffer(32), tick());
    for (const auto& [space, name] :
         {std::pair{kAccount, "ACCOUNT"}, {kPayment, "PAYMENT"}, {kLetter, "LETTER"}}) {
      log_.write(
          0x0002'0005,
          join({big(kBankDbid, 2), big(space, 2), big(1, 2), ebcdic("BANKDB", 8), ebcdic(name, 8)}),
          tick());
    }
    log_.write(0x0010'0002, log_.rba_bytes(begin), tick());
  }

  BankOptions options_;
  Random random_;
  Db2zWriter log_;
  std::vector<Teller> tellers_;
  std::vector<std::string> words_;
  std::map<u32, Account> accounts_;
  std::map<std::pair<Space, u32>, u64> page_points_;
  u64 start_ = kStartClock - options_.days * kDay;
  u64 clock_ = start_;
  u32 next_payment_ = 7'300'000;
};

}  // namespace

Db2zWriter bank_log(const Dialect& dialect, const BankOptions& options) {
  return Bank(dialect, options).run();
}

}  // namespace arclog::test

#include "tools/cli/batch.h"

#include "codec/base/folder.h"
#include "codec/base/pipeline.h"

namespace arclog::cli {
namespace {

namespace fs = std::filesystem;

/// A file up to this size has too few blocks to keep many threads busy.
constexpr u64 kSmallFile = 16 * kMiB;

class Batch {
 public:
  Batch(Context& context, Progress& progress, const std::function<Epilogue(const FileJob&)>& work)
      : context_(context), progress_(progress), work_(work) {}

  [[nodiscard]] int code() const { return code_; }

  /// Works on up to `files` operands at once.
  void run(std::span<const Operand> operands, size_t files, size_t threads_each) {
    Pipeline(files, [&]() -> std::unique_ptr<Job> {
      auto job =
          std::make_unique<Job>(Job{*this, operands.front(), threads_each, operands.size() == 1});
      operands = operands.subspan(1);
      return job;
    }).run();
  }

 private:
  struct Job {
    void work() {
      failure = attempt([&] {
        const std::unique_ptr<InputFile> input = operand.open(batch.context_);
        epilogue = batch.work_({operand, *input, {batch.context_.pool, threads}, batch.progress_});
      });
    }

    void finish() {
      batch.progress_.interrupt([&] {
        if (epilogue) {
          epilogue();
        }
        if (failure) {
          complain(batch.context_, operand.label() + ": " + failure->what());
          batch.code_ = std::max(batch.code_, static_cast<int>(failure->fault()));
        }
      });
    }

    Batch& batch;
    const Operand& operand;
    size_t threads;
    bool last;
    Epilogue epilogue{};
    std::optional<Error> failure{};
  };

  Context& context_;
  Progress& progress_;
  const std::function<Epilogue(const FileJob&)>& work_;
  int code_ = 0;
};

}  // namespace

std::unique_ptr<InputFile> Operand::open(Context& context) const {
  return standard() ? std::make_unique<InputFile>(context.files, context.input)
                    : std::make_unique<InputFile>(context.files, path);
}

std::vector<Operand> find_logs(std::span<const std::string> words) {
  if (words.empty()) {
    throw Error(Fault::usage, "name at least one file or folder");
  }
  std::vector<Operand> operands;
  for (FoundFile& file : find_files(words)) {
    operands.push_back({std::move(file.path), file.from_folder});
  }
  return operands;
}

int for_each_file(const std::vector<Operand>& operands, const BatchOptions& options,
                  Context& context, const std::function<Epilogue(const FileJob&)>& work) {
  std::vector<bool> small;
  u64 total = 0;
  for (const Operand& operand : operands) {
    std::error_code unknown;
    const u64 size = operand.standard() ? 0 : fs::file_size(operand.path, unknown);
    total += unknown ? 0 : size;
    small.push_back(!options.one_at_a_time && !operand.standard() && !unknown &&
                    size <= kSmallFile);
  }
  Progress progress(context, options.show_progress, total);
  Batch batch(context, progress, work);
  for (size_t first = 0, end = 0; first < operands.size(); first = end) {
    for (end = first + 1; end < operands.size() && small[first] && small[end];) {
      ++end;
    }
    const size_t files = std::min(end - first, options.threads);
    batch.run(std::span(operands).subspan(first, end - first), files, options.threads / files);
  }
  return batch.code();
}

}  // namespace arclog::cli

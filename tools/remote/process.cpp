#include "tools/remote/process.h"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "codec/base/error.h"
#include "codec/base/output_file.h"

namespace arclog::remote {
namespace {

constexpr int kNotRun = 127;

/// A file in memory, so that neither side can block on a full pipe.
class Stream {
 public:
  Stream() : file_(files_, memfd_create("arclog", MFD_CLOEXEC)) {
    if (file_.number() < 0) {
      throw_errno("run a program");
    }
  }

  [[nodiscard]] int number() const { return file_.number(); }
  void fill(std::string_view text) {
    OutputFile(files_, number()).write(bytes_of(text));
    lseek(number(), 0, SEEK_SET);
  }
  std::string text() {
    lseek(number(), 0, SEEK_SET);
    return InputFile(files_, number()).read_all(1024 * kMiB);
  }

 private:
  FileSystem files_;
  Descriptor file_;
};

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  std::ranges::transform(texts, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

}  // namespace

Finished run_program(const std::vector<std::string>& words,
                     const std::vector<std::string>& settings, std::string_view input) {
  std::vector<std::string> environment;
  for (char* const* entry = environ; *entry != nullptr; ++entry) {
    environment.emplace_back(*entry);
  }
  for (const std::string& setting : settings) {
    const std::string name = setting.substr(0, setting.find('=') + 1);
    if (std::ranges::none_of(environment,
                             [&](const std::string& it) { return it.starts_with(name); })) {
      environment.push_back(setting);
    }
  }
  std::vector<std::string> own = words;
  const std::vector<char*> arguments = pointers_to(own);
  const std::vector<char*> variables = pointers_to(environment);
  std::array<Stream, 3> streams;
  streams[0].fill(input);
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child == 0) {
    // Other threads may hold locks, so only system calls are safe here.
    sigset_t none{};
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, nullptr);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (int number = 0; const Stream& stream : streams) {
      dup2(stream.number(), number++);
    }
    closefrom(STDERR_FILENO + 1);
    if (getppid() == parent) {
      execvpe(arguments[0], arguments.data(), variables.data());
    }
    _exit(kNotRun);
  }
  int status = 0;
  while (child < 0 || waitpid(child, &status, 0) < 0) {
    if (child < 0 || errno != EINTR) {
      throw_errno("run " + words[0]);
    }
  }
  Finished finished{WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                    streams[1].text(), streams[2].text()};
  if (finished.code == kNotRun && finished.errors.empty()) {
    throw Error(Fault::io, "cannot run " + words[0] + ". Install it, and check PATH");
  }
  return finished;
}

}  // namespace arclog::remote

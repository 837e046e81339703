#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include <csignal>
#include <iostream>
#include <system_error>

#include "tools/cli/report.h"

namespace {

/// A file that took a closed standard stream's number would receive messages meant for it.
void fill_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) {
      // Opened the wrong way round, so that using the stream still fails.
      open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
    }
  }
}

sigset_t fatal_signals() {
  sigset_t fatal{};
  sigemptyset(&fatal);
  for (const int number :
       {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXCPU, SIGALRM, SIGUSR1, SIGUSR2, SIGPIPE}) {
    struct sigaction current{};
    if (sigaction(number, nullptr, &current) == 0 && current.sa_handler != SIG_IGN) {
      sigaddset(&fatal, number);
    }
  }
  return fatal;
}

[[noreturn]] void die_of(int number, arclog::FileSystem& files) {
  files.abandon_temporaries();
  const sigset_t fatal = fatal_signals();
  pthread_sigmask(SIG_UNBLOCK, &fatal, nullptr);
  std::ignore = raise(number);
  _exit(128 + number);
}

[[noreturn]] void* await_signal(void* files) {
  const sigset_t fatal = fatal_signals();
  int number = 0;
  sigwait(&fatal, &number);
  die_of(number, *static_cast<arclog::FileSystem*>(files));
}

/// The SIGPIPE of a failed write goes only to the thread that wrote, so that thread cleans up.
class ProcessFiles : public arclog::FileSystem {
 public:
  ssize_t write(int file, arclog::Bytes bytes) override {
    const ssize_t count = FileSystem::write(file, bytes);
    if (count < 0 && errno == EPIPE) {
      if (const sigset_t fatal = fatal_signals(); sigismember(&fatal, SIGPIPE) == 1) {
        die_of(SIGPIPE, *this);
      }
    }
    return count;
  }
};

/// Removes unfinished outputs when a signal ends the process. Call it before any thread starts.
/// Returns an error number. A std::thread that has not begun to run at exit would look like a leak.
int clean_up_on_signals(arclog::FileSystem& files) {
  // A file size limit then fails the write, as a full disk does.
  std::ignore = std::signal(SIGXFSZ, SIG_IGN);
  const sigset_t fatal = fatal_signals();
  pthread_sigmask(SIG_BLOCK, &fatal, nullptr);
  pthread_t thread{};
  const int error = pthread_create(&thread, nullptr, await_signal, &files);
  return error != 0 ? error : pthread_detach(thread);
}

/// Runs `step` in a process of its own, or not at all. That always ends with 0, since a PostgreSQL
/// server that inherits it would take any other end for a crash.
void detach(const std::function<void()>& step) {
  if (fork() != 0) {
    return;
  }
  // Whoever reads the parent's output waits until no process has it open.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    close(stream);
  }
  fill_closed_streams();
  arclog::cli::attempt(step);
  _exit(0);
}

}  // namespace

int main(int count, char** words) {
  fill_closed_streams();
  ProcessFiles files;
  arclog::cli::Context context{
      files, STDIN_FILENO, STDOUT_FILENO, std::cerr, isatty(STDERR_FILENO) != 0, detach};
  std::vector<std::string> arguments(words + 1, words + count);
  if (const arclog::Path program = words[0]; program.filename() == "db2uext2") {
    arguments.insert(arguments.begin(),
                     {"db2uext2", "--config", program.parent_path() / "db2uext2.toml"});
  }
  if (const int error = clean_up_on_signals(files); error != 0) {
    std::cerr << "arclog: cannot start a thread: " << std::generic_category().message(error)
              << "\n";
    return arclog::cli::failure_code(arguments, arclog::Fault::io);
  }
  const int code = arclog::cli::run(std::exchange(arguments, {}), context);
  // Leaves `files` alive for the signal thread until the process ends.
  std::exit(code);  // NOLINT(concurrency-mt-unsafe)
}

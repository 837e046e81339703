#include "tools/mount/serve.h"

#define FUSE_USE_VERSION 312
#include <fuse3/fuse_lowlevel.h>
#include <syslog.h>

#include <csignal>

#include "tools/mount/blocks.h"

namespace arclog::mount {
namespace {

/// How long the kernel may trust a name. What a node says of itself never changes.
constexpr double kNameSeconds = 1;
constexpr double kStatusSeconds = 3600;

using Listing = std::vector<std::pair<std::string, const Node*>>;

struct Server {
  Tree& tree;
  Blocks blocks;
};

template <class T>
T* handle_of(const fuse_file_info* info) {
  return std::bit_cast<T*>(static_cast<std::uintptr_t>(info->fh));
}

/// Runs `step`, which replies unless it throws.
void answer(fuse_req_t request, fuse_ino_t number, auto step) {
  Server& server = *static_cast<Server*>(fuse_req_userdata(request));
  const Node* node = server.tree.node(number);
  try {
    node != nullptr ? step(server, *node) : static_cast<void>(fuse_reply_err(request, ESTALE));
  } catch (const std::exception& error) {
    syslog(LOG_ERR, "%s: %s", node->path.c_str(), error.what());
    fuse_reply_err(request, EIO);
  }
}

void look_up(fuse_req_t request, fuse_ino_t parent, const char* name) {
  answer(request, parent, [&](Server& server, const Node& folder) {
    // An NFS server asks for the first two.
    const Node* node = name == std::string_view(".") ? &folder
                       : name == std::string_view("..")
                           ? server.tree.node(std::max(folder.parent, Tree::kRoot))
                           : server.tree.find(parent, name);
    if (node == nullptr) {
      fuse_reply_err(request, ENOENT);
      return;
    }
    const fuse_entry_param entry{node->number, 0, node->status, kStatusSeconds, kNameSeconds};
    fuse_reply_entry(request, &entry);
  });
}

void get_status(fuse_req_t request, fuse_ino_t number, fuse_file_info* /*info*/) {
  answer(request, number, [&](Server&, const Node& node) {
    fuse_reply_attr(request, &node.status, kStatusSeconds);
  });
}

template <class T>
void reply_open(fuse_req_t request, fuse_file_info* info, std::unique_ptr<T> handle) {
  info->fh = std::bit_cast<std::uintptr_t>(handle.get());
  if (fuse_reply_open(request, info) == 0) {
    std::ignore = handle.release();
  }
}

template <class T>
void release(fuse_req_t request, fuse_ino_t /*number*/, fuse_file_info* info) {
  delete handle_of<T>(info);
  fuse_reply_err(request, 0);
}

void open_file(fuse_req_t request, fuse_ino_t number, fuse_file_info* info) {
  answer(request, number, [&](Server& server, const Node& node) {
    info->keep_cache = 1;
    reply_open(request, info, server.blocks.open(node));
  });
}

void read_file(fuse_req_t request, fuse_ino_t number, size_t size, off_t offset,
               fuse_file_info* info) {
  answer(request, number, [&](Server& server, const Node&) {
    server.blocks.read(
        *handle_of<Blocks::Handle>(info), static_cast<u64>(offset), size,
        [&](Bytes bytes) { fuse_reply_buf(request, as_chars(bytes.data()), bytes.size()); });
  });
}

void open_folder(fuse_req_t request, fuse_ino_t number, fuse_file_info* info) {
  answer(request, number, [&](Server& server, const Node&) {
    reply_open(request, info, std::make_unique<Listing>(server.tree.children(number)));
  });
}

void read_folder(fuse_req_t request, fuse_ino_t number, size_t size, off_t offset,
                 fuse_file_info* info) {
  answer(request, number, [&](Server&, const Node&) {
    const Listing& listing = *handle_of<Listing>(info);
    std::vector<char> entries(size);
    size_t used = 0;
    for (off_t next = offset; std::cmp_less(next, listing.size());) {
      const auto& [name, node] = listing[static_cast<size_t>(next++)];
      const size_t taken = fuse_add_direntry(request, entries.data() + used, size - used,
                                             name.c_str(), &node->status, next);
      if (taken > size - used) {
        break;
      }
      used += taken;
    }
    fuse_reply_buf(request, entries.data(), used);
  });
}

fuse_lowlevel_ops operations() {
  fuse_lowlevel_ops all{};
  all.init = [](void*, fuse_conn_info* connection) {
    connection->want |= connection->capable & FUSE_CAP_EXPORT_SUPPORT;
  };
  all.lookup = look_up;
  all.getattr = get_status;
  all.open = open_file;
  all.read = read_file;
  all.release = release<Blocks::Handle>;
  all.opendir = open_folder;
  all.readdir = read_folder;
  all.releasedir = release<Listing>;
  return all;
}

}  // namespace

void serve(Tree& tree, const Path& folder, const MountOptions& options, FileSystem& files,
           WorkspacePool& pool) {
  Server server{tree, {tree, files, pool, options.cache, options.threads}};
  fuse_args words = FUSE_ARGS_INIT(0, nullptr);
  fuse_opt_add_arg(&words, "arclog");
  fuse_opt_add_arg(&words, options.allow_other
                               ? "-oro,fsname=arclog,subtype=arclog,allow_other,default_permissions"
                               : "-oro,fsname=arclog,subtype=arclog");
  const fuse_lowlevel_ops all = operations();
  const std::unique_ptr<fuse_session, void (*)(fuse_session*)> session(
      fuse_session_new(&words, &all, sizeof all, &server), fuse_session_destroy);
  fuse_opt_free_args(&words);
  if (!session || fuse_session_mount(session.get(), folder.c_str()) != 0) {
    throw Error(Fault::io,
                "cannot mount " + folder.string() + ". That needs /dev/fuse and the fuse3 package");
  }
  openlog("arclog", options.foreground ? LOG_PERROR : 0, LOG_USER);
  fuse_daemonize(options.foreground ? 1 : 0);
  // The system offers a signal to this thread first, so it ends the loop and not the process.
  fuse_set_signal_handlers(session.get());
  sigset_t none{};
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
  const std::unique_ptr<fuse_loop_config, void (*)(fuse_loop_config*)> loop(fuse_loop_cfg_create(),
                                                                            fuse_loop_cfg_destroy);
  fuse_loop_cfg_set_max_threads(loop.get(), static_cast<unsigned>(2 * options.threads + 2));
  const int result = fuse_session_loop_mt(session.get(), loop.get());
  fuse_session_unmount(session.get());
  fuse_remove_signal_handlers(session.get());
  if (result < 0) {
    errno = -result;
    throw_errno("serve " + folder.string());
  }
}

}  // namespace arclog::mount

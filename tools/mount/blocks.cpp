#include "tools/mount/blocks.h"

namespace arclog::mount {
namespace {

constexpr size_t kOpenFiles = 64;

/// Decoding a block takes about as much room again.
size_t blocks_in(u64 budget, size_t block_size) {
  return std::max<u64>(budget / (std::max(block_size, 8 * kMiB) * 9 / 4), 3);
}

}  // namespace

Blocks::Opened::Opened(FileSystem& files, const Node& node, WorkspacePool& pool)
    : input(files, node.path), content(input.regular(), node.block_size != 0, pool) {
  require(!node.unreadable && input.regular().size() == node.stored_size &&
              input.status().st_mtime == node.status.st_mtime &&
              std::cmp_equal(content.original().size(), node.status.st_size),
          "the file is damaged, or has changed");
}

Blocks::Blocks(const Tree& tree, FileSystem& files, WorkspacePool& pool, u64 budget, size_t threads)
    : tree_(tree),
      capacity_(blocks_in(budget, tree.largest_block())),
      depth_(std::clamp<size_t>(capacity_ / 3, 1, threads + 1)),
      files_([&](const Node* node) { return std::make_shared<Opened>(files, *node, pool); },
             kOpenFiles, 0),
      blocks_(
          [this, &pool](const Key& key) {
            auto block = std::make_shared<DecodedBlock>(pool);
            block->bytes =
                files_.get(key.first)->content.archive()->read_block(key.second, *block->workspace);
            return block;
          },
          capacity_, threads) {}

std::unique_ptr<Blocks::Handle> Blocks::open(const Node& node) {
  return std::unique_ptr<Handle>(new Handle{node, files_.get(&node)});
}

void Blocks::read_ahead(Handle& handle, u64 offset) {
  constexpr u64 kNear = 2 * kMiB;
  constexpr int kSure = 2;
  const Node* node = &handle.node;
  const u64 last = handle.last.exchange(offset);
  const int step = std::max(offset, last) - std::min(offset, last) > kNear ? 0
                   : offset >= last                                        ? 1
                                                                           : -1;
  const int streak = handle.streak =
      step == 0 ? 0 : std::clamp(handle.streak + step, -kSure, kSure);
  u64 block = offset / node->block_size;
  for (size_t count = 0; std::abs(streak) == kSure && count < depth_; ++count) {
    if (streak < 0 && block-- == 0) {
      return;
    }
    // One who reads a log to its end wants the next one.
    if (streak > 0 && std::cmp_greater_equal(++block * node->block_size, node->status.st_size)) {
      node = tree_.after(*node);
      block = 0;
    }
    if (node == nullptr || node->block_size == 0 || node->status.st_size == 0) {
      return;
    }
    blocks_.want({node, block});
  }
}

void Blocks::read(Handle& handle, u64 offset, size_t size,
                  const std::function<void(Bytes)>& reply) {
  const Node& node = handle.node;
  const auto end = static_cast<u64>(node.status.st_size);
  size = std::min<u64>(size, end - std::min(offset, end));
  Buffer joined;
  if (node.block_size == 0 || size == 0) {
    joined.resize(size);
    handle.file->input.regular().read_at(std::min(offset, end), joined);
    return reply(joined);
  }
  read_ahead(handle, offset);
  while (joined.size() < size) {
    const u64 at = offset + joined.size();
    const auto block = blocks_.get({&node, at / node.block_size});
    const Bytes rest = block->bytes.subspan(at % node.block_size);
    const Bytes part = rest.first(std::min(rest.size(), size - joined.size()));
    if (part.size() == size) {
      return reply(part);
    }
    joined.insert(joined.end(), part.begin(), part.end());
  }
  reply(joined);
}

}  // namespace arclog::mount

#include "codec/reader/log.h"

#include <fmt/format.h>

#include "codec/framing/type_names.h"
#include "codec/reader/entries.h"

namespace arclog::reader {
namespace {

constexpr size_t kOpenFiles = 12;

void scan(Chunk& chunk, Arena& arena) {
  chunk.scan = chunk.framing->scan(chunk.bytes, chunk.rbas.first.low, arena);
  chunk.flaws.clear();
  for (const Scanned& item : chunk.scan.items) {
    if (item.kind == Scanned::Kind::flaw) [[unlikely]] {
      chunk.flaws.push_back(
          {chunk.rbas.first + item.offset, chunk.rbas.first + (item.offset + item.length - 1)});
    }
  }
}

enum class Merged : u8 { same, mended, forked };

/// Compares the pages that are sound in both, and gives `chunk` those that only `other` has sound.
Merged merge(Chunk& chunk, const Chunk& other, Arena& arena) {
  if (chunk.bytes.empty()) {
    return !chunk.flaws.empty() || !other.flaws.empty() || same_entries(chunk, other)
               ? Merged::same
               : Merged::forked;
  }
  const size_t size = chunk.framing->page_size();
  MutableBytes mended;
  for (size_t at = 0; at < chunk.bytes.size(); at += size) {
    const Bytes page = other.bytes.subspan(at, std::min(size, chunk.bytes.size() - at));
    const Range<Rba> rbas{chunk.rbas.first + at, chunk.rbas.first + (at + page.size() - 1)};
    if (same_bytes(page, chunk.bytes.subspan(at, page.size())) || other.has_flaw(rbas)) {
      continue;
    }
    if (!chunk.has_flaw(rbas)) {
      return Merged::forked;
    }
    if (mended.empty()) {
      mended = arena.take(chunk.bytes.size());
      std::ranges::copy(chunk.bytes, mended.begin());
    }
    std::ranges::copy(page, &mended[at]);
  }
  if (mended.empty()) {
    return Merged::same;
  }
  chunk.bytes = mended;
  scan(chunk, arena);
  return Merged::mended;
}

std::unique_ptr<Framing> first_framing(const Content& content, Rba base, Workspace& workspace) {
  if (const container::Archive* archive = content.archive();
      archive != nullptr && !archive->summary().layouts.empty()) {
    return load_framing(archive->summary().layouts[0], 0);
  }
  const Bytes start = content.read(0, std::min<u64>(content.log().size(), 256 * kKiB), workspace);
  return detect_framing({start, start.size(), base.low}, nullptr);
}

std::shared_ptr<Chunk> failed(Status status, const Range<Rba>& rbas, u32 member, std::string text) {
  auto chunk = std::make_shared<Chunk>();
  chunk->rbas = rbas;
  chunk->problem = {status, rbas, member, std::move(text)};
  return chunk;
}

}  // namespace

Log::Log(LogPlan plan, FileSystem& files, WorkspacePool& pool, size_t threads)
    : plan_(std::move(plan)),
      pool_(pool),
      depth_(threads > 1 ? threads : 0),
      notes_(plan_.notes),
      open_(
          [this, &files](u32 index) {
            return std::make_shared<OpenVolume>(files, plan_.volumes[index], pool_);
          },
          // Such a file keeps its last blocks.
          states_positions(format()) ? depth_ + 2 : kOpenFiles, 0),
      chunks_([this](Rba position) { return load(position); }, depth_ + 2, depth_) {
  std::multimap<Rba, u32> edges;
  for (u32 index = 0; index < plan_.volumes.size(); ++index) {
    edges.emplace(plan_.volumes[index].rbas.first, index);
    edges.emplace(plan_.volumes[index].rbas.last + 1, index);
  }
  std::set<u32> present;
  for (auto edge = edges.begin(); edge != edges.end();) {
    const auto [position, index] = *edge++;
    if (present.erase(index) == 0) {
      present.insert(index);
    }
    if (!present.empty() && edge != edges.end() && edge->first != position) {
      stretches_.push_back({{position, edge->first - 1}, {present.begin(), present.end()}});
    }
  }
  require(!stretches_.empty(), "no archive holds any of the log");
  const Range<Rba> listed = plan_.expected.value_or(rbas());
  expected_ = {std::min(listed.first, rbas().first), std::max(listed.last, rbas().last)};
  for (const Volume& volume : plan_.volumes) {
    expected_.last = std::max(expected_.last, volume.rbas.last + volume.lost);
  }
}

std::vector<Log::Stretch>::const_iterator Log::reaching(Rba position) const {
  return std::ranges::lower_bound(stretches_, position, {},
                                  [](const Stretch& it) { return it.rbas.last; });
}

const Volume* Log::volume_at(Rba position) const {
  const auto stretch = reaching(position);
  return stretch != stretches_.end() && stretch->rbas.contains(position)
             ? &plan_.volumes[stretch->volumes[0]]
             : nullptr;
}

Range<Rba> Log::chunk_range(Rba position) const {
  const auto stretch = reaching(position);
  const Volume* volume = volume_at(position);
  if (volume == nullptr) {
    return {stretch != stretches_.begin() ? (stretch - 1)->rbas.last + 1 : Rba{},
            stretch != stretches_.end() ? stretch->rbas.first - 1 : kLastRba};
  }
  if (!volume->parts.empty()) {
    const Range<Rba> part = volume->range_of(volume->part_at(position));
    return {std::max(part.first, stretch->rbas.first), std::min(part.last, stretch->rbas.last)};
  }
  const Rba start = position - (position.low - volume->base.low) % volume->block_size;
  return {std::max(start, stretch->rbas.first),
          std::min(start + (volume->block_size - 1), stretch->rbas.last)};
}

std::shared_ptr<const Chunk> Log::chunk(Rba position) const {
  const Range<Rba> rbas = chunk_range(position);
  return volume_at(position) != nullptr
             ? chunks_.get(rbas.first)
             : failed(Status::gap, rbas, plan_.member, why_missing(rbas));
}

std::string Log::why_missing(const Range<Rba>& rbas) const {
  if (rbas.first == Rba{}) {
    return "the range starts before the archives";
  }
  const Volume* before = volume_at(rbas.first - 1);
  return before != nullptr && before->lost != 0
             ? before->path.string() + " is cut short or zeroed there"
         : rbas.last > expected_.last && expected_.last < rbas.first
             ? "the range ends after the archives"
             : "no archive holds it";
}

void Log::want(Rba position) const {
  if (volume_at(position) != nullptr) {
    chunks_.want(chunk_range(position).first);
  }
}

std::shared_ptr<const Framing> Log::framing_of(Bytes bytes, Rba position) const {
  std::shared_ptr<const Framing> known;
  {
    const std::lock_guard lock(mutex_);
    known = surest_;
  }
  // Counting offsets as positions lets a framing follow the log from one archive into the next.
  std::shared_ptr<const Framing> found =
      detect_framing({bytes, bytes.size(), position.low}, known.get());
  if (!found || (known && found->base() != position.low)) {
    return known;
  }
  const std::lock_guard lock(mutex_);
  surest_ = !surest_ || found->doubt() <= surest_->doubt() ? found : surest_;
  return found;
}

bool Log::read_on(u32 volume, u64 offset, size_t size, Bytes& bytes, Arena& arena) const {
  const MutableBytes room = arena.take(size);
  for (size_t done = 0;; offset = 0) {
    const auto file = open_.get(volume);
    const RangeSource& log = file->content.log();
    const MutableBytes part =
        room.subspan(done, std::min<u64>(size - done, log.size() - std::min(offset, log.size())));
    log.read_at(offset, part);
    bytes = room.first(done += part.size());
    // Only a Db2 LUW file ends inside a record.
    const Rba next = plan_.volumes[volume].rbas.last + 1;
    if (done == size || format() != LogFormat::luw_extent || volume_at(next) == nullptr ||
        bytes.size() % (4 * kKiB) != 0) {
      return done == size;
    }
    volume = reaching(next)->volumes[0];
  }
}

std::shared_ptr<Chunk> Log::load_from(u32 volume, const Range<Rba>& rbas) const {
  const Volume& source = plan_.volumes[volume];
  try {
    const auto file = open_.get(volume);
    const u64 offset = rbas.first.low - source.base.low;
    auto chunk = std::make_shared<Chunk>();
    Workspace& workspace = *chunk->workspace.emplace(pool_);
    if (!source.parts.empty()) {
      chunk->rbas = rbas;
      load_entries(
          source,
          [&](u64 from, size_t size, Bytes& bytes, Arena& arena) {
            return read_on(volume, from, size, bytes, arena);
          },
          *chunk, workspace.arena);
      return chunk;
    }
    // Only the first page of a WAL segment states its sizes.
    if (const std::lock_guard lock(mutex_); !surest_ && source.stream.segment_size != 0) {
      surest_ = first_framing(file->content, source.base, workspace);
    }
    chunk->rbas = rbas;
    chunk->bytes = file->content.read(offset, rbas.last.low - rbas.first.low + 1, workspace);
    chunk->framing = framing_of(chunk->bytes, rbas.first);
    if (!chunk->framing) {
      return failed(Status::broken, rbas, plan_.member,
                    source.path.string() + " does not parse as log there");
    }
    scan(*chunk, workspace.arena);
    return chunk;
  } catch (const Error& error) {
    return failed(Status::damaged, rbas, plan_.member,
                  fmt::format("{}: {}", source.path.string(), error.what()));
  }
}

bool Log::need_comparing(const Stretch& stretch) const {
  const Volume& first = plan_.volumes[stretch.volumes[0]];
  return std::ranges::any_of(stretch.volumes, [&](u32 index) {
    const Volume& other = plan_.volumes[index];
    return &other != &first && (!first.digest || other.digest != first.digest);
  });
}

std::shared_ptr<const Chunk> Log::load(Rba position) const {
  const Stretch& stretch = *reaching(position);
  const Range<Rba> rbas = chunk_range(position);
  u32 source = stretch.volumes[0];
  std::shared_ptr<Chunk> best = load_from(source, rbas);
  for (const u32 index : std::span(stretch.volumes).subspan(1)) {
    if (!best->problem && best->flaws.empty() && !need_comparing(stretch)) {
      break;
    }
    std::shared_ptr<Chunk> other = load_from(index, rbas);
    if (other->problem) {
      continue;
    }
    std::optional<WorkspacePool::Lease>& workspace = best->workspace;
    if (!workspace ||
        (states_positions(format()) && !best->flaws.empty() && other->flaws.empty())) {
      note_stand_in(rbas, index, std::exchange(source, index));
      best = std::move(other);
    } else if (const Merged merged = merge(*best, *other, (*workspace)->arena);
               merged == Merged::mended) {
      note_stand_in(rbas, index, source);
    } else if (merged == Merged::forked) {
      return failed(
          Status::fork, stretch.rbas, plan_.member,
          fmt::format("{} and {} hold it with different bytes. {}",
                      plan_.volumes[source].path.string(), plan_.volumes[index].path.string(),
                      family_of(format()) == Family::ibmi
                          ? "Exports of different tables are not merged: export them together, or "
                            "read each alone"
                          : "If a conditional restart forked the log, give its BSDS with --bsds; "
                            "if not, leave one of them out"));
    }
  }
  return best;
}

void Log::note_stand_in(const Range<Rba>& rbas, u32 sound, u32 damaged) const {
  const std::lock_guard lock(mutex_);
  notes_.push_back(fmt::format("{} stands in for {}, which is damaged in RBA {}",
                               plan_.volumes[sound].path.string(),
                               plan_.volumes[damaged].path.string(), to_string(rbas)));
}

size_t Log::read(Rba position, MutableBytes into) const {
  size_t done = 0;
  while (done < into.size()) {
    const std::shared_ptr<const Chunk> part = chunk(position + done);
    if (part->problem) {
      break;
    }
    const Bytes rest = part->bytes.subspan(position.low + done - part->rbas.first.low);
    const size_t size = std::min(rest.size(), into.size() - done);
    std::ranges::copy(rest.first(size), &into[done]);
    done += size;
  }
  return done;
}

std::optional<container::BlockLog> Log::indexed(Rba position) const {
  const Volume* volume = volume_at(position);
  if (volume != nullptr && !volume->parts.empty()) {
    return volume->parts.size() > 1 ? std::optional(volume->part_at(position)->log) : std::nullopt;
  }
  if (volume == nullptr || !volume->compressed || need_comparing(*reaching(position))) {
    return std::nullopt;
  }
  try {
    const auto file = open_.get(reaching(position)->volumes[0]);
    const container::Summary& summary = file->content.archive()->summary();
    const u64 index = (position.low - volume->base.low) / file->content.archive()->block_size();
    return summary.flaws.empty() && index < summary.blocks.size() ? summary.blocks[index].log
                                                                  : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;  // Reading the chunk reports it.
  }
}

bool Log::may_concern(Rba position, const ObjectTest& wanted) const {
  const std::optional<container::BlockLog> block = indexed(position);
  if (!block || states_positions(format())) {
    return true;
  }
  const auto file = open_.get(reaching(position)->volumes[0]);
  const container::Summary& summary = file->content.archive()->summary();
  // If records of a kind that has objects have none here, the log did not show where they lie.
  const auto lacks_object = [&](const Tally& it) {
    return it.object == 0 && has_objects(summary.stream.format, it.type);
  };
  return (summary.incomplete & container::kTalliesMerged) != 0 ||
         std::ranges::any_of(summary.tallies, [&](const Tally& it) {
           return (wanted(it.object) || lacks_object(it)) && block->objects.may_contain(it.object);
         });
}

std::vector<std::string> Log::take_notes() const {
  const std::lock_guard lock(mutex_);
  return std::exchange(notes_, {});
}

}  // namespace arclog::reader

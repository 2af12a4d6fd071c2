#include <algorithm>
#include <deque>
#include <optional>
#include <tuple>
#include <vector>

#include "rankfold/io/output/chunker.h"
#include "rankfold/io/output/destination.h"
#include "rankfold/io/output/pending_file.h"
#include "rankfold/io/output/pending_shards.h"
#include "rankfold/io/output/segment_joiner.h"
#include "rankfold/record/codec.h"

namespace rankfold {
namespace {

// Each aligned block of this size has one writing rank. It is Lustre's usual stripe, and NFS's largest write.
constexpr std::size_t kBlock = kMiB;
// For a whole block Linux would seek 1 MiB of contiguous memory, which a virtual machine may first have to
// get back from its host. That can double a job's time. The file system still sends the pieces together.
constexpr std::size_t kWriteSize = 64 * kKiB;
// A rank leaves so many blocks of a file in the system's cache. A larger result would push the input out of
// it, and take memory that is slow to touch for the first time.
constexpr std::size_t kCachedBlocks = 64;

// Reads back plain bytes that any rank has written.
class PlainReader {
 public:
  // Where a compressed member lies, by its file and its number there.
  using Members = std::map<std::pair<std::uint64_t, std::uint64_t>, Extent>;

  PlainReader(PagePool& pool, PendingFiles& files, Compression compression, Members members)
      : pool_(pool),
        files_(files),
        compression_(compression),
        members_(std::move(members)),
        plain_(pool.memory(), compression != Compression::kNone ? kMemberSize : 0) {}

  Page read(const Extent& extent) {
    Page page = pool_.allocate(extent.size);
    if (compression_ == Compression::kNone) {
      files_.file(extent.file).read_exactly(page.data(), extent.size, extent.offset);
      page.set_end(page.data() + extent.size);
    }
    while (page.size() < extent.size) {
      const std::uint64_t at = extent.offset + page.size();
      page.append(
          member({extent.file, at / kMemberSize}).substr(at % kMemberSize, extent.size - page.size()));
    }
    return page;
  }

 private:
  std::string_view member(const Members::key_type& name) {
    if (std::exchange(current_, name) != name) {
      const Extent& extent = members_.at(name);
      const File& file = files_.file(extent.file);
      std::string packed(extent.size, '\0');
      file.read_exactly(packed.data(), packed.size(), extent.offset);
      decompressed(file_stream(File(), std::move(packed)), compression_, file.name(), pool_.memory())
          ->read(plain_.as<char>());
    }
    return {plain_.data(), plain_.size()};
  }

  PagePool& pool_;
  PendingFiles& files_;
  Compression compression_;
  Members members_;
  Buffer plain_;
  std::optional<Members::key_type> current_;
};

// Compressed output is chunked twice: the plain bytes into members, and the members into blocks.
class SharedFiles final : public FileDestination {
 public:
  SharedFiles(World& world, PagePool& pool, std::unique_ptr<PendingFiles> files, const std::string& header,
              Compression compression)
      : world_(world),
        pool_(pool),
        files_(std::move(files)),
        compression_(compression),
        blocks_(world, pool, kBlock, compression == Compression::kNone ? header : "",
                [this](Segment block, std::string_view bytes) { write(block, bytes); }),
        joiner_(world, pool.memory(), [this](SegmentRange members) { blocks_.end_segments(members); }) {
    if (compression == Compression::kNone) return;
    members_.emplace(world, pool, kMemberSize, header,
                     [this](Segment member, std::string_view bytes) { pack_member(member, bytes); });
  }

  void append(Page page) override { rows().append(std::move(page)); }
  void begin_file() override { rows().begin_file(); }
  void end_segments(SegmentRange range) override { rows().end_segments(range); }
  void commit() override { files_->commit(finish()); }

  void replay(Destination& next, const std::function<Page(Page)>& change) override {
    finish();
    files_->reopen();
    PlainReader reader(pool_, *files_, compression_, locate_members());
    for (const Chunker::Trail& trail : rows().trails()) {
      for (const Extent& page : trail.pages) next.append(change(reader.read(page)));
      next.end_segments(trail.range);
    }
    files_->discard();
  }

 private:
  Chunker& rows() { return members_ ? *members_ : blocks_; }

  std::uint64_t finish() {
    if (members_) members_->finish();
    joiner_.flush();
    return blocks_.finish();
  }

  // An empty file is still one member, as its tools expect.
  void pack_member(Segment member, std::string_view plain) {
    joiner_.begin_segment(member);
    if (member.index > 0 && member.part == 0) blocks_.begin_file();
    if (!plain.empty() || member.part == 0) {
      own_members_.emplace_back(member.index, member.part);
      const std::string packed = compress(plain, compression_);
      joiner_.add_bytes(packed.size());
      blocks_.append(pool_.copy_of(packed));
    }
    joiner_.end_segment(member);
  }

  void write(Segment block, std::string_view bytes) {
    const File& file = files_->file(block.index);
    for (std::size_t at = 0; at < bytes.size(); at += kWriteSize)
      file.write_at(bytes.substr(at, kWriteSize), (block.part * kBlock) + at);
    if (!block.last_part) file.write_behind(block.part * kBlock, kBlock);
    if (!cached_.empty() && cached_.back().index != block.index) cached_.clear();
    cached_.push_back(block);
    if (cached_.size() <= kCachedBlocks) return;
    file.uncache(cached_.front().part * kBlock, kBlock);
    cached_.pop_front();
  }

  PlainReader::Members locate_members() {
    using Located = std::vector<std::pair<PlainReader::Members::key_type, Extent>>;
    if (!members_) return {};
    Located own;
    for (const Chunker::Trail& trail : blocks_.trails()) {
      for (const Extent& extent : trail.pages) own.emplace_back(own_members_[own.size()], extent);
    }
    PlainReader::Members all;
    for (const std::string& bytes : world_.all_gather(pack(own)))
      std::ranges::copy(unpack<Located>(bytes), std::inserter(all, all.end()));
    return all;
  }

  World& world_;
  PagePool& pool_;
  std::unique_ptr<PendingFiles> files_;
  Compression compression_;
  Chunker blocks_;
  SegmentJoiner joiner_;  // Of the members.
  std::optional<Chunker> members_;
  std::vector<PlainReader::Members::key_type> own_members_;
  std::deque<Segment> cached_;  // The last blocks that this rank wrote to one file.
};

}  // namespace

std::unique_ptr<FileDestination> file_destination(World& world, PagePool& pool, const std::string& path,
                                                  const std::string& header, Compression compression) {
  std::unique_ptr<PendingFiles> files;
  if (names_shards(path)) {
    files = std::make_unique<PendingShards>(world, path);
  } else {
    files = std::make_unique<PendingFile>(world, path);
  }
  return std::make_unique<SharedFiles>(world, pool, std::move(files), header, compression);
}

void write_whole(World& world, PagePool& pool, const std::string& path, const std::string& text) {
  if (is_direct_output(world, path)) {
    direct_destination(world, pool, path, text, Compression::kNone)->commit();
    return;
  }
  PendingFile file(world, path);
  if (world.is_root()) file.file().write(text);
  file.commit();
}

}  // namespace rankfold

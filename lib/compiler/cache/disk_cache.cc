#include "compiler/cache/disk_cache.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

#include "artifact/codec.h"
#include "compiler/cache/envelope.h"
#include "compiler/files.h"

namespace jitc {
namespace {

namespace fs = llvm::sys::fs;

// Its parts: the key, the encoded artifact, and for each blob a digest and bytes, of which one is
// empty.
constexpr EnvelopeKind kEntry = {"\x89jitc-c\n", "cache entry", 1};
constexpr std::string_view kExtension = ".jitc";
constexpr uint64_t kBlockBytes = 4096;
// Listing the folder takes long, so one listing makes room for this fraction of the limit.
constexpr uint64_t kAllowanceDivisor = 16;

absl::Status Check(std::error_code error) {
  if (error == std::errc::no_such_file_or_directory) return absl::NotFoundError(error.message());
  return error ? absl::UnavailableError(error.message()) : absl::OkStatus();
}

// Entries are code, so nobody else may have been able to write one.
bool IsPrivate(const fs::file_status& status, fs::file_type type) {
  return status.type() == type && status.getUser() == geteuid() &&
         (status.permissions() & (fs::group_write | fs::others_write)) == 0;
}

struct File {
  llvm::sys::TimePoint<> last_use;
  uint64_t bytes;
  std::string path;
};

// Includes what killed writers have left, which therefore ages out as entries do.
std::vector<File> ListOldestFirst(const std::string& folder) {
  std::vector<File> files;
  std::error_code error;
  for (fs::directory_iterator file(folder, error, /*follow_symlinks=*/false), end;
       !error && file != end; file.increment(error)) {
    const auto status = file->status();
    if (!status || !file->path().ends_with(kExtension)) continue;
    files.push_back({status->getLastModificationTime(),
                     llvm::alignTo(status->getSize(), kBlockBytes), file->path()});
  }
  std::ranges::sort(files, {}, &File::last_use);
  return files;
}

}  // namespace

DiskCache::DiskCache(std::string_view path, uint64_t limit, Logger log)
    : limit_(limit), log_(std::move(log)) {
  llvm::SmallString<128> folder(path);
  std::ignore = fs::make_absolute(folder);  // The host may change its directory later.
  llvm::sys::path::append(folder, fmt::format("jitc-{}", geteuid()));
  folder_ = folder.str();
}

std::optional<Artifact> DiskCache::Load(std::string_view key,
                                        absl::Span<const SharedBlob> at_hand) {
  absl::StatusOr<Artifact> artifact = Read(key, at_hand);
  if (!artifact.ok() && !absl::IsNotFound(artifact.status())) Warn("read", key, artifact.status());
  const std::lock_guard lock(mutex_);
  ++(artifact.ok() ? statistics_.hits : statistics_.misses);
  return artifact.ok() ? std::optional(*std::move(artifact)) : std::nullopt;
}

void DiskCache::Store(std::string_view key, const Artifact& artifact,
                      absl::Span<const SharedBlob> at_hand) {
  if (const absl::Status status = Write(key, artifact, at_hand); !status.ok())
    Warn("write", key, status);
}

CacheStatistics DiskCache::statistics() {
  const std::lock_guard lock(mutex_);
  return statistics_;
}

std::string DiskCache::PathOf(std::string_view key) const {
  return fmt::format("{}/{}{}", folder_, llvm::toHex(key, /*LowerCase=*/true), kExtension);
}

absl::StatusOr<Artifact> DiskCache::Read(std::string_view key,
                                         absl::Span<const SharedBlob> at_hand) const {
  const std::string path = PathOf(key);
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
  if (descriptor < 0) return Check(llvm::errnoAsErrorCode());
  const absl::Cleanup close_file = [&] { close(descriptor); };
  fs::file_status status;
  JITC_RETURN_IF_ERROR(Check(fs::status(descriptor, status)));
  if (!IsPrivate(status, fs::file_type::regular_file)) {
    return Unavailable("it is not a file that only this user can write");
  }
  if (status.getSize() > limit_) return Unavailable("it is larger than the cache's limit");
  // Read, not mapped: a mapped file that is truncated raises a signal.
  const auto buffer = llvm::MemoryBuffer::getOpenFile(
      descriptor, path, status.getSize(), /*RequiresNullTerminator=*/true, /*IsVolatile=*/true);
  JITC_RETURN_IF_ERROR(Check(buffer.getError()));
  JITC_ASSIGN_OR_RETURN(const Parts parts, Unseal(kEntry, (*buffer)->getBuffer()));
  if (parts.size() < 2 || parts[0] != key) return Unavailable("it holds another program");
  futimens(descriptor, nullptr);  // Marks it as used, if the folder is not read-only.
  absl::flat_hash_map<std::string_view, SharedBlob> by_digest;
  for (const SharedBlob& blob : at_hand) by_digest.try_emplace(DigestOf(*blob), blob);
  std::vector<SharedBlob> blobs;
  for (size_t i = 2; i + 1 < parts.size(); i += 2) {
    blobs.push_back(parts[i].empty() ? CopyToBlob(parts[i + 1]) : by_digest[parts[i]]);
    if (blobs.back() == nullptr) return Unavailable("it needs a constant that the graph lacks");
  }
  if (std::optional<Artifact> artifact = DecodeArtifact(parts[1], blobs))
    return *std::move(artifact);
  return InvalidArgument("the compiled code is malformed");
}

absl::Status DiskCache::Write(std::string_view key, const Artifact& artifact,
                              absl::Span<const SharedBlob> at_hand) {
  Encoder encoder;
  encoder.Write(artifact);
  const absl::flat_hash_set<SharedBlob> named(at_hand.begin(), at_hand.end());
  Parts parts = {key, encoder.bytes()};
  for (const SharedBlob& blob : encoder.blobs()) {
    parts.push_back(named.contains(blob) ? std::string_view(DigestOf(*blob)) : "");
    parts.push_back(named.contains(blob) ? "" : blob->text());
  }
  const std::string entry = Seal(kEntry, parts);
  const uint64_t bytes = llvm::alignTo(entry.size(), kBlockBytes);
  if (bytes > limit_) return Unavailable("its {} bytes pass the limit of {}", bytes, limit_);
  JITC_RETURN_IF_ERROR(MakeFolder());
  MakeRoom(bytes);
  // An entry that a power cut tears fails its checksum.
  JITC_RETURN_IF_ERROR(
      Check(WriteAtomically(PathOf(key), entry, fs::owner_read | fs::owner_write)));
  const std::lock_guard lock(mutex_);
  ++statistics_.entries;
  statistics_.bytes += bytes;
  return absl::OkStatus();
}

absl::Status DiskCache::MakeFolder() const {
  JITC_RETURN_IF_ERROR(
      Check(fs::create_directories(folder_, /*IgnoreExisting=*/true, fs::owner_all)));
  fs::file_status status;
  JITC_RETURN_IF_ERROR(Check(fs::status(folder_, status, /*follow=*/false)));
  if (IsPrivate(status, fs::file_type::directory_file)) return absl::OkStatus();
  return Unavailable("it is not in a folder that only this user can write");
}

void DiskCache::MakeRoom(uint64_t bytes) {
  const std::lock_guard lock(mutex_);
  if (bytes > allowance_) {
    allowance_ = std::max(bytes, limit_ / kAllowanceDivisor);
    const std::vector<File> files = ListOldestFirst(folder_);
    statistics_.entries = files.size();
    statistics_.bytes = 0;
    for (const File& file : files) statistics_.bytes += file.bytes;
    for (const File& file : files) {
      if (statistics_.bytes <= limit_ - allowance_) break;
      if (fs::remove(file.path)) continue;
      ++statistics_.evictions;
      --statistics_.entries;
      statistics_.bytes -= file.bytes;
    }
  }
  allowance_ -= bytes;
}

void DiskCache::Warn(std::string_view verb, std::string_view key, const absl::Status& fault) {
  log_(LogLevel::kWarning, fmt::format("the disk cache cannot {} '{}': {}", verb, PathOf(key),
                                       std::string(fault.message())));
  const std::lock_guard lock(mutex_);
  ++statistics_.faults;
}

}  // namespace jitc

#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>

#include "compiler/cache/disk_cache.h"
#include "test/compiler/cache/fixture.h"

namespace jitc::tool {
namespace {

// Returns the limit before.
rlim_t LimitFileSize(rlim_t bytes) {
  rlimit limit = {};
  getrlimit(RLIMIT_FSIZE, &limit);
  const rlim_t before = std::exchange(limit.rlim_cur, bytes);
  setrlimit(RLIMIT_FSIZE, &limit);
  return before;
}

TEST_CASE("another process finds a program on disk, in a private file") {
  const Folder folder;
  REQUIRE(StatusOf(StartChild([&] { return Host(folder.path / "a/b").ScalesRightly(2); })) == 0);
  const Host host(folder.path / "a/b");
  CHECK(host.ScalesRightly(2));
  CHECK(host.Count(JITC_CACHE_DISK, JITC_STAT_HITS) == 1);
  CHECK(host.Count(JITC_CACHE_KERNELS, JITC_STAT_MISSES) == 0);
  const fs::path entry = folder.Files().at(0);
  CHECK(fs::status(entry).permissions() == (fs::perms::owner_read | fs::perms::owner_write));
  CHECK(fs::status(entry.parent_path()).permissions() == fs::perms::owner_all);
}

TEST_CASE("JITC_CACHE_DIR applies unless an option says otherwise") {
  const Folder folder;
  CHECK(StatusOf(StartChild([&] {
          setenv("JITC_CACHE_DIR", folder.path.c_str(), 1);
          Host host;
          if (!host.ScalesRightly(2) || !folder.Files().empty()) return false;
          host.device = Make<jitc_device>(jitc_device_open, Api().context.get(), "cpu");
          return host.ScalesRightly(2) && folder.Files().size() == 1;
        })) == 0);
}

TEST_CASE("a damaged entry costs a compile and a warning, and is replaced") {
  const Folder folder, other;
  REQUIRE(Host(folder.path).ScalesRightly(2));
  REQUIRE(Host(other.path).ScalesRightly(3));
  const fs::path entry = folder.Files().at(0);
  std::string bytes = Contents(entry);
  std::string cause;
  SECTION("corrupt") {
    bytes[bytes.size() / 2] ^= 1;
    std::ofstream(entry) << bytes;
    cause = "checksum";
  }
  SECTION("truncated") {
    fs::resize_file(entry, bytes.size() / 2);
    cause = "truncated";
  }
  SECTION("foreign") {
    std::ofstream(entry) << "some other file";
    cause = "not a cache entry";
  }
  SECTION("another program's") {
    fs::rename(other.Files().at(0), entry);
    cause = "another program";
  }
  SECTION("writable by others") {
    fs::permissions(entry, fs::perms::all);
    cause = "only this user";
  }
  SECTION("a pipe") {
    fs::remove(entry);
    mkfifo(entry.c_str(), 0600);
    cause = "not a file";
  }
  const Host host(folder.path);
  CHECK(host.ScalesRightly(2));
  CHECK_THAT(host.log, Contains(cause));
  CHECK(host.Count(JITC_CACHE_DISK, JITC_STAT_FAULTS) == 1);
  const Host next(folder.path);
  CHECK(next.ScalesRightly(2));
  CHECK(next.Count(JITC_CACHE_DISK, JITC_STAT_HITS) == 1);
}

TEST_CASE("a folder that cannot be made costs a warning") {
  const Folder folder;
  std::ofstream(folder.path / "file") << "x";
  const Host host(folder.path / "file/cache");
  CHECK(host.ScalesRightly(2));
  CHECK_THAT(host.log, Contains("cannot write"));
}

TEST_CASE("a read-only folder serves what it has, and costs a warning for the rest") {
  const Folder folder;
  fs::permissions(folder.path, fs::perms::all);
  CHECK(StatusOf(StartChild([&] {
          constexpr uid_t kNobody = 65534;
          if (geteuid() == 0 && seteuid(kNobody) != 0) return false;  // Root may write anywhere.
          if (!Host(folder.path).ScalesRightly(2)) return false;
          const fs::path entries = folder.Files().at(0).parent_path();
          fs::permissions(entries, fs::perms::owner_read | fs::perms::owner_exec);
          const Host host(folder.path);
          const bool reads = host.ScalesRightly(2) && host.log.empty() &&
                             host.Count(JITC_CACHE_DISK, JITC_STAT_HITS) == 1;
          const bool warns = host.ScalesRightly(3) &&
                             host.log.find("Permission denied") != std::string::npos &&
                             host.Count(JITC_CACHE_DISK, JITC_STAT_FAULTS) == 1;
          fs::permissions(entries, fs::perms::owner_all);
          return reads && warns;
        })) == 0);
  CHECK(folder.Files().size() == 1);
}

// A limit on file size fails a write half-way, as a full disk does, and raises a signal too.
TEST_CASE("a full folder serves what it has, keeps no part of an entry, and recovers") {
  const Folder folder;
  REQUIRE(Host(folder.path).ScalesRightly(2));
  CHECK(StatusOf(StartChild([&] {
          const Host host(folder.path);
          const rlim_t usual = LimitFileSize(100);
          if (!host.ScalesRightly(2) || !host.ScalesRightly(3)) return false;
          const bool warns = host.Count(JITC_CACHE_DISK, JITC_STAT_HITS) == 1 &&
                             host.log.find("cannot write") != std::string::npos;
          LimitFileSize(usual);
          return warns && folder.Files().size() == 1 && host.ScalesRightly(4);
        })) == 0);
  CHECK(folder.Files().size() == 2);
}

TEST_CASE("the folder stays within its limit, and keeps what is in use") {
  const Folder folder;
  constexpr uint64_t kEntries = 4;
  const Host host(folder.path, {{JITC_CACHE_DISK, kEntries * 4096}, {JITC_CACHE_PROGRAMS, 0}});
  for (int i = 0; i < 12; ++i) {
    // File times are coarse.
    for (const fs::path& file : folder.Files()) {
      fs::last_write_time(file, fs::last_write_time(file) - std::chrono::minutes(1));
    }
    CHECK(host.ScalesRightly(2));
    CHECK(host.ScalesRightly(3 + i));
    CHECK(folder.Files().size() <= kEntries);
  }
  CHECK(host.Count(JITC_CACHE_DISK, JITC_STAT_HITS) == 11);
}

TEST_CASE("8 processes race on one folder") {
  const Folder folder;
  const uint64_t limit = GENERATE(1 << 20, 3 * 4096);
  std::vector<pid_t> children(8);
  for (pid_t& child : children) {
    child = StartChild([&] {
      const Host host(folder.path / "new", {{JITC_CACHE_DISK, limit}, {JITC_CACHE_PROGRAMS, 0}});
      bool is_right = true;
      for (int i = 0; i < 60; ++i) is_right &= host.ScalesRightly(2 + i % 6);
      return is_right && host.log.find("cannot read") == std::string::npos;
    });
  }
  for (const pid_t child : children) CHECK(StatusOf(child) == 0);
  if (limit == 1 << 20) CHECK(folder.Files().size() == 6);
}

TEST_CASE("a writer that is killed half-way publishes nothing") {
  const Folder folder;
  const Artifact artifact = {.code = {std::string(6000, 'x')}};
  DiskCache cache(folder.path.native(), 3 * 4096, [](LogLevel, const std::string&) {});
  const int status = StatusOf(StartChild([&] {
    signal(SIGXFSZ, [](int) { raise(SIGKILL); });
    LimitFileSize(3000);
    cache.Store("key", artifact);
    return true;
  }));
  REQUIRE((WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL));
  const fs::path remnant = folder.Files().at(0);
  CHECK(fs::file_size(remnant) == 3000);
  CHECK_FALSE(cache.Load("key"));
  cache.Store("key", artifact);
  CHECK(cache.Load("key").value().code == artifact.code);
  CHECK(cache.statistics().faults == 0);
  cache.Store("another key", artifact);
  CHECK_FALSE(fs::exists(remnant));
}

}  // namespace
}  // namespace jitc::tool

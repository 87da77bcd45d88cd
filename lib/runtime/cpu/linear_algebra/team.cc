#include "runtime/cpu/linear_algebra/team.h"

#include <algorithm>

namespace jitc::cpu {
namespace {

int64_t MembersFor(const Team& team, int64_t tasks, double work) {
  return static_cast<int64_t>(
      std::min(static_cast<double>(std::min(team.size, tasks)), work / kWorkPerMember));
}

}  // namespace

void Team::ForEach(int64_t tasks, double work,
                   absl::FunctionRef<void(const Team&, int64_t)> body) const {
  const int64_t members = std::max<int64_t>(MembersFor(*this, tasks, work), 1);
  std::atomic<int64_t> next = members;
  auto serve = [&](int64_t index) {
    Team member = *this;
    member.size = 1;
    member.buffer += index * buffer_bytes;
    for (int64_t task = index; task < tasks; task = next++) body(member, task);
  };
  if (members == 1) return serve(0);
  workers->parallel_for(
      workers->pool, members,
      [](void* context, int64_t start, int64_t limit, int) {
        for (int64_t i = start; i < limit; ++i) (*static_cast<decltype(serve)*>(context))(i);
      },
      &serve);
}

void Team::Split(int64_t extent, int64_t granule, double work,
                 absl::FunctionRef<void(const Team&, int64_t, int64_t)> body) const {
  if (extent == 0) return;
  if (size == 1) return body(*this, 0, extent);
  const int64_t granules = (extent + granule - 1) / granule;
  const int64_t parts = std::max<int64_t>(MembersFor(*this, granules, work), 1);
  ForEach(parts, work, [&](const Team& member, int64_t part) {
    body(member, granules * part / parts * granule,
         std::min(granules * (part + 1) / parts * granule, extent));
  });
}

}  // namespace jitc::cpu

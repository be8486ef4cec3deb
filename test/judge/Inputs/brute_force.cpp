// Judges random schedules of small nests, and compares each verdict with a look at every pair of instances. The two
// iterations that a refusal shows are replayed too.
#include "Build.h"

#include <cstdio>
#include <random>

using namespace loopweave;
using namespace loopweave::test;

namespace {

using Point = std::vector<long>;

struct Event {
  Point instance, counters, cell;
  int leaf = 0, statement = 0;
  const Access *access = nullptr;
};

std::vector<Event> eventsOf(const Region &region, const Plan &plan) {
  std::vector<Event> events;
  for (int index = 0; index < count(plan.leaves); index++) {
    const Leaf &leaf = plan.leaves[index];
    for (const Access &access : region.statements[leaf.statement].accesses)
      flatten(concat(access.cells, leaf.counters)).foreach_point([&](const isl::point &point) {
        const isl::multi_val values = point.multi_val();
        Point all;
        for (int position = 0; position < static_cast<int>(values.size()); position++)
          all.push_back(values.at(position).num_si());
        events.push_back({{all.begin(), all.begin() + 2},
                          {all.begin() + 4, all.end()},
                          {all.begin() + 2, all.begin() + 4},
                          index,
                          leaf.statement,
                          &access});
      });
  }
  return events;
}

/// Whether b, which the source runs after a and which conflicts with it, may now run before it.
bool inverted(const Plan &plan, const Event &a, const Event &b) {
  if (a.access->variable != b.access->variable || a.cell != b.cell || !(a.access->isWrite || b.access->isWrite) ||
      std::tie(a.instance, a.statement) >= std::tie(b.instance, b.statement))
    return false;
  const std::vector<int> &path = plan.leaves[a.leaf].loops;
  for (int level = 0; level < commonDepth(path, plan.leaves[b.leaf].loops); level++)
    if (a.counters[level] != b.counters[level])
      return plan.loops[path[level]].concurrency() || b.counters[level] < a.counters[level];
  return b.leaf < a.leaf;
}

Point iterationIn(const Note &note) {
  Point point(2);
  const std::size_t at = note.message.find(" at i = ");
  if (at == std::string::npos ||
      std::sscanf(note.message.c_str() + at, " at i = %ld, j = %ld", &point[0], &point[1]) != 2)
    return {};
  return point;
}

} // namespace

int main() {
  const std::vector<std::string> schedules{"reorder j i",
                                           "tile i j 2 3",
                                           "reverse i",
                                           "reverse j",
                                           "parallel i",
                                           "parallel j",
                                           "vectorize j",
                                           "vectorize j 2",
                                           "vectorize i 2",
                                           "unroll i 2",
                                           "wavefront i j",
                                           "split j 2; reorder ji jo",
                                           "skew i j; reorder j i",
                                           "tile i j 2 2; wavefront io jo",
                                           "split i 3; parallel io",
                                           "reverse j; reorder j i"};
  std::mt19937 random(1);
  const auto pick = [&](int choices) { return static_cast<int>(random() % choices); };
  const auto touch = [&](bool isWrite) {
    const auto offset = [&](const char *counter) {
      return counter + (" + " + std::to_string(pick(2) ? 0 : pick(5) - 2));
    };
    const bool transposed = pick(8) == 0;
    const std::string row = offset(transposed ? "j" : "i"), column = offset(transposed ? "i" : "j");
    return Touch{pick(2) ? "a" : "b", isWrite, "[" + row + ", " + column + "]"};
  };
  int legal = 0, illegal = 0, wrong = 0;
  for (int round = 0; round < 400; round++) {
    std::vector<std::vector<Touch>> statements(1 + pick(2));
    for (std::vector<Touch> &touches : statements) touches = {touch(false), touch(true)};
    const std::string &schedule = schedules[round % schedules.size()];
    const Region region = Builder()
                              .nest("ij", pick(4) ? "0 <= i < 5 and 0 <= j < 6" : "0 <= j <= i < 6", statements)
                              .pragma(schedule)
                              .region;
    const Dataflow flow(region);
    Plan plan;
    try {
      plan = planOf(flow);
    } catch (const Refusal &) { // No skew exists.
      continue;
    }
    const std::optional<Violation> violation = judge(flow, plan);
    const std::vector<Event> events = eventsOf(region, plan);
    bool broken = false, replayed = false;
    for (const Event &a : events)
      for (const Event &b : events) {
        if (!inverted(plan, a, b)) continue;
        broken = true;
        replayed |= violation && a.instance == iterationIn(violation->notes.at(0)) &&
                    b.instance == iterationIn(violation->notes.at(1));
      }
    (broken ? illegal : legal)++;
    if (broken == violation.has_value() && broken == replayed) continue;
    wrong++;
    std::printf("round %d, %s: the judge says %s\n", round, schedule.c_str(),
                violation ? violation->problem.c_str() : "legal");
  }
  std::printf("%d legal, %d illegal, %d judged wrongly\n", legal, illegal, wrong);
}

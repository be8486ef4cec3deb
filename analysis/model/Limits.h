// The stated limits. Past one, a region is refused by name.
#pragma once

#include <cstdint>

namespace loopweave::limits {

constexpr int LoopDepth = 24;                         ///< Nested loops, those made by directives included.
constexpr int Stages = 200;                           ///< Loop nests in one region.
constexpr int UnrolledCopies = 1024;                  ///< Copies of one statement.
constexpr std::int64_t TileSize = 1 << 30;            ///< Any size in a directive.
constexpr unsigned long IslOperations = 40000000;     ///< For each region.
constexpr long EvaluatedExpressions = 400000;         ///< In one region, with each call of a visible function followed.
constexpr int Passes = 64;                            ///< Of the front end over one region.
constexpr int CallDepth = 24;                         ///< A deeper call counts as one whose body is not visible.
constexpr int ExpressionDepth = 10000;                ///< Operators and statements that lie inside each other.
constexpr std::int64_t AllocatedElements = 1LL << 40; ///< A greater allocation is left to the original, to fail there.
constexpr std::int64_t StackBytes = 16384;            ///< A larger buffer goes on the heap.
constexpr std::int64_t SharedBytes = 49152;           ///< The buffers that the threads of one GPU block share.
constexpr std::int64_t Magnitude = 1LL << 48;         ///< A 64-bit size beyond this fails the guard.

constexpr int AutoDrafts = 64;                         ///< Schedules that `auto` puts to its cost model.
constexpr unsigned long AutoDraftOperations = 4000000; ///< For each of them.
constexpr int AutoAttempts = 12;                       ///< Proofs that may fail before it tries no more.
constexpr unsigned long AutoIslOperations = 10000000;  ///< For each of them.
constexpr int AutoOverruns = 3;                        ///< Drafts and proofs that may need more.
constexpr int AutoStores = 12;                         ///< Loops and lone statements that store to one array.
constexpr unsigned AutoAlternatives = 3;               ///< The places in its ranking that it hands to `tune`.
/// Of a constant table with more entries, the model knows only those at constant subscripts.
constexpr unsigned LongestTable = 32;
constexpr unsigned TableChoices = 128; ///< The entries among which one look-up in nested constant tables may choose.

} // namespace loopweave::limits

// The figures of the cost model that a Target does not give. They fit current desktop and server cores within about a
// factor of two, which is enough to rank schedules.
#pragma once

namespace loopweave::cost::machine {

constexpr double Hertz = 3e9;
constexpr int UsualCores = 4, ManyCores = 64;

/// The part of the shared cache that one call can count on.
constexpr double Level3Bytes = 16 << 20;
/// Bytes in a cycle, for one core.
constexpr double Level2Bandwidth = 32, Level3Bandwidth = 14, MemoryBandwidth = 6;

// The rest are cycles.
constexpr double FloatLatency = 4, StoreToLoad = 5;
constexpr double Division = 4, LibraryCall = 25;
constexpr double LoopStart = 4, VectorLoopStart = 10;
constexpr double TeamStart = 5000, SerialTeamStart = 2400;
constexpr double Allocation = 150;
/// For each byte of a large block, whose pages come fresh from the system.
constexpr double FreshPages = 0.4;
/// Below this much work, threads lose more by their start and by passing data between cores than they gain.
constexpr double ThreadWork = 12 * TeamStart;

} // namespace loopweave::cost::machine

#include "analysis/frontend/site/Target.h"

#include <clang/Basic/SourceManager.h>
#include <clang/Basic/TargetInfo.h>

#include <array>

using namespace clang;

namespace loopweave::sites {
namespace {

struct Caches {
  llvm::StringLiteral cpu; ///< The start of its name. The first that fits counts.
  std::int64_t level1KiB, level2KiB;
};

constexpr auto KnownCaches = std::to_array<Caches>({
    {"skylake-avx512", 32, 1024}, {"cascadelake", 32, 1024},   {"cooperlake", 32, 1024}, {"icelake-server", 48, 1280},
    {"icelake", 48, 512},         {"rocketlake", 48, 512},     {"tigerlake", 48, 1280},  {"alderlake", 48, 1280},
    {"raptorlake", 48, 2048},     {"meteorlake", 48, 2048},    {"arrowlake", 48, 3072},  {"sapphirerapids", 48, 2048},
    {"emeraldrapids", 48, 2048},  {"graniterapids", 48, 2048}, {"sandybridge", 32, 256}, {"ivybridge", 32, 256},
    {"haswell", 32, 256},         {"broadwell", 32, 256},      {"skylake", 32, 256},     {"znver4", 32, 1024},
    {"znver5", 48, 1024},         {"znver", 32, 512},          {"neoverse", 64, 1024},   {"grace", 64, 1024},
    {"apple-m", 128, 2048},
});

int yearOf(const LangOptions &language) {
  if (language.CPlusPlus)
    return language.CPlusPlus23   ? 2023
           : language.CPlusPlus20 ? 2020
           : language.CPlusPlus17 ? 2017
           : language.CPlusPlus14 ? 2014
           : language.CPlusPlus11 ? 2011
                                  : 1998;
  return language.C23 ? 2023 : language.C17 ? 2017 : language.C11 ? 2011 : language.C99 ? 1999 : 1989;
}

/// Clang drops most of GCC's attributes and pragmas, so only the text shows them.
bool usersFilesHave(const ASTContext &context, std::initializer_list<StringRef> texts) {
  const SourceManager &sources = context.getSourceManager();
  for (unsigned index = 0; index < sources.local_sloc_entry_size(); index++) {
    const SrcMgr::SLocEntry &entry = sources.getLocalSLocEntry(index);
    if (!entry.isFile() || SrcMgr::isSystem(entry.getFile().getFileCharacteristic())) continue;
    const StringRef file = entry.getFile().getContentCache().getBufferDataIfLoaded().value_or("");
    if (llvm::any_of(texts, [&](StringRef text) { return file.contains(text); })) return true;
  }
  return false;
}

} // namespace

bool gainsFromFusing(const ASTContext &context) {
  const TargetInfo &machine = context.getTargetInfo();
  return context.getLangOpts().getDefaultFPContractMode() == LangOptions::FPM_On &&
         yearOf(context.getLangOpts()) != 1998 && (machine.getTriple().isAArch64() || machine.hasFeature("fma")) &&
         !usersFilesHave(context, {"\"fp-contract", "\"-ffp-contract"});
}

Target targetOf(const ASTContext &context) {
  const TargetInfo &machine = context.getTargetInfo();
  const llvm::Triple &triple = machine.getTriple();
  Target target;
  target.isCxx = context.getLangOpts().CPlusPlus;
  target.standard = yearOf(context.getLangOpts());
  target.wideType = machine.getLongWidth() == 64 ? "long" : "long long";
  target.sizeType = TargetInfo::getTypeName(machine.getSizeType());
  if (target.sizeType == "long unsigned int") target.sizeType = "unsigned long";
  target.architecture = llvm::Triple::getArchTypeName(triple.getArch()).str();
  target.hasOpenMP = context.getLangOpts().OpenMP && !context.getLangOpts().OpenMPSimd;
  target.mayFuse = context.getLangOpts().getDefaultFPContractMode() > LangOptions::FPM_On;
  target.setsErrno = context.getLangOpts().MathErrno;
  target.picksProcessor = usersFilesHave(context, {"target(\"", "target__(\"", "target_clones", "GCC target"});
  target.longBytes = static_cast<int>(machine.getLongWidth() / machine.getCharWidth());
  target.pointerBytes = static_cast<int>(machine.getPointerWidth(LangAS::Default) / machine.getCharWidth());
  if (triple.isX86()) target.vectorBytes = machine.hasFeature("avx512f") ? 64 : machine.hasFeature("avx") ? 32 : 16;
  if (!triple.isX86() || target.vectorBytes == 64) target.vectorRegisters = 32;

  const TargetOptions &options = machine.getTargetOpts();
  const StringRef cpu = options.TuneCPU.empty() || options.TuneCPU == "generic" ? options.CPU : options.TuneCPU;
  const auto *known = llvm::find_if(KnownCaches, [&](const Caches &caches) { return cpu.starts_with(caches.cpu); });
  if (known != KnownCaches.end()) {
    target.level1Bytes = known->level1KiB * 1024;
    target.level2Bytes = known->level2KiB * 1024;
  }
  return target;
}

} // namespace loopweave::sites

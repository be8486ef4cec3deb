#include "tool/Sources.h"

#include <clang/Basic/FileManager.h>
#include <llvm/Support/VirtualFileSystem.h>

namespace loopweave {

clang::SourceLocation toClang(clang::SourceManager &sources, const Location &location) {
  if (location.line == 0) return {};
  clang::FileID file = sources.getMainFileID();
  if (sources.getBufferName(sources.getLocForStartOfFile(file)) != location.file) {
    clang::OptionalFileEntryRef entry = sources.getFileManager().getOptionalFileRef(location.file);
    file = entry ? sources.translateFile(*entry) : clang::FileID();
  }
  if (file.isInvalid() || location.offset > sources.getFileIDSize(file)) return {};
  return sources.getComposedLoc(file, location.offset);
}

Location physicalLocation(const clang::SourceManager &sources, clang::SourceLocation location) {
  if (location.isInvalid()) return {};
  auto [file, offset] = sources.getDecomposedLoc(sources.getFileLoc(location));
  if (!sources.getFileEntryRefForID(file)) return {};
  return {realPath(sources, file), offset, sources.getLineNumber(file, offset), sources.getColumnNumber(file, offset)};
}

std::string realPath(const clang::SourceManager &sources, clang::FileID file) {
  llvm::StringRef name = sources.getBufferName(sources.getLocForStartOfFile(file));
  if (clang::OptionalFileEntryRef entry = sources.getFileEntryRefForID(file)) name = entry->getName();
  llvm::SmallString<256> path;
  return sources.getFileManager().getVirtualFileSystem().getRealPath(name, path) ? name.str() : path.str().str();
}

std::vector<clang::FileID> userFiles(const clang::SourceManager &sources) {
  std::vector<clang::FileID> files;
  for (unsigned index = 1; index < sources.local_sloc_entry_size(); index++) {
    const clang::SrcMgr::SLocEntry &entry = sources.getLocalSLocEntry(index);
    if (!entry.isFile() || clang::SrcMgr::isSystem(entry.getFile().getFileCharacteristic())) continue;
    clang::FileID file = sources.getFileID(clang::SourceLocation::getFromRawEncoding(entry.getOffset()));
    if (file == sources.getMainFileID() || sources.getFileEntryRefForID(file)) files.push_back(file);
  }
  return files;
}

} // namespace loopweave

#include "tool/launch/CompilerCommand.h"

#include "analysis/model/Strings.h"
#include "tool/Parse.h"
#include "tool/Scan.h"

#include <clang/Driver/Types.h>
#include <clang/Options/Options.h>
#include <llvm/Option/ArgList.h>
#include <llvm/Support/Regex.h>

namespace loopweave {
namespace {

namespace fs = std::filesystem;
using namespace clang::options;

size_t compilerPosition(const std::vector<std::string> &words) {
  const llvm::Regex compiler(
      R"((^|[-/])(cc|c\+\+|gcc|g\+\+|clang|clang\+\+|icx|icpx|nvc|nvc\+\+|mpi[a-z+]+)(-[0-9.]+)?$)");
  for (size_t i = 0;
       i < words.size() && !hasSourceExtension(words[i]) && words[i] != "-o" && !words[i].starts_with("-x"); i++)
    if (!words[i].starts_with('-') && compiler.match(words[i]) && !fs::is_directory(words[i])) return i;
  return 0;
}

bool isOneOf(const llvm::opt::Arg &argument, std::initializer_list<ID> options) {
  return std::ranges::any_of(options, [&](ID option) { return argument.getOption().matches(option); });
}

bool isStandardOutput(const std::string &file) { return file == "-" || file == "/dev/stdout"; }

} // namespace

CompilerCommand::CompilerCommand(const std::vector<std::string> &words) {
  const size_t position = compilerPosition(words);
  wrappers.assign(words.begin(), words.begin() + static_cast<long>(position));
  compiler = words[position];

  arguments = expandResponseFiles(llvm::ArrayRef(words).drop_front(position + 1), fs::current_path());
  sideOutputs = OutputOptions(arguments);
  const std::vector<std::string> &rest = sideOutputs.rest;
  std::vector<const char *> expanded;
  for (const std::string &argument : rest) expanded.push_back(argument.c_str());
  unsigned missingIndex = 0, missingCount = 0;
  const llvm::opt::InputArgList list =
      clang::getDriverOptTable().ParseArgs(expanded, missingIndex, missingCount, llvm::opt::Visibility(ClangOption));
  const std::vector<const llvm::opt::Arg *> parsed(list.begin(), list.end());
  const bool isClang = fs::path(compiler).filename().string().find("clang") != std::string::npos;
  const bool makesHeaderUnits = list.hasArg(OPT_fmodule_header, OPT_fmodule_header_EQ) ||
                                (!isClang && (contains(rest, "-fmodules-ts") || contains(rest, "-fmodules")));
  std::string language, lastForwarded;
  for (size_t i = 0; i < parsed.size(); i++) {
    const llvm::opt::Arg &argument = *parsed[i];
    const auto end = i + 1 < parsed.size() ? rest.begin() + parsed[i + 1]->getIndex() : rest.end();
    Piece &piece = pieces.emplace_back(Piece{Role::Other, {rest.begin() + argument.getIndex(), end}});
    const std::string value = argument.getNumValues() > 0 ? argument.getValues().back() : "";
    if (piece.words.back().ends_with(value)) piece.valueAt = piece.words.back().size() - value.size();

    if (isOneOf(argument, {OPT_INPUT})) {
      // What follows an option that Clang does not know, and is no file, is that option's value.
      const bool isValue = i > 0 && isOneOf(*parsed[i - 1], {OPT_UNKNOWN}) && value != "-" && !fs::exists(value) &&
                           !hasSourceExtension(value) && !language.ends_with("-header");
      if (!isValue) piece.role = addInput({value, language}, makesHeaderUnits);
    } else if (isOneOf(argument, {OPT_x})) {
      piece.role = Role::Language;
      language = value == "none" ? "" : value;
    } else if (isOneOf(argument, {OPT_I, OPT_iquote, OPT_isystem, OPT_idirafter})) {
      if (fs::is_directory(value)) piece.role = Role::Path;
      if (isOneOf(argument, {OPT_isystem, OPT_idirafter})) systemFolders.push_back(value);
    } else if (isOneOf(argument, {OPT_include, OPT_imacros})) {
      if (fs::exists(value)) piece.role = Role::Path;
    } else if (isOneOf(argument, {OPT_Xclang, OPT_Xpreprocessor})) {
      if (lastForwarded == "-include" && fs::exists(value)) piece.role = Role::Path;
      if (lastForwarded == "-include-pch" || value == "-include-pch") piece.role = Role::Precompiled;
      lastForwarded = value;
    } else if (isOneOf(argument, {OPT_ffile_prefix_map_EQ, OPT_fdebug_prefix_map_EQ, OPT_fmacro_prefix_map_EQ})) {
      piece.role = Role::PrefixMap;
    } else if (isOneOf(argument,
                       {OPT_o, OPT_M_Group, OPT_Action_Group, OPT_save_temps_EQ, OPT_P, OPT_C, OPT_CC, OPT_dM})) {
      piece.role = Role::Output;
    }
  }
  output = list.getLastArgValue(OPT_o);
  commandRecord = list.getLastArgValue(OPT_MJ);
  dependencyFile = sideOutputs.valueOf("MF");
  if (dependencyFile.empty()) dependencyFile = list.getLastArgValue(OPT_MF);
  for (const char *variable : {"DEPENDENCIES_OUTPUT", "SUNPRO_DEPENDENCIES"})
    if (const char *named = std::getenv(variable); named && dependencyFile.empty() && !list.hasArg(OPT_MD, OPT_MMD))
      dependencyFile = llvm::StringRef(named).split(' ').first;
  writesDependencies = list.hasArg(OPT_MD, OPT_MMD);
  preprocesses = list.hasArg(OPT_E);
  listsDependenciesOnly = list.hasArg(OPT_M, OPT_MM);
}

std::string CompilerCommand::Source::kind() const {
  namespace types = clang::driver::types;
  if (!language.empty()) return language;
  const types::ID type = types::lookupTypeForExtension(llvm::StringRef(name).rsplit('.').second);
  return type == types::TY_INVALID ? "" : types::getTypeName(type);
}

CompilerCommand::Role CompilerCommand::addInput(const Source &input, bool makesHeaderUnits) {
  const std::string kind = input.kind();
  if (kind.empty() ? hasSourceExtension(input.name) : llvm::is_contained({"c", "c++", "c++-module"}, kind)) {
    sources.push_back(input);
    return Role::Source;
  }
  const bool isHeader = input.language.empty() ? hasHeaderExtension(input.name) : kind.ends_with("-header");
  const bool isUnit =
      makesHeaderUnits || llvm::is_contained({"c++-user-header", "c++-system-header", "c++-header-unit-header"}, kind);
  if (isHeader && !isUnit)
    headers.push_back(input.name);
  else if (isHeader || !input.language.empty() || hasSourceExtension(input.name) || hasDialectExtension(input.name))
    foreign.push_back(input);
  return Role::OtherInput;
}

bool CompilerCommand::isCxx(const Source &source) const {
  if (!source.language.empty()) return source.language != "c";
  return !source.name.ends_with(".c") || fs::path(compiler).filename().string().find("++") != std::string::npos;
}

std::vector<std::string> CompilerCommand::render(const std::function<std::string(const std::string &)> &map,
                                                 const std::vector<Role> &without) const {
  std::vector<std::string> words;
  for (const Piece &piece : pieces) {
    if (contains(without, piece.role)) continue;
    words.insert(words.end(), piece.words.begin(), piece.words.end());
    if (piece.role == Role::PrefixMap) words.push_back(piece.words.back());
    if (piece.role == Role::Source || piece.role == Role::Path || piece.role == Role::PrefixMap)
      words.back() = words.back().substr(0, piece.valueAt) + map(words.back().substr(piece.valueAt));
  }
  return words;
}

std::vector<std::string> CompilerCommand::mapped(const std::function<std::string(const std::string &)> &map) const {
  std::vector<std::string> words = sideOutputs.taken;
  llvm::append_range(words, render(map, {Role::Precompiled}));
  return words;
}

std::vector<std::string>
CompilerCommand::forPreprocessing(const std::function<std::string(const std::string &)> &map) const {
  return render(map, {Role::Precompiled, Role::Output, Role::OtherInput});
}

std::vector<std::string> CompilerCommand::only(const Source &source) const {
  std::vector<std::string> words =
      render(std::identity(), {Role::Precompiled, Role::Output, Role::OtherInput, Role::Source, Role::Language});
  if (!source.language.empty()) words.push_back("-x" + source.language);
  words.push_back(source.name);
  return words;
}

bool CompilerCommand::printsNames() const {
  return preprocesses || isStandardOutput(dependencyFile) || isStandardOutput(commandRecord);
}

std::vector<std::string> CompilerCommand::defaultDependencyFiles() const {
  if (!output.empty()) return {fs::path(output).replace_extension(".d"), output + ".d"};
  // GCC's choice among these depends on the number of inputs, and on whether it links.
  const std::string named = sideOutputs.valueOf("dumpbase");
  llvm::StringRef base = named;
  base.consume_back(sideOutputs.valueOf("dumpbase-ext"));
  std::vector<std::string> files;
  for (const std::string &prefix : {std::string(), std::string("a-"), sideOutputs.valueOf("dumpdir")}) {
    if (!base.empty()) files.push_back(prefix + base.str() + ".d");
    for (const Source &source : sources)
      for (const std::string &start : {prefix, prefix + base.str() + "-"})
        files.push_back(start + fs::path(source.name).stem().string() + ".d");
  }
  return files;
}

std::vector<std::string> CompilerCommand::textOutputs() const {
  std::vector<std::string> files{dependencyFile, commandRecord, sideOutputs.valueOf("aux-info"),
                                 sideOutputs.valueOf("fdeps-file")};
  if (preprocesses) files.push_back(output);
  if (writesDependencies) llvm::append_range(files, defaultDependencyFiles());
  std::erase_if(files, [](const std::string &file) { return file.empty() || isStandardOutput(file); });
  return files;
}

} // namespace loopweave

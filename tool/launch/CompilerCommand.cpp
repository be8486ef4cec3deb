#include "tool/launch/CompilerCommand.h"

#include "analysis/model/Strings.h"
#include "tool/Parse.h"
#include "tool/Scan.h"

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

} // namespace

CompilerCommand::CompilerCommand(const std::vector<std::string> &words) {
  const size_t position = compilerPosition(words);
  wrappers.assign(words.begin(), words.begin() + static_cast<long>(position));
  compiler = words[position];

  arguments = expandResponseFiles(llvm::ArrayRef(words).drop_front(position + 1), fs::current_path());
  std::vector<const char *> expanded;
  for (const std::string &argument : arguments) expanded.push_back(argument.c_str());
  unsigned missingIndex = 0, missingCount = 0;
  const llvm::opt::InputArgList list =
      clang::getDriverOptTable().ParseArgs(expanded, missingIndex, missingCount, llvm::opt::Visibility(ClangOption));
  const std::vector<const llvm::opt::Arg *> parsed(list.begin(), list.end());
  std::string language, lastForwarded;
  for (size_t i = 0; i < parsed.size(); i++) {
    const llvm::opt::Arg &argument = *parsed[i];
    const auto end = i + 1 < parsed.size() ? arguments.begin() + parsed[i + 1]->getIndex() : arguments.end();
    Piece &piece = pieces.emplace_back(Piece{Role::Other, {arguments.begin() + argument.getIndex(), end}});
    const std::string value = argument.getNumValues() > 0 ? argument.getValues().back() : "";
    if (piece.words.back().ends_with(value)) piece.valueAt = piece.words.back().size() - value.size();

    if (isOneOf(argument, {OPT_INPUT})) {
      const bool isSource = language.empty() ? hasSourceExtension(value) : language == "c" || language == "c++";
      const bool isHeader =
          language.empty() ? fs::path(value).extension().string().starts_with(".h") : language.ends_with("-header");
      piece.role = isSource ? Role::Source : Role::OtherInput;
      if (isSource) sources.push_back({value, language});
      if (isHeader) headers.push_back(value);
    } else if (isOneOf(argument, {OPT_x})) {
      piece.role = Role::Language;
      language = value == "none" ? "" : value;
    } else if (isOneOf(argument, {OPT_I, OPT_iquote, OPT_isystem, OPT_idirafter})) {
      if (fs::is_directory(value)) piece.role = Role::Path;
      if (isOneOf(argument, {OPT_isystem, OPT_idirafter})) systemFolders.push_back(value);
    } else if (isOneOf(argument, {OPT_include, OPT_imacros})) {
      if (fs::exists(value)) piece.role = Role::Path;
    } else if (isOneOf(argument, {OPT_Xclang})) {
      if (lastForwarded == "-include" && fs::exists(value)) piece.role = Role::Path;
      if (lastForwarded == "-include-pch" || value == "-include-pch") piece.role = Role::Precompiled;
      lastForwarded = value;
    } else if (isOneOf(argument, {OPT_ffile_prefix_map_EQ, OPT_fdebug_prefix_map_EQ, OPT_fmacro_prefix_map_EQ})) {
      piece.role = Role::PrefixMap;
    } else if (isOneOf(argument, {OPT_Wp_COMMA}) && llvm::StringRef(argument.getValue()).starts_with("-M")) {
      piece.role = Role::Output;
      if (argument.getNumValues() > 1) dependencyFile = argument.getValue(1);
    } else if (isOneOf(argument,
                       {OPT_o, OPT_M_Group, OPT_Action_Group, OPT_save_temps_EQ, OPT_P, OPT_C, OPT_CC, OPT_dM})) {
      piece.role = Role::Output;
    }
  }
  output = list.getLastArgValue(OPT_o);
  dependencyFile = list.getLastArgValue(OPT_MF, dependencyFile).str();
  if (const char *named = std::getenv("DEPENDENCIES_OUTPUT");
      named && dependencyFile.empty() && !list.hasArg(OPT_MD, OPT_MMD))
    dependencyFile = llvm::StringRef(named).split(' ').first;
  writesDependencies = list.hasArg(OPT_MD, OPT_MMD);
  preprocesses = list.hasArg(OPT_E);
  listsDependenciesOnly = list.hasArg(OPT_M, OPT_MM);
}

bool CompilerCommand::isCxx(const Source &source) const {
  if (!source.language.empty()) return source.language == "c++";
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
  return render(map, {Role::Precompiled});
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
  return preprocesses || dependencyFile == "-" || dependencyFile == "/dev/stdout";
}

std::vector<std::string> CompilerCommand::textOutputs() const {
  std::vector<std::string> files;
  if (preprocesses && !output.empty()) files.push_back(output);
  if (!dependencyFile.empty()) {
    if (dependencyFile != "/dev/stdout") files.push_back(dependencyFile);
  } else if (writesDependencies && !output.empty()) {
    files.push_back(fs::path(output).replace_extension(".d"));
    files.push_back(output + ".d");
  } else if (writesDependencies) {
    for (const Source &source : sources)
      for (const char *prefix : {"", "a-"}) files.push_back(prefix + fs::path(source.name).stem().string() + ".d");
  }
  return files;
}

} // namespace loopweave

#include "tool/CommandLine.h"

#include "analysis/model/Strings.h"
#include "tool/Settings.h"

#include <getopt.h>

namespace loopweave {
namespace {

using Job = CommandLine::Job;

const std::map<std::string, Job> Subcommands{{"check", Job::Check},   {"explain", Job::Explain},
                                             {"launch", Job::Launch}, {"lsp", Job::Lsp},
                                             {"tune", Job::Tune},     {"suggest", Job::Suggest}};

struct Flag {
  const char *name;
  char letter;
  bool takesValue;
  std::vector<Job> jobs; ///< Those that it goes with; empty for all.
};

const std::vector<Flag> Flags{
    {"output", 'o', true, {Job::Rewrite, Job::Check, Job::Explain, Job::Suggest}},
    {"in-place", 'i', false, {Job::Rewrite, Job::Tune, Job::Suggest}},
    {"out-dir", 0, true, {Job::Rewrite}},
    {"build-dir", 'p', true, {}},
    {"jobs", 'j', true, {Job::Rewrite, Job::Check, Job::Explain, Job::Suggest}},
    {"format", 0, true, {Job::Check, Job::Explain, Job::Suggest}},
    {"dump", 0, true, {Job::Explain}},
    {"offload", 0, true, {}},
    {"fallback", 0, true, {}},
    {"dispatch", 0, true, {}},
    {"verify", 0, false, {}},
    {"auto", 0, false, {Job::Rewrite, Job::Check, Job::Explain, Job::Launch}},
    {"measure", 0, false, {Job::Rewrite, Job::Launch}},
    {"least-gain", 0, true, {}},
    {"openmp", 0, false, {Job::Check}},
    {"top", 0, true, {Job::Suggest}},
    {"run", 0, true, {Job::Tune, Job::Suggest}},
    {"compile", 0, true, {Job::Tune}},
    {"budget", 0, true, {Job::Tune}},
    {"stdio", 0, false, {Job::Lsp}},
    {"clientProcessId", 0, true, {Job::Lsp}},
    {"help", 'h', false, {}},
    {"version", 0, false, {}},
    {"print-plugin", 0, false, {}},
};

unsigned positiveNumber(const std::string &name, const std::string &value) {
  unsigned number = 0;
  if (llvm::StringRef(value).getAsInteger(10, number) || number == 0)
    throw UsageError("--" + name + " takes a positive whole number, not '" + value + "'");
  return number;
}

void set(CommandLine &line, const std::string &name, const std::string &value) {
  if (name == "output")
    line.output = value;
  else if (name == "in-place")
    line.inPlace = true;
  else if (name == "out-dir")
    line.outputFolder = value;
  else if (name == "build-dir")
    line.flags.build = value;
  else if (name == "jobs")
    line.jobs = positiveNumber(name, value);
  else if (name == "format")
    line.format = value;
  else if (name == "dump")
    line.options.dumpsIR = choose("--dump", value, {"ir"}) == 0;
  else if (name == "openmp")
    line.checksRaces = true;
  else if (name == "top")
    line.top = positiveNumber(name, value);
  else if (name == "run")
    line.run = value;
  else if (name == "compile")
    line.build = value;
  else if (name == "budget")
    line.budget = positiveNumber(name, value);
  else if (name == "clientProcessId")
    line.clientProcess = positiveNumber(name, value);
  else if (name == "help")
    line.job = Job::Help;
  else if (name == "version")
    line.job = Job::Version;
  else if (name == "print-plugin")
    line.job = Job::PrintPlugin;
  else if (name != "stdio") // The server has no other channel.
    setOption(line.options, name, value);
}

void validate(const CommandLine &line, const std::vector<const Flag *> &used) {
  for (const Flag *flag : used)
    if (!flag->jobs.empty() && !contains(flag->jobs, line.job))
      throw UsageError("--" + std::string(flag->name) + " does not go with this command");
  if (line.job == Job::Suggest)
    choose("--format", line.format, {"text", "json", "sarif", "html"});
  else if (std::ranges::count(std::array{!line.output.empty(), !line.outputFolder.empty(), line.inPlace}, true) > 1)
    throw UsageError("give only one of -o, -i and --out-dir");
  if (line.job == Job::Check) choose("--format", line.format, {"text", "sarif"});
  if (line.job == Job::Check && line.format == "text" && !line.output.empty())
    throw UsageError("check writes a file only with --format=sarif");
  if (line.job == Job::Explain) choose("--format", line.format, {"text", "json", "html"});
  if (line.options.dumpsIR && line.format != "text") throw UsageError("--dump goes only with --format=text");
  if (line.job == Job::Launch && line.operands.empty()) throw UsageError("launch needs a compiler and its arguments");
  if (line.job == Job::Lsp && !line.operands.empty()) throw UsageError("lsp takes no files");
  if (line.job == Job::Tune && (line.operands.size() != 1 || line.run.empty()))
    throw UsageError("tune needs one file and --run COMMAND");
}

} // namespace

CommandLine parseCommandLine(int count, char **arguments) {
  constexpr int FirstLongCode = 256, Operand = 1;
  std::string letters = "-:"; // Operands come back in order, and a missing value as ':'.
  std::vector<option> table;
  for (const Flag &flag : Flags) {
    const int code = flag.letter ? flag.letter : FirstLongCode + static_cast<int>(table.size());
    table.push_back({flag.name, flag.takesValue ? required_argument : no_argument, nullptr, code});
    if (flag.letter) letters += flag.letter + std::string(flag.takesValue ? ":" : "");
  }
  table.push_back({});

  CommandLine line;
  std::vector<const Flag *> used;
  while (true) {
    const std::string word = optind < count ? arguments[optind] : "";
    const int code = getopt_long(count, arguments, letters.c_str(), table.data(), nullptr);
    if (code == -1) {
      if (word == "--")
        (line.job == Job::Launch ? line.operands : line.flags.flags.emplace())
            .assign(arguments + optind, arguments + count);
      break;
    }
    if (code == '?') throw UsageError("unknown option '" + word + "'; compiler flags go after '--'");
    if (code == ':' || (optarg && !*optarg))
      throw UsageError(word.empty() ? "an argument is empty" : "'" + word + "' needs a value");
    if (code != Operand) {
      used.push_back(&Flags[std::ranges::find(table, code, &option::val) - table.begin()]);
      // Clang's tools spell it `-p=BUILD`.
      set(line, used.back()->name, used.back()->takesValue ? optarg + (word.starts_with("-p=") ? 1 : 0) : "");
      if (line.job >= Job::Help) return line;
    } else if (line.job == Job::Launch) {
      line.operands.assign(arguments + optind - 1, arguments + count);
      break;
    } else if (line.job == Job::Rewrite && line.operands.empty() && Subcommands.contains(word)) {
      line.job = Subcommands.at(word);
    } else {
      line.operands.push_back(word);
    }
  }
  validate(line, used);
  line.options.picture = line.job == Job::Explain && line.format == "html";
  return line;
}

std::string helpText() {
  return R"(Loopweave applies the schedules in '#pragma weave' lines to C and C++ loops.

usage: loopweave [OPTIONS] FILE... [-- FLAGS]            rewrite
       loopweave suggest [OPTIONS] [FILE...] [-- FLAGS]  list the loops worth a pragma
       loopweave check [OPTIONS] FILE... [-- FLAGS]      print diagnostics only
       loopweave explain [OPTIONS] FILE... [-- FLAGS]    show loops, buffers and guard
       loopweave launch [OPTIONS] COMPILER ARGS...       compile the rewritten code
       loopweave lsp [OPTIONS]                           serve an editor
       loopweave tune FILE --run COMMAND [-- FLAGS]      search for a faster schedule

input:
  -- FLAGS               compiler flags: -I, -D, -std and so on
  -p, --build-dir BUILD  take flags from BUILD/compile_commands.json; with no FILE, all its files
  -j, --jobs N           files to work on at once (default: one for each core)

output:
  -o, --output FILE      write here instead of to standard output
  -i, --in-place         change the input files and their headers
  --out-dir DIR          write the files and their headers under DIR
  --format FORMAT        check: text, sarif; explain: text, json, html; suggest: all four
  --dump ir              explain: also show the loop IR after each pass

generated code:
  --auto                 also schedule the loops that have no pragma, as suggest would
  --least-gain RATIO     what auto must expect to gain (default: 1.1; 0 takes every schedule)
  --measure              as --auto, and time those loops both ways, for suggest --run
  --offload DIALECT      openmp (default) or openacc
  --fallback MODE        when the run-time guard fails: original (default) runs the
                         original loops, report also says why, abort stops
  --dispatch LEVEL       none (default), avx2 or avx512: vector loops get a version for
                         each processor up to that one, picked at run time
  --verify               run each region both ways, compare, and print both times

suggest:
  -i                     insert the pragmas
  --top N                keep only the N best
  --run COMMAND          runs a program built with --measure, to rank by seconds saved

check:
  --openmp               also report the races that are certain in OpenMP loops

tune:
  --run COMMAND          runs the program; {} is the rewritten file, {exe} a program built from it
  --compile COMMAND      builds the program, if --run does not
  --budget SECONDS       stop after this long (default: 300)

lsp:
  --stdio                talk on standard input and output, as it does anyway
  --clientProcessId PID  exit when this process has ended

  -h, --help             print this text
  --version              print the version
  --print-plugin         print the path of the Clang plugin

Exit status: 0 done, 1 refusal or compile error, 2 wrong usage.
)";
}

} // namespace loopweave

// Instructions are written as `asm`, whose spelling is the same for each width and in each version of GCC. Clang gets
// its own generic built-ins where it has them, since it can optimize through those.
#include "transforms/print/VectorMacros.h"

#include "analysis/model/MathFunctions.h"
#include "analysis/model/Strings.h"

#include "transforms/print/Transposition.h"
#include <map>
#include <stdexcept>

namespace loopweave::print {
namespace {

using Class = ValueType::Kind;

constexpr const char *IsNewClang = "defined __clang__ && __clang_major__ >= 18";
constexpr const char *IsGcc = "!defined __clang__ && ";

/// Builds the definition of one macro. In its texts, `$a` is short for a name of ours.
class VectorMacro {
public:
  VectorMacro(std::string operation, const ValueType &number, std::int64_t lanes, Printing &output)
      : operation(std::move(operation)), number(number), lanes(lanes), bytes(lanes * number.bits / 8), output(output),
        type(useVectorType(number, lanes, output)), name(nameOf(this->operation)) {}

  /// Notes the definition, and returns the name.
  std::string define() {
    build();
    std::string text;
    for (const auto &[condition, body] : forms) {
      if (forms.size() > 1)
        text += condition.empty() ? "#else\n" : (text.empty() ? "#if " : "#elif ") + condition + "\n";
      text += body + "\n";
    }
    // This sorts after the definition of `LOOPWEAVE_FUSE`.
    text = "#ifndef " + name + "\n" + text + (forms.size() > 1 ? "#endif\n" : "") + "#endif\n";
    for (std::size_t at = 0; (at = text.find('$', at)) != std::string::npos; at++)
      if (text[at + 1] >= 'a') text.replace(at, 1, "loopweave_");
    output.preludes.insert(text);
    return name;
  }

private:
  void build() {
    using Build = void (VectorMacro::*)();
    static const std::map<std::string, Build> builders{
        {"splat", &VectorMacro::splat},         {"select", &VectorMacro::select},
        {"mask", &VectorMacro::mask},           {"any", &VectorMacro::any},
        {"min", &VectorMacro::extreme},         {"max", &VectorMacro::extreme},
        {"fmin", &VectorMacro::extremeNumber},  {"fmax", &VectorMacro::extremeNumber},
        {"sqrt", &VectorMacro::squareRoot},     {"floor", &VectorMacro::round},
        {"ceil", &VectorMacro::round},          {"trunc", &VectorMacro::round},
        {"rint", &VectorMacro::round},          {"fma", &VectorMacro::multiplyAdd},
        {"mul_add", &VectorMacro::fusable},     {"mul_sub", &VectorMacro::fusable},
        {"add_mul", &VectorMacro::fusable},     {"sub_mul", &VectorMacro::fusable},
        {"transpose", &VectorMacro::transpose}, {"dot", &VectorMacro::dot},
        {"total", &VectorMacro::total},         {"load_if", &VectorMacro::maskedLoad},
        {"store_if", &VectorMacro::maskedStore}};
    if (const auto found = builders.find(operation); found != builders.end()) return (this->*found->second)();
    for (const Class kind : {Class::Signed, Class::Unsigned})
      for (const int bits : {8, 16, 32, 64})
        if (const ValueType from = ir::laneType(kind, bits); operation == ir::shortName(from) + "_to")
          return resize(from);
    if (const MathFunction *function = mathFunctionNamed(operation)) return approximate(*function);
    throw std::logic_error("no macro for " + operation);
  }

  std::string nameOf(const std::string &other) const {
    return "loopweave_" + other + "_" + ir::shortName(number, lanes) + suffix();
  }
  std::string suffix() const { return output.processor.empty() ? "" : "_" + output.processor; }
  std::string use(const std::string &other) const { return VectorMacro(other, number, lanes, output).define(); }
  std::string maskType() const { return useVectorType(ir::laneType(Class::Signed, number.bits), lanes, output); }
  bool isReal() const { return number.kind == Class::Floating; }
  bool isFloat() const { return isReal() && number.bits == 32; }
  std::string scalar(const std::string &function) const { return "__builtin_" + function + (isFloat() ? "f" : ""); }

  /// A version for another processor has instructions that the preprocessor does not know of.
  std::string inThisVersion(std::string condition) const {
    std::vector<std::string> features;
    if (!output.processor.empty()) features = {"AVX", "AVX2"};
    if (output.processor == "avx512") features.insert(features.end(), {"AVX512F", "AVX512BW", "AVX512VL"});
    for (const std::string &feature : features)
      if (const std::size_t at = condition.find("__" + feature + "__"); at != std::string::npos)
        condition.replace(at, feature.size() + 4, "__x86_64__");
    return condition;
  }

  void add(const std::string &condition, const std::string &body, const std::string &before = "") {
    forms.emplace_back(inThisVersion(condition),
                       before + "#define " + name + "(" + join(parameters, ", ") + ") " + body);
  }

  /// A block that names each vector operand once, runs `code`, and has the value of `$r`.
  std::string block(const std::string &code, const std::string &start = "") const {
    return "__extension__({ const " + type + " " +
           join(parameters, ", ", [](const std::string &each) { return "$" + each + " = " + each; }) + "; " + type +
           " $r" + (start.empty() ? "" : " = " + start) + "; \\\n  " + code + " $r; })";
  }

  std::string eachLane(const std::string &statement) const {
    return "for (int $i = 0; $i < " + std::to_string(lanes) + "; $i++) " + statement;
  }

  void addByLanes(const std::string &function) {
    const std::string arguments = join(parameters, ", ", [](const std::string &each) { return "$" + each + "[$i]"; });
    add("", block(eachLane("$r[$i] = " + function + "(" + arguments + ");"), "$a"));
  }

  void addForClang(const std::string &function) {
    add(IsNewClang, "__builtin_elementwise_" + function + "(" + join(parameters, ", ") + ")");
  }

  /// In both of the assembler's dialects. The operands are in Intel's order, and `#n` is a number.
  static std::string x86(const std::string &instruction, const std::vector<std::string> &operands) {
    const auto spelled = [](const char *prefix) {
      return [=](const std::string &each) { return each.starts_with('#') ? prefix + each.substr(1) : each; };
    };
    return "__asm__(\"" + instruction + " {" +
           join(std::vector(operands.rbegin(), operands.rend()), ", ", spelled("$")) + "|" +
           join(operands, ", ", spelled("")) + "}\"";
  }

  /// The test for instructions on registers of this many bytes. `shortest` has them for 16.
  static std::string hasX86(std::int64_t width, bool isOnIntegers, const std::string &shortest = "__AVX__") {
    return "defined " + (width == 64   ? std::string(isOnIntegers ? "__AVX512BW__" : "__AVX512F__")
                         : width == 32 ? (isOnIntegers ? "__AVX2__" : "__AVX__")
                                       : shortest);
  }

  std::string in(const std::string &operand) const {
    return std::string(bytes == 64 ? "\"v\"" : "\"x\"") + "(" + operand + ")";
  }
  std::string out(const char *how = "=") const { return " : \"" + (how + in("$r").substr(1)); }
  std::string realSuffix() const { return isFloat() ? "ps" : "pd"; }
  bool fillsRegister() const { return bytes >= 16; }

  /// An instruction from `$a` to `$r`, with and without AVX.
  void addUnaryX86(const std::string &instruction, const std::string &feature, const std::string &mode = "") {
    std::vector<std::string> operands{"%0", "%1"};
    if (!mode.empty()) operands.push_back(mode);
    const std::string rest = out() + " : " + in("$a") + ");";
    if (fillsRegister()) add(hasX86(bytes, false), block(x86("v" + instruction + realSuffix(), operands) + rest));
    if (bytes == 16) add("defined " + feature, block(x86(instruction + realSuffix(), operands) + rest));
  }

  void addUnaryArm(const std::string &instruction) {
    const std::string shape = "." + std::to_string(lanes) + (isFloat() ? "s" : "d");
    if (bytes <= 16)
      add("defined __aarch64__",
          block("__asm__(\"" + instruction + " %0" + shape + ", %1" + shape + "\" : \"=w\"($r) : \"w\"($a));"));
  }

  void splat() {
    parameters = {"a"};
    add("", "__extension__({ const " + number.spelling + " $a = a; const " + type + " $r = { \\\n  " +
                join(std::vector<std::string>(lanes, "$a"), ", ") + "}; $r; })");
  }

  void select() {
    parameters = {"mask", "a", "b"};
    const std::string bits = maskType();
    add("", "((" + type + ")(((mask) & (" + bits + ")(a)) | (~(mask) & (" + bits + ")(b))))");
  }

  /// GCC 12 dies if it combines a comparison of 64-bit lanes with other masks, and lacks the instructions for that.
  void mask() {
    parameters = {"a"};
    add(std::string(IsGcc) + "defined __SSE2__ && !defined __SSE4_2__", block("__asm__(\"\"" + out("+") + ");", "$a"));
    add("", "(a)");
  }

  void any() {
    parameters = {"mask"};
    const std::string start = "__extension__({ const " + type + " $a = mask; int $r = 0; \\\n  ";
    add(IsNewClang, "(__builtin_reduce_or(mask) != 0)");
    if (bytes == 64)
      add(hasX86(bytes, true), start + "unsigned short $k; " + x86("vptestmd", {"%0", "%1", "%1"}) +
                                   " : \"=k\"($k) : \"v\"($a)); $r = $k; $r != 0; })");
    const std::string rest = " : \"=r\"($r) : \"x\"($a)); $r != 0; })";
    if (bytes == 16 || bytes == 32) add(hasX86(bytes, true), start + x86("vpmovmskb", {"%0", "%1"}) + rest);
    if (bytes == 16) add("defined __SSE2__", start + x86("pmovmskb", {"%0", "%1"}) + rest);
    add("", start + eachLane("$r |= (int)$a[$i];") + " $r != 0; })");
  }

  /// `a < b ? a : b`, which is also what x86 does with a NaN.
  void extreme() {
    parameters = {"a", "b"};
    const std::string instruction =
        isReal() ? operation + realSuffix()
                 : "p" + operation + (number.kind == Class::Signed ? "s" : "u") + integerSuffix(number.bits);
    if (fillsRegister() && (isReal() || number.bits < 64 || bytes == 64))
      add(IsGcc + hasX86(bytes, !isReal()),
          block(x86("v" + instruction, {"%0", "%1", "%2"}) + out() + " : " + in("$a") + ", " + in("$b") + ");"));
    add("", block("const " + maskType() + " $m = (" + maskType() + ")($a " + (operation == "min" ? "<" : ">") +
                  " $b); $r = " + use("select") + "($m, $a, $b);"));
  }

  /// The other operand replaces a NaN.
  void extremeNumber() {
    parameters = {"a", "b"};
    add("defined __clang__ && __clang_major__ >= 21", "__builtin_elementwise_" + operation.substr(1) + "num(a, b)");
    add("", block("const " + maskType() + " $m = (" + maskType() + ")($b == $b); const " + type +
                  " $c = $a, $d = $b; $r = " + use("select") + "($m, " + use(operation.substr(1)) + "($c, $d), $a);"));
  }

  void squareRoot() {
    parameters = {"a"};
    addForClang("sqrt");
    addUnaryX86("sqrt", "__SSE2__");
    addUnaryArm("fsqrt");
    addByLanes(scalar("sqrt"));
  }

  void round() {
    struct Rounding {
      const char *x86Mode, *arm, *adjustment;
    };
    static const std::map<std::string, Rounding> roundings{
        {"floor", {"#9", "frintm", "$t > $a); $r = @($m, $t - 1.0f, $t);"}},
        {"ceil", {"#10", "frintp", "$t < $a); $r = @($m, $t + 1.0f, $t);"}},
        {"trunc", {"#11", "frintz", "$t == $t); $r = @($m, $t, $t);"}},
        {"rint", {"#4", "frintx", nullptr}}};
    const Rounding &rounding = roundings.at(operation);
    parameters = {"a"};
    addUnaryX86(bytes == 64 ? "rndscale" : "round", "__SSE4_1__", rounding.x86Mode);
    addUnaryArm(rounding.arm);
    if (!isFloat() || !rounding.adjustment) return addByLanes(scalar(operation));
    // From 2 to the 23 on, each float is whole. The result keeps the sign of its argument.
    const std::string bits = "(" + maskType() + ")", select = use("select");
    std::string adjustment = rounding.adjustment;
    adjustment.replace(adjustment.find('@'), 1, select);
    add("", block(maskType() + " $m = " + bits + "(($a < 8388608.0f) & ($a > -8388608.0f)); \\\n  const " + type +
                  " $t = " + select + "($m, __builtin_convertvector(__builtin_convertvector((" + type + ")($m & " +
                  bits + "$a), " + maskType() + "), " + type + "), $a); \\\n  $m = " + bits + "(" + adjustment +
                  " $r = (" + type + ")((" + bits + "$r & 0x7fffffff) | (" + bits + "$a & ~0x7fffffff));"));
  }

  void multiplyAdd() {
    parameters = {"a", "b", "c"};
    addForClang("fma");
    if (fillsRegister())
      add(bytes == 64 ? hasX86(bytes, false) : "defined __FMA__",
          block(x86("vfmadd231" + realSuffix(), {"%0", "%1", "%2"}) + out("+") + " : " + in("$a") + ", " + in("$b") +
                    ");",
                "$c"));
    const std::string shape = "." + std::to_string(lanes) + (isFloat() ? "s" : "d");
    if (bytes <= 16)
      add("defined __aarch64__", block("__asm__(\"fmla %0" + shape + ", %1" + shape + ", %2" + shape +
                                           "\" : \"+w\"($r) : \"w\"($a), \"w\"($b));",
                                       "$c"));
    addByLanes(scalar("fma"));
  }

  /// Fuses wherever `LOOPWEAVE_MUL_ADD` does.
  void fusable() {
    parameters = {"a", "b", "c"};
    const bool productFirst = operation.starts_with("mul"), subtracts = operation.find("sub") != std::string::npos;
    const std::string sign = subtracts ? " - " : " + ", minus = subtracts ? "-" : "";
    const auto plain = [&](const std::string &a, const std::string &b, const std::string &c) {
      return productFirst ? a + " * " + b + sign + c : a + sign + b + " * " + c;
    };
    add("defined LOOPWEAVE_FUSE",
        block("const " + type + " $d = $a, $e = $b, $f = $c; if (loopweave_fuses()) $r = " + use("fma") +
              (productFirst ? "($d, $e, " + minus + "$f)" : "(" + minus + "$e, $f, $d)") +
              "; else $r = " + plain("$a", "$b", "$c") + ";"));
    add("", "(" + plain("(a)", "(b)", "(c)") + ")");
  }

  static std::string integerSuffix(int bits) { return bits == 8 ? "b" : bits == 16 ? "w" : bits == 32 ? "d" : "q"; }

  /// GCC takes a vector apart to change its lanes by more than half or twice, and then takes several instructions.
  void resize(const ValueType &from) {
    parameters = {"a"};
    const std::string source = useVectorType(from, lanes, output),
                      sizes = integerSuffix(from.bits) + integerSuffix(number.bits);
    const std::int64_t sourceBytes = lanes * from.bits / 8;
    const auto with = [&](const std::string &instruction, const char *operand) {
      return "__extension__({ const " + source + " $a = a; " + type + " $r; \\\n  " + x86(instruction, {"%0", "%1"}) +
             out() + " : " + operand + "($a)); $r; })";
    };
    if (from.bits < number.bits && fillsRegister() && sourceBytes >= (bytes == 16 ? 4 : 8)) {
      const std::string instruction = (from.kind == Class::Signed ? "pmovsx" : "pmovzx") + sizes;
      add(IsGcc + hasX86(bytes, true) + " && __GNUC__ >= 12", with("v" + instruction, "\"xm\""));
    } else if (from.bits > number.bits && sourceBytes == 64) {
      add(IsGcc + hasX86(sourceBytes, true), with("vpmov" + sizes, "\"v\""));
    }
    std::string steps = "a";
    for (int bits = from.bits; bits != number.bits;) {
      bits = bits < number.bits ? bits * 2 : bits / 2;
      const ValueType next = bits == number.bits ? number : ir::laneType(from.kind, bits);
      steps = "__builtin_convertvector(" + steps + ", " + useVectorType(next, lanes, output) + ")";
    }
    add("", steps);
  }

  void transpose() {
    parameters = {"rows"};
    add("", "do { " + type + " $t[" + std::to_string(lanes) + "]; " + transposition(lanes, number.bits, "$t", output) +
                "} while (0)");
  }

  /// Each lane gets the sum of two products. The operands have twice as many lanes, of 16 bits.
  void dot() {
    parameters = {"a", "b"};
    const std::string cast = "(" + type + ")", bits = "(" + maskType() + ")";
    const std::string start =
        "__extension__({ const " + type + " $a = " + cast + "(a), $b = " + cast + "(b); " + type + " $r; \\\n  ";
    if (fillsRegister())
      add(hasX86(bytes, true),
          start + x86("vpmaddwd", {"%0", "%1", "%2"}) + out() + " : " + in("$a") + ", " + in("$b") + "); $r; })");
    if (bytes == 16)
      add("defined __SSE2__", start + x86("pmaddwd", {"%0", "%2"}) + out() + " : \"0\"($a), \"x\"($b)); $r; })");
    const auto product = [&](const std::string &shift) {
      return cast + "((" + bits + "($a" + shift + ") >> 16) * (" + bits + "($b" + shift + ") >> 16))";
    };
    add("", start + "$r = " + product("") + " + " + product(" << 16") + "; $r; })");
  }

  /// The sum of all lanes, in no particular order.
  void total() {
    parameters = {"a"};
    add(IsNewClang, "__builtin_reduce_add(a)");
    std::string code = "__extension__({ " + type + " $r = a; ";
    for (std::int64_t half = lanes / 2; half > 0; half /= 2) {
      code += "\\\n  $r += " + output.use("loopweave_shuffle") + "($r, $r";
      for (std::int64_t lane = 0; lane < lanes; lane++) code += ", " + std::to_string(lane ^ half);
      code += "); ";
    }
    add("", code + "$r[0]; })");
  }

  /// Only the lanes that are on may form an address.
  std::string maskedStart() const { return "const " + maskType() + " $m = mask; const __PTRDIFF_TYPE__ $at = first; "; }
  std::string maskedAddress(const char *qualifier) const {
    return std::string("*(") + qualifier + type + " *)((__SIZE_TYPE__)(row) + (__SIZE_TYPE__)$at * " +
           std::to_string(number.bits / 8) + ")";
  }
  std::string maskRegister() const {
    return "unsigned long long $k; " + x86("vptestm" + integerSuffix(number.bits), {"%0", "%1", "%1"}) +
           " : \"=k\"($k) : \"v\"($m)); \\\n  ";
  }
  bool hasAvxMasks() const { return number.bits >= 32 && (bytes == 16 || bytes == 32); }
  static constexpr const char *HasMaskRegisters = "defined __AVX512BW__ && defined __AVX512VL__ && defined __x86_64__";

  void maskedLoad() {
    parameters = {"mask", "row", "first"};
    const std::string start = "__extension__({ " + maskedStart() + type + " $r = {0}; \\\n  ",
                      memory = "\"m\"(" + maskedAddress("const ") + ")";
    if (fillsRegister())
      add(HasMaskRegisters, start + maskRegister() +
                                x86("vmovdqu" + std::to_string(number.bits), {"%0%{%2%}%{z%}", "%1"}) +
                                " : \"=v\"($r) : " + memory + ", \"Yk\"($k)); $r; })");
    if (hasAvxMasks())
      add("defined __AVX__", start + x86(number.bits == 32 ? "vmaskmovps" : "vmaskmovpd", {"%0", "%2", "%1"}) +
                                 " : \"=x\"($r) : " + memory + ", \"x\"($m)); $r; })");
    add("", start + eachLane("if ($m[$i]) $r[$i] = (row)[$at + $i];") + " $r; })");
  }

  void maskedStore() {
    parameters = {"mask", "row", "first", "a"};
    const std::string start = "__extension__({ " + maskedStart() + "const " + type + " $v = a; \\\n  ",
                      memory = " : \"+m\"(" + maskedAddress("") + ")";
    if (fillsRegister())
      add(HasMaskRegisters, start + maskRegister() + x86("vmovdqu" + std::to_string(number.bits), {"%0%{%2%}", "%1"}) +
                                memory + " : \"v\"($v), \"Yk\"($k)); })");
    if (hasAvxMasks())
      // The instruction is slow on some processors even where it stores nothing.
      add("defined __AVX__", start + "int $k; " + x86("vmovmskps", {"%0", "%1"}) +
                                 " : \"=r\"($k) : \"x\"($m)); \\\n  if ($k) " +
                                 x86(number.bits == 32 ? "vmaskmovps" : "vmaskmovpd", {"%0", "%2", "%1"}) + memory +
                                 " : \"x\"($v), \"x\"($m)); })");
    add("", start + eachLane("if ($m[$i]) (row)[$at + $i] = $v[$i];") + " })");
  }

  /// The macro `LOOPWEAVE_HAS_...` tells in `#if`, once <math.h> has been included, whether the call would link.
  void approximate(const MathFunction &function) {
    const bool takesTwo = operation == "pow" || operation == "atan2" || operation == "hypot";
    parameters = takesTwo ? std::vector<std::string>{"a", "b"} : std::vector<std::string>{"a"};
    const std::string has = "#define LOOPWEAVE_HAS_" + operation + "_" + ir::shortName(number, lanes) + suffix();
    const std::string processor = output.processor.empty() ? "" : " LOOPWEAVE_FOR_" + output.processor;
    const auto addVersion = [&](const std::string &condition, char isa, int since) {
      const std::string symbol = std::string("_ZGV") + isa + "N" + std::to_string(lanes) + (takesTwo ? "vv_" : "v_") +
                                 operation + (isFloat() ? "f" : "");
      add(condition, "$libmvec" + name.substr(name.find('_')) + "(" + join(parameters, ", ") + ")",
          has + " (__GLIBC_MINOR__ >= " + std::to_string(since) + ")\n");
      forms.back().second += "\nextern " + type + " $libmvec" + name.substr(name.find('_')) + "(" + type +
                             (takesTwo ? ", " + type : "") + ") __asm__(\"" + symbol +
                             "\") __attribute__((__const__, __nothrow__))" + processor + ";";
    };
    const std::string isX86 = "defined __x86_64__";
    if (bytes == 64) addVersion(isX86 + " && defined __AVX512F__", 'e', function.libmvecSince);
    if (bytes == 32) addVersion(isX86 + " && defined __AVX2__", 'd', function.libmvecSince);
    if (bytes == 32) addVersion(isX86 + " && defined __AVX__", 'c', function.libmvecSince);
    if (bytes == 16) addVersion(isX86, 'b', function.libmvecSince);
    if (bytes == 16) addVersion("defined __aarch64__", 'n', function.libmvecSinceOnArm);
    addByLanes(scalar(operation));
    forms.back().second += "\n" + has + " 0";
  }

  const std::string operation;
  const ValueType number;
  const std::int64_t lanes, bytes;
  Printing &output;
  const std::string type, name;
  std::vector<std::string> parameters;
  std::vector<std::pair<std::string, std::string>> forms; ///< Each under its condition, the plain one last.
};

} // namespace

// A vector may start at any element of any array.
std::string useVectorType(const ValueType &number, std::int64_t lanes, Printing &output) {
  const std::string name = "loopweave_" + ir::shortName(number, lanes);
  // In capitals, this sorts before the declarations that need it.
  const std::string guard = "LOOPWEAVE_TYPE_" + ir::shortName(number, lanes);
  output.preludes.insert("#ifndef " + guard + "\n#define " + guard + "\ntypedef " + number.spelling + " " + name +
                         " __attribute__((__vector_size__(" + std::to_string(lanes * number.bits / 8) +
                         "), __aligned__(1), __may_alias__));\n#endif\n");
  return name;
}

std::string useIntrinsic(const ir::Expr &intrinsic, Printing &output) {
  return VectorMacro(intrinsic->text, intrinsic->type, intrinsic->low, output).define();
}

} // namespace loopweave::print

// A method's code is a run of instructions, each an opcode and its operands, followed by a table of the
// ranges whose exceptions are caught. See chapters 4.7.3 and 6 of the Java Virtual Machine Specification.

#include "binary/class_file.h"

#include "model/text.h"

#include <utility>

namespace loadlens {
namespace {

enum Opcode : std::uint8_t {
    LoadConstant = 0x12,
    LoadWideConstant = 0x13,
    Increment = 0x84,
    FirstBranch = 0x99,
    GoTo = 0xA7,
    TableSwitch = 0xAA,
    LookupSwitch = 0xAB,
    LastReturn = 0xB1,
    InvokeVirtual = 0xB6,
    InvokeInterface = 0xB9,
    InvokeDynamic = 0xBA,
    Throw = 0xBF,
    Wide = 0xC4,
    IfNull = 0xC6,
    IfNotNull = 0xC7,
};

std::uint64_t lengthOfInstruction(Bytes code, std::uint64_t at) {
    // For each opcode from 0, in rows of 16.
    constexpr std::string_view lengths = "1111111111111111"
                                         "2323322222111111"
                                         "1111111111111111"
                                         "1111112222211111"
                                         "1111111111111111"
                                         "1111111111111111"
                                         "1111111111111111"
                                         "1111111111111111"
                                         "1111311111111111"
                                         "1111111113333333"
                                         "3333333332001111"
                                         "1133333335532311"
                                         "3311043355";
    const std::uint8_t opcode = code.u8(at);
    const std::uint64_t aligned = (at + 4) & ~std::uint64_t{3};
    switch (opcode) {
    case TableSwitch:
        return aligned + 12 + (4 * (std::uint64_t{code.u32(aligned + 8) - code.u32(aligned + 4)} + 1)) - at;
    case LookupSwitch: return aligned + 8 + (8 * std::uint64_t{code.u32(aligned + 4)}) - at;
    case Wide: return code.u8(at + 1) == Increment ? 6 : 4;
    default: return opcode < lengths.size() ? static_cast<std::uint64_t>(lengths[opcode] - '0') : 1;
    }
}

} // namespace

MethodBody ClassFile::bodyOf(const Method& method) const {
    const Bytes code = method.code.slice(8, method.code.u32(4));
    const Bytes table = method.code.slice(8 + code.size());
    // Each is a start and an end. Real methods have few, and a crafted one must not cost their product.
    constexpr std::uint64_t mostHandlers = 256;
    std::vector<std::pair<std::uint64_t, std::uint64_t>> caught;
    bool hasFinally = false;
    for (std::uint64_t i = 0; i < std::min<std::uint64_t>(table.u16(0), mostHandlers); ++i) {
        const Bytes handler = table.slice(2 + (8 * i), 8);
        hasFinally = hasFinally || handler.u16(6) == 0;
        if (isOneOf(classAt(handler.u16(6)), "java/lang/Throwable java/lang/Error java/lang/LinkageError "
                                             "java/lang/UnsatisfiedLinkError"))
            caught.emplace_back(handler.u16(0), handler.u16(2));
    }

    MethodBody body;
    Call next;
    std::uint8_t previous = 0;
    // Code before this place is in a branch.
    std::uint64_t branchesEnd = 0;
    for (std::uint64_t at = 0; at < code.size(); at += lengthOfInstruction(code, at)) {
        const std::uint8_t opcode = code.u8(at);
        // Where branches join, the argument may have come from either.
        if (at == branchesEnd)
            next = {};
        if ((opcode >= FirstBranch && opcode <= GoTo) || opcode == IfNull || opcode == IfNotNull) {
            branchesEnd = std::max(
                branchesEnd, at + std::max<std::int16_t>(static_cast<std::int16_t>(code.u16(at + 1)), 0));
        } else if (opcode >= TableSwitch && opcode <= LastReturn) {
            branchesEnd = code.size();
        } else if (opcode == LoadConstant || opcode == LoadWideConstant) {
            const std::size_t index = opcode == LoadConstant ? code.u8(at + 1) : code.u16(at + 1);
            if (const auto text = stringAt(index); !text.empty())
                next.constantString = text;
            else if (const auto type = classAt(index); !type.empty())
                next.constantClass = type;
        } else if (opcode >= InvokeVirtual && opcode <= InvokeInterface) {
            next.method = methodAt(code.u16(at + 1));
            next.catchesLinkErrors = std::ranges::any_of(
                caught, [&](const auto& range) { return range.first <= at && at < range.second; });
            next.isConditional = at < branchesEnd;
            body.throws =
                body.throws || (next.method.owner == "java/lang/System" && next.method.name == "exit");
            body.calls.push_back(std::exchange(next, {}));
        } else if (opcode == InvokeDynamic) {
            next = {};
        } else if (opcode == Throw) {
            // A "finally" passes on what it was given, and makes no exception of its own.
            body.throws =
                body.throws || !hasFinally || (previous >= InvokeVirtual && previous <= InvokeInterface);
        }
        previous = opcode;
    }
    return body;
}

} // namespace loadlens

#include "binary/class_file.h"

#include "binary/name_budget.h"

namespace loadlens {
namespace {

/// Reads a class file front to back, and throws DamagedFile past its end.
class ClassReader {
public:
    explicit ClassReader(Bytes file) : rest_(file.withByteOrder(true)), budget_(file.size()) {}

    ClassFile read() {
        if (take(8).u32(0) != 0xCAFEBABE)
            throw DamagedFile("is no class file");
        readConstants();
        constexpr unsigned interfaceFlag = 0x200;
        const unsigned flags = u16();
        result_.isPublic = (flags & 1U) != 0;
        result_.isInterface = (flags & interfaceFlag) != 0;
        result_.name = className(u16());
        take(2);
        for (auto count = u16(); count != 0; --count)
            result_.interfaces.push_back(className(u16()));
        readMembers(false);
        readMembers(true);
        // The class's name is part of the symbol of each.
        for (std::size_t i = 0; i < result_.nativeMethods.size(); ++i)
            counted(result_.name);
        for (auto count = u16(); count != 0; --count) {
            const auto name = text(u16());
            const Bytes body = take(take(4).u32(0));
            if (name == "RuntimeVisibleAnnotations")
                result_.annotations = readAnnotations(body);
        }
        return std::move(result_);
    }

private:
    Bytes take(std::uint64_t length) {
        if (length > rest_.size())
            throw DamagedFile("is cut short");
        const Bytes taken = rest_.slice(0, length);
        rest_ = rest_.slice(length);
        return taken;
    }

    std::uint16_t u16() { return take(2).u16(0); }

    std::string_view counted(std::string_view name) {
        if (!budget_.allows(name))
            throw DamagedFile("repeats its names too often");
        return name;
    }
    std::string_view text(std::size_t index) { return counted(result_.textAt(index)); }
    std::string_view className(std::size_t index) { return counted(result_.classAt(index)); }

    void readConstants() {
        auto& constants = result_.constants;
        constants.resize(u16());
        for (std::size_t index = 1; index < constants.size(); ++index) {
            ClassFile::Constant& constant = constants[index];
            constant.tag = take(1).u8(0);
            switch (constant.tag) {
            case ClassFile::Constant::Utf8: constant.bytes = take(u16()); break;
            // A long or a double fills two places.
            case 5:
            case 6:
                take(8);
                ++index;
                break;
            case ClassFile::Constant::Class:
            case ClassFile::Constant::String:
            case 16:
            case 19:
            case 20: constant.bytes = take(2); break;
            case 15: take(3); break;
            default: constant.bytes = take(4); break;
            }
        }
    }

    void readMembers(bool areMethods) {
        constexpr unsigned nativeFlag = 0x100;
        constexpr unsigned publicStatic = 0x9;
        for (auto count = u16(); count != 0; --count) {
            const Bytes member = take(6);
            Bytes code;
            for (auto attributes = u16(); attributes != 0; --attributes) {
                const Bytes head = take(6);
                if (const Bytes body = take(head.u32(2)); result_.textAt(head.u16(0)) == "Code")
                    code = body;
            }
            if (!areMethods)
                continue;
            result_.methods.push_back({.name = result_.textAt(member.u16(2)),
                                       .descriptor = result_.textAt(member.u16(4)),
                                       .isPublicStatic = (member.u16(0) & publicStatic) == publicStatic,
                                       .code = code});
            if ((member.u16(0) & nativeFlag) != 0)
                result_.nativeMethods.push_back({text(member.u16(2)), text(member.u16(4))});
        }
    }

    std::vector<Annotation> readAnnotations(Bytes body) {
        std::swap(rest_, body);
        std::vector<Annotation> annotations;
        for (auto count = u16(); count != 0; --count)
            annotations.push_back(readAnnotation(0));
        rest_ = body;
        return annotations;
    }

    Annotation readAnnotation(int depth) {
        Annotation annotation{text(u16()), {}, {}};
        for (auto count = u16(); count != 0; --count) {
            const auto element = text(u16());
            annotation.children.push_back(readValue(depth + 1));
            annotation.children.back().name = element;
        }
        return annotation;
    }

    Annotation readValue(int depth) {
        constexpr int deepest = 16;
        if (depth > deepest)
            throw DamagedFile("nests annotations too deeply");
        Annotation value;
        switch (take(1).u8(0)) {
        case '@': return readAnnotation(depth);
        case 'e': take(4); break;
        case '[':
            for (auto count = u16(); count != 0; --count)
                value.children.push_back(readValue(depth + 1));
            break;
        default: value.text = text(u16()); break;
        }
        return value;
    }

    Bytes rest_;
    NameBudget budget_;
    ClassFile result_;
};

} // namespace

const std::vector<Annotation>& Annotation::operator[](std::string_view element) const {
    static const std::vector<Annotation> none;
    const auto found = std::ranges::find(children, element, &Annotation::name);
    return found == children.end() ? none : found->children;
}

MethodName ClassFile::methodAt(std::size_t index) const {
    constexpr std::uint8_t nameAndType = 12;
    const Bytes ofClass = constantAt(index, Constant::MethodRef);
    const Bytes reference = !ofClass.empty() ? ofClass : constantAt(index, Constant::InterfaceMethodRef);
    if (reference.empty())
        return {};
    const Bytes signature = constantAt(reference.u16(2), nameAndType);
    return {classAt(reference.u16(0)), textAt(signature.u16(0)), textAt(signature.u16(2))};
}

bool ClassFile::hasInitialiser() const {
    return std::ranges::find(methods, "<clinit>", &Method::name) != methods.end();
}

std::optional<ClassFile> readClassFile(Bytes file) {
    try {
        return ClassReader(file).read();
    } catch (const DamagedFile&) {
        return std::nullopt;
    }
}

} // namespace loadlens

#include "class_builder.h"

namespace loadlens::test {
namespace {

std::string twoBytes(std::size_t value) {
    return {static_cast<char>(value >> 8U), static_cast<char>(value)};
}

std::string withLength(const std::string& bytes) {
    return twoBytes(bytes.size() >> 16U) + twoBytes(bytes.size()) + bytes;
}

constexpr std::size_t publicStatic = 0x9;

} // namespace

std::string ClassBuilder::constant(const std::string& bytes) {
    const auto [known, fresh] = indexOfConstant_.try_emplace(bytes, indexOfConstant_.size() + 1);
    if (fresh)
        constants_ += bytes;
    return twoBytes(known->second);
}

std::string ClassBuilder::text(const std::string& value) {
    return constant('\1' + twoBytes(value.size()) + value);
}

std::string ClassBuilder::classNamed(const std::string& name) {
    return constant('\7' + text(name));
}

void ClassBuilder::addMethod(std::size_t flags, const std::string& name, const std::string& descriptor,
                             const std::string& attribute) {
    methods_.push_back(twoBytes(flags) + text(name) + text(descriptor) + twoBytes(attribute.empty() ? 0 : 1) +
                       attribute);
}

ClassBuilder& ClassBuilder::native(const std::string& method, const std::string& descriptor) {
    addMethod(publicStatic | 0x100U, method, descriptor);
    return *this;
}

ClassBuilder& ClassBuilder::jnaFunction(const std::string& function) {
    constexpr std::size_t publicAbstract = 0x401;
    isInterface_ = true;
    addMethod(publicAbstract, function, "()V");
    return *this;
}

ClassBuilder& ClassBuilder::inMain() {
    isMain_ = true;
    return *this;
}

ClassBuilder& ClassBuilder::catching() {
    catches_ = true;
    return *this;
}

ClassBuilder& ClassBuilder::calls(const std::string& owner, const std::string& method,
                                  const std::string& text, const std::string& type) {
    constexpr char loadConstant = '\x13';
    constexpr char invokeStatic = '\xB8';
    if (!text.empty())
        code_ += loadConstant + constant('\10' + this->text(text));
    if (!type.empty())
        code_ += loadConstant + classNamed(type);
    code_ += invokeStatic +
             constant('\12' + classNamed(owner) + constant('\14' + this->text(method) + this->text("()V")));
    return *this;
}

ClassBuilder& ClassBuilder::loadsByName(const std::string& library) {
    return calls("java/lang/System", "loadLibrary", library);
}

ClassBuilder& ClassBuilder::unpacks(const std::string& resource) {
    return calls("java/lang/Class", "getResourceAsStream", resource).calls("java/lang/System", "load");
}

std::string ClassBuilder::bytes() const {
    constexpr std::size_t java8 = 52;
    ClassBuilder whole = *this;
    if (!code_.empty()) {
        const std::string handlers = catches_ ? twoBytes(1) + twoBytes(0) + twoBytes(code_.size()) +
                                                    twoBytes(code_.size()) +
                                                    whole.classNamed("java/lang/UnsatisfiedLinkError")
                                              : twoBytes(0);
        const std::string code =
            twoBytes(4) + twoBytes(1) + withLength(code_ + '\xB1') + handlers + twoBytes(0);
        whole.addMethod(publicStatic, isMain_ ? "main" : "<clinit>",
                        isMain_ ? "([Ljava/lang/String;)V" : "()V", whole.text("Code") + withLength(code));
    }
    std::string rest =
        twoBytes(isInterface_ ? 0x601 : 1) + whole.classNamed(name_) + whole.classNamed("java/lang/Object");
    rest += isInterface_ ? twoBytes(1) + whole.classNamed("com/sun/jna/Library") : twoBytes(0);
    rest += twoBytes(0) + twoBytes(whole.methods_.size());
    for (const std::string& method : whole.methods_)
        rest += method;
    return "\xCA\xFE\xBA\xBE" + twoBytes(0) + twoBytes(java8) + twoBytes(whole.indexOfConstant_.size() + 1) +
           whole.constants_ + rest + twoBytes(0);
}

std::string javaClass(const std::string& name,
                      const std::vector<std::pair<std::string, std::string>>& natives) {
    ClassBuilder builder(name);
    for (const auto& [method, descriptor] : natives)
        builder.native(method, descriptor);
    return builder.bytes();
}

} // namespace loadlens::test

#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

namespace loadlens::test {

/// Builds a class file: `ClassBuilder("a/B").native("f").loadsByName("b").bytes()`. Its code only has the
/// shape of javac's, so a JVM accepts the class only if it has none.
class ClassBuilder {
public:
    explicit ClassBuilder(std::string name) : name_(std::move(name)) {}

    /// A static one.
    ClassBuilder& native(const std::string& method, const std::string& descriptor = "()V");
    /// Makes it an interface for JNA.
    ClassBuilder& jnaFunction(const std::string& function);

    /// The code goes into main(), and otherwise into the static initialiser.
    ClassBuilder& inMain();
    /// The code catches UnsatisfiedLinkError.
    ClassBuilder& catching();
    /// Passes a string and a class, where they are not empty.
    ClassBuilder& calls(const std::string& owner, const std::string& method, const std::string& text = {},
                        const std::string& type = {});
    ClassBuilder& loadsByName(const std::string& library);
    /// Reads the resource, and calls System.load.
    ClassBuilder& unpacks(const std::string& resource);

    [[nodiscard]] std::string entryName() const { return name_ + ".class"; }
    [[nodiscard]] std::string bytes() const;

private:
    std::string constant(const std::string& bytes);
    std::string text(const std::string& value);
    std::string classNamed(const std::string& name);
    void addMethod(std::size_t flags, const std::string& name, const std::string& descriptor,
                   const std::string& attribute = {});

    std::string name_;
    std::map<std::string, std::size_t> indexOfConstant_;
    std::string constants_;
    std::vector<std::string> methods_;
    std::string code_;
    bool isInterface_ = false;
    bool isMain_ = false;
    bool catches_ = false;
};

/// A class with static native methods, each a name and a descriptor.
std::string javaClass(const std::string& name,
                      const std::vector<std::pair<std::string, std::string>>& natives);

} // namespace loadlens::test

#pragma once

#include <loadlens/report.h>

#include <tuple>
#include <type_traits>

// How a struct lists its members, so that one list drives the JSON writer, the reader and forEachText().
// The lists are in report_fields.h.
namespace loadlens {

enum class FieldRule : std::uint8_t {
    /// A saved report may lack it, and then it is empty.
    Optional,
    /// The reader refuses a report without it, so this is never the rule of a new field.
    Required,
    /// Optional, and written as null in place of "" or 0.
    NullIfEmpty,
    /// One index that is required, or a list of them. The reader checks the range.
    ModuleIndex,
    EdgeIndex,
};

template <typename Struct, typename Member>
struct Field {
    constexpr Field(const char* jsonKey, Member Struct::* pointer, FieldRule howKept = FieldRule::Optional)
        : key(jsonKey), member(pointer), rule(howKept) {}

    const char* key;
    Member Struct::* member;
    FieldRule rule;
};

/// A key for other programs, which follows from the rest. It is written, and never read.
template <typename Struct, typename Value>
struct DerivedField {
    constexpr DerivedField(const char* jsonKey, Value (*function)(const Struct&, const Report&))
        : key(jsonKey), valueOf(function) {}

    const char* key;
    Value (*valueOf)(const Struct&, const Report&);
};

/// A tuple of fields, in the order of the JSON's keys.
template <typename Struct>
inline constexpr auto fieldsOf = nullptr;

template <typename Struct>
concept HasFields = !std::is_null_pointer_v<decltype(fieldsOf<Struct>)>;

namespace field_check {

struct AnyMember {
    template <typename Member>
    operator Member() const; // NOLINT(google-explicit-constructor)
};

/// An aggregate takes as many initialisers as it has members, and no more.
template <typename Struct, typename... Members>
consteval std::size_t memberCount() {
    if constexpr (requires { Struct{Members{}..., AnyMember{}}; })
        return memberCount<Struct, Members..., AnyMember>();
    else
        return sizeof...(Members);
}

template <typename Struct>
consteval bool listsEachMemberOnce() {
    const auto timesListed = [](const auto& field) {
        const auto isSame = [&]([[maybe_unused]] const auto& other) {
            if constexpr (requires { field.member == other.member; })
                return field.member == other.member;
            else
                return false;
        };
        return std::apply([&](const auto&... all) { return (int{isSame(all)} + ...); }, fieldsOf<Struct>);
    };
    return std::apply([&](const auto&... all) { return (std::size_t{timesListed(all) == 1} + ...); },
                      fieldsOf<Struct>) == memberCount<Struct>();
}

} // namespace field_check

template <HasFields Struct, typename Visit>
void forEachField(const Visit& visit) {
    static_assert(field_check::listsEachMemberOnce<Struct>(),
                  "List each member of this struct once in model/report_fields.h");
    std::apply([&](const auto&... fields) { (visit(fields), ...); }, fieldsOf<Struct>);
}

template <typename Type>
inline constexpr bool isList = false;
template <typename Item>
inline constexpr bool isList<std::vector<Item>> = true;

template <typename Type>
inline constexpr bool isOptional = false;
template <typename Item>
inline constexpr bool isOptional<std::optional<Item>> = true;

/// Calls `visit` with each std::string of a report, or of a part of one.
template <typename Part, typename Visit>
void forEachText(Part& part, const Visit& visit) {
    if constexpr (std::is_same_v<Part, std::string>) {
        visit(part);
    } else if constexpr (isList<Part>) {
        for (auto& item : part)
            forEachText(item, visit);
    } else if constexpr (isOptional<Part>) {
        if (part)
            forEachText(*part, visit);
    } else if constexpr (HasFields<Part>) {
        forEachField<Part>([&](const auto& field) {
            if constexpr (requires { field.member; })
                forEachText(part.*field.member, visit);
        });
    } else {
        static_assert(std::is_scalar_v<Part> || std::is_same_v<Part, Platform>,
                      "List this struct's members in model/report_fields.h");
    }
}

} // namespace loadlens

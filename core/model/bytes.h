#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace loadlens {

/// Thrown while a file is first read; what() completes "The file ...".
class DamagedFile : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// A bounds-checked view of untrusted bytes. Whatever lies outside it reads as zero or empty.
class Bytes {
public:
    Bytes() = default;
    explicit Bytes(std::span<const std::uint8_t> data, bool bigEndian = false)
        : data_(data), bigEndian_(bigEndian) {}
    explicit Bytes(std::string_view text)
        : data_(reinterpret_cast<const std::uint8_t*>(text.data()), text.size()) {}

    std::uint64_t size() const { return data_.size(); }
    bool empty() const { return data_.empty(); }
    std::span<const std::uint8_t> span() const { return data_; }
    std::string_view text() const { return {reinterpret_cast<const char*>(data_.data()), data_.size()}; }
    Bytes withByteOrder(bool bigEndian) const { return Bytes(data_, bigEndian); }

    bool covers(std::uint64_t offset, std::uint64_t length) const {
        return offset <= size() && length <= size() - offset;
    }

    Bytes slice(std::uint64_t offset, std::uint64_t length = UINT64_MAX) const {
        offset = std::min(offset, size());
        return Bytes(data_.subspan(offset, std::min(length, size() - offset)), bigEndian_);
    }

    std::uint8_t u8(std::uint64_t offset) const { return read<std::uint8_t>(offset); }
    std::uint16_t u16(std::uint64_t offset) const { return read<std::uint16_t>(offset); }
    std::uint32_t u32(std::uint64_t offset) const { return read<std::uint32_t>(offset); }
    std::uint64_t u64(std::uint64_t offset) const { return read<std::uint64_t>(offset); }
    std::uint64_t word(std::uint64_t offset, bool wide) const { return wide ? u64(offset) : u32(offset); }

    /// Up to the next NUL, and no longer than any real name, so that unterminated tables cost little.
    std::string_view string(std::uint64_t offset) const {
        constexpr std::uint64_t longestName = 1U << 16U;
        const auto rest = slice(offset, longestName).text();
        return rest.substr(0, rest.find('\0'));
    }

    /// Takes a number in LEB128 off the front.
    std::uint64_t takeLeb128() {
        std::uint64_t value = 0;
        for (unsigned shift = 0, part = 0x80; (part & 0x80U) != 0 && shift < 64; shift += 7) {
            part = u8(0);
            *this = slice(1);
            value |= std::uint64_t{part & 0x7FU} << shift;
        }
        return value;
    }

    std::u16string utf16() const {
        std::u16string units(data_.size() / 2, u'\0');
        for (std::size_t i = 0; i < units.size(); ++i)
            units[i] = u16(2 * i);
        return units;
    }

private:
    /// In a large unit GCC stops inlining by itself, which slows a check by a tenth.
    template <typename Number>
    [[gnu::always_inline]] Number read(std::uint64_t offset) const {
        Number value = 0;
        if (!covers(offset, sizeof value))
            return 0;
        std::memcpy(&value, data_.data() + offset, sizeof value);
        if (bigEndian_ != (std::endian::native == std::endian::big)) [[unlikely]] {
            auto* first = reinterpret_cast<std::uint8_t*>(&value);
            std::reverse(first, first + sizeof value);
        }
        return value;
    }

    std::span<const std::uint8_t> data_;
    bool bigEndian_ = false;
};

/// Throws DamagedFile unless the file is long enough for what its headers place there.
void requireBytes(Bytes file, std::uint64_t offset, std::uint64_t length);

} // namespace loadlens

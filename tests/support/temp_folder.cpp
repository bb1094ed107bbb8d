#include "temp_folder.h"

#include <QDir>
#include <QFile>
#include <QFileInfo>

#include <stdexcept>

namespace loadlens::test {
namespace {

void require(bool succeeded, const std::string& path) {
    if (!succeeded)
        throw std::runtime_error("cannot use the fixture " + path);
}

} // namespace

// The path is canonical because loaders report resolved paths.
TempFolder::TempFolder() : path_(QFileInfo(folder_.path()).canonicalFilePath().toStdString()) {
    require(folder_.isValid(), folder_.errorString().toStdString());
    folder_.setAutoRemove(!qEnvironmentVariableIsSet("LOADLENS_KEEP_TEMP"));
}

std::string TempFolder::path(const std::string& relative) const {
    return relative.empty() ? path_ : path_ + '/' + relative;
}

std::string TempFolder::makeFolder(const std::string& relative) {
    require(QDir().mkpath(QString::fromStdString(path(relative))), relative);
    return path(relative);
}

std::string TempFolder::prepare(const std::string& relative) {
    if (const auto slash = relative.rfind('/'); slash != std::string::npos)
        makeFolder(relative.substr(0, slash));
    return path(relative);
}

std::string TempFolder::write(const std::string& relative, const std::string& bytes) {
    QFile file(QString::fromStdString(prepare(relative)));
    const auto size = static_cast<qint64>(bytes.size());
    require(file.open(QIODevice::WriteOnly) && file.write(bytes.data(), size) == size, relative);
    return path(relative);
}

std::string TempFolder::write(const std::string& relative, const PeBuilder& binary) {
    return write(relative, binary.bytes());
}

std::string TempFolder::write(const std::string& relative, const ZipBuilder& archive) {
    return write(relative, archive.bytes());
}

std::string TempFolder::write(const std::string& relative, const ElfBuilder& binary) {
    return writeProgram(relative, binary.bytes());
}

std::string TempFolder::writeProgram(const std::string& relative, const std::string& bytes) {
    QFile file(QString::fromStdString(write(relative, bytes)));
    require(file.setPermissions(file.permissions() | QFile::ExeOwner), relative);
    return path(relative);
}

std::string TempFolder::symlink(const std::string& relative, const std::string& target) {
    require(QFile::link(QString::fromStdString(target), QString::fromStdString(prepare(relative))), relative);
    return path(relative);
}

void TempFolder::remove(const std::string& relative) {
    const QString full = QString::fromStdString(path(relative));
    require(QFile::remove(full) || (QDir(full).exists() && QDir(full).removeRecursively()), relative);
}

std::string readFile(const std::string& path) {
    QFile file(QString::fromStdString(path));
    require(file.open(QIODevice::ReadOnly), path);
    return file.readAll().toStdString();
}

std::string fileName(const std::string& path) {
    return path.substr(path.find_last_of("/\\") + 1);
}

} // namespace loadlens::test

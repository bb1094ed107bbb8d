#include "widgets/module_actions.h"

#include "models/labels.h"

#include <loadlens/input_kind.h>

#include <QAction>
#include <QClipboard>
#include <QDesktopServices>
#include <QDir>
#include <QGuiApplication>
#include <QUrl>

#ifdef Q_OS_WIN
#include <windows.h>

#include <shlobj.h>
#endif

namespace loadlens::ui {
namespace {

/// Only Explorer can be asked to select a file.
bool selectInFileManager([[maybe_unused]] const QString& file) {
#ifdef Q_OS_WIN
    if (FAILED(CoInitializeEx(nullptr, COINIT_APARTMENTTHREADED)))
        return false;
    auto* item = ILCreateFromPathW(QDir::toNativeSeparators(file).toStdWString().c_str());
    const bool selected = item != nullptr && SUCCEEDED(SHOpenFolderAndSelectItems(item, 0, nullptr, 0));
    ILFree(item);
    CoUninitialize();
    return selected;
#else
    return false;
#endif
}

} // namespace

ModuleActions::ModuleActions(QObject* parent)
    : QObject(parent), copyName_(new QAction("Copy the Library's &Name", this)),
      copyPath_(new QAction("Copy the Library's &Path", this)),
      reveal_(new QAction("Show in File &Manager", this)) {
    reveal_->setShortcut(Qt::CTRL | Qt::Key_M);
    connect(copyName_, &QAction::triggered, this,
            [this] { QGuiApplication::clipboard()->setText(toQString(module_.name)); });
    connect(copyPath_, &QAction::triggered, this,
            [this] { QGuiApplication::clipboard()->setText(toQString(*module_.path)); });
    connect(reveal_, &QAction::triggered, this, &ModuleActions::reveal);
    setModule(nullptr, false);
}

void ModuleActions::setModule(const Module* module, bool isHere) {
    module_ = module != nullptr ? *module : Module();
    copyName_->setEnabled(module != nullptr);
    copyPath_->setEnabled(module_.path.has_value());
    reveal_->setEnabled(module_.path && isHere);
}

void ModuleActions::reveal() {
    reveals_.start([path = *module_.path](const std::stop_token&, const JobRunner::Post& post) {
        const QString file = toQString(fileOnDisk(path));
        // Always a folder: to open the file itself might run it.
        if (const QFileInfo folder(QFileInfo(file).path()); !selectInFileManager(file) && folder.isDir())
            post([url = QUrl::fromLocalFile(folder.filePath())] { QDesktopServices::openUrl(url); });
    });
}

} // namespace loadlens::ui

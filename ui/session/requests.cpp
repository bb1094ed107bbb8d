#include "session/requests.h"

#include "models/labels.h"
#include "session/recent_files.h"
#include "session/settings.h"

#include <loadlens/input_kind.h>
#include <loadlens/share.h>

#include <QDir>

#include <set>
#include <utility>

namespace loadlens::ui {
namespace {

std::string fullPathOf(const QString& path) {
    // Not cleaned: "link/.." is not always the folder that holds the link.
    QString full = QDir::current().absoluteFilePath(QDir::fromNativeSeparators(path));
    if (full.endsWith('/') && !QDir(full).isRoot())
        full.chop(1);
    return QDir::toNativeSeparators(full).toStdString();
}

/// Adds the files to the request, and returns the last saved report among them.
QString sortInto(Request& request, const QStringList& paths) {
    QString saved;
    bool hasLog = false;
    std::set<std::string> known(request.inputs.begin(), request.inputs.end());
    for (const QString& path : paths) {
        std::string full = fullPathOf(path);
        const InputKind kind = kindOfInput(full);
        if (kind == InputKind::SavedReport)
            saved = toQString(full);
        else if (kind == InputKind::Log && !std::exchange(hasLog, true))
            request.errorFile = std::move(full);
        else if (known.insert(full).second)
            request.inputs.push_back(std::move(full));
    }
    return saved;
}

QString osOf(const Report& report) {
    return toQString(toString(report.platform.os));
}

} // namespace

Requests::Requests(Session& session, Settings& settings) : session_(session), settings_(settings) {
    connect(&session, &Session::started, this, [this] {
        sorts_.cancel();
        pendingSaved_.clear();
        pendingOpening_ = pendingAfresh_ = false;
    });
    connect(&session, &Session::answered, this, &Requests::noteAnswer);
}

void Requests::open(const QStringList& paths) {
    sortAndCheck({}, paths, true);
}

void Requests::add(const QStringList& paths) {
    Request request = session_.request();
    // The files that a text led to stay among the inputs.
    if (request.inputs.empty())
        request.inputs = session_.requestForFiles().inputs;
    sortAndCheck(request, paths, request.inputs.empty() && !startsFromError(request));
}

void Requests::sortAndCheck(const Request& base, const QStringList& paths, bool afresh) {
    if (paths.isEmpty())
        return;
    sorts_.start([this, base, paths, afresh](const std::stop_token&, const JobRunner::Post& post) {
        Request request = base;
        const QString saved = sortInto(request, paths);
        post([this, request, saved, afresh, alone = afresh && paths.size() == 1]() mutable {
            if (!saved.isEmpty()) {
                if (alone)
                    openSaved(saved);
                else
                    emit refused(saved + " is a saved report; open it on its own");
                return;
            }
            request.gpuText = gpuText_;
            // Which OS the files are for is not known yet; noteAnswer() corrects a wrong guess.
            if (afresh && !startsFromError(request))
                request.searchPath = rememberedPath(settings_.value("searchPath/lastOs").toString());
            session_.check(request);
            pendingOpening_ = true;
            pendingAfresh_ = afresh;
        });
    });
}

void Requests::openSaved(const QString& path) {
    session_.answerWith({}, [file = path.toStdString()](auto&&...) { return readReport(file); });
    pendingSaved_ = path;
    pendingOpening_ = true;
}

void Requests::explain(const QString& text) {
    if (text.trimmed().isEmpty())
        emit refused("There is no text to explain; copy the whole error first");
    else
        session_.check({.gpuText = gpuText_, .errorText = text.toStdString()});
}

void Requests::edit(const std::function<void(Request&)>& change) {
    // A text tells of the old target, so the files that it led to are checked on their own.
    Request request = session_.requestForFiles();
    const Request before = request;
    change(request);
    if (request.searchPath != before.searchPath && request.platform == before.platform)
        rememberPath(request.searchPath);
    session_.check(request);
}

void Requests::useGpu(const QString& text) {
    gpuText_ = text.toStdString();
    Request request = session_.request();
    request.gpuText = gpuText_;
    if (!request.inputs.empty() || startsFromError(request))
        session_.check(request);
}

void Requests::checkAgain() {
    const Request request = session_.request();
    if (!request.inputs.empty() || startsFromError(request))
        session_.check(request);
    else if (isSavedReport())
        openSaved(QString(saved_));
}

bool Requests::canCheckAgain() const {
    return !openedFiles().isEmpty() || startsFromError(session_.request());
}

QStringList Requests::openedFiles() const {
    if (isSavedReport())
        return {saved_};
    QStringList paths;
    if (const std::string& log = session_.request().errorFile; !log.empty())
        paths << toQString(log);
    for (const std::string& input : session_.request().inputs)
        paths << toQString(input);
    return paths;
}

void Requests::noteAnswer() {
    saved_ = pendingSaved_;
    if (pendingOpening_) {
        addRecentFiles(settings_, openedFiles());
        emit recentFilesChanged();
    }
    if (!pendingAfresh_ || startsFromError(session_.request()))
        return;
    pathEdited_ = false;
    Request corrected = session_.request();
    corrected.searchPath = rememberedPath(osOf(session_.diagnosis()->report));
    // Later, since the session has yet to say that this check is over.
    if (corrected.searchPath != session_.request().searchPath)
        sorts_.start([this, corrected](const std::stop_token&, const JobRunner::Post& post) {
            post([this, corrected] { session_.check(corrected); });
        });
}

std::optional<std::vector<std::string>> Requests::rememberedPath(const QString& os) const {
    const QStringList stored = settings_.value("searchPath/" + os).toStringList();
    if (stored.isEmpty())
        return std::nullopt;
    std::vector<std::string> folders;
    for (const QString& folder : stored)
        folders.push_back(folder.toStdString());
    return folders;
}

void Requests::rememberPath(const std::optional<std::vector<std::string>>& folders) {
    QStringList stored;
    for (const std::string& folder : folders.value_or(std::vector<std::string>()))
        stored << toQString(folder);
    const QString os = osOf(session_.diagnosis()->report);
    settings_.setValue("searchPath/" + os, stored.isEmpty() ? QVariant() : stored);
    settings_.setValue("searchPath/lastOs", os);
    pathEdited_ = true;
}

} // namespace loadlens::ui

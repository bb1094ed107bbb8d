#include "session/session.h"

#include "models/labels.h"

#include <loadlens/explain.h>

#include <QDeadlineTimer>

namespace loadlens::ui {

bool startsFromError(const Request& request) {
    return !request.errorFile.empty() || !request.errorText.empty();
}

Session::Session(Backend backend) : backend_(std::move(backend)) {}

Request Session::requestForFiles() const {
    Request files = request();
    if (startsFromError(files) && !pending_) {
        const Report& report = diagnosis_->report;
        files.inputs = report.inputs;
        files.platform = report.platform;
        files.host = report.host.path;
        files.errorFile.clear();
        files.errorText.clear();
    }
    return files;
}

void Session::check(const Request& request) {
    answerWith(request, [this, request](const ProgressCallback& progress, const std::stop_token& stop) {
        return startsFromError(request) ? explain(request, progress, stop)
                                        : backend_.inspect(request, progress, stop);
    });
}

void Session::answerWith(const Request& request, Job job) {
    pending_ = request;
    checks_.start([this, job = std::move(job)](const std::stop_token& stop, const JobRunner::Post& post) {
        // The core may report every file, which is more often than anyone can read.
        QDeadlineTimer quiet(0);
        const auto report = [&](std::string_view step, double done) {
            if (!quiet.hasExpired())
                return;
            quiet.setRemainingTime(30);
            post([this, text = toQString(step), done] { emit progressed(text, qRound(100 * done)); });
        };
        try {
            auto diagnosis = std::make_shared<const Diagnosis>(job(report, stop));
            post([this, diagnosis] { accept(diagnosis); });
        } catch (const std::exception& error) {
            post([this, reason = toQString(error.what())] {
                cancel();
                emit failed(reason);
            });
        }
    });
    emit started();
}

void Session::cancel() {
    if (!pending_)
        return;
    checks_.cancel();
    pending_.reset();
    emit stopped();
}

void Session::accept(DiagnosisPtr diagnosis) {
    answered_ = request();
    pending_.reset();
    diagnosis_ = std::move(diagnosis);
    emit answered();
    emit stopped();
    if (!startsFromError(answered_) || !diagnosis_->report.inputs.empty())
        lookForHosts();
}

void Session::lookForHosts() {
    hostSearches_.start([this, request = answered_, platform = diagnosis_->report.platform](
                            const std::stop_token&, const JobRunner::Post& post) {
        try {
            post([this, hosts = backend_.findHosts(request, platform)] { emit hostsFound(hosts); });
        } catch (const std::exception& error) {
            post([this, reason = toQString(error.what())] {
                emit failed("Cannot list the JVMs and Pythons: " + reason);
            });
        }
    });
}

} // namespace loadlens::ui

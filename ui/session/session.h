#pragma once

#include "models/diagnosis.h"
#include "session/job_runner.h"

#include <loadlens/inspect.h>

namespace loadlens::ui {

/// The core's slow calls. A test puts in ones whose pace and answers it controls.
struct Backend {
    std::function<Report(const Request&, const ProgressCallback&, const std::stop_token&)> inspect =
        loadlens::inspect;
    std::function<std::vector<Host>(const Request&, const Platform&)> findHosts = loadlens::findHosts;
};

/// The request is for explain(), not for inspect().
bool startsFromError(const Request& request);

/// The question being asked and the last answer. A check that fails or is cancelled changes neither.
class Session : public QObject {
    Q_OBJECT

public:
    explicit Session(Backend backend);

    /// Replaces any check under way.
    void check(const Request& request);
    /// The same, with the report made by `job` on the worker thread. A later check() never repeats the job.
    using Job = std::function<Report(const ProgressCallback&, const std::stop_token&)>;
    void answerWith(const Request& request, Job job);
    void cancel();

    /// The request under way, or else the one that diagnosis() answers.
    const Request& request() const { return pending_ ? *pending_ : answered_; }
    /// The same, with the files that an answered error text led to in place of the text.
    Request requestForFiles() const;
    /// Null before the first answer.
    const DiagnosisPtr& diagnosis() const { return diagnosis_; }

signals:
    void started();
    void progressed(const QString& step, int percent);
    void answered();
    void failed(const QString& reason);
    /// No check is under way any more, for whatever reason.
    void stopped();
    /// Follows answered(), with the programs that could load the answer's libraries.
    void hostsFound(const std::vector<loadlens::Host>& hosts);

private:
    void accept(DiagnosisPtr diagnosis);
    void lookForHosts();

    Backend backend_;
    std::optional<Request> pending_;
    Request answered_;
    DiagnosisPtr diagnosis_;
    // Last, so that their jobs end before the rest is destroyed.
    JobRunner checks_;
    JobRunner hostSearches_;
};

} // namespace loadlens::ui

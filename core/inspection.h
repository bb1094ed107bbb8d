#pragma once

#include "inspect.h"
#include "subject.h"

namespace loadlens {

/// Judges one subject, perhaps on two platforms.
class Inspection {
public:
    Inspection(const Request& request, ProgressCallback progress, std::stop_token stop,
               AfterCheck afterCheck = {}, DiskView& disk = ownDisk());

    Report run();
    /// Its request may be changed between runs.
    Subject& subject() { return subject_; }

private:
    Report judgeEach(const std::vector<Platform>& platforms);
    Progress part(double from, double to);
    Report judge(const Selection& selection);
    void judgeChanged(const Analysis& before, const Change& change,
                      const std::function<void(const Analysis&, Findings)>& read);
    GpuMachine askDriver(const Analysis& analysis);

    ProgressCallback progress_;
    std::stop_token stop_;
    AfterCheck afterCheck_;
    double reached_ = 0;
    Subject subject_;
    std::optional<GpuMachine> driver_;
};

} // namespace loadlens

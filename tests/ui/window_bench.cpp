// Usage: loadlens-window-bench [JAR]
// Measures the window with 1,000 libraries and 200,000 symbols, and its start on JAR. See
// docs/performance.md.

#include "sample_reports.h"
#include "window_driver.h"

#include "graph/graph_pane.h"
#include "graph/graph_scene.h"
#include "support/temp_folder.h"
#include "widgets/copying.h"
#include "widgets/symbol_pane.h"

#include <QAction>
#include <QApplication>
#include <QClipboard>
#include <QElapsedTimer>
#include <QHeaderView>
#include <QLineEdit>
#include <QProcess>
#include <QTableView>
#include <QTest>
#include <QTimer>

#include <cstdio>
#include <random>

using namespace loadlens;
using namespace loadlens::test;

namespace {

constexpr int rounds = 5;

std::string libraryName(int library) {
    return "lib" + std::to_string(library) + ".dll";
}

std::vector<std::string> symbolsOf(int library, int first, int count) {
    std::vector<std::string> names;
    for (int index = first; index < first + count; ++index)
        names.push_back(QString("_ZN7part%1 11function%2ERKSt6vectorIiSaIiEE")
                            .arg(library, 3, 10, QChar('0'))
                            .arg(index, 3, 10, QChar('0'))
                            .remove(' ')
                            .toStdString());
    return names;
}

/// Each library exports 100 C++ functions and imports 100 from five others. One dependency is missing.
void writeLibraries(TempFolder& folder) {
    constexpr int count = 1000;
    std::mt19937 random(1);
    for (int library = 0; library < count; ++library) {
        PeBuilder file = dll().exports(symbolsOf(library, 0, 100));
        std::set<int> needs;
        while (std::ssize(needs) < std::min(5, count - 1 - library))
            needs.insert(library + 1 + static_cast<int>(random() % (count - 1 - library)));
        for (const int other : needs)
            file.imports(libraryName(other), symbolsOf(other, static_cast<int>(random() % 80), 20));
        if (library == 3)
            file.imports("gone.dll");
        folder.write(libraryName(library), file);
    }
}

double millisecondsOf(const QElapsedTimer& timer) {
    return static_cast<double>(timer.nsecsElapsed()) / 1e6;
}

/// For each step, in order, what each round measured.
class Results {
public:
    void add(const QString& step, double total, double stall = 0) {
        if (!steps_.contains(step))
            steps_ << step;
        totals_[step] << total;
        stalls_[step] << stall;
    }

    void print() {
        std::printf("%-42s %10s %16s %14s\n", "ms", "median", "median stall", "longest stall");
        for (const QString& step : steps_) {
            std::ranges::sort(totals_[step]);
            std::ranges::sort(stalls_[step]);
            std::printf("%-42s %10.1f", qPrintable(step), totals_[step][rounds / 2]);
            if (stalls_[step].back() > 0)
                std::printf(" %16.1f %14.1f", stalls_[step][rounds / 2], stalls_[step].back());
            std::printf("\n");
        }
    }

    /// A stall is the time between two ticks of a 1 ms timer, until the result has been painted.
    template <typename Sender, typename Signal>
    void measure(const QString& step, const Sender* sender, Signal done,
                 const std::function<void()>& action) {
        QEventLoop loop;
        QElapsedTimer total;
        QElapsedTimer gap;
        double took = 0;
        double stall = 0;
        QTimer ticks;
        ticks.setTimerType(Qt::PreciseTimer);
        QObject::connect(&ticks, &QTimer::timeout, [&] {
            stall = std::max(stall, millisecondsOf(gap));
            gap.start();
        });
        QObject::connect(sender, done, &loop, [&] {
            took = millisecondsOf(total);
            QTimer::singleShot(300, &loop, &QEventLoop::quit);
        });
        total.start();
        gap.start();
        ticks.start(1);
        QTimer::singleShot(0, &loop, action);
        loop.exec();
        add(step, took, std::max(stall, millisecondsOf(gap)));
    }

private:
    QStringList steps_;
    QHash<QString, QList<double>> totals_;
    QHash<QString, QList<double>> stalls_;
};

void measureGraph(Results& results, WindowDriver& ui) {
    QElapsedTimer timer;
    timer.start();
    const ui::GraphPicture picture(ui.window.session().diagnosis(), {}, ui.window.font());
    results.add("measure and lay out 1,000 nodes", millisecondsOf(timer));

    const auto* graph = ui.window.findChild<ui::GraphPane*>();
    const auto step = [&](const QString& name, const QString& action) {
        results.measure(name, graph, &ui::GraphPane::drawn, [&] { ui.action(action)->trigger(); });
    };
    step("show the healthy libraries too", "Problems Only");
    step("expand all", "Expand All");
    for (const char* name : {"Fit Graph", "Zoom In", "Tree"}) {
        QAction* action = ui.action(name);
        results.measure(QString(name).toLower(), action, &QAction::triggered, [&] { action->trigger(); });
    }
}

void measureSymbols(Results& results, WindowDriver& ui) {
    const auto step = [&](const QString& name, const QString& table, const std::function<void()>& action) {
        results.measure(name, qobject_cast<ui::SymbolPane*>(ui.find<QTableView>(table)->parent()),
                        &ui::SymbolPane::filled, action);
    };
    const QString found = "Search results";
    auto* field = ui.find<QLineEdit>("Search");
    auto* table = ui.find<QTableView>(found);
    step("show a library's exports", "Exports", [&] { ui.action("Exports")->trigger(); });
    step("list the libraries", found, [&] { ui.action("Search")->trigger(); });
    step("first search: read all, find all", found, [&] { field->setText("function"); });
    if (table->model()->rowCount() < 199'000)
        qFatal("the search found too few: %s", qPrintable(ui.text("Search results summary")));
    step("sort 200,000 rows", found,
         [&] { table->horizontalHeader()->setSortIndicator(0, Qt::DescendingOrder); });
    results.measure("select 200,000 rows", table->selectionModel(), &QItemSelectionModel::selectionChanged,
                    [&] { table->selectAll(); });
    results.measure("copy 200,000 rows", QApplication::clipboard(), &QClipboard::dataChanged,
                    [&] { ui::copyFrom(table); });
    step("filter 200,000 rows", found, [&] { field->setText("function007"); });
}

void measureProblems(Results& results) {
    Report report = sdkReport(1000);
    for (Finding& finding : report.findings) {
        finding.cause.clear();
        finding.message = report.modules[finding.chain.back()].name + " is missing";
    }
    WindowDriver ui(answering(report));
    results.measure("show 1,000 problems", ui.window.findChild<ui::GraphPane*>(), &ui::GraphPane::drawn,
                    [&] { ui.window.open({"a.jar"}); });
}

/// In a process of its own, so that loading Qt counts.
double timeToVerdict(const QString& jar) {
    QElapsedTimer timer;
    timer.start();
    QProcess child;
    child.start(QCoreApplication::applicationFilePath(), {"--until-verdict", jar});
    if (!child.waitForReadyRead())
        qFatal("no verdict for %s", qPrintable(jar));
    const double took = millisecondsOf(timer);
    child.waitForFinished();
    return took;
}

int runUntilVerdict(const QString& jar) {
    const QTemporaryDir home;
    ui::MainWindow window({}, home.filePath("window.ini"));
    window.show();
    window.open({jar});
    QObject::connect(&window.session(), &ui::Session::failed, [] { QCoreApplication::exit(1); });
    QObject::connect(&window.session(), &ui::Session::answered, [&] {
        if (QTest::qWaitForWindowExposed(&window)) {
            window.repaint();
            std::puts("painted");
            std::fflush(stdout);
        }
        QCoreApplication::exit();
    });
    return QApplication::exec();
}

} // namespace

int main(int argc, char** argv) {
    const QApplication application(argc, argv);
    const QStringList arguments = QApplication::arguments();
    if (arguments.value(1) == "--until-verdict")
        return runUntilVerdict(arguments.value(2));

    TempFolder folder;
    writeLibraries(folder);
    Results results;
    for (int round = 0; round < rounds; ++round) {
        if (arguments.size() > 1)
            results.add("start to verdict", timeToVerdict(arguments[1]));
        measureProblems(results);
        WindowDriver ui;
        const ui::Session& session = ui.window.session();
        results.measure("check and show", &session, &ui::Session::stopped,
                        [&] { ui.window.open({QString::fromStdString(folder.path())}); });
        measureGraph(results, ui);
        measureSymbols(results, ui);
        results.measure("check again", &session, &ui::Session::stopped,
                        [&] { ui.action("Check Again")->trigger(); });
    }
    results.print();
}

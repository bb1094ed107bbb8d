#include "window_driver.h"

#include "support/macho_builder.h"
#include "support/oracle.h"
#include "support/temp_folder.h"

#include <loadlens/symbols.h>

#include <QAbstractItemModelTester>
#include <QApplication>
#include <QClipboard>
#include <QFile>
#include <QHeaderView>
#include <QLineEdit>
#include <QProcess>
#include <QProxyStyle>
#include <QTableView>
#include <QTest>
#include <QTextDocument>

using namespace loadlens;
using namespace loadlens::test;

namespace {

/// A jar within a jar, whose top.dll has an import of each fate.
struct Nested : TempFolder {
    const PeBuilder top = dll()
                              .imports("dep.dll", {"_ZN2ns4goodEi", "absent", "#7", "passedOn"})
                              .imports("gone.dll", {"wanted"})
                              .delayImports("late.dll", {"later"});
    const PeBuilder dep = dll()
                              .exports({"_ZN2ns4goodEi", "Zebra", "<b>x</b>\x1b&"})
                              .forwards("passedOn", "lost.f")
                              .exportsOrdinal(7)
                              .exportsOrdinal(10, "ten");
    const std::string jar = write(
        "app.jar", ZipBuilder().add(
                       "BOOT-INF/lib/inner.jar",
                       ZipBuilder().add("win/top.dll", top.bytes()).add("win/dep.dll", dep.bytes()).bytes()));
};

struct Browsing : WindowDriver {
    Browsing(const std::string& input, const QString& module, Qt::Key tab) {
        open(input);
        clickNode(module);
        press(tab, Qt::ControlModifier);
    }

    void clickHeader(const QString& view, int column) const {
        QHeaderView* header = find<QTableView>(view)->horizontalHeader();
        // New rows may not have been laid out yet.
        QCoreApplication::processEvents();
        QTest::mouseClick(header->viewport(), Qt::LeftButton, {},
                          {header->sectionViewportPosition(column) + (header->sectionSize(column) / 2), 8});
    }
};

/// Notes as much of each cell's text as there is room for.
struct CellReader : QProxyStyle {
    void drawControl(ControlElement element, const QStyleOption* option, QPainter*,
                     const QWidget*) const override {
        if (const auto* cell = qstyleoption_cast<const QStyleOptionViewItem*>(option);
            cell && element == CE_ItemViewItem)
            seen << cell->fontMetrics.elidedText(cell->text, cell->textElideMode, cell->rect.width());
    }

    mutable QStringList seen;
};

ModuleId idOf(const Report& report, const std::string& name) {
    return std::ranges::find(report.modules, name, &Module::name) - report.modules.begin();
}

} // namespace

/// Imports, exports and the search, on real files through the real core.
class SymbolsTest : public QObject {
    Q_OBJECT

private slots:
    void importsShowTheirFate() {
        const Nested files;
        Browsing ui(files.jar, "top.dll", Qt::Key_4);
        const QAbstractItemModelTester rules(ui.find<QTableView>("Imports")->model());
        QTRY_COMPARE(ui.text("Imports summary"), "6 imports, 4 unresolved.");
        QCOMPARE(ui.rows("Imports"),
                 QStringList({"absent | dep.dll | unresolved", "passedOn | lost.dll | library missing",
                              "wanted | gone.dll | library missing",
                              "later | late.dll | library missing, optional",
                              "ns::good(int) | dep.dll | found", "#7 | dep.dll | found"}));
        ui.click("Unresolved imports");
        QTRY_COMPARE(ui.rows("Imports").size(), 4);
        ui.click("Unresolved imports");
        QTest::keyClicks(ui.find<QLineEdit>("Filter imports"), "NS::G dep");
        QTRY_COMPARE(ui.rows("Imports"), QStringList("ns::good(int) | dep.dll | found"));
        ui.click("Demangle imports");
        QTRY_COMPARE(ui.rows("Imports"), QStringList("_ZN2ns4goodEi | dep.dll | found"));
    }

    void exportsSortAndStayText() {
        const Nested files;
        Browsing ui(files.jar, "dep.dll", Qt::Key_5);
        QTRY_COMPARE(ui.text("Exports summary"), "7 exports.");
        QVERIFY(ui.rows("Exports").join('\n').contains("passedOn | lost.f | #"));
        ui.clickHeader("Exports", 0);
        QTRY_COMPARE(ui.rows("Exports").front(), "#7 | #7");
        QVERIFY(ui.rows("Exports").back().startsWith("Zebra"));
        const QModelIndex hostile = ui.find<QTableView>("Exports")->model()->index(1, 0);
        QCOMPARE(hostile.data().toString(), "<b>x</b>\\u001b&");
        QTextDocument tip;
        tip.setHtml(hostile.data(Qt::ToolTipRole).toString());
        QCOMPARE(tip.toPlainText(), hostile.data().toString());

        ui.clickRow("Exports", "Zebra");
        ui.press(Qt::Key_Down, Qt::ControlModifier);
        QTRY_VERIFY(ui.rows("Exports").front().startsWith("Zebra"));
        ui.clickHeader("Exports", 4);
        QTRY_COMPARE(ui.rows("Exports").back(), "ten | #10");
    }

    void aLongNameShowsItsMatch() {
        TempFolder folder;
        const std::string name = std::string(300, 'a') + "Needle" + std::string(300, 'z');
        CellReader reader;
        const Browsing ui(folder.write("a.dll", dll().exports({name})), "a.dll", Qt::Key_F);
        QTest::keyClicks(ui.find<QLineEdit>("Search"), "needle");
        QTRY_VERIFY(ui.rows("Search results").value(0).contains("Needle"));
        auto* table = ui.find<QTableView>("Search results");
        table->setStyle(&reader);
        table->grab();
        QVERIFY2(reader.seen.join('|').contains("aNeedlez"), qPrintable(reader.seen.join('|')));
        QCOMPARE(table->model()->index(0, 0).data().toString().toStdString(), name);
    }

    void aMissingLibraryShowsWhatIsAskedOfIt() {
        const Nested files;
        const Browsing ui(files.jar, "gone.dll", Qt::Key_5);
        QTRY_COMPARE(ui.rows("Exports"), QStringList("wanted | top.dll | library missing"));
    }

    void aSearchLeadsToTheSymbolByKeyboard() {
        const Nested files;
        Browsing ui(files.jar, "top.dll", Qt::Key_F);
        QTest::keyClicks(QApplication::focusWidget(), "go");
        QTRY_COMPARE(ui.rows("Search results"),
                     QStringList({"gone.dll | library | missing", "ns::good(int) | export | dep.dll",
                                  "ns::good(int) | import | top.dll | found"}));
        ui.press(Qt::Key_Down);
        QCOMPARE(ui.currentNode(), "gone.dll");
        ui.press(Qt::Key_Down);
        ui.press(Qt::Key_Down);
        ui.press(Qt::Key_A, Qt::ControlModifier);
        ui.press(Qt::Key_C, Qt::ControlModifier);
        QTRY_COMPARE(QApplication::clipboard()->text(), "gone.dll\tlibrary\t\tmissing\n"
                                                        "ns::good(int)\texport\tdep.dll\t\n"
                                                        "ns::good(int)\timport\ttop.dll\tfound");
        ui.press(Qt::Key_Return);
        QTRY_COMPARE(ui.rows("Imports"), QStringList("ns::good(int) | dep.dll | found"));

        ui.clickRow("Imports", "good");
        ui.press(Qt::Key_C, Qt::ControlModifier);
        QTRY_COMPARE(QApplication::clipboard()->text(), "ns::good(int)\tdep.dll\tfound");
        // The later of two copies wins, though the first is made on another thread.
        ui.press(Qt::Key_C, Qt::ControlModifier);
        QVERIFY(ui.pickFromMenu(ui.find<QTableView>("Imports"), "Copy the Linker's Name"));
        QTest::qWait(50);
        QCOMPARE(QApplication::clipboard()->text(), "_ZN2ns4goodEi");
        QVERIFY(ui.pickFromMenu(ui.find<QTableView>("Imports"), "Go to Its Library"));
        QCOMPARE(ui.currentNode(), "dep.dll");
        QTRY_COMPARE(ui.text("Exports summary"), "7 exports. 1 shown.");
        QVERIFY2(QFile::remove(QString::fromStdString(files.jar)), "the jar is kept open");
    }

    void visualCppNamesAreShort() {
        TempFolder folder;
        const Report report = inspect({.inputs = {folder.write("a.dll", dll().exports({"?f@C@@QEAAXH@Z"}))}});
        SymbolTables tables(report);
        const auto& exports = tables.of(0).exports;
        const std::string name = std::ranges::find(exports, "?f@C@@QEAAXH@Z", &Symbol::name)->demangled;
        // Without LLVM's demangler, Linux gives the name alone.
        QVERIFY2(name == "void C::f(int)" || name == "C::f", name.c_str());
    }

    void aFileThatIsGoneSaysSo() {
        TempFolder folder;
        const Report report = inspect({.inputs = {folder.write("a.dll", dll())}});
        folder.remove("a.dll");
        QVERIFY(SymbolTables(report).of(0).whyUnread.starts_with("The file cannot be read: "));
    }

    void machONamesLoseTheirUnderscore() {
        TempFolder folder;
        folder.write("libb.dylib", MachOBuilder{.exports = {"__Z1fv"}}.bytes());
        const MachOBuilder top{.needs = {{"@loader_path/libb.dylib", {"__Z1fv", "_g", "_h?"}}}};
        const Browsing ui(folder.write("liba.dylib", top.bytes()), "liba.dylib", Qt::Key_4);
        QTRY_COMPARE(
            ui.rows("Imports"),
            QStringList({"_g | @loader_path/libb.dylib | unresolved", "f() | @loader_path/libb.dylib | found",
                         "_h | @loader_path/libb.dylib | not checked, optional"}));
    }

    void elfImportsAreFoundAnywhereInScope() {
        if (!canBuildElf)
            QSKIP("ELF files are built on x86-64 Linux only");
        TempFolder folder;
        folder.write("libc2.so", library("libc2.so").defines({"deep"}));
        folder.write("libb.so", library("libb.so").defines({"f@@V1"}).needs("libc2.so").runpath("$ORIGIN"));
        folder.write("libd.so", library("libd.so").defines({"other"}));
        const auto top = library("liba.so").needs("libb.so", {"f@V1"}).needs("libd.so").calls("deep");
        const auto path = folder.write(
            "liba.so", ElfBuilder(top).reads("nowhere").readsIfPresent("maybe").runpath("$ORIGIN"));
        const Browsing ui(path, "liba.so", Qt::Key_4);
        QTRY_COMPARE(ui.rows("Imports").value(0), "nowhere | unresolved");
        for (const char* row :
             {"f | libb.so | V1 | found", "deep | libc2.so | found", "maybe | not checked, optional"})
            QVERIFY2(ui.rows("Imports").contains(row), qPrintable(ui.rows("Imports").join('\n')));
    }

    void aRealLibraryAgreesWithNm() {
        const std::string path = "/usr/lib/x86_64-linux-gnu/libstdc++.so.6";
        if (!canBuildElf)
            QSKIP("the library is x86-64 Linux's");
        NEEDS(QFile::exists(path.c_str()), "libstdc++");
        const Report report = inspect({.inputs = {path}});
        SymbolTables tables(report);
        const ModuleSymbols& symbols = tables.of(idOf(report, "libstdc++.so.6"));
        for (const Symbol& symbol : symbols.imports)
            QVERIFY2(symbol.binding == Binding::Found || symbol.optional, symbol.name.c_str());
        for (const bool defined : {false, true}) {
            QProcess nm;
            nm.start("nm",
                     {"-Dj", "--without-symbol-versions", defined ? "--defined-only" : "-u", path.c_str()});
            QVERIFY(nm.waitForFinished());
            QByteArrayList expected = nm.readAll().trimmed().split('\n');
            QByteArrayList names;
            for (const Symbol& symbol : defined ? symbols.exports : symbols.imports)
                names << symbol.name.c_str();
            for (QByteArrayList* list : {&expected, &names})
                std::ranges::sort(*list);
            QCOMPARE(names, expected);
        }
    }
};

QTEST_MAIN(SymbolsTest)
#include "symbols_test.moc"

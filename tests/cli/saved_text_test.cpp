#include "support/fake_windows.h"
#include "support/suite.h"

#include <QJsonDocument>
#include <QProcess>
#include <QStringEncoder>

using namespace loadlens;
using namespace loadlens::test;

namespace {

const std::string stackTrace = "Exception in thread \"main\" java.lang.UnsatisfiedLinkError: "
                               "Q:\\Jörg\\a.dll: Can't find dependent libraries\n"
                               "\tat org.example.Native.<clinit>(Native.java:3)\n";

/// What Notepad's encodings, PowerShell's redirection and a text box make of a text.
std::vector<std::string> asWindowsSavesIt(const std::string& text) {
    const QString lines = QString::fromStdString(text).replace("\n", "\r\n");
    std::vector<std::string> files = {lines.toStdString(), lines.trimmed().toStdString(),
                                      "\r\n" + lines.toStdString() + "\r\n\r\n"};
    for (const auto encoding : {QStringConverter::Utf8, QStringConverter::Utf16LE, QStringConverter::Utf16BE})
        files.push_back(
            QByteArray(QStringEncoder(encoding, QStringConverter::Flag::WriteBom)(lines)).toStdString());
    return files;
}

} // namespace

/// Logs and reports as people save them, through the loadlens program.
class SavedTextTest : public QObject {
    Q_OBJECT

private slots:
    void everyEditorGivesTheSameAnswer() {
        TempFolder folder;
        const auto answer = [&](const char* command, const std::string& bytes) {
            return run({LOADLENS_CLI, {command, folder.write("file", bytes), "--json"}}).output;
        };
        const auto findingsIn = [](const std::string& json) {
            return QJsonDocument::fromJson(QByteArray::fromStdString(json))["findings"];
        };
        const std::string report = answer("explain", stackTrace);
        EXPECT(mentions(report, {"missing-library", "Jörg"}));
        for (const std::string& log : asWindowsSavesIt(stackTrace))
            QCOMPARE(findingsIn(answer("explain", log)), findingsIn(report));
        for (const std::string& saved : asWindowsSavesIt(report))
            QCOMPARE(findingsIn(answer("show", saved)), findingsIn(report));
    }

    void aLogInACodePageIsNamedAsSuch() {
        TempFolder folder;
        // Windows' words for error 126, or their start, in GBK, CP932, CP866 and CP1252.
        for (const char* reason :
             {"\xD5\xD2\xB2\xBB\xB5\xBD\xD6\xB8\xB6\xA8\xB5\xC4\xC4\xA3\xBF\xE9\xA1\xA3",
              "\x8E\x77\x92\xE8\x82\xB3\x82\xEA\x82\xBD\x83\x82\x83\x57\x83\x85\x81\x5B\x83\x8B",
              "\x8D\xA5 \xAD\xA0\xA9\xA4\xA5\xAD \xE3\xAA\xA0\xA7\xA0\xAD\xAD\xEB\xA9",
              "Le module sp\xE9\x63ifi\xE9 est introuvable"}) {
            const std::string log =
                std::string("java.lang.UnsatisfiedLinkError: Q:\\a.dll: ") + reason + "\r\n";
            const Finished result = run({LOADLENS_CLI, {"explain", folder.write("run.log", log)}});
            QCOMPARE(result.status, 2);
            EXPECT(mentions(result.errors, {"run.log is not UTF-8", "paste"}));
        }
    }

    void aLogOnStandardInputIsNotWrittenOver() {
        TempFolder folder;
        const std::string log = folder.write("run.log", stackTrace);
        QProcess loadlens;
        loadlens.setStandardInputFile(QString::fromStdString(log));
        loadlens.start(LOADLENS_CLI, {"explain", "-o", QString::fromStdString(log)});
        QVERIFY(loadlens.waitForFinished());
        QCOMPARE(loadlens.exitCode(), 2);
        QCOMPARE(readFile(log), stackTrace);
    }
};

LOADLENS_TEST(SavedTextTest)
#include "saved_text_test.moc"

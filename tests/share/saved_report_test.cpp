#include "samples.h"
#include "support/suite.h"

#include <loadlens/error.h>
#include <loadlens/share.h>

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

using namespace loadlens;
using namespace loadlens::test;

namespace {

QJsonObject parsed(const std::string& json) {
    return QJsonDocument::fromJson(QByteArray::fromStdString(json)).object();
}

std::string refusalOfBytes(const std::string& bytes) {
    return test::errorOf([&] { parseReport(bytes); });
}

std::string savedWith(const QString& from, const QString& to) {
    return QString::fromStdString(renderJson(fullReport())).replace(from, to).toStdString();
}

/// Whether `whole` has all that `part` has, at any depth.
bool includes(const QJsonValue& whole, const QJsonValue& part) {
    if (part.isArray())
        return std::ranges::equal(whole.toArray().toVariantList(), part.toArray().toVariantList(),
                                  [](const auto& a, const auto& b) {
                                      return includes(QJsonValue::fromVariant(a), QJsonValue::fromVariant(b));
                                  });
    if (!part.isObject())
        return whole == part;
    return std::ranges::all_of(part.toObject().keys(),
                               [&](const QString& key) { return includes(whole[key], part[key]); });
}

/// The keys of `value`, at any depth, that `rule` does not describe.
QStringList undescribed(const QJsonValue& value, QJsonValue rule, const QJsonValue& definitions) {
    if (rule["oneOf"].isArray())
        rule = rule["oneOf"][0];
    if (rule["$ref"].isString())
        rule = definitions[rule["$ref"].toString().section('/', -1)];
    QStringList keys;
    for (const auto& item : value.toArray())
        keys += undescribed(item, rule["items"], definitions);
    for (const QString& key : value.toObject().keys())
        keys += rule["properties"][key].isObject()
                    ? undescribed(value[key], rule["properties"][key], definitions)
                    : QStringList{key};
    return keys;
}

} // namespace

/// Reports as JSON, written and read again.
class SavedReportTest : public QObject {
    Q_OBJECT

private slots:
    void everyFieldComesBack() {
        const Report original = fullReport(hostileMark + "库");
        const Report back = parseReport(renderJson(original));
        QCOMPARE(renderJson(back), renderJson(original));
        // Equal JSON would not show a field that is never written.
        for (const auto format : {ReportFormat::Text, ReportFormat::Html, ReportFormat::Markdown})
            QCOMPARE(render(back, format, {.verbose = true}), render(original, format, {.verbose = true}));
        QVERIFY(back.platform == original.platform && back.platforms[1].platform.musl);
        QCOMPARE(back.run->exitStatus, original.run->exitStatus);
        QVERIFY(back.run->ending == RunEnding::Crashed && back.machine == MachineKind::Root);
        QCOMPARE(back.findings[0].cause, original.findings[0].cause);
        QVERIFY(!back.modules[2].path && !back.edges[1].rule);
    }

    void aReportFromTextAloneComesBack() {
        for (const Platform& platform : {Platform{}, Platform{Os::Windows}}) {
            const Report back = parseReport(renderJson(Report{.platform = platform}));
            QVERIFY(back.platform == platform && !back.run);
        }
    }

    void theSchemaDescribesEveryField() {
        const QJsonObject schema = parsed(readFile(LOADLENS_SCHEMA));
        QCOMPARE(undescribed(parsed(renderJson(fullReport())), schema, schema["$defs"]), QStringList());
        QCOMPARE(undescribed(QJsonObject{{"novel", 1}}, schema, schema["$defs"]), QStringList{"novel"});
    }

    void theFirstReleasesReportOpensWhole() {
        const Report report = readReport(LOADLENS_FORMAT_1);
        QVERIFY(!report.findings.empty() && !report.edges.empty());
        QVERIFY(includes(parsed(renderJson(report)), parsed(readFile(LOADLENS_FORMAT_1))));
    }

    void itOpensAsPowerShellSavesIt() {
        const std::string json = renderJson(fullReport("Müller库"));
        const QString windows = QChar(0xFEFF) + QString::fromStdString(json).replace("\n", "\r\n");
        QCOMPARE(renderJson(parseReport(windows.toStdString())), json);
        const std::string utf16(reinterpret_cast<const char*>(windows.utf16()), 2 * windows.size());
        QCOMPARE(renderJson(parseReport(utf16)), json);
        EXPECT(mentions(refusalOfBytes(utf16.substr(2)), {"UTF-16"}));
        EXPECT(mentions(refusalOfBytes(windows.mid(1).toLatin1().toStdString()), {"save it as UTF-8"}));
    }

    void whatIsWrongIsNamed() {
        const std::vector<std::pair<std::string, std::string>> bytesAndCause = {
            {"", "empty"},
            {"FAILS  a.dll", "--json"},
            {renderJson(fullReport()).substr(0, 900), "damaged"},
            {R"({"schema": 1, "devices": []})", "no report"},
            {R"({"a": )" + std::string(100'000, '['), "deep"},
            {savedWith(R"("schema": 1)", R"("schema": 2)"), "schema 2, which needs a newer Loadlens"},
            {savedWith(R"("to": 2)", R"("to": 5)"), "edges[1].to is out of range"},
            {savedWith(R"("from": 1)", R"("from": -1)"), "edges[1].from is out of range"},
            {savedWith(R"("to": 2)", R"("to": 18446744073709551615)"), "edges[1].to is out of range"},
            {savedWith(R"("chain": [)", R"("chain": [9,)"), "findings[0].chain[0]"},
            {savedWith(R"("chain": [)", R"("chain": [null,)"), "findings[0].chain[0]"},
            {savedWith("\"edges\": [\n        1", R"("edges": [3)"), "findings[0].edges[0]"},
            {savedWith(R"("missing")", R"("lost")"), R"(modules[2].status has the unknown value "lost")"},
            {savedWith("linux-musl-arm64", "plan9-arm64"), "platforms[1].platform"},
            {savedWith(R"("root": true)", R"("root": "yes")"), "modules[0].root should be true or false"},
            {savedWith(R"("modules")", R"("parts")"), "modules is missing"}};
        for (const auto& [bytes, cause] : bytesAndCause)
            EXPECT(mentions(refusalOfBytes(bytes), {cause}));
    }

    void addedFieldsAreIgnoredAndControlCharactersSpelledOut() {
        const Report report =
            parseReport(savedWith(R"("headline": ")", R"("novel": [{}], "headline": "\u001b[2J\n)"));
        QVERIFY(report.headline.starts_with(R"(\u001b[2J\u000ajni.dll)"));
    }
};

LOADLENS_TEST(SavedReportTest)
#include "saved_report_test.moc"

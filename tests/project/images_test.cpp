#include "windows_app.h"

using namespace loadlens;
using namespace loadlens::test;

namespace {

class JpackagedApp : public WindowsApp {
public:
    JpackagedApp() {
        installJdk("Shop App/runtime");
        remove("Shop App/runtime/bin/java.exe");
        write("Shop App/Shop.exe", exe());
        write("Shop App/app/shop.jar", jar());
        write("Shop App/app/Shop.cfg", settings);
    }

    const std::string settings = "[Application]\r\napp.classpath=$APPDIR\\shop.jar\r\napp.mainclass=demo."
                                 "Main\r\n\r\n[JavaOptions]\r\n";
};

} // namespace

class ImagesTest : public QObject {
    Q_OBJECT

private slots:
    void theLauncherAddsItsOwnFolders() {
        JpackagedApp app;
        app.write("Shop App/app/hello.dll", WindowsApp::library().imports("dep.dll").imports("jawt.dll"));
        const std::string dependency = app.write("Shop App/app/dep.dll", dll());
        const std::string ofRuntime = app.write("Shop App/runtime/bin/jawt.dll", dll());
        for (const auto* part : {"Shop App", "Shop App/Shop.exe"}) {
            const Report report = app.check(part);
            EXPECT(loadsHello(report));
            EXPECT(resolves(report, "dep.dll", dependency));
            EXPECT(resolves(report, "jawt.dll", ofRuntime));
            EXPECT(mentions(report.host.path, {"Shop.exe"}));
            QVERIFY(report.toTrace.has_value());
        }
    }

    void theFixGoesIntoItsSettings() {
        JpackagedApp app;
        app.write("Shop App/app/native/hello.dll", WindowsApp::library());
        const Report report = app.check("Shop App");
        EXPECT(missesHello(report, {"java-options=-Djava.library.path=$APPDIR/native"}));
        app.write("Shop App/app/Shop.cfg", app.settings + report.findings.front().fixes.front().command);
        EXPECT(loadsHello(app.check("Shop App")));
    }

    void itTakesNoOtherRuntime() {
        JpackagedApp app;
        app.write("Shop App/app/hello.dll", WindowsApp::library());
        app.remove("Shop App/runtime/bin/server/jvm.dll");
        EXPECT(findsOnly(app.check("Shop App"), {FindingCode::MissingLibrary, "jvm.dll"}));
    }

    void aFolderCanBeTheHost() {
        JpackagedApp app;
        app.installPython("python");
        app.write("venv/pyvenv.cfg", "home = " + app.path("python"));
        app.write("venv/Scripts/python.exe", exe());
        Request request = app.about("shop/native/hello.dll");
        for (const auto& [folder, kind] : {std::pair{"Shop App", HostKind::Java},
                                           {"Program Files/jdk", HostKind::Java},
                                           {"python", HostKind::Python},
                                           {"venv", HostKind::Python}}) {
            request.host = app.path(folder);
            const Report report = predict(request);
            QVERIFY(report.host.kind == kind);
            EXPECT(mentions(report.host.path, {app.path(folder)}));
        }
        request.host = app.path("shop");
        EXPECT(mentions(refusalOf(request), {"no JDK, Python, Node, .NET or application image"}));
    }

    void aCutJimageIsDamaged() {
        WindowsApp app;
        app.write("image/modules", "\xDA\xDA\xFE\xCA" + std::string(24, '\x7F'));
        EXPECT(finds(app.check("image/modules"), {FindingCode::DamagedFile, "modules"}));
    }
};

LOADLENS_TEST(ImagesTest)
#include "images_test.moc"

import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;

/** Takes the steps of a try in a real JVM; records.h has the protocol. It avoids NIO, which loads libraries of its own. */
public final class LoadlensTry {
    public static void main(String[] arguments) throws IOException {
        File steps = new File(arguments[0], "steps");
        byte[] bytes = new byte[(int) steps.length()];
        new java.io.DataInputStream(new FileInputStream(steps)).readFully(bytes);
        String[] fields = new String(bytes, "UTF-8").split("\0", -1);
        File results = new File(arguments[0], "results");
        tell(results, "ready", "");
        for (int i = 0; i + 3 < fields.length; i += 4) {
            try {
                tell(results, take(fields[i], fields[i + 3]) ? "loaded" : "absent", "");
            } catch (InvocationTargetException wrapper) {
                tellError(results, fields[i], wrapper.getCause());
            } catch (Throwable error) {
                tellError(results, fields[i], error);
            }
        }
        // A library's threads and exit handlers must not turn a good load into a hang.
        Runtime.getRuntime().halt(0);
    }

    /** False when there is no such class or method. */
    private static boolean take(String kind, String name) throws ReflectiveOperationException {
        if (kind.equals("name")) {
            System.loadLibrary(name);
        } else if (!isEntryPoint(kind)) {
            System.load(name);
        } else {
            int end = kind.equals("call") ? name.lastIndexOf('.') : name.length();
            ClassLoader loader = LoadlensTry.class.getClassLoader();
            Method method;
            try {
                Class<?> owner = Class.forName(name.substring(0, end), false, loader);
                method = kind.equals("call") ? owner.getMethod(name.substring(end + 1)) : null;
            } catch (ClassNotFoundException | NoSuchMethodException absent) {
                return false;
            }
            Class.forName(name.substring(0, end), true, loader);
            if (method != null) {
                // The class itself need not be public.
                method.setAccessible(true);
                method.invoke(null);
            }
        }
        return true;
    }

    private static boolean isEntryPoint(String kind) {
        return kind.equals("class") || kind.equals("call");
    }

    private static void tellError(File results, String kind, Throwable error) throws IOException {
        List<Throwable> chain = new ArrayList<>();
        collect(error, chain);
        Throwable link = null;
        Throwable lacking = null;
        Throwable root = error;
        for (Throwable each : chain) {
            // Frameworks try java.library.path before or after the file that they unpacked, which tells more.
            if (each instanceof UnsatisfiedLinkError && (link == null || namesFile(each) || !namesFile(link))) {
                link = each;
            }
            if (each instanceof ClassNotFoundException) {
                lacking = each;
            }
            if (each == root.getCause()) {
                root = each;
            }
        }
        if (link != null) {
            tell(results, "failed", link.toString());
        } else if (lacking != null) {
            tell(results, "lacks", lacking.toString());
        } else if (isEntryPoint(kind)) {
            tell(results, "threw", root.toString());
        } else {
            tell(results, error instanceof NoClassDefFoundError ? "lacks" : "failed", error.toString());
        }
    }

    private static boolean namesFile(Throwable error) {
        String text = error.toString();
        return text.contains(System.getProperty("java.io.tmpdir")) && !text.contains(" in java.library.path");
    }

    private static void collect(Throwable error, List<Throwable> chain) {
        if (error != null && !chain.contains(error)) {
            chain.add(error);
            collect(error.getCause(), chain);
            for (Throwable suppressed : error.getSuppressed()) {
                collect(suppressed, chain);
            }
        }
    }

    /** Opens the file anew, since start-up code may close every descriptor. */
    private static void tell(File results, String kind, String text) throws IOException {
        try (OutputStream stream = new FileOutputStream(results, true)) {
            stream.write(String.join("\0", kind, "0", "0", text.replace('\0', ' '), "").getBytes("UTF-8"));
        }
    }
}

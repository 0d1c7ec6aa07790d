package judge.suite;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.net.URL;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.TimeZone;
import java.util.TreeMap;

/** What one test could leave for the next in a JVM: static fields, the JVM's settings, threads and files. */
final class Surroundings {
    /** These keep nothing of a test, and are slow to load. */
    private static final String[] SHARED = {
        "java.", "javax.", "jdk.", "sun.", "com.sun.", "org.junit.", "junit.", "org.opentest4j.", "org.apiguardian.",
        "org.hamcrest.", "org.assertj.", "org.mockito.", "net.bytebuddy.", "org.objenesis.", "judge.suite."
    };

    private final Map<String, byte[]> classes = new HashMap<>();
    private final PrintStream out = System.out;
    private final Properties properties = (Properties) System.getProperties().clone();
    private final Locale locale = Locale.getDefault();
    private final int threads = Thread.activeCount();
    private final TreeMap<File, Long> files = filesBelow(new File("."), new TreeMap<>());
    private final ByteArrayOutputStream errors = new ByteArrayOutputStream();

    private final class FreshLoader extends ClassLoader {
        FreshLoader() {
            super(Surroundings.class.getClassLoader());
        }

        @Override
        protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            Class<?> loaded = findLoadedClass(name);
            if (loaded != null) return loaded;
            byte[] bytes = Words.startsWithAny(name, SHARED) ? null : bytesOf(name);
            return bytes == null ? super.loadClass(name, resolve) : defineClass(name, bytes, 0, bytes.length, Surroundings.class.getProtectionDomain());
        }

        private byte[] bytesOf(String name) throws ClassNotFoundException {
            URL place = classes.containsKey(name) ? null : getResource(name.replace('.', '/').concat(".class"));
            if (place != null && !place.getProtocol().equals("jrt")) {
                try (InputStream file = place.openStream()) {
                    classes.put(name, readAll(file));
                } catch (IOException unreadable) {
                    throw new ClassNotFoundException(name, unreadable);
                }
            }
            return classes.get(name);
        }
    }

    void begin() throws IOException {
        errors.reset();
        // Closing it must not close the next test's.
        System.setOut(new PrintStream(out, true, "UTF-8") {
            @Override
            public void close() {
                flush();
            }
        });
        System.setErr(new PrintStream(errors, true, "UTF-8"));
        Thread.currentThread().setContextClassLoader(new FreshLoader());
    }

    String errors() throws IOException {
        return ",\"stderr\":".concat(Words.quoted(errors.toString("UTF-8")));
    }

    /** Whether all is as it was. */
    boolean restore() {
        System.setIn(new java.io.ByteArrayInputStream(new byte[0]));
        System.setProperties((Properties) properties.clone());
        if (!Locale.getDefault().equals(locale) || !Locale.getDefault(Locale.Category.FORMAT).equals(locale)) Locale.setDefault(locale);
        TimeZone.setDefault(null);
        Thread.interrupted();
        TreeMap<File, Long> now = filesBelow(new File("."), new TreeMap<>());
        for (File file : new TreeMap<>(now).descendingKeySet()) {
            if (!files.containsKey(file) && file.delete()) now.remove(file);
        }
        return now.equals(files) && Thread.activeCount() == threads;
    }

    private static TreeMap<File, Long> filesBelow(File folder, TreeMap<File, Long> found) {
        File[] entries = folder.listFiles();
        for (File entry : entries == null ? new File[0] : entries) {
            found.put(entry, entry.isDirectory() ? 0 : entry.lastModified() + entry.length() + (entry.canWrite() ? 1 : 0));
            if (entry.isDirectory() && !Files.isSymbolicLink(entry.toPath())) filesBelow(entry, found);
        }
        return found;
    }

    private static byte[] readAll(InputStream stream) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        byte[] block = new byte[4096];
        for (int count; (count = stream.read(block)) > 0; ) bytes.write(block, 0, count);
        return bytes.toByteArray();
    }

    private static String[] wordsOf(String path) {
        try (InputStream file = new FileInputStream(path)) {
            return new String(readAll(file), "UTF-8").split(" ");
        } catch (IOException absent) {
            return new String[0];
        }
    }

    static double processSeconds() {
        String[] fields = wordsOf("/proc/self/stat");
        return fields.length < 15 ? 0 : (Long.parseLong(fields[13]) + Long.parseLong(fields[14])) / 100.0;
    }

    static double threadSeconds() {
        String[] fields = wordsOf("/proc/thread-self/schedstat");
        return fields.length < 2 ? 0 : Long.parseLong(fields[0]) / 1e9;
    }
}

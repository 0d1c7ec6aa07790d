import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.io.RandomAccessFile;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystems;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/**
 * Runs one program many times, each with a class loader of its own. `sandbox/helpers/server.rs` has the protocol.
 *
 * <p>The program's classes get this class in place of `java/lang/System`, whose name is as long. So `exit` ends only
 * the run. Wherever a cold run might differ, the JVM halts. No string is joined with `+`, which is slow to start.
 */
public final class JudgeWarmProgram extends ClassLoader {
    public static InputStream in;
    public static PrintStream out, err;

    private static final String NAME = "JudgeWarmProgram", CONSTANT = "\1\0\20";
    private static final Charset BYTES = StandardCharsets.ISO_8859_1;
    private static final int LARGEST = 180 << 10;
    private static final FileInputStream REQUESTS = new FileInputStream(FileDescriptor.err);
    private static final FileOutputStream REPLIES = new FileOutputStream(FileDescriptor.err);
    private static final byte[] REQUEST = new byte[LARGEST];
    private static final Map<String, byte[]> CLASSES = new HashMap<>();
    private static String folder, mainClass;
    private static int threads;
    private static final Printed OUTPUT = new Printed(), ERRORS = new Printed();

    public static void exit(int code) {
        reply(code & 255);
        // The program must not go on, not even into a `finally`, so the later runs are made from here.
        serve();
    }

    public static void setIn(InputStream stream) {
        in = stream;
    }

    public static void arraycopy(Object from, int start, Object to, int at, int count) {
        System.arraycopy(from, start, to, at, count);
    }

    public static long nanoTime() {
        return System.nanoTime();
    }

    public static long currentTimeMillis() {
        return System.currentTimeMillis();
    }

    public static String lineSeparator() {
        return System.lineSeparator();
    }

    private static final class Printed extends ByteArrayOutputStream {
        @Override
        public synchronized void write(byte[] bytes, int start, int length) {
            require(count + length < LARGEST);
            super.write(bytes, start, length);
        }

        /** Made as the JVM makes `System.out`. */
        PrintStream open(String encoding) throws IOException {
            reset();
            String charset = System.getProperty(encoding, Charset.defaultCharset().name());
            return new PrintStream(new BufferedOutputStream(this), true, charset);
        }
    }

    private static final class Input extends ByteArrayInputStream {
        Input(int start, int end) {
            super(REQUEST, start, end - start);
        }

        /** A file lets a program skip past its end. */
        @Override
        public synchronized long skip(long length) {
            require(length <= available());
            return super.skip(length);
        }
    }

    private JudgeWarmProgram() {
        super(getSystemClassLoader().getParent());
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        if (name.equals(NAME)) return JudgeWarmProgram.class;
        if (!CLASSES.containsKey(name)) {
            try (RandomAccessFile file = new RandomAccessFile(new File(folder, name.replace('.', '/').concat(".class")), "r")) {
                byte[] bytes = new byte[(int) file.length()];
                file.readFully(bytes);
                String changed = new String(bytes, BYTES).replace(CONSTANT.concat("java/lang/System"), CONSTANT.concat(NAME));
                CLASSES.put(name, changed.getBytes(BYTES));
            } catch (IOException absent) {
                throw new ClassNotFoundException(name);
            }
        }
        return defineClass(name, CLASSES.get(name), 0, CLASSES.get(name).length);
    }

    public static void main(String[] words) throws IOException {
        folder = words[0];
        mainClass = words[1];
        threads = Thread.activeCount();
        // These need its own folder and its working folder, which are out of reach once runs begin.
        JudgeWarmProgram.class.getDeclaredClasses();
        FileSystems.getDefault();
        REPLIES.write("ready 0 0 0".getBytes(BYTES));
        serve();
    }

    private static void serve() {
        try {
            for (int length; (length = REQUESTS.read(REQUEST)) > 0; ) reply(run(length));
        } catch (Throwable unusual) {
            require(false);
        }
        require(false);
    }

    /** Returns the exit code. */
    private static int run(int length) throws Exception {
        String request = new String(REQUEST, 0, length, BYTES);
        int at = request.indexOf(0) + 1;
        String[] words = new String[Integer.parseInt(request.substring(0, at - 1))];
        for (int word = 0; word < words.length; word++) {
            int end = request.indexOf(0, at);
            words[word] = new String(REQUEST, at, end - at, System.getProperty("sun.jnu.encoding"));
            at = end + 1;
        }
        in = new BufferedInputStream(new Input(at, length));
        System.setOut(out = OUTPUT.open("stdout.encoding"));
        System.setErr(err = ERRORS.open("stderr.encoding"));
        Method main = Class.forName(mainClass, false, new JudgeWarmProgram()).getDeclaredMethod("main", String[].class);
        require(Modifier.isPublic(main.getModifiers()) && Modifier.isStatic(main.getModifiers()) && main.getReturnType() == void.class);
        main.setAccessible(true);
        try {
            main.invoke(null, (Object) Arrays.copyOfRange(words, 1, words.length));
            return 0;
        } catch (InvocationTargetException wrapped) {
            Throwable error = wrapped.getCause();
            require(error instanceof Exception && error.getCause() == null && error.getSuppressed().length == 0);
            error.setStackTrace(ownFrames(error.getStackTrace()));
            err.print("Exception in thread \"main\" ");
            error.printStackTrace(err);
            return 1;
        }
    }

    private static StackTraceElement[] ownFrames(StackTraceElement[] frames) {
        int own = 0;
        while (own < frames.length && !frames[own].getClassName().contains(".reflect.")) own++;
        require(own > 0 && own < frames.length && frames[own - 1].getClassName().equals(mainClass));
        return Arrays.copyOf(frames, own);
    }

    private static void reply(int code) {
        try {
            int printed = OUTPUT.size() + ERRORS.size();
            out.flush();
            err.flush();
            String texts = OUTPUT.toString(BYTES.name()).concat(ERRORS.toString(BYTES.name()));
            // What is not flushed yet may be lost in a cold run. A trace or a failed cast may show this class.
            require(texts.length() == printed && printed < LARGEST && !texts.contains(NAME) && Thread.activeCount() == threads);
            REPLIES.write(new StringBuilder().append(code).append(' ').append(OUTPUT.size()).append('\n').append(texts).toString().getBytes(BYTES));
        } catch (Throwable unusual) {
            require(false);
        }
    }

    private static void require(boolean isAsCold) {
        if (!isAsCold) Runtime.getRuntime().halt(1);
    }
}

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.StringTokenizer;

/** Calls one method of a solution. It joins no strings with `+`, which is slow to start. */
public final class JudgeCall {
    private static final String[] CLASSES = {/* classes */};
    private static final Class<?>[] TYPES = {/* types */};
    private static final ClassLoader LOADER = JudgeCall.class.getClassLoader();
    private static final boolean IS_WARM = LOADER.getClass().getName().equals("JudgeWarmProgram");
    private static final PrintStream PRINTED = System.out;
    private static StringTokenizer words;
    private static String mark;

    public static void main(String[] unused) throws Exception {
        ByteArrayOutputStream request = new ByteArrayOutputStream();
        byte[] block = new byte[8192];
        for (int count; (count = System.in.read(block)) > 0; ) request.write(block, 0, count);
        int code = call(request.toString("UTF-8"));
        if (!IS_WARM) Runtime.getRuntime().halt(code);
        if (code != 0) System.exit(code);
    }

    /** Returns the exit code. */
    private static int call(String request) throws Exception {
        words = new StringTokenizer(request);
        mark = words.nextToken();
        String name = words.nextToken();
        words.nextToken();
        words.nextToken();
        Object[] arguments = new Object[TYPES.length];
        for (int at = 0; at < TYPES.length; at++) arguments[at] = read(TYPES[at]);
        boolean wantsArguments = (Boolean) read(boolean.class);
        System.setIn(new ByteArrayInputStream(request.substring(request.indexOf('\n') + 1).getBytes("UTF-8")));
        say("loaded", true);
        Method method = find(name);
        if (method == null) return end("mismatch", new String[] {"declare it as `/* wanted */`"}, 0);
        method.setAccessible(true);
        try {
            Object value = method.invoke(null, arguments);
            if (wantsArguments) say("after", arguments);
            return end("returned", value, 0);
        } catch (InvocationTargetException | ExceptionInInitializerError wrapped) {
            // The JVM may be harmed, so the server must give the run up.
            if (IS_WARM && wrapped.getCause() instanceof Error) throw (Error) wrapped.getCause();
            return raised(wrapped.getCause());
        }
    }

    private static Method find(String name) throws ClassNotFoundException {
        Method best = null;
        for (String owner : CLASSES) {
            try {
                Method method = Class.forName(owner, false, LOADER).getDeclaredMethod(name, TYPES);
                if (Modifier.isStatic(method.getModifiers()) && openness(method) > openness(best)) best = method;
            } catch (NoSuchMethodException elsewhere) {
                continue;
            }
        }
        return best;
    }

    /** Of namesakes, the one that is meant is the one that others can call. */
    private static int openness(Method method) {
        if (method == null) return -1;
        int own = Modifier.isPublic(method.getModifiers()) ? 4 : Modifier.isPrivate(method.getModifiers()) ? 0 : 2;
        return own + (Modifier.isPublic(method.getDeclaringClass().getModifiers()) ? 1 : 0);
    }

    private static int raised(Throwable error) throws IOException {
        List<StackTraceElement> frames = new ArrayList<>();
        for (StackTraceElement frame : error.getStackTrace()) {
            String owner = frame.getClassName();
            if (owner.equals("JudgeCall")) break;
            if (!owner.contains(".reflect.")) frames.add(frame);
        }
        error.setStackTrace(frames.toArray(new StackTraceElement[0]));
        System.err.print("Exception in thread \"main\" ");
        error.printStackTrace();
        List<String> names = new ArrayList<>();
        for (Class<?> kind = error.getClass(); kind != Object.class; kind = kind.getSuperclass()) names.add(kind.getSimpleName());
        // The Python errors that Java's own stand for.
        if (error instanceof IllegalArgumentException) names.add("ValueError");
        if (error instanceof ArithmeticException) names.add("ZeroDivisionError");
        if (error instanceof IndexOutOfBoundsException) names.add("IndexError");
        if (error instanceof NoSuchElementException) names.add("KeyError");
        return end("raised", names, 1);
    }

    private static Object read(Class<?> type) throws IOException {
        String rest = words.nextToken().substring(1);
        if (type == long.class) return Long.valueOf(rest);
        if (type == int.class) return Integer.valueOf(rest);
        if (type == double.class) return Double.valueOf(rest);
        if (type == boolean.class) return rest.equals("1");
        if (type == String.class) {
            byte[] bytes = new byte[rest.length() / 2];
            for (int at = 0; at < bytes.length; at++) bytes[at] = (byte) Integer.parseInt(rest.substring(2 * at, 2 * at + 2), 16);
            return new String(bytes, "UTF-8");
        }
        Object items = Array.newInstance(type.getComponentType(), Integer.parseInt(rest));
        for (int at = 0; at < Array.getLength(items); at++) Array.set(items, at, read(type.getComponentType()));
        return items;
    }

    private static void write(Object value, StringBuilder line, int depth) throws IOException {
        if (value instanceof List) value = ((List<?>) value).toArray();
        if (value == null) {
            line.append(" n");
        } else if (value instanceof Boolean) {
            line.append((Boolean) value ? " b1" : " b0");
        } else if (value instanceof Long || value instanceof Integer || value instanceof Short || value instanceof Byte) {
            line.append(" i").append(value);
        } else if (value instanceof Double || value instanceof Float) {
            line.append(" f").append(((Number) value).doubleValue());
        } else if (value.getClass().isArray() && depth <= 64) {
            line.append(" a").append(Array.getLength(value));
            for (int at = 0; at < Array.getLength(value); at++) write(Array.get(value, at), line, depth + 1);
        } else {
            boolean isText = value instanceof String || value instanceof Character;
            line.append(isText ? " s" : " o");
            for (byte part : (isText ? value.toString() : value.getClass().getSimpleName().concat(" object")).getBytes("UTF-8")) {
                line.append(Character.forDigit(part >> 4 & 15, 16)).append(Character.forDigit(part & 15, 16));
            }
        }
    }

    private static void say(String kind, Object value) throws IOException {
        StringBuilder line = new StringBuilder(mark).append(' ').append(kind);
        write(value, line, 0);
        PRINTED.write(line.append('\n').toString().getBytes("UTF-8"));
        PRINTED.flush();
    }

    private static int end(String kind, Object value, int code) throws IOException {
        say(kind, value);
        return code;
    }
}

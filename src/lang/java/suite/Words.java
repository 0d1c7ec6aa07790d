package judge.suite;

import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TestIdentifier;

/** Tests and their outcomes, as fields of JSON. */
final class Words {
    private static final String[] FRAMEWORK = {"org.junit.", "junit.", "org.hamcrest.", "java.", "jdk.", "sun.", "judge.suite."};
    private static final String UNCOMPILED = "uncompiled: ";

    private static MethodSource method(TestIdentifier test) {
        Object source = test.getSource().orElse(null);
        return source instanceof MethodSource ? (MethodSource) source : null;
    }

    static String family(TestIdentifier test) {
        MethodSource method = method(test);
        return method == null ? "-" : method.getClassName() + "." + method.getMethodName();
    }

    static String described(TestIdentifier test) {
        String name = test.getDisplayName();
        String rest = "";
        MethodSource method = method(test);
        if (method != null) {
            String owner = method.getClassName().replaceAll(".*[.$]", "");
            name = method.getMethodName() + test.getLegacyReportingName().replaceAll("(?s)^.*?((\\[\\d+])*)$", "$1");
            try {
                Class<?> own = Class.forName(method.getClassName(), false, Words.class.getClassLoader());
                // One of a static nested class leaves the plain name to the file's own.
                if (own.isMemberClass() && Modifier.isStatic(own.getModifiers())) name = owner + "." + name;
                rest = grading(own, method.getMethodName());
            } catch (ClassNotFoundException | LinkageError unknown) {
                rest = "";
            }
            rest += ",\"owner\":" + quoted(owner);
            String shown = test.getDisplayName();
            if (!shown.startsWith(method.getMethodName()) && !shown.startsWith("[")) rest += ",\"title\":" + quoted(shown);
        }
        return "{\"id\":" + quoted(test.getUniqueId()) + ",\"family\":" + quoted(family(test)) + ",\"name\":" + quoted(name)
                + ",\"parameter\":" + quoted(test.getDisplayName().replaceFirst("^\\[\\d+\\] ", "")) + rest + "}";
    }

    /** What a GradedTest annotation, as Gradescope's autograders have it, says of a test. */
    private static String grading(Class<?> own, String name) {
        for (Method method : own.getDeclaredMethods()) {
            for (Annotation mark : method.getName().equals(name) ? method.getAnnotations() : new Annotation[0]) {
                if (mark.annotationType().getSimpleName().equals("GradedTest")) {
                    Object weight = member(mark, "max_score", member(mark, "points", null));
                    String visibility = member(mark, "visibility", "visible").toString().toLowerCase(java.util.Locale.ROOT);
                    return ",\"weight\":" + weight + ",\"visibility\":" + quoted(visibility);
                }
            }
        }
        String found = own.getSuperclass() == null ? "" : grading(own.getSuperclass(), name);
        for (Class<?> implemented : own.getInterfaces()) found = found.isEmpty() ? grading(implemented, name) : found;
        return found;
    }

    private static Object member(Annotation mark, String name, Object otherwise) {
        try {
            Method member = mark.annotationType().getMethod(name);
            member.setAccessible(true);
            return member.invoke(mark);
        } catch (ReflectiveOperationException absent) {
            return otherwise;
        }
    }

    static String fault(Throwable thrown, boolean isAborted) {
        StringBuilder trace = new StringBuilder();
        int causes = 0;
        for (Throwable cause = thrown; cause != null && causes++ < 4; cause = cause.getCause()) {
            if (cause instanceof LinkageError && String.valueOf(cause.getMessage()).startsWith(UNCOMPILED)) {
                return outcome("uncompiled", "") + ",\"trace\":" + quoted(cause.getMessage().substring(UNCOMPILED.length()));
            }
            trace.append(cause == thrown ? "" : "\ncaused by ").append(cause);
            int shown = 0;
            for (StackTraceElement frame : cause.getStackTrace()) {
                if (!startsWithAny(frame.getClassName(), FRAMEWORK) && shown++ < 8) {
                    trace.append("\n  at ").append(frame.getClassName()).append('.').append(frame.getMethodName());
                    trace.append('(').append(frame.getFileName()).append(':').append(frame.getLineNumber()).append(')');
                }
            }
        }
        boolean failed = thrown instanceof AssertionError;
        String message = failed && thrown.getMessage() != null ? thrown.getMessage() : thrown.toString();
        return outcome(isAborted ? "skipped" : failed ? "failed" : "error", message).concat(",\"trace\":").concat(quoted(trace.toString()));
    }

    static String unfit(Throwable thrown) {
        StringBuilder said = new StringBuilder("JUnit cannot start on Java ").append(System.getProperty("java.version"));
        said.append(" with these jars; give all of one version of JUnit, or none:");
        for (String entry : System.getProperty("java.class.path").split(":")) {
            if (entry.contains("junit")) said.append(' ').append(new java.io.File(entry).getName());
        }
        return said.append('\n').append(thrown).append(thrown.getCause() == null ? "" : "\n" + thrown.getCause()).toString();
    }

    static boolean startsWithAny(String name, String[] starts) {
        for (String start : starts) {
            if (name.startsWith(start)) return true;
        }
        return false;
    }

    static String outcome(String status, String message) {
        return "\"status\":\"".concat(status).concat("\",\"message\":").concat(quoted(message));
    }

    static String quoted(String text) {
        StringBuilder json = new StringBuilder("\"");
        for (char c : text.substring(0, Math.min(text.length(), 20000)).toCharArray()) {
            if (c < ' ' || c == '"' || c == '\\') json.append(c < 16 ? "\\u000" : "\\u00").append(Integer.toHexString(c));
            else json.append(c);
        }
        return json.append('"').toString();
    }
}

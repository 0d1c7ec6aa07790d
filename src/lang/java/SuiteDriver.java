package judge.suite;

import java.io.FileOutputStream;
import java.io.PrintStream;
import java.lang.annotation.Annotation;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/**
 * Lists the tests of some classes, or runs one of them: CLASSES FILE [ID]. Listing runs them too,
 * since parameterized and dynamic tests are made only then.
 */
public final class SuiteDriver implements TestExecutionListener {
    private static final List<String> FRAMEWORK =
            Arrays.asList("org.junit.", "junit.", "org.hamcrest.", "java.", "jdk.", "sun.", "judge.suite.");

    private final String chosen;
    private final Map<String, String> listed = new LinkedHashMap<>();
    private TestPlan plan;
    private boolean passed;
    private String fault;

    private SuiteDriver(String chosen) {
        this.chosen = chosen;
    }

    public static void main(String[] arguments) throws Exception {
        SuiteDriver driver = new SuiteDriver(arguments[2]);
        PrintStream out = System.out;
        PrintStream err = System.err;
        try (FileOutputStream result = new FileOutputStream(".suite-result.json")) {
            result.write(("{" + driver.run(arguments[0].split(",")) + "}").getBytes(StandardCharsets.UTF_8));
        }
        out.flush();
        err.flush();
        // A thread that is still running must not hold up a test that is over.
        Runtime.getRuntime().halt(0);
    }

    private String run(String[] classes) {
        LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request();
        if (chosen.isEmpty()) {
            Arrays.stream(classes).forEach(name -> request.selectors(DiscoverySelectors.selectClass(name)));
        } else {
            request.selectors(DiscoverySelectors.selectUniqueId(chosen));
        }
        LauncherFactory.create().execute(request.build(), this);
        if (fault != null) {
            return fault;
        } else if (passed || chosen.isEmpty()) {
            return outcome("passed", "") + ",\"tests\":[" + String.join(",", listed.values()) + "]";
        }
        return outcome("error", "the test was not found with this solution");
    }

    @Override
    public void testPlanExecutionStarted(TestPlan started) {
        plan = started;
    }

    @Override
    public void executionSkipped(TestIdentifier test, String reason) {
        list(test);
        plan.getDescendants(test).forEach(this::list);
        if (fault == null && isChosen(test)) {
            fault = outcome("skipped", String.valueOf(reason));
        }
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        list(test);
        TestExecutionResult.Status status = result.getStatus();
        if (status == TestExecutionResult.Status.SUCCESSFUL) {
            passed |= test.getUniqueId().equals(chosen);
            return;
        }
        Throwable thrown = result.getThrowable().orElseGet(AssertionError::new);
        boolean aborted = status == TestExecutionResult.Status.ABORTED;
        boolean spoilsList = chosen.isEmpty() && !test.isTest() && !aborted;
        if (fault == null && (isChosen(test) || spoilsList)) {
            boolean failed = thrown instanceof AssertionError;
            String message = failed && thrown.getMessage() != null ? thrown.getMessage() : thrown.toString();
            fault = outcome(aborted ? "skipped" : failed ? "failed" : "error", message)
                    + ",\"trace\":" + quoted(trace(thrown));
        }
        if (thrown instanceof OutOfMemoryError) {
            System.err.println(thrown);
        }
    }

    /** Whether it is the chosen test, or holds it. */
    private boolean isChosen(TestIdentifier test) {
        return chosen.equals(test.getUniqueId()) || chosen.startsWith(test.getUniqueId() + "/");
    }

    private void list(TestIdentifier test) {
        if (!chosen.isEmpty() || !test.isTest()) {
            return;
        }
        String name = test.getDisplayName();
        String rest = "";
        Object source = test.getSource().orElse(null);
        if (source instanceof MethodSource) {
            MethodSource method = (MethodSource) source;
            String owner = method.getClassName().replaceAll(".*[.$]", "");
            name = method.getMethodName() + test.getLegacyReportingName().replaceAll("^.*?((\\[\\d+])*)$", "$1");
            rest = ",\"owner\":" + quoted(owner) + grading(method);
        }
        String id = test.getUniqueId();
        listed.put(id, "{\"id\":" + quoted(id) + ",\"name\":" + quoted(name) + rest + "}");
    }

    /** What a GradedTest annotation, as Gradescope's autograders have it, says of a test. */
    private static String grading(MethodSource method) {
        Annotation[] annotations;
        try {
            annotations = method.getJavaMethod().getAnnotations();
        } catch (RuntimeException notFound) {
            return "";
        }
        for (Annotation mark : annotations) {
            if (mark.annotationType().getSimpleName().equals("GradedTest")) {
                Object weight = member(mark, "max_score", member(mark, "points", null));
                boolean hidden = !member(mark, "visibility", "visible").toString().equalsIgnoreCase("visible");
                return ",\"weight\":" + weight + ",\"hidden\":" + hidden;
            }
        }
        return "";
    }

    private static Object member(Annotation mark, String name, Object otherwise) {
        try {
            java.lang.reflect.Method member = mark.annotationType().getMethod(name);
            member.setAccessible(true);
            return member.invoke(mark);
        } catch (ReflectiveOperationException absent) {
            return otherwise;
        }
    }

    /** With only those frames that are in the tests or the solution. */
    private static String trace(Throwable thrown) {
        List<String> lines = new ArrayList<>();
        for (Throwable cause = thrown; cause != null && lines.size() < 30; cause = cause.getCause()) {
            lines.add((cause == thrown ? "" : "caused by ") + cause);
            Arrays.stream(cause.getStackTrace())
                    .filter(frame -> FRAMEWORK.stream().noneMatch(frame.getClassName()::startsWith))
                    .limit(8)
                    .forEach(frame -> lines.add("  at " + frame));
        }
        return String.join("\n", lines);
    }

    private static String outcome(String status, String message) {
        return "\"status\":\"" + status + "\",\"message\":" + quoted(message);
    }

    private static String quoted(String text) {
        StringBuilder json = new StringBuilder("\"");
        for (char c : text.substring(0, Math.min(text.length(), 20000)).toCharArray()) {
            json.append(c < ' ' || c == '"' || c == '\\' ? String.format("\\u%04x", (int) c) : c);
        }
        return json.append('"').toString();
    }
}
